"""Following ranks through a query's tree, and rewriting each place that compares or sorts them.

Every method that visits a query returns the columns of its result. Every method that visits an expression
returns what is known of its ranks, or None if it holds none.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import count, takewhile

from simulator.schema.ranks import DEAL_LEVEL
from simulator.sql.allowed import AGGREGATES
from simulator.sql.comparisons import ORDER_SIGNS, Comparisons, Operand, refusal
from simulator.sql.scopes import Field, Ranks, Scope, as_table, either
from simulator.sql.syntax import (
    Node,
    arguments_of,
    build_expression,
    calls_in,
    column_reference,
    expression_text,
    inner_expressions,
    overwrite,
    select_all_from,
)


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Functions, by what they do with ranks. The result of any other function is taken to hold none.
_KEEP_FIRST = _names("nullif upper ucase trim ltrim rtrim")
_PICK_A_ROW = _names("any_value arbitrary first last mode lag lead first_value last_value nth_value")
_PICK_BY_KEY = _names(
    """arg_min arg_max argmin argmax min_by max_by
    arg_min_null arg_max_null arg_min_nulls_last arg_max_nulls_last"""
)
_MAKE_A_LIST = _names("list array_agg list_value list_pack array_value")
_MAKE_A_STRUCT = _names("row struct_pack")
_KEEP_A_LIST = _names("list_distinct list_filter list_reverse list_slice list_concat array_distinct")
_TAKE_FROM_A_LIST = _names("unnest list_extract list_element array_extract list_first list_last")
_ONLY_LIST = _names("list array_agg string_agg listagg group_concat")
_QUANTILES = _names("median quantile quantile_disc quantile_cont approx_quantile")
_ORDER_A_LIST = _names(
    """list_min list_max list_median list_sort list_reverse_sort list_grade_up array_sort array_reverse_sort
    list_aggregate list_aggr array_aggregate array_aggr"""
)
_FIND_IN_A_LIST = _names("contains list_contains list_has array_contains array_has")


_Output = tuple[Field, Node | None]
"""A column of a query's result and, at least if it holds ranks, an expression that `order by` can use for it."""


