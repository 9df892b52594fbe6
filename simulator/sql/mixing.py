"""Refusing a query that would mix the rows of several datasets by accident.

Ids repeat from one dataset to the next. So wherever a query matches, groups or counts rows by an id, it must also
say which dataset each row is from: by `dataset`, or by columns of the view `datasets` that tell them apart.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from simulator.errors import InputError
from simulator.language import Message
from simulator.schema.ranks import DEAL_LEVEL
from simulator.sql.allowed import AGGREGATES
from simulator.sql.scopes import Field, Key, Rows, Scope
from simulator.sql.sorting import Output
from simulator.sql.syntax import Node, arguments_of, calls_in, groups_by_all, inner_expressions

TellApart = Callable[[set[str]], bool]
"""Whether no two open datasets agree in all these columns of the view `datasets`."""

_FIXING_TESTS = (
    "COMPARE_EQUAL",
    "COMPARE_NOT_DISTINCT_FROM",
    "COMPARE_IN",
    "OPERATOR_NOT",
    "OPERATOR_IS_NULL",
)
"""Each leaves a column one value, if it has no more than two operands."""
_GIVE_AN_ID = (
    "+",
    "-",
    "//",
    "min",
    "max",
    "any_value",
    "first",
    "last",
    "arg_min",
    "arg_max",
    "lag",
    "lead",
)
"""The functions whose result is an id if their first argument is."""
_TO_PAIR = Message("To pair two datasets on purpose, name each, as in: a.dataset = 'x' and b.dataset = 'y'")
_TO_GATHER = Message(
    "To gather them on purpose, select count(distinct dataset) beside a group by, or order a window by dataset"
)


class MixingCheck:
    """Gathers what one query does with ids. They are judged at the end, since `where` comes after the joins.

    Without `tell_apart` only one dataset is open, and there is nothing to look for.
    """

    def __init__(self, tell_apart: TellApart | None = None) -> None:
        self._tell_apart = tell_apart
        self._matched: list[tuple[Key, Key, str]] = []
        """Two ids that are compared, and the SQL that would keep them to one dataset."""
        self._grouped: list[tuple[Key, list[Key], str]] = []
        """A key that rows are grouped by, the keys that are named beside it, and likewise the SQL."""
        self._compared: list[tuple[Key, Key]] = []
        """The same column of `datasets` on the two sides of a comparison."""
        self._equal: list[set[Field]] = []
        """Each two fields that a join makes equal."""
        self._named: list[Key] = []
        self._subqueries: dict[int, list[Key]] = {}
        """The keys that each subquery gives, by the `id` of its node."""

    def finish(self) -> None:
        """Refuse the query if it would mix datasets."""
        for one, other, words in self._matched:
            if not (
                self._is_self_join(one, other) or self._may_match(one, other) or self._may_match(other, one)
            ):
                raise _refusal(one, words, _TO_PAIR)
        for key, beside, words in self._grouped:
            if key.is_id and not self._is_one_dataset(key.rows, _columns_of(key.rows, beside)):
                raise _refusal(key, words, _TO_GATHER)

    def _is_self_join(self, one: Key, other: Key) -> bool:
        """Whether a table is joined to itself on its whole row key, which makes sense only across datasets."""
        parts = [set(pair) for pair in zip(one.row_key, other.row_key, strict=False)]
        return one.source is other.source and bool(parts) and all(pair in self._equal for pair in parts)

    def _may_match(self, one: Key, other: Key) -> bool:
        """Whether each row of `other` meets those of a single dataset in `one`, and is meant to."""
        sides = {one.rows.joined(), other.rows.joined()}
        if len(sides) == 1:
            return True
        shared = {a.column for a, b in self._compared if {a.rows.joined(), b.rows.joined()} == sides}
        # In `deals join seats using (deal_id) where deals.dataset = 'x'`, the seats' datasets were forgotten.
        is_meant = one.view == other.view or bool(_columns_of(other.rows, self._named))
        return is_meant and self._is_one_dataset(one.rows, shared)

    def _is_one_dataset(self, rows: Rows, given: Collection[str] = ()) -> bool:
        """Whether those of the rows that agree in the columns `given` are of one dataset."""
        return self._tell_apart is None or self._tell_apart({*rows.joined().fixed, *given})

    # What the rewriter reports.

    def select(self, node: Node, scope: Scope, outputs: Sequence[Output]) -> None:
        """Take in a select. The ids that it gives of a single dataset need no further care."""
        if self._tell_apart is None:
            return
        clauses = [
            node[part] for part in ("select_list", "group_expressions", "having", "qualify", "modifiers")
        ]
        self.condition(node["where_clause"], scope)
        self._comparisons(clauses, scope)
        if not _has_one_table(node, scope):
            for field in (*scope.fields, *(field for field, _ in outputs)):
                field.key = field.key and replace(field.key, row_key=())
        self._groupings(node, clauses, scope, outputs)
        for field, _ in outputs:
            if field.key and field.key.is_id and self._is_one_dataset(field.key.rows):
                field.key = None

    def condition(self, node: Node | None, scope: Scope) -> None:
        """Take in the condition of a `where` or an `on`."""
        if self._tell_apart is None:
            return
        self._comparisons([node], scope)
        for part in _conjuncts(node):
            sides = list(inner_expressions(part)) if part["type"] in _FIXING_TESTS else [part]
            columns = _listed([side for side in sides if side["class"] == "COLUMN_REF"], scope)
            read = [inner for inner in _expressions(sides) if inner["class"] == "COLUMN_REF"]
            if len(sides) == len(columns) == 2:
                self._equal.append(set(columns))
            elif len(sides) <= 2 and len(read) == 1:
                for key in _keys_of(columns):
                    if not key.is_id:
                        key.rows.joined().fixed.add(key.column)

    def shared_column(self, ours: Field, theirs: Field) -> None:
        """Take in a column of a join's `using`."""
        self._equal.append({ours, theirs})
        self._compare(_keys_of([ours, theirs]), f"using (dataset, {ours.name})")

    def subquery(self, node: Node, result: Sequence[Field]) -> None:
        """Take in the result of a subquery that stands in an expression."""
        keys = _keys_of(result)
        if node["subquery_type"] != "EXISTS" and any(key.is_id for key in keys):
            # Without a view, its rows are not taken for the other side of a self-join.
            self._subqueries[id(node)] = [replace(key, view="", row_key=()) for key in keys]

    def distinct(self, result: Sequence[Field], words: str = "select distinct dataset, {id}") -> None:
        """Take in a result of which equal rows count as one."""
        self._group(result, _keys_of(result), words)

    # Matching and grouping.

    def _comparisons(self, part: list[Any], scope: Scope) -> None:
        self._named += self._keys_in(part, scope)
        for node in _expressions(part):
            if node["class"] in ("COMPARISON", "BETWEEN", "SUBQUERY"):
                columns = _keys_of(_fields_in([node], scope))
                keys = self._keys_in([node], scope)
                if len(keys) > len(columns):
                    words = "(dataset, {id}) in (select dataset, {id} from …)"
                else:
                    tables = dict.fromkeys(field.table for field in _fields_in([node], scope) if field.key)
                    words = "and " + " = ".join(f"{table}.dataset" for table in tables)
                self._compare(keys, words)

    def _compare(self, keys: Sequence[Key], words: str) -> None:
        self._named += keys
        for one, other in combinations(keys, 2):
            if one.is_id and other.is_id:
                self._matched.append((one, other, words))
            elif one.column == other.column == "dataset":
                one.rows.join(other.rows)
            elif one.column == other.column:
                self._compared.append((one, other))

    def _groupings(self, select: Node, clauses: list[Any], scope: Scope, outputs: Sequence[Output]) -> None:
        """Take in a select's `group by`, its `distinct`, its windows and its aggregates of distinct values."""
        # To a subquery, a column of the query around it is a constant.
        outer = [field for field in _fields_in([select["where_clause"]], scope) if field not in scope.fields]
        groups = _listed(select["group_expressions"], scope, outputs)
        if groups_by_all(select):
            groups = [field for field, item in outputs if not (item and _aggregates(item))]
        constant = _keys_of([*groups, *outer])
        # As in `max(turns) filter (dataset = 'x')`, which sets datasets side by side on purpose.
        computed = [item for item in select["select_list"] if not key_of(item, scope)]
        beside = [*constant, *self._keys_in([computed, select["having"]], scope)]
        self._group(groups, beside, "group by dataset, {id}")

        for modifier in select["modifiers"]:
            if targets := _listed(modifier.get("distinct_on_targets", []), scope, outputs):
                self._group(targets, _keys_of(targets), "distinct on (dataset, {id})")
            elif modifier["type"] == "DISTINCT_MODIFIER":
                self.distinct([*outer, *(field for field, _ in outputs)])
        for node in _expressions(clauses):
            if node["class"] == "WINDOW":
                self._window(node, scope)
            if node.get("distinct") or node.get("function_name") == "approx_count_distinct":
                beside = [*constant, *self._keys_in([node], scope)]
                counted = _keys_of(_listed(arguments_of(node), scope))
                self._grouped += [(key, beside, "count(distinct (dataset, {id}))") for key in counted]

    def _window(self, node: Node, scope: Scope) -> None:
        """Take in a window. One that is in order of an id would interleave the datasets."""
        beside = self._keys_in([node], scope)
        self._group(_listed(node["partitions"], scope), beside, "partition by dataset, {id}")
        first_order = _listed([order["expression"] for order in node["orders"][:1]], scope)
        self._grouped += [(key, beside, "partition by dataset") for key in _keys_of(first_order)]

    def _group(self, fields: Sequence[Field], beside: list[Key], words: str) -> None:
        """Take in a grouping. One by a whole row key does nothing within a dataset, so it is meant to cross them."""
        keys = _keys_of(fields)
        origins = {field.origin for field in fields}
        if not any(key.row_key and origins >= {part.origin for part in key.row_key} for key in keys):
            self._grouped += [(key, beside, words) for key in keys]

    def _keys_in(self, part: list[Any], scope: Scope) -> list[Key]:
        """The keys that some expressions read, from columns and from subqueries."""
        from_subqueries = [key for node in _expressions(part) for key in self._subqueries.get(id(node), [])]
        return [*_keys_of(_fields_in(part, scope)), *from_subqueries]


