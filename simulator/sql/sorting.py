"""Rewriting `order by`, of a query, a window or an aggregate, so that ranks come in order."""

from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import NamedTuple

from simulator.sql.allowed import AGGREGATES
from simulator.sql.comparisons import Comparisons, Operand, refusal
from simulator.sql.functions import LIST_ALL_ROWS, QUANTILES
from simulator.sql.scopes import Field
from simulator.sql.syntax import Node, arguments_of, build_expression, calls_in, groups_by_all, is_grouped

Visit = Callable[[Node], Operand]
"""Rewrites an expression in its scope, and tells what is known of its ranks."""


class Output(NamedTuple):
    """A column of a query's result. If it holds ranks, `expression` is what `order by` can use for it."""

    field: Field
    expression: Node | None = None


def sort_result(select: Node, outputs: Sequence[Output], visit: Visit, comparisons: Comparisons) -> None:
    """Rewrite the `order by` of a select whose result has these columns."""
    for modifier in select["modifiers"]:
        if modifier["type"] != "ORDER_MODIFIER":
            continue
        orders = _with_rows_unpacked(modifier["orders"])
        picks_rows = any(map(_picks_rows, select["modifiers"]))
        if _is_order_by_all(orders):
            if len(_numbered(outputs)) < len(outputs):
                return
            numbers = range(1, len(outputs) + 1)
            orders = [{**orders[0], "expression": build_expression(str(number))} for number in numbers]
            picks_rows = False  # It asks for a stable listing, and not for the highest of anything.
        keys: list[Node] = []
        for order in orders:
            operand = _operand_of(order["expression"], select, outputs, visit)
            numbers_first = comparisons.sort_keys(operand, picks_rows=picks_rows and not keys)
            if groups_by_all(select) and AGGREGATES.isdisjoint(calls_in(operand.node)):
                # Under `group by all`, DuckDB takes no function of a group's column as a key.
                numbers_first = [build_expression("any_value(number)", number=key) for key in numbers_first]
            keys += [*({**order, "expression": key} for key in numbers_first), order]
        if len(keys) > len(orders):
            modifier["orders"] = keys


def sort_inside(call: Node, visit: Visit, comparisons: Comparisons, *, sees_groups: bool) -> None:
    """Rewrite the `order by` of a window, and that among an aggregate's arguments.

    A window in a grouped query `sees_groups`, and not the rows of single deals.
    """
    name = call["function_name"].lower()
    takes_more_keys = name != "mode"  # It takes its argument from its `order by`.
    merges_deals = sees_groups or call["distinct"]
    for holder, part in ((call, "orders"), (call, "arg_orders"), (call.get("order_bys") or {}, "orders")):
        keys: list[Node] = []
        for order in _with_rows_unpacked(holder.get(part, [])):
            node, ranks = visit(order["expression"])
            if ranks and name in QUANTILES:
                raise refusal(ranks.twin)
            if ranks and takes_more_keys:
                operand = Operand(node, ranks.without_deal() if merges_deals else ranks)
                numbers_first = comparisons.sort_keys(
                    operand, picks_rows=not keys and name not in LIST_ALL_ROWS
                )
                keys += [{**order, "expression": key} for key in numbers_first]
            keys.append(order)
        if keys:
            holder[part] = keys


def _operand_of(key: Node, select: Node, outputs: Sequence[Output], visit: Visit) -> Operand:
    """What a key of a select's `order by` sorts by."""
    output = _output_named(key, outputs)
    node, ranks = Operand(output.expression or key, output.field.ranks) if output else visit(key)
    if ranks and (is_grouped(select) or any(map(_is_distinct, select["modifiers"]))):
        # A row of the result stands for several, which are of one deal only if the result says which.
        selected = {own.field.origin for own in outputs}
        if not all(needed.origin in selected for needed in ranks.deal):
            ranks = ranks.without_deal()
    return Operand(node, ranks)


def _output_named(key: Node, outputs: Sequence[Output]) -> Output | None:
    """The column of the result that a sort key names or numbers, if any."""
    if key["class"] == "COLUMN_REF" and len(key["column_names"]) == 1:
        return next((output for output in outputs if output.field.is_named(key["column_names"][0])), None)
    by_number = {str(number): output for number, output in enumerate(_numbered(outputs), 1)}
    if key["class"] == "POSITIONAL_REFERENCE":
        return by_number.get(str(key["index"]))
    if key["class"] == "CONSTANT" and key["literal"]["kind"] == "INTEGER":
        return by_number.get(key["literal"]["text"])
    return None


def _numbered(outputs: Sequence[Output]) -> list[Output]:
    """The columns whose place in the result is known."""
    return list(takewhile(lambda output: output.field.name is not None, outputs))


def _is_order_by_all(orders: Sequence[Node]) -> bool:
    key = orders[0]["expression"]
    return len(orders) == 1 and key["class"] == "STAR" and not key["expr"] and not key["exclude_list"]


def _with_rows_unpacked(orders: Sequence[Node]) -> list[Node]:
    """Sort keys, with `(a, b)` as the two keys that it amounts to."""
    unpacked = []
    for order in orders:
        key = order["expression"]
        parts = arguments_of(key) if key.get("function_name") == "row" else []
        unpacked += [{**order, "expression": part} for part in parts or [key]]
    return unpacked


def _picks_rows(modifier: Node) -> bool:
    """Whether a modifier makes the order decide which rows are kept."""
    return modifier["type"].startswith("LIMIT") or bool(modifier.get("distinct_on_targets"))


def _is_distinct(modifier: Node) -> bool:
    return modifier["type"] == "DISTINCT_MODIFIER" and not modifier["distinct_on_targets"]