class Rewriter:
    """Visits one statement's tree, and lets `comparisons` edit it."""

    def __init__(self, comparisons: Comparisons) -> None:
        self._comparisons = comparisons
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
        scope.is_grouped = bool(node["group_expressions"]) or _groups_by_all(node)
        outputs: list[_Output] = []
        for item in node["select_list"]:
            outputs += self._select_item(item, scope)
            if _groups_by_all(node) and self._comparisons.twins and _would_split_groups(item):
                raise refusal(self._comparisons.twins[-1])
        self._visit_all([node["where_clause"], node["group_expressions"], node["qualify"]], scope)
        # In `having`, an alias comes before a column of the same name.
        self._visit_all([node["having"]], replace(scope, star=[*scope.aliases, *scope.star]))
        for modifier in node["modifiers"]:
            if modifier["type"] == "ORDER_MODIFIER":
                modifier["orders"] = self._sorted_result(node, modifier["orders"], outputs, scope)
            else:
                self._visit_all(modifier, scope)
        return [field for field, _ in outputs]

    def _select_item(self, item: Node, scope: Scope) -> list[_Output]:
        """The columns that an item of a select list gives."""
        if item["class"] == "STAR":
            return self._star(item, scope)
        if stars := _stars_in(item):
            self.expression(item, scope)
            is_pattern = not stars[0][
                "columns"
            ]  # As in `* like 'level%'`, which takes some columns unchanged.
            return [(Field(None), None), *(self._star(stars[0], scope) if is_pattern else [])]
        if item["class"] == "COLUMN_REF":
            source = scope.find(item["column_names"]) or Field("")
            field = replace(source, name=item["alias"] or item["column_names"][-1], table="")
        else:
            original = deepcopy(item)
            edits = self._comparisons.edits
            ranks = self.expression(item, scope)
            if not item["alias"] and (ranks or self._comparisons.edits > edits):
                item["alias"] = expression_text(original)  # The name that DuckDB would have given it.
            field = Field(item["alias"], ranks)
        if item["alias"]:
            scope.aliases.append(field)
        if field.ranks and "unnest" in calls_in(item):
            return [(field, column_reference("alias", item["alias"]))]  # A copy would multiply the rows.
        return [(field, item)]

    def _star(self, star: Node, scope: Scope) -> list[_Output]:
        replaced = {entry["key"].lower(): entry["value"] for entry in star["replace_list"]}
        renamed = {entry["key"]["column"].lower(): entry["value"] for entry in star["rename_list"]}
        outputs: list[_Output] = []
        for source in scope.expand(star):
            key = (source.name or "").lower()
            if node := replaced.pop(key, None):
                outputs.append((Field(source.name, self.expression(node, scope)), node))
            else:
                field = replace(source, name=star["alias"] or renamed.get(key, source.name), table="")
                outputs.append((field, source.reference() if source.ranks else None))
        self._visit_all(replaced, scope)
        return outputs

    def _sorted_result(
        self, select: Node, orders: list[Node], outputs: Sequence[_Output], scope: Scope
    ) -> list[Node]:
        """The keys of a query's `order by`, with those that put ranks in order."""
        known = list(takewhile(lambda output: output[0].name is not None, outputs))
        picks_rows = any(_picks_rows(modifier) for modifier in select["modifiers"])
        if _is_order_by_all(orders):
            if len(known) < len(outputs) or not any(field.ranks for field, _ in known):
                return orders
            orders = [{**orders[0], "expression": build_expression(str(n))} for n in range(1, len(known) + 1)]
            picks_rows = False
        merges_rows = scope.is_grouped or any(_is_distinct(modifier) for modifier in select["modifiers"])
        selected = {field.origin for field, _ in outputs}
        keys: list[Node] = []
        for order in _with_rows_unpacked(orders):
            field, node = _output_named(order["expression"], outputs, known)
            ranks = field.ranks if field else self.expression(node, scope)
            if ranks and merges_rows and not all(needed.origin in selected for needed in ranks.deal):
                ranks = ranks.without_deal()
            before = self._comparisons.sort_keys(Operand(node, ranks), picks_rows=picks_rows and not keys)
            if _groups_by_all(select) and not AGGREGATES.intersection(calls_in(node)):
                # Under `group by all`, DuckDB takes no function of a group's column as a key.
                before = [build_expression("any_value(number)", number=key) for key in before]
            keys += [*({**order, "expression": key} for key in before), order]
        return keys

    def _set_operation(self, node: Node, scope: Scope) -> list[Field]:
        orders = [order for modifier in node["modifiers"] for order in modifier.get("orders", [])]
        parts = [self.query(child, scope) for child in node["children"]]
        result = _stacked(parts, by_name=node["setop_type"] == "UNION_BY_NAME")
        if not orders or not any(field.ranks for field in result):
            return result
        # A union can be sorted only by its own columns, so a select around it does the sorting.
        outer = select_all_from({**node, "modifiers": [], "cte_map": {"map": []}})
        outer |= {"modifiers": node["modifiers"], "cte_map": node["cte_map"]}
        node.clear()
        node.update(outer)
        sorting = scope.inner(as_table(result, ""))
        outputs = self._star(node["select_list"][0], sorting)
        for modifier in node["modifiers"]:
            if modifier["type"] == "ORDER_MODIFIER":
                modifier["orders"] = self._sorted_result(node, modifier["orders"], outputs, sorting)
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
        left = self._table(node["left"], scope)
        right = self._table(node["right"], scope)
        self._visit_all([node["condition"]], scope)
        shared = node["using_columns"]
        if node["ref_type"] == "NATURAL":
            shared = [field.name for field in right if field.name]
        for name in shared:
            ours = next((field for field in left if field.is_named(name)), None)
            theirs = next((field for field in right if field.is_named(name)), None)
            if ours and theirs:
                ours.ranks = ours.ranks or theirs.ranks
                theirs.origin = ours.origin
                right = [field for field in right if field is not theirs]
                if ours.ranks and node["ref_type"] == "ASOF" and name == shared[-1]:
                    raise refusal(ours.ranks.twin)
        return left if node["join_type"] in ("SEMI", "ANTI") else [*left, *right]

    def _pivot(self, node: Node, outer: Scope) -> list[Field]:
        """Which columns a pivot keeps is not worked out, so any of its source may be among them."""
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
                return _nested([field.ranks for field in scope.expand(node)])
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
            self._comparisons.equality_of_kinds(values)

    def _between(self, node: Node, scope: Scope) -> None:
        value, lower, upper = (self._operand(node[part], scope) for part in ("input", "lower", "upper"))
        if not (value.ranks or lower.ranks or upper.ranks):
            return
        template = "value >= lower_bound and value <= upper_bound"
        both = build_expression(template, value=value.node, lower_bound=lower.node, upper_bound=upper.node)
        self._comparisons.order_comparison(both["children"][0], ">=", value, lower)
        self._comparisons.order_comparison(both["children"][1], "<=", value, upper)
        overwrite(node, both)

    def _subquery(self, node: Node, scope: Scope) -> Ranks | None:
        result = self.query(node["subquery"]["node"], scope)
        inner = result[0].ranks if result else None
        if node["subquery_type"] == "SCALAR":
            return inner and inner.without_deal()
        if node["subquery_type"] == "ANY":
            ranks = self.expression(node["child"], scope) or inner
            if ranks and node["comparison_type"] in ORDER_SIGNS:
                raise refusal(ranks.twin)
        return None

    def _operator(self, node: Node, scope: Scope) -> Ranks | None:
        operands = [self.expression(child, scope) for child in node["children"]]
        match node["type"]:
            case "COMPARE_IN" | "COMPARE_NOT_IN":
                self._equality(Operand(node["children"][0], operands[0]), node["children"][1:], scope)
            case "OPERATOR_COALESCE" | "OPERATOR_TRY" | "OPERATOR_UNPACK":
                return either(operands)
            case "ARRAY_CONSTRUCTOR":
                return _nested(operands)
            case "ARRAY_SLICE" if operands[0] and operands[0].is_nested:
                return operands[0]
            case "ARRAY_EXTRACT":
                return _element(operands[0])
        return None

    def _call(self, node: Node, scope: Scope) -> Ranks | None:
        name = node["function_name"].lower()
        _make_receiver_an_argument(node, scope)
        operands = self._arguments(node, scope)
        self._visit_all([node.get(part) for part in ("filter", "filter_expr", "partitions")], scope)
        self._sort_inside(node, name, scope)
        first = operands[0].ranks if operands else None
        every = [operand.ranks for operand in operands]
        if name in ("min", "max") and first:
            _pick_by_own_value(node, name)
            return self._picked_by_key(arguments_of(node), [first, first])
        if name in _PICK_BY_KEY and len(operands) > 1:
            return self._picked_by_key(arguments_of(node), every)
        if name in ("greatest", "least"):
            self._comparisons.extreme(node, name, operands)
            return either(every)
        if name in _QUANTILES | _ORDER_A_LIST and first:
            raise refusal(first.twin)
        if (
            name in _FIND_IN_A_LIST
            and len(operands) == 2
            and operands[0].node.get("function_name") == "list_value"
        ):
            self._equality(operands[1], arguments_of(operands[0].node), scope)
        return _result_of(name, every)

    def _arguments(self, call: Node, scope: Scope) -> list[Operand]:
        """A call's arguments. The first parameter of a lambda takes the items of the list before it."""
        operands: list[Operand] = []
        for node in arguments_of(call):
            if node["class"] == "LAMBDA" and operands:
                parameters = (
                    [node["lhs"]] if node["lhs"]["class"] == "COLUMN_REF" else inner_expressions(node["lhs"])
                )
                fields = [Field(parameter.get("column_names", [""])[-1]) for parameter in parameters]
                for field in fields[:1]:
                    field.ranks = _element(operands[0].ranks)
                self.expression(node["expr"], scope.inner(fields))
                operands.append(Operand(node, None))
            else:
                operands.append(self._operand(node, scope))
        return operands

    def _picked_by_key(self, arguments: Sequence[Node], ranks: Sequence[Ranks | None]) -> Ranks | None:
        """For a call such as `arg_max(value, key)`, whose third argument would ask for a list."""
        self._comparisons.make_key(Operand(arguments[1], ranks[1]))
        value = ranks[0] and ranks[0].without_deal()
        return _nested([value]) if len(arguments) > 2 else value

    def _sort_inside(self, call: Node, name: str, scope: Scope) -> None:
        """Rewrite the `order by` of a window, and that among an aggregate's arguments."""
        for holder, key in ((call, "orders"), (call, "arg_orders"), (call.get("order_bys") or {}, "orders")):
            keys: list[Node] = []
            for order in _with_rows_unpacked(holder.get(key, [])):
                operand = self._operand(order["expression"], scope)
                if operand.ranks and name in _QUANTILES:
                    raise refusal(operand.ranks.twin)
                if operand.ranks and scope.is_grouped and call["class"] == "WINDOW":
                    operand = Operand(operand.node, operand.ranks.without_deal())
                # With `distinct`, DuckDB sorts only by the arguments. `mode` takes its argument from here.
                if not call["distinct"] and name != "mode":
                    before = self._comparisons.sort_keys(
                        operand, picks_rows=not keys and name not in _ONLY_LIST
                    )
                    keys += [{**order, "expression": number} for number in before]
                keys.append(order)
            if keys:
                holder[key] = keys