def key_of(node: Node, scope: Scope) -> Key | None:
    """The key that an expression's values are: that of a column, or of one as in `deal_id + 1`."""
    if node["class"] == "COLUMN_REF":
        field = scope.find(node["column_names"])
        return field.key if field else None
    if node["class"] == "CAST":
        return key_of(node["child"], scope)
    if node["type"] == "OPERATOR_COALESCE":
        return key_of(node["children"][0], scope)
    if node.get("function_name", "").lower() in _GIVE_AN_ID and node["arguments"]:
        return key_of(arguments_of(node)[0], scope)
    return None


def _listed(items: Sequence[Node], scope: Scope, outputs: Sequence[Output] = ()) -> list[Field]:
    """The items of a list such as that of `group by`, where a number stands for one of the `outputs`."""
    numbered = {str(number): field for number, (field, _) in enumerate(outputs, 1)}
    fields = []
    for item in items:
        field = numbered.get(item["literal"].get("text")) if item["class"] == "CONSTANT" else None
        if item["class"] == "COLUMN_REF":
            field = scope.find(item["column_names"])
        fields.append(field or Field(None, key=key_of(item, scope)))
    return fields


def _conjuncts(condition: Node | None) -> Iterator[Node]:
    """The parts of a condition that are joined by `and`."""
    if condition and condition["type"] == "CONJUNCTION_AND":
        for part in condition["children"]:
            yield from _conjuncts(part)
    elif condition:
        yield condition


