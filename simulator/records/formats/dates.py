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
MONTH_DAY = "month_day"
"""The tag for a date without a year, as in 03-01."""
ORDERS = ("ymd", "dmy", "mdy")

_MOST_DEALS_HELD = 5000
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = re.compile(rf"(?<![a-z])({'|'.join(_MONTHS)})[a-z]*")
_TIME = re.compile(
    r"(?P<part>[上中下]午|凌晨|早[上晨]?|傍晚|晚[上间]?|夜[里间]?)?\s*(?<![0-9])(?P<hour>[0-9]{1,2})"
    r"(?::(?=[0-9]{2})|[点时]|(?=\s*[ap]\.?m))(?:(?P<minute>[0-9]{2}|[0-9](?=分))分?|(?P<half_past>半))?"
    r"(?::?(?P<second>[0-9]{2})秒?(?:\.[0-9]+)?)?\s*(?P<half>[ap]\.?m\.?|[上下]午)?"
    r"(?:\s*(?:z|[+-][0-9]{2}:?[0-9]{2})$)?"
)
_DAY_AND_MONTH = re.compile(r"(?<![0-9.-])([0-9]{1,2})\s*([月/-])\s*([0-9]{1,2})(?![0-9.-])")
"""Not 3.1, which is also what a spreadsheet leaves of 3.10."""
_HOURS = re.compile("[0-9]+-[0-9]+")
"""Under the heading of a time, 9-11 is more likely from nine to eleven."""
_A_LEAP_YEAR = "2000"
_FIRST_YEAR_OF_LAST_CENTURY = 69
"""Of years in two digits, as in POSIX."""
_FIRST_HOURS = {"a": 0, "凌": 0, "早": 0, "上": 1, "中": 6, "p": 12, "下": 12, "傍": 12, "晚": 17, "夜": 18}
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
    "this is no date that can be read, so it is kept as the tag date_as_typed; write it like 2024-03-01 or 3月1日"
)


class Moment(NamedTuple):
    """What some text says of a day and a time."""

    dates: dict[str, str]
    """The date under each order of day, month and year that gives one. Without a year it is like 03-01."""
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
    minute = 30 if clock["half_past"] else int(clock["minute"] or 0)
    part = (clock["half"] or clock["part"] or "").replace(".", "")
    if part and hour <= 12:
        # Each part of the day is the twelve hours from some hour on.
        first_hour = _FIRST_HOURS[part[0]]
        hour = (first_hour + (hour - first_hour) % 12) % 24
    with suppress(ValueError):
        return str(datetime.time(hour, minute, int(clock["second"] or 0)))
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
        return _days_without_year(text, numbers)
    elif len(numbers[0]) == 4 or "年" in text:
        date = _date(*numbers)
    else:
        dates = {order: _date(*(numbers[order.index(part)] for part in "ymd")) for order in ORDERS}
        return {order: date for order, date in dates.items() if date}
    return dict.fromkeys(ORDERS, date) if date else {}


def _days_without_year(text: str, numbers: list[str]) -> dict[str, str]:
    """The same for text such as 3月1日, 3/1 or 1-Mar."""
    if (month := _MONTH.search(text)) and len(numbers) == 1:
        month_first = day_first = [str(_MONTHS.index(month[1]) + 1), *numbers]
    elif (parts := _DAY_AND_MONTH.search(text)) and len(numbers) == 2:
        month_first = numbers
        day_first = numbers if parts[2] == "月" else numbers[::-1]
    else:
        return {}
    dates = {order: _date(_A_LEAP_YEAR, *(day_first if order == "dmy" else month_first)) for order in ORDERS}
    return {order: date.removeprefix(f"{_A_LEAP_YEAR}-") for order, date in dates.items() if date}


def _has_year(date: str) -> bool:
    return len(date) > len("03-01")


def _date(year: str, month: str, day: str) -> str | None:
    if len(year) in (2, 4) and len(month) <= 2 and len(day) <= 2:
        century = "" if len(year) == 4 else "20" if int(year) < _FIRST_YEAR_OF_LAST_CENTURY else "19"
        with suppress(ValueError):
            return str(datetime.date(int(century + year), int(month), int(day)))
    return None


def in_order(typed: str, order: str) -> str:
    """A date and any time in the one form, given the order of its parts. Anything else stays as it is."""
    moment = read_moment(typed)
    if order not in moment.dates:
        return typed
    date = moment.dates[order]
    # 03-01 would be in doubt again.
    return f"{date if _has_year(date) else date.replace('-', '月')} {moment.time or ''}"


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
        if name == "time" and not moment.time and _HOURS.fullmatch(moment.day_as_typed):
            dates = set()
        if moment.time:
            remarks.setdefault("time", moment.time)
        if len(dates) == 1:
            date = dates.pop()
            remarks["date" if _has_year(date) else MONTH_DAY] = date
        elif moment.day_as_typed or not moment.time:
            what = "date" if dates else name
            remarks[what + AS_TYPED] = text
            if what == "date":
                note(_IN_TWO_WAYS if dates else _NOT_A_WHOLE_DATE, record.line)
    return record
