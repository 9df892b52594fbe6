"""Following ranks through a query's tree, and rewriting each place that compares or sorts them.

Every method that visits a query returns the columns of its result. Every method that visits an expression
returns what is known of its ranks, or None if it holds none.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import count

from simulator.schema.ranks import DEAL_LEVEL
from simulator.sql.allowed import AGGREGATES
from simulator.sql.comparisons import ORDER_SIGNS, Comparisons, Operand, refusal
from simulator.sql.functions import (
    FIND_IN_A_LIST,
    ORDER_A_LIST,
    PICK_BY_KEY,
    QUANTILES,
    item_of,
    nested,
    ranks_of_result,
)
from simulator.sql.mixing import MixingCheck, key_of
from simulator.sql.scopes import Field, Ranks, Scope, as_table, either
from simulator.sql.sorting import Output, sort_inside, sort_result
from simulator.sql.syntax import (
    Node,
    arguments_of,
    build_expression,
    calls_in,
    column_reference,
    expression_text,
    groups_by_all,
    inner_expressions,
    is_grouped,
    overwrite,
    select_all_from,
)


class Rewriter:
    """Visits one statement's tree, and lets `comparisons` edit it. It reports the uses of ids to `mixing`."""

    def __init__(self, comparisons: Comparisons, mixing: MixingCheck | None = None) -> None:
        self._comparisons = comparisons
        self._mixing = mixing or MixingCheck()
        self._unnamed_subqueries = count(1)

    # Queries.

    def query(self, node: Node, outer: Scope) -> list[Field]:
        scope = outer.inner()
        for named in node.get("cte_map", {}).get("map", []):
            result = self.query(named["value"]["query_node"], scope)
            scope.tables[named["key"].lower()] = as_table(result, "", named["value"]["aliases"])
        if node["type"] == "SELECT_NODE":
            return self._select(node, scope)
        if node["type"] == "SET_OPERATION_NODE":
            return self._set_operation(node, scope)
        if node["type"] == "RECURSIVE_CTE_NODE":
            first = self.query(node["left"], scope)
            scope.tables[node["cte_name"].lower()] = as_table(first, "", node["aliases"])
            return _stacked([first, self.query(node["right"], scope)], by_name=False)
        return [Field(None)]

    def _select(self, node: Node, scope: Scope) -> list[Field]:
        scope.star = self._table(node["from_table"], scope)
        scope.is_grouped = is_grouped(node)
        outputs: list[Output] = []
        for item in node["select_list"]:
            outputs += self._select_item(item, scope)
            if groups_by_all(node) and self._comparisons.twins and _would_split_groups(item):
                raise refusal(self._comparisons.twins[-1])
        others = [modifier for modifier in node["modifiers"] if modifier["type"] != "ORDER_MODIFIER"]
        self._visit_all([node["where_clause"], node["group_expressions"], node["qualify"], others], scope)
        # In `having`, an alias comes before a column of the same name.
        self._visit_all([node["having"]], replace(scope, star=[*scope.aliases, *scope.star]))
        self._mixing.select(node, scope, outputs)
        sort_result(node, outputs, partial(self._operand, scope=scope), self._comparisons)
        return [output.field for output in outputs]

    def _select_item(self, item: Node, scope: Scope) -> list[Output]:
        """The columns that an item of a select list gives."""
        if item["class"] == "STAR":
            return self._star(item, scope)
        if stars := _stars_in(item):
            self.expression(item, scope)
            # A plain star inside an expression is a pattern, as in `* like 'level%'`, which only picks columns.
            picked = [] if stars[0]["columns"] else self._star(stars[0], scope)
            return [Output(Field(None)), *picked]
        if item["class"] == "COLUMN_REF":
            source = scope.find(item["column_names"]) or Field("")
            field = replace(source, name=item["alias"] or item["column_names"][-1], table="")
        else:
            unnamed = None if item["alias"] else deepcopy(item)
            edits = self._comparisons.edits
            ranks = self.expression(item, scope)
            if unnamed and (ranks or self._comparisons.edits > edits):
                item["alias"] = expression_text(unnamed)  # The name that DuckDB would have given it.
            field = Field(item["alias"], ranks, key=key_of(item, scope))
        if item["alias"]:
            scope.aliases.append(field)
        if field.ranks and "unnest" in calls_in(item):
            return [Output(field, column_reference("alias", item["alias"]))]  # A copy would add rows.
        return [Output(field, item)]

    def _star(self, star: Node, scope: Scope) -> list[Output]:
        """The columns that a star gives, after its `exclude`, `replace` and `rename`."""
        replaced = {entry["key"].lower(): entry["value"] for entry in star["replace_list"]}
        renamed = {entry["key"]["column"].lower(): entry["value"] for entry in star["rename_list"]}
        outputs: list[Output] = []
        for source in scope.expand(star):
            key = (source.name or "").lower()
            if node := replaced.pop(key, None):
                outputs.append(Output(Field(source.name, self.expression(node, scope)), node))
            else:
                field = replace(source, name=star["alias"] or renamed.get(key, source.name), table="")
                outputs.append(Output(field, source.reference() if source.ranks else None))
        self._visit_all(replaced, scope)
        return outputs

    def _set_operation(self, node: Node, scope: Scope) -> list[Field]:
        """Visit a union, an intersection or a difference of queries."""
        orders = [order for modifier in node["modifiers"] for order in modifier.get("orders", [])]
        parts = [self.query(child, scope) for child in node["children"]]
        result = _stacked(parts, by_name=node["setop_type"] == "UNION_BY_NAME")
        if not node["setop_all"] or node["setop_type"] in ("INTERSECT", "EXCEPT"):
            for part in parts:
                self._mixing.distinct(part, "select dataset, {id}")
        if not orders or not any(field.ranks for field in result):
            return result
        # A union can be sorted only by its own columns, so a select around it does the sorting.
        outer = select_all_from({**node, "modifiers": [], "cte_map": {"map": []}})
        outer |= {"modifiers": node["modifiers"], "cte_map": node["cte_map"]}
        node.clear()
        node.update(outer)
        sorting = scope.inner(as_table(result, ""))
        outputs = self._star(node["select_list"][0], sorting)
        sort_result(node, outputs, partial(self._operand, scope=sorting), self._comparisons)
        return result

    # The `from` clause.

    def _table(self, node: Node, scope: Scope) -> list[Field]:
        """Add a table's columns to the scope, and return those that `*` takes."""
        if node["type"] == "JOIN":
            return self._join(node, scope)
        if node["type"] == "SUBQUERY" and not node["alias"]:
            number = next(self._unnamed_subqueries)
            node["alias"] = f"unnamed_subquery{number if number > 1 else ''}"
        name = node["alias"] or node.get("table_name", "")
        fields = as_table(self._table_columns(node, scope), name, node.get("column_name_alias", []))
        scope.fields += fields
        scope.star = [*scope.star, *fields]  # For the tables to its right.
        return fields

    def _table_columns(self, node: Node, scope: Scope) -> list[Field]:
        """The columns of one table of a `from` clause, before it gives them an alias."""
        match node["type"]:
            case "EMPTY":
                return []
            case "BASE_TABLE":
                return scope.tables.get(node["table_name"].lower(), [Field(None)])
            case "SUBQUERY":
                return self.query(node["subquery"]["node"], scope)
            case "SHOW_REF" if node.get("query"):
                self.query(node["query"], scope)
            case "PIVOT":
                return self._pivot(node, scope)
            case "TABLE_FUNCTION" if node["function"]["function_name"] == "unnest":
                return [Field("unnest", self.expression(node["function"], scope))]
            case "EXPRESSION_LIST":
                rows = [[self.expression(value, scope) for value in row] for row in node["values"]]
                return [Field(f"col{n}", either(column)) for n, column in enumerate(zip(*rows, strict=False))]
            case _:
                self._visit_all(node, scope)
        return [Field(None)]

    def _join(self, node: Node, scope: Scope) -> list[Field]:
        """Visit a join. Of a column that its tables share, `*` takes only the left one."""
        left = self._table(node["left"], scope)
        right = self._table(node["right"], scope)
        self._visit_all([node["condition"]], scope)
        self._mixing.condition(node["condition"], scope)
        shared = node["using_columns"]
        if node["ref_type"] == "NATURAL":
            shared = [field.name for field in right if field.name]
        for name in shared:
            ours = next((field for field in left if field.is_named(name)), None)
            theirs = next((field for field in right if field.is_named(name)), None)
            if ours and theirs:
                self._mixing.shared_column(ours, theirs)
                ours.ranks = ours.ranks or theirs.ranks
                theirs.origin = ours.origin
                right = [field for field in right if field is not theirs]
                if ours.ranks and node["ref_type"] == "ASOF" and name == shared[-1]:
                    raise refusal(ours.ranks.twin)
        return left if node["join_type"] in ("SEMI", "ANTI") else [*left, *right]

    def _pivot(self, node: Node, outer: Scope) -> list[Field]:
        """Visit a pivot or an unpivot. Which columns it keeps is not worked out, so any of its source's may be."""
        scope = outer.inner()
        scope.star = self._table(node["source"], scope)
        self._visit_all(node["aggregates"], scope)
        stacked = either([self.expression(column, scope) for column in inner_expressions(node["pivots"])])
        values = stacked and replace(stacked.without_deal(), is_nested=False)
        kept = [Field(field.name, field.ranks and field.ranks.without_deal()) for field in scope.star]
        return [Field(None), *(Field(name, values) for name in node["unpivot_names"]), *kept]

    # Expressions.

    def expression(self, node: Node, scope: Scope) -> Ranks | None:
        match node["class"]:
            case "COLUMN_REF":
                field = scope.find(node["column_names"])
                return field.ranks if field else None
            case "POSITIONAL_REFERENCE":
                return scope.fields[node["index"] - 1].ranks if node["index"] <= len(scope.fields) else None
            case "STAR":
                return nested([field.ranks for field in scope.expand(node)])
            case "COMPARISON":
                self._comparison(node, scope)
            case "BETWEEN":
                self._between(node, scope)
            case "SUBQUERY":
                return self._subquery(node, scope)
            case "FUNCTION" | "WINDOW":
                return self._call(node, scope)
            case "OPERATOR":
                return self._operator(node, scope)
            case "CASE":
                self._visit_all([check["when_expr"] for check in node["case_checks"]], scope)
                results = [*(check["then_expr"] for check in node["case_checks"]), node["else_expr"]]
                return either([self.expression(result, scope) for result in results])
            case "COLLATE":
                return self.expression(node["child"], scope)
            case "CAST":
                ranks = self.expression(node["child"], scope)
                is_text = node["type_expr"]["type_name"].lower() in ("varchar", "text", "string", "char")
                return ranks if is_text else None
            case _:
                self._visit_all(node, scope)
        return None

    def _visit_all(self, part: Node | list[object], scope: Scope) -> None:
        for node in inner_expressions(part):
            self.expression(node, scope)

    def _operand(self, node: Node, scope: Scope) -> Operand:
        return Operand(node, self.expression(node, scope))

    def _comparison(self, node: Node, scope: Scope) -> None:
        left = self._operand(node["left"], scope)
        right = self._operand(node["right"], scope)
        if node["type"] in ORDER_SIGNS:
            self._comparisons.order_comparison(node, ORDER_SIGNS[node["type"]], left, right)
        else:
            # A test for being different from something that no rank is does what it says.
            is_equal = node["type"] in ("COMPARE_EQUAL", "COMPARE_NOT_DISTINCT_FROM")
            self._equality(left, [right.node], scope, wants_a_match=is_equal)
            self._equality(right, [left.node], scope, wants_a_match=is_equal)

    def _equality(
        self, tested: Operand, values: Sequence[Node], scope: Scope, *, wants_a_match: bool = True
    ) -> None:
        """Visit a test of whether an operand is among `values`."""
        self._comparisons.equality(tested.ranks, values, wants_a_match=wants_a_match)
        field = scope.find(tested.node["column_names"]) if tested.node["class"] == "COLUMN_REF" else None
        if field and field.holds_kinds:
            self._comparisons.equality_of_kinds(field.labels, values)
        elif field and field.labels:
            self._comparisons.equality_of_labels(field.labels, values)

    def _between(self, node: Node, scope: Scope) -> None:
        value, lower, upper = (self._operand(node[part], scope) for part in ("input", "lower", "upper"))
        if not (value.ranks or lower.ranks or upper.ranks):
            return
        template = "value >= lower_bound and value <= upper_bound"
        both = build_expression(template, value=value.node, lower_bound=lower.node, upper_bound=upper.node)
        edits = self._comparisons.edits
        self._comparisons.order_comparison(both["children"][0], ">=", value, lower)
        self._comparisons.order_comparison(both["children"][1], "<=", value, upper)
        if self._comparisons.edits > edits:
            overwrite(node, both)

    def _subquery(self, node: Node, scope: Scope) -> Ranks | None:
        result = self.query(node["subquery"]["node"], scope)
        self._mixing.subquery(node, result)
        inner = result[0].ranks if result else None
        if node["subquery_type"] == "SCALAR":
            return inner and inner.without_deal()
        if node["subquery_type"] == "ANY":
            ranks = self.expression(node["child"], scope) or inner
            if ranks and node["comparison_type"] in ORDER_SIGNS:
                raise refusal(ranks.twin)
        return None

    def _operator(self, node: Node, scope: Scope) -> Ranks | None:
        operands = [self._operand(child, scope) for child in node["children"]]
        every = [operand.ranks for operand in operands]
        match node["type"]:
            case "COMPARE_IN" | "COMPARE_NOT_IN":
                self._equality(operands[0], node["children"][1:], scope)
            case "OPERATOR_COALESCE" | "OPERATOR_TRY" | "OPERATOR_UNPACK":
                return either(every)
            case "ARRAY_CONSTRUCTOR":
                return nested(every)
            case "ARRAY_SLICE" if every[0] and every[0].is_nested:
                return every[0]
            case "ARRAY_EXTRACT":
                return ranks_of_result("array_extract", operands)
        return None

    def _call(self, node: Node, scope: Scope) -> Ranks | None:
        """Visit the call of a function, which may be an aggregate or a window."""
        name = node["function_name"].lower()
        _make_receiver_an_argument(node, scope)
        operands = self._arguments(node, scope)
        self._visit_all([node.get(part) for part in ("filter", "filter_expr", "partitions")], scope)
        sees_groups = scope.is_grouped and node["class"] == "WINDOW"
        sort_inside(node, partial(self._operand, scope=scope), self._comparisons, sees_groups=sees_groups)
        if not operands:
            return None
        first = operands[0]
        every = [operand.ranks for operand in operands]
        if name in ("min", "max") and first.ranks:
            _pick_by_own_value(node, name)
            return self._picked_by_key(arguments_of(node), [first.ranks, first.ranks])
        if name in PICK_BY_KEY and len(operands) > 1:
            return self._picked_by_key(arguments_of(node), every)
        if name in ("greatest", "least"):
            self._comparisons.extreme(node, name, operands)
            return either(every)
        if name in QUANTILES | ORDER_A_LIST and first.ranks:
            raise refusal(first.ranks.twin)
        if name in FIND_IN_A_LIST and first.node.get("function_name") == "list_value":
            self._equality(operands[-1], arguments_of(first.node), scope)
        return ranks_of_result(name, operands)

    def _arguments(self, call: Node, scope: Scope) -> list[Operand]:
        operands: list[Operand] = []
        for node in arguments_of(call):
            if node["class"] == "LAMBDA" and operands:
                self._lambda(node, item_of(operands[0].ranks), scope)
                operands.append(Operand(node, None))
            else:
                operands.append(self._operand(node, scope))
        return operands

    def _lambda(self, node: Node, items: Ranks | None, scope: Scope) -> None:
        """Visit a lambda whose first parameter takes the `items` of a list."""
        parameters = list(inner_expressions(node["lhs"])) or [node["lhs"]]
        fields = [Field(parameter.get("column_names", [""])[-1]) for parameter in parameters]
        fields[0].ranks = items
        self.expression(node["expr"], scope.inner(fields))

    def _picked_by_key(self, arguments: Sequence[Node], ranks: Sequence[Ranks | None]) -> Ranks | None:
        """Rewrite the key of a call such as `arg_max(value, key)`. A third argument asks for a list of values."""
        self._comparisons.make_key(Operand(arguments[1], ranks[1]))
        value = ranks[0] and ranks[0].without_deal()
        return nested([value]) if len(arguments) > 2 else value


