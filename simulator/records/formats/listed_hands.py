"""What a sheet of hands shows only as a whole: the order of its deals, and that some lack their level.

An app lists the newest deal first, and people sort their sheets. The study of fairness sets each hand beside the one
before it, so the deals must be stored as they were dealt.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from simulator.language import Message
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Note
from simulator.records.formats.remarks import LEVEL_TAG, UNKNOWN
from simulator.records.formats.values import as_integer
from simulator.referee.written import Fault

_MOST_DEALS_HELD = 50_000
"""A longer sheet is put in order by so many deals at a time."""


def with_hands_as_dealt(records: Iterable[TypedDeal | Fault], note: Note) -> Iterator[TypedDeal | Fault]:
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
            if any(one is not other for one, other in zip(readable, as_dealt, strict=True)):
                note(Message("the deals are put in the order of their numbers or dates"))
            yield from as_dealt


def _is_listed(record: TypedDeal | Fault) -> bool:
    """Whether it comes from a sheet of hands. In a match, deals that are out of order are refused."""
    return isinstance(record, TypedDeal) and record.is_in_sheet_of_hands and record.match is None


def _in_order(deals: list[TypedDeal]) -> list[TypedDeal]:
    """The deals by their numbers, if each has its own, or else by their dates. Numbers may count from the newest."""
    numbers = {as_integer(deal.label) for deal in deals}
    are_numbered = None not in numbers and len(numbers) == len(deals)
    if are_numbered:
        deals = sorted(deals, key=lambda deal: as_integer(deal.label) or 0)
    if not deals or not all("date" in deal.remarks for deal in deals):
        return deals
    moments = list(map(_moment, deals))
    if moments[0] > moments[-1] and moments == sorted(moments, reverse=True):
        return deals[::-1]
    return deals if are_numbered else sorted(deals, key=_moment)


def _moment(deal: TypedDeal) -> tuple[str, str]:
    return deal.remarks["date"], deal.remarks.get("time", "")


def _tag_missing_levels(deals: list[TypedDeal]) -> None:
    """A deal without a level is stored at level 2. That is no more than a stand-in where others give theirs."""
    if any("level" in deal.facts for deal in deals):
        for deal in deals:
            if "level" not in deal.facts:
                deal.remarks[LEVEL_TAG] = UNKNOWN
