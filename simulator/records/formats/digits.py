"""Digits that paipu would read as seats or teams, where their writer may have meant something else."""

import re
from collections.abc import Iterable, Iterator

from simulator.cards.notation import excerpt, plain_text
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.seats import seat_names
from simulator.records.formats.values import plain_number
from simulator.referee.written import Fault

_TWO_PLACES = re.compile(r"1(?P<between>[\s,、;/&+和与-]+)(?P<place>[234])")
_MOST_DEALS_HELD = 1000

_COUNTED_FROM_ONE = {
    "seat": Message(
        "seats are numbered 0 to 3, but this file has a 4 and no 0, so its numbers may count from 1 or be"
        " places; write the seats as South, East, North, West"
    ),
    "team": Message(
        "teams are numbered 0 and 1, but this file has a 2 and no 0, so 1 may be South-North or East-West;"
        " write one of those"
    ),
}
_ONE_TOO_HIGH = {"seat": "4", "team": "2"}


def check_no_zero_dropped(cell: str) -> None:
    """Refuse an order such as 123, since a spreadsheet saves 0123 in just that way."""
    digits = plain_number(cell)
    if re.fullmatch("[1-3]{1,3}", digits) and len(set(digits)) == len(digits) and cell.strip()[0] != "0":
        seats = [int(digit) for digit in digits]
        raise InputError(
            Message(
                "{digits} may be {as_typed}, or 0{digits} ({with_zero}) with its 0 dropped by a spreadsheet;"
                " put spaces between the seats, or write their names",
                digits=digits,
                as_typed=seat_names(seats),
                with_zero=seat_names([0, *seats]),
            )
        )


def check_not_places(typed: str, *, places_are_likely: bool) -> None:
    """Refuse a finish order such as 1-3, which is also how people say "first and third".

    Without a hyphen it is refused only if `places_are_likely`.
    """
    found = _TWO_PLACES.fullmatch(plain_text(typed).replace("–", "-").replace("—", "-"))
    if found and (places_are_likely or "-" in found["between"]):
        raise InputError(
            Message(
                "{typed} may be the winners' places (1 and {place}) or the numbers of seats; give the result"
                " as winner and gain (胜方, 升级), or write the seats as South, East, North, West",
                typed=excerpt(typed),
                place=found["place"],
            )
        )


def unless_counted_from_one(records: Iterable[TypedDeal | Fault]) -> Iterator[TypedDeal | Fault]:
    """Pass on a file's deals, but spoil those with numbered seats or teams if the file counts these from 1.

    A 1 or a 3 does not show that, so deals are held back until a 0 turns up, or the file ends.
    """
    held: list[TypedDeal | Fault] = []
    digits_seen: dict[str, set[str]] = {}
    for record in records:
        held.append(record)
        if isinstance(record, TypedDeal):
            for what, digits in record.digits.items():
                digits_seen.setdefault(what, set()).update(digits)
        if all("0" in digits for digits in digits_seen.values()) or len(held) == _MOST_DEALS_HELD:
            yield from _released(held, digits_seen)
            held = []
    yield from _released(held, digits_seen)


def _released(held: list[TypedDeal | Fault], digits_seen: dict[str, set[str]]) -> list[TypedDeal | Fault]:
    for what, digits in digits_seen.items():
        if "0" not in digits and _ONE_TOO_HIGH[what] in digits:
            for deal in held:
                if isinstance(deal, TypedDeal) and what in deal.digits:
                    deal.spoil(_COUNTED_FROM_ONE[what], deal.line)
    return held