def _stacked(parts: Sequence[list[Field]], *, by_name: bool) -> list[Field]:
    """The columns of a union of queries with these results."""
    if by_name:
        names = dict.fromkeys(field.name for part in parts for field in part)
        columns = [[field for part in parts for field in part if field.name == name] for name in names]
    else:
        columns = [[part[n] for part in parts if n < len(part)] for n in range(len(parts[0]))]
    ranks = [either([field.ranks for field in column]) for column in columns]
    keys = [
        next((replace(field.key, row_key=()) for field in column if field.key), None) for column in columns
    ]
    return [
        Field(column[0].name, own and own.without_deal(), key=key)
        for column, own, key in zip(columns, ranks, keys, strict=True)
    ]


def _stars_in(node: Node) -> list[Node]:
    """The stars that make several columns of an item of a select list."""
    if node["class"] == "STAR":
        return [node]
    if node["class"] == "SUBQUERY" or node["type"] == "OPERATOR_UNPACK":
        return []
    return [star for inner in inner_expressions(node) for star in _stars_in(inner)]


def _would_split_groups(item: Node) -> bool:
    """Whether `group by all` would take the deal, which a rank's strength needs, as one more column to group by."""
    calls = set(calls_in(item, outside=AGGREGATES))
    return DEAL_LEVEL in calls and not calls.isdisjoint(AGGREGATES)


def _pick_by_own_value(call: Node, name: str) -> None:
    """Turn `max(x)` into `arg_max(x, x)`, so that the second `x` can be rewritten. The same goes for `min`."""
    call["function_name"] = f"arg_{name}"
    call["qualified_name"] = {"path": [f"arg_{name}"]}
    call["arguments"].insert(1, deepcopy(call["arguments"][0]))


def _make_receiver_an_argument(call: Node, scope: Scope) -> None:
    """Turn `level.max()` into `max(level)`. The parser takes the column's name for a schema's."""
    *receiver, name = call["qualified_name"]["path"]
    field = scope.find(receiver) if receiver else None
    if field and field.ranks:
        call["arguments"].insert(0, {"name": "", "expression": field.reference()})
        call |= {"schema": "", "catalog": "", "qualified_name": {"path": [name]}}
