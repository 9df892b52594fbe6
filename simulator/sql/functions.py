"""What DuckDB's functions do with ranks. The result of one that is not named here is taken to hold none."""

from collections.abc import Sequence
from dataclasses import replace

from simulator.sql.comparisons import Operand
from simulator.sql.scopes import Ranks, either


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


PICK_BY_KEY = _names(
    """arg_min arg_max argmin argmax min_by max_by
    arg_min_null arg_max_null arg_min_nulls_last arg_max_nulls_last"""
)
LIST_ALL_ROWS = _names("list array_agg string_agg listagg group_concat")
QUANTILES = _names("median quantile quantile_disc quantile_cont approx_quantile")
ORDER_A_LIST = _names(
    """list_min list_max list_median list_sort list_reverse_sort list_grade_up array_sort array_reverse_sort
    list_aggregate list_aggr array_aggregate array_aggr"""
)
FIND_IN_A_LIST = _names("contains list_contains list_has array_contains array_has")

_KEEP_RANKS = _names("nullif upper ucase trim ltrim rtrim")
_KEEP_A_LIST = _names("list_distinct list_filter list_reverse list_slice list_concat array_distinct")
_PICK_A_ROW = _names("any_value arbitrary first last mode lag lead first_value last_value nth_value")
_MAKE_A_LIST = _names("list array_agg list_value list_pack array_value")
_TAKE_FROM_A_LIST = _names("unnest list_extract list_element array_extract list_first list_last")
_CONCEAL_RANKS = _names("row struct_pack lower lcase")

_RANK_OF_A_CARD = {
    ("right", "1"),
    ("substr", "2"),
    ("substring", "2"),
    ("array_extract", "2"),
    ("array_extract", "-1"),
}
"""The functions that take the second letter of a card, each with its second argument."""


def ranks_of_result(function: str, arguments: Sequence[Operand]) -> Ranks | None:
    """What is known of the result of a function that compares nothing."""
    every = [argument.ranks for argument in arguments]
    first = every[0] if every else None
    if function == "if":
        return either(every[1:])
    if function == "ifnull":
        return either(every)
    if function in _MAKE_A_LIST:
        return nested(every)
    if first is None:
        return None
    if first.twin.order.of_cards and not first.is_nested and len(arguments) > 1:
        number = arguments[1].node.get("literal", {}).get("text")
        if (function, number) in _RANK_OF_A_CARD:
            return replace(first, twin=replace(first.twin, order=replace(first.twin.order, of_cards=False)))
    if function in _CONCEAL_RANKS:
        return nested([first])
    if function in _TAKE_FROM_A_LIST:
        return item_of(first)
    if function in _PICK_A_ROW:
        return first.without_deal()
    return first if function in _KEEP_RANKS | _KEEP_A_LIST else None


def nested(items: Sequence[Ranks | None]) -> Ranks | None:
    """What is known of a list or a struct of these items."""
    ranks = either(items)
    return ranks and replace(ranks.without_deal(), is_nested=True)


def item_of(whole: Ranks | None) -> Ranks | None:
    """What is known of an item of a list. A letter of text, such as a card's suit, is no rank."""
    return replace(whole, is_nested=False) if whole and whole.is_nested else None