def _result_of(function: str, arguments: Sequence[Ranks | None]) -> Ranks | None:
    """What is known of the result of a function that compares nothing."""
    first = arguments[0] if arguments else None
    if function == "if":
        return either(arguments[1:])
    if function == "ifnull":
        return either(arguments)
    if function in _MAKE_A_LIST:
        return _nested(arguments)
    if function in _MAKE_A_STRUCT:
        return _nested([first])
    if function in _TAKE_FROM_A_LIST:
        return _element(first)
    if function in _PICK_A_ROW:
        return first and first.without_deal()
    return first if function in _KEEP_FIRST | _KEEP_A_LIST else None


def _nested(items: Sequence[Ranks | None]) -> Ranks | None:
    ranks = either(items)
    return ranks and replace(ranks.without_deal(), is_nested=True)


def _element(whole: Ranks | None) -> Ranks | None:
    """An item of a list of ranks. That of text, such as a card's suit, is no rank."""
    return replace(whole, is_nested=False) if whole and whole.is_nested else None


def _stacked(parts: Sequence[list[Field]], *, by_name: bool) -> list[Field]:
    """The columns of a union of queries with these results."""
    if by_name:
        names = dict.fromkeys(field.name for part in parts for field in part)
        columns = [[field for part in parts for field in part if field.name == name] for name in names]
    else:
        columns = [[part[n] for part in parts if n < len(part)] for n in range(len(parts[0]))]
    ranks = [either([field.ranks for field in column]) for column in columns]
    return [
        Field(column[0].name, own and own.without_deal()) for column, own in zip(columns, ranks, strict=True)
    ]


