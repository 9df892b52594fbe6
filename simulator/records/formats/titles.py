"""What the title of a table says of the deals below it, as in `2024-03-01 第二桌`."""

import re

from simulator.cards.notation import plain_text
from simulator.records.formats.cells import is_pair
from simulator.records.formats.headings import LISTED_SIDES, SEATED_SIDES, name_of
from simulator.records.formats.values import chinese_in_digits

_NUMBER = "[0-9]+|[一二三四五六七八九十]+"
_PARTS = {
    "table": rf"桌号\s*:?\s*([0-9a-z]+)|({_NUMBER}|(?<![a-z])[a-z])\s*号?[桌台]|\btable\s*[:#]?\s*([0-9]+|[a-z])\b",
    "round": rf"轮次\s*:?\s*([0-9]+)|第\s*({_NUMBER})\s*轮|\bround\s*[:#]?\s*([0-9]+)",
    "match": rf"场次\s*:?\s*([0-9]+)|第\s*({_NUMBER})\s*[场局]|\bmatch\s*[:#]?\s*([0-9]+)",
}
_DATE = re.compile(
    r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}|[0-9]{1,2}/[0-9]{1,2}"
    rf"|(?:[0-9〇零一二三四五六七八九]{{4}}年)?(?:{_NUMBER})月(?:{_NUMBER})[日号]"
)
_BARE_DATE = re.compile(r"[0-9]{1,2}\.[0-9]{1,2}|20[0-9]{6}")
_OF_THE_SHEET_ITSELF = re.compile("制表|导出|打印|更新|截至|截止|export|print|updat|as of", re.IGNORECASE)
_LABEL_AND_VALUE = re.compile(r"([^\s:]+) *:\s*([^:\n]+?)(?=\n|$| +[^\s:]+ *:)")


def teams_in_title(cells: list[str]) -> dict[str, str]:
    """The two pairs that a title's cells name, as in `南北：王芳、陈静`, by their sides. Empty if they do not."""
    text = "\n".join(plain_text(cell) for cell in cells if cell)
    named = {
        name_of(label).removeprefix("players_"): value
        for label, value in _LABEL_AND_VALUE.findall(text)
        if is_pair(value)
    }
    sides = next((pair for pair in (SEATED_SIDES, LISTED_SIDES) if named.keys() >= set(pair)), ())
    return {side: named[side] for side in sides}


def date_in_sheet_name(name: str) -> str:
    """The date that a worksheet's name gives; empty if none. Unlike a title, it may be just 3.7 or 20250307."""
    text = plain_text(name)
    return text if _BARE_DATE.fullmatch(text) else read_title(text).get("date", "")


def read_title(title: str) -> dict[str, str]:
    """The `table`, `round`, `match` and `date` that a title names."""
    text = plain_text(title)
    found = {}
    for name, pattern in _PARTS.items():
        if len(labels := re.findall(pattern, text, re.IGNORECASE)) == 1:
            found[name] = chinese_in_digits("".join(labels[0]))
    if len(dates := _DATE.findall(text)) == 1 and not _OF_THE_SHEET_ITSELF.search(text):
        found["date"] = dates[0]
    return found
