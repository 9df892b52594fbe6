"""Dates and times as people type them and as Excel stores them, put into one sortable form."""

import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from simulator.cards.notation import plain_text
from simulator.language import Message
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Note
from simulator.records.formats.values import chinese_in_digits
from simulator.referee.written import Fault

AS_TYPED = "_as_typed"
"""Ends the name of a date or a time that cannot be put into the one form."""
ORDERS = ("ymd", "dmy", "mdy")

_MOST_DEALS_HELD = 5000
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"(?<![a-z])({'|'.join(_MONTHS)})[a-z]*")
_TIME = re.compile(
    r"(?P<part>[上中下]午|晚上?)?\s*(?<![0-9])(?P<hour>[0-9]{1,2})[:点时](?P<minute>[0-9]{2})分?"
    r"(?::?(?P<second>[0-9]{2})秒?(?:\.[0-9]+)?)?\s*(?P<half>[ap]m|[上下]午)?(?:\s*(?:z|[+-][0-9]{2}:?[0-9]{2})$)?"
)
_EXCEL_DAYS = re.compile(r"(?P<days>[3-6][0-9]{4}|0(?=[.,]))(?:[.,](?P<fraction>[0-9]+))?")
"""The days since 1900, from the 1980s on, or a time alone as a fraction of a day."""
_EXCEL_EPOCH = datetime.date(1899, 12, 30)
_SECONDS_A_DAY = 86_400
_CHINESE_NUMBER = re.compile("[〇零一二三四五六七八九十]+(?=[年月日号])")

_IN_TWO_WAYS = Message(
    "the date can be read in two ways, so it is kept as the tag date_as_typed; write it like 2024-03-01, or give"
    ' the order of day, month and year with --columns "HEADING=date_dmy" (or date_mdy, date_ymd)'
)
_NOT_A_WHOLE_DATE = Message(
    "this is no date with a year, month and day, so it is kept as the tag date_as_typed; write it like 2024-03-01"
)


class Moment(NamedTuple):
    """What some text says of a day and a time."""

    dates: dict[str, str]
    """The date under each order of day, month and year that gives one."""
    time: str | None
    day_as_typed: str
    """What it holds beside a time."""


@lru_cache(maxsize=1 << 12)
def read_moment(typed: str) -> Moment:
    text = plain_text(typed).lower()
    if excel := _EXCEL_DAYS.fullmatch(text):
        return _from_excel(int(excel["days"]), excel["fraction"])
    if clock := _TIME.search(text):
        text = f"{text[: clock.start()]} {text[clock.end() :]}".strip()
    return Moment(_dates_in(text), _time_of(clock) if clock else None, text)


def _from_excel(days: int, fraction: str | None) -> Moment:
    seconds = min(round(float(f"0.{fraction or 0}") * _SECONDS_A_DAY), _SECONDS_A_DAY - 1)
    moment = datetime.datetime.combine(_EXCEL_EPOCH, datetime.time()) + datetime.timedelta(days, seconds)
    dates = dict.fromkeys(ORDERS, str(moment.date())) if days else {}
    return Moment(dates, str(moment.time()) if seconds else None, str(days or ""))


def _time_of(clock: re.Match[str]) -> str | None:
    hour = int(clock["hour"])
    half = clock["half"] or clock["part"]
    if half in ("pm", "下午", "晚", "晚上") and hour < 12:
        hour += 12
    elif half in ("am", "上午") and hour == 12:
        hour = 0
    with suppress(ValueError):
        return str(datetime.time(hour, int(clock["minute"]), int(clock["second"] or 0)))
    return None


@lru_cache(maxsize=1 << 12)
def _dates_in(text: str) -> dict[str, str]:
    """The dates that text without a time can be. One that shows its own order stands under every order."""
    text = _CHINESE_NUMBER.sub(lambda number: chinese_in_digits(number[0]), text)
    numbers = re.findall("[0-9]+", text)
    if len(numbers) == 1 and len(numbers[0]) == len("20240301"):
        numbers = [numbers[0][:4], numbers[0][4:6], numbers[0][6:]]
    if (month := _MONTH.search(text)) and len(numbers) == 2:
        day, year = sorted(numbers, key=lambda number: len(number) == 4)
        date = _date(year, str(_MONTHS.index(month[1]) + 1), day)
    elif len(numbers) != 3:
        return {}
    elif len(numbers[0]) == 4 or "年" in text:
        date = _date(*numbers)
    else:
        dates = {order: _date(*(numbers[order.index(part)] for part in "ymd")) for order in ORDERS}
        return {order: date for order, date in dates.items() if date}
    return dict.fromkeys(ORDERS, date) if date else {}


def _date(year: str, month: str, day: str) -> str | None:
    if len(year) in (2, 4) and len(month) <= 2 and len(day) <= 2:
        with suppress(ValueError):
            return str(datetime.date(int(year if len(year) == 4 else f"20{year}"), int(month), int(day)))
    return None


def in_order(typed: str, order: str) -> str:
    """A date and any time in the one form, given the order of its parts. Anything else stays as it is."""
    moment = read_moment(typed)
    return f"{moment.dates[order]} {moment.time or ''}" if order in moment.dates else typed


def with_plain_dates(records: Iterable[TypedDeal | Fault], note: Note) -> Iterator[TypedDeal | Fault]:
    """Pass on a file's deals with their `date` and `time` in the one form.

    3/4/2024 can be read in two ways, so its deal is held back until another date shows the file's order.
    """
    orders = set(ORDERS)
    held: list[TypedDeal | Fault] = []
    in_doubt: dict[str, Moment] = {}
    for record in records:
        held.append(record)
        if isinstance(record, TypedDeal):
            for typed in filter(None, map(record.remarks.get, ("date", "time"))):
                in_doubt[typed] = moment = read_moment(typed)
                orders = (orders & moment.dates.keys()) or orders
        if len(held) == _MOST_DEALS_HELD or all(len(_dates(one, orders)) < 2 for one in in_doubt.values()):
            yield from (_settled(record, orders, note) for record in held)
            held = []
            in_doubt = {}
    yield from (_settled(record, orders, note) for record in held)


def _dates(moment: Moment, orders: set[str]) -> set[str]:
    return {date for order, date in moment.dates.items() if order in orders}


def _settled(record: TypedDeal | Fault, orders: set[str], note: Note) -> TypedDeal | Fault:
    """The record with a plain date and time, either of which may stand in the other's cell."""
    if isinstance(record, Fault):
        return record
    remarks = record.remarks
    typed = {name: remarks.pop(name) for name in ("time", "date") if name in remarks}
    for name, text in typed.items():
        moment = read_moment(text)
        dates = _dates(moment, orders)
        if moment.time:
            remarks.setdefault("time", moment.time)
        if len(dates) == 1:
            remarks["date"] = dates.pop()
        elif moment.day_as_typed or not moment.time:
            what = "date" if dates else name
            remarks[what + AS_TYPED] = text
            if what == "date":
                note(_IN_TWO_WAYS if dates else _NOT_A_WHOLE_DATE, record.line)
    return record