def _stars_in(node: Node) -> list[Node]:
    """The stars that make several columns of an item of a select list."""
    if node["class"] == "STAR":
        return [node]
    if node["class"] == "SUBQUERY" or node["type"] == "OPERATOR_UNPACK":
        return []
    return [star for inner in inner_expressions(node) for star in _stars_in(inner)]


def _is_order_by_all(orders: Sequence[Node]) -> bool:
    key = orders[0]["expression"]
    return len(orders) == 1 and key["class"] == "STAR" and not key["expr"] and not key["exclude_list"]


def _with_rows_unpacked(orders: Sequence[Node]) -> list[Node]:
    """Sort keys, with `(a, b)` as the two keys that it amounts to."""
    unpacked = []
    for order in orders:
        key = order["expression"]
        parts = arguments_of(key) if key.get("function_name") == "row" else [key]
        unpacked += [{**order, "expression": part} for part in parts]
    return unpacked


def _output_named(
    key: Node, outputs: Sequence[_Output], numbered: Sequence[_Output]
) -> tuple[Field | None, Node]:
    """The column of the result that a sort key names or numbers, if any, and an expression for the key."""
    found: Sequence[_Output] = []
    if key["class"] == "COLUMN_REF" and len(key["column_names"]) == 1:
        found = [output for output in outputs if output[0].is_named(key["column_names"][0])]
    elif key["class"] == "POSITIONAL_REFERENCE":
        found = numbered[key["index"] - 1 :]
    elif (
        key["class"] == "CONSTANT"
        and key["literal"]["kind"] == "INTEGER"
        and key["literal"]["text"].isdecimal()
    ):
        found = numbered[int(key["literal"]["text"]) - 1 :]
    return (found[0][0], found[0][1] or key) if found else (None, key)


def _picks_rows(modifier: Node) -> bool:
    """Whether a modifier makes the order decide which rows are kept."""
    return modifier["type"].startswith("LIMIT") or bool(modifier.get("distinct_on_targets"))


def _is_distinct(modifier: Node) -> bool:
    return modifier["type"] == "DISTINCT_MODIFIER" and not modifier["distinct_on_targets"]


def _groups_by_all(select: Node) -> bool:
    return select["aggregate_handling"] == "FORCE_AGGREGATES"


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