def _expressions(part: Any) -> Iterator[Node]:
    """Every expression in a part of a tree, but not those of subqueries, nor what was added to compare ranks."""
    for node in inner_expressions(part):
        if node.get("function_name") != DEAL_LEVEL:
            yield node
            yield from _expressions([node["child"]] if node["class"] == "SUBQUERY" else node)


def _fields_in(part: list[Any], scope: Scope) -> list[Field]:
    found = (scope.find(node["column_names"]) for node in _expressions(part) if node["class"] == "COLUMN_REF")
    return [field for field in found if field]


def _keys_of(fields: Iterable[Field]) -> list[Key]:
    return [field.key for field in fields if field.key]


def _columns_of(rows: Rows, keys: Sequence[Key]) -> set[str]:
    """The columns of `datasets` among the keys that are about these rows."""
    return {key.column for key in keys if not key.is_id and key.rows.joined() is rows.joined()}


def _aggregates(item: Node) -> bool:
    return not AGGREGATES.isdisjoint(calls_in(item))


def _has_one_table(select: Node, scope: Scope) -> bool:
    """Whether each row of a select is one of a single table, to which only `datasets` may be joined."""
    tables = {field.table for field in scope.fields if not (field.key and field.key.view == "datasets")}
    return len(tables) == 1 and not any("unnest" in calls_in(item) for item in select["select_list"])


def _refusal(key: Key, words: str, on_purpose: Message) -> InputError:
    return InputError(
        Message(
            "{id} repeats from one open dataset to the next, so this query would mix their rows. Write: {words}."
            " A subquery must select dataset too. {on_purpose}",
            id=key.column,
            words=words.replace("{id}", key.column),
            on_purpose=on_purpose,
        )
    )
