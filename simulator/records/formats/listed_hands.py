"""What a sheet of hands shows only as a whole: the order of its deals, and that some lack their level.

An app lists the newest deal first, and people sort their sheets. The study of fairness sets each hand beside the one
before it, so the deals must be stored as they were dealt.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import groupby, islice, pairwise

from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats.dates import MONTH_DAY
from simulator.records.formats.headings import name_of, plain_heading
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Note, at_line
from simulator.records.formats.remarks import LEVEL_TAG, UNKNOWN, WINNING_TEAM
from simulator.records.formats.values import as_integer, label_in
from simulator.referee.written import Fault

_MOST_DEALS_HELD = 50_000
"""A longer sheet is put in order by so many deals at a time."""
_ROW_NUMBERS = ("序号", "编号", "no", "number", "#")
_FALLS_TO_A_RISE = 2
_TOO_LONG_FOR_CHANCE = 10
"""Ten wins and ten losses stand in two runs once in 92,000 times."""
_SORTED_BY_RESULT = Message(
    "the hands are sorted by result, and nothing shows in what order they came; number them in a column deal (副),"
    ' or keep the results as a remark with --columns "HEADING=tag"'
)

_Fact = str | int


def with_hands_as_dealt(
    records: Iterable[TypedDeal | Fault], file: str, note: Note
) -> Iterator[TypedDeal | Fault]:
    """Pass on a file's records, with the deals of a sheet of hands in the order of their numbers or dates."""
    for are_listed, run in groupby(records, _is_listed):
        if not are_listed:
            yield from run
            continue
        while deals := [deal for deal in islice(run, _MOST_DEALS_HELD) if isinstance(deal, TypedDeal)]:
            yield from (deal for deal in deals if deal.unreadable)
            readable = [deal for deal in deals if not deal.unreadable]
            _tag_missing_levels(readable)
            as_dealt = _in_order(readable)
            if as_dealt is None:
                raise InputError(at_line(_SORTED_BY_RESULT, None, file))
            if any(one is not other for one, other in zip(readable, as_dealt, strict=True)):
                note(Message("the deals are put in the order of their numbers or dates"))
            yield from as_dealt


def _is_listed(record: TypedDeal | Fault) -> bool:
    """Whether it comes from a sheet of hands. In a match, deals that are out of order are refused."""
    return isinstance(record, TypedDeal) and record.is_in_sheet_of_hands and record.match is None


def _in_order(deals: list[TypedDeal]) -> list[TypedDeal] | None:
    """The deals as they were dealt, by as much as all of them say of that. None if they cannot be put back."""
    days = _of_all(deals, _date) or _of_all(deals, _month_day)
    moments = _side_by_side(len(deals), days, _of_all(deals, _time))
    own_numbers = _of_all(deals, _deal_number) or _of_all(deals, _row_number)
    numbers = _side_by_side(len(deals), _of_all(deals, _match_number), own_numbers)
    order = list(range(len(deals)))
    if _all_differ(numbers):
        order.sort(key=numbers.__getitem__)
        if _mostly_fall([moments[at] for at in order]):  # The numbers count from the newest.
            order.reverse()
        return [deals[at] for at in order]

    keys = [moment + number for moment, number in zip(moments, numbers, strict=True)]
    if _are_sortable(days) and _all_differ(keys):
        return [deals[at] for at in sorted(order, key=keys.__getitem__)]

    # The order of the rows must settle what the cells leave open.
    if _are_sorted_by_result(deals):
        return None
    if _mostly_fall(keys):
        order.reverse()
    if _are_sortable(days):
        order.sort(key=moments.__getitem__)
    return [deals[at] for at in order]


def _of_all(deals: list[TypedDeal], fact: Callable[[TypedDeal], _Fact | None]) -> list[_Fact]:
    """A fact of each deal. It is empty unless they all have it."""
    facts = [found for deal in deals if (found := fact(deal)) is not None]
    return facts if len(facts) == len(deals) else []


def _side_by_side(count: int, *columns: list[_Fact]) -> list[tuple[_Fact, ...]]:
    """Each deal's facts from the columns that are not empty."""
    return [tuple(column[at] for column in columns if column) for at in range(count)]


def _date(deal: TypedDeal) -> str | None:
    return deal.remarks.get("date")


def _month_day(deal: TypedDeal) -> str | None:
    return deal.remarks.get(MONTH_DAY)


def _time(deal: TypedDeal) -> str | None:
    return deal.remarks.get("time")


def _deal_number(deal: TypedDeal) -> int | None:
    return as_integer(deal.label)


def _match_number(deal: TypedDeal) -> int | None:
    """Hands without a score make no match, so its column is a remark under its own heading."""
    return _first_number(typed for heading, typed in deal.remarks.items() if name_of(heading) == "match_id")


def _row_number(deal: TypedDeal) -> int | None:
    return _first_number(
        typed for heading, typed in deal.remarks.items() if plain_heading(heading) in _ROW_NUMBERS
    )


def _first_number(cells: Iterator[str]) -> int | None:
    return as_integer(label_in(next(cells, "")))


def _all_differ(keys: Sequence[Hashable]) -> bool:
    return len(set(keys)) == len(keys)


def _mostly_fall(keys: Sequence[tuple[_Fact, ...]]) -> bool:
    """Whether the newest stands first. A time or a number may still rise where a day or a session ends."""
    falls = sum(one > other for one, other in pairwise(keys))
    rises = sum(one < other for one, other in pairwise(keys))
    return falls > _FALLS_TO_A_RISE * rises


def _are_sortable(days: list[_Fact]) -> bool:
    """Without their years, the days of December may come before those of January."""
    months = {str(day)[: len("12-")] for day in days}
    return bool(days) and not months >= {"12-", "01-"}


def _are_sorted_by_result(deals: list[TypedDeal]) -> bool:
    """Whether all the wins stand together, and all the losses."""
    results = [deal.remarks[WINNING_TEAM] for deal in deals if WINNING_TEAM in deal.remarks]
    lengths = [len(list(run)) for _, run in groupby(results)]
    return len(lengths) == 2 and min(lengths) >= _TOO_LONG_FOR_CHANCE


def _tag_missing_levels(deals: list[TypedDeal]) -> None:
    """A deal without a level is stored at level 2. That is no more than a stand-in where others give theirs."""
    if any("level" in deal.facts for deal in deals):
        for deal in deals:
            if "level" not in deal.facts:
                deal.remarks[LEVEL_TAG] = UNKNOWN
