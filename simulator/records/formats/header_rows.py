"""Finding the headings of a table in its first rows: one or two of them, where a heading may span several columns."""

from itertools import zip_longest

from simulator.records.formats.headings import (
    LISTED_SIDES,
    PLACE_COLUMNS,
    PLAYER_COLUMNS,
    SEATED_SIDES,
    SIDE_PAIRS,
    GivenColumns,
    name_of,
    owned,
    plain_heading,
)
from simulator.records.formats.remarks import REMARKS

_OWNERS = (*PLAYER_COLUMNS, *(side for pair in SIDE_PAIRS for side in pair))
_SIDE_OF_PLAYERS = {owned("players", side): side for pair in SIDE_PAIRS for side in pair}
_ALSO_VALUES = frozenset(
    ("", "hand", "own_result", *PLAYER_COLUMNS, *PLACE_COLUMNS, *SEATED_SIDES, *LISTED_SIDES)
)
"""The names of headings that a row of deals may have as its cells."""


def has_headings(cells: list[str], given: GivenColumns) -> bool:
    """Whether a row may be a header, or half of one: it has two known headings, or one that is enough alone."""
    names = [name for name in map(given.name_of, filter(None, cells)) if name]
    is_alone = sum(map(bool, cells)) == 1
    if "finish_order" in names or "hand" in names or (is_alone and names == ["cards"]):
        return True
    return len(names) > 1 and not set(names).issubset(REMARKS)


def two_row_headings(upper: list[str], lower: list[str], given: GivenColumns) -> list[str] | None:
    """The headings that two rows make together, as 选手 does over 南 东 北 西; None if they make none."""
    if sum(map(bool, upper)) < 2 and not any(map(given.name_of, upper)):
        return None
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    headings = []
    subheadings = 0
    needs_upper = False
    above = ""
    for at, (own, below) in enumerate(pairs):
        following, next_below = pairs[at + 1] if at + 1 < len(pairs) else ("", "")
        spans = not own or own == above or (following in ("", own) and bool(next_below))
        above = own or above
        both = f"{above} {below}"
        if below in ("", own):
            headings.append(own)
            needs_upper |= bool(own)
        elif above and given.name_of(both):
            headings.append(both)
            needs_upper = True
            subheadings += spans
        elif given.name_of(below):
            headings.append(below)
            subheadings += spans
        elif given.name_of(own) and not spans:
            return None  # The lower row has a value under this heading.
        else:
            headings.append(both.strip())
    return headings if needs_upper and subheadings > 1 else None


def with_owners(headings: list[str], given: GivenColumns) -> list[str]:
    """Give a repeated heading to the seat or side on its left, as in 队伍A 级数 队伍B 级数."""
    owned_headings = []
    owner = ""
    for heading in headings:
        both = f"{owner} {heading}"
        is_repeated = bool(heading) and headings.count(heading) > 1
        owned_headings.append(both if owner and is_repeated and given.name_of(both) else heading)
        name = given.name_of(heading)
        if name in _OWNERS:
            owner = heading if name_of(heading) == name else name
        elif name in _SIDE_OF_PLAYERS:
            owner = _SIDE_OF_PLAYERS[name]
    return owned_headings


def with_spans(headings: list[str], sample: list[list[str]], given: GivenColumns) -> list[str]:
    """Repeat a heading over the unnamed columns after it that hold the rest of a finish order or of a pair."""
    names = list(map(given.name_of, headings))
    spread = list(headings)

    def width(name: str, most: int) -> int:
        if name not in names:
            return 0
        start = names.index(name)
        count = 1
        while count < most and headings[start + count : start + count + 1] == [""]:
            count += 1
        rows = [row for row in sample if any(row[start : start + 1])]
        is_shared = 2 * sum(any(row[start + 1 : start + 2]) for row in rows) > len(rows)
        is_one_entry = all(len(row[start].split()) < 2 or row[start].isascii() for row in rows)
        return count if is_shared and is_one_entry else 1

    spans = {"finish_order": count} if (count := width("finish_order", len(PLACE_COLUMNS))) > 2 else {}
    for pair in SIDE_PAIRS:
        for both in (pair, [owned("players", owner) for owner in pair]):
            if all(width(name, 2) == 2 for name in both):
                spans |= dict.fromkeys(both, 2)
    for name, count in spans.items():
        start = names.index(name)
        spread[start : start + count] = [headings[start]] * count
    return spread


def is_same_row(cells: list[str], other: list[str]) -> bool:
    """Whether two rows have the same words, however they are typed."""
    pairs = zip_longest(filter(None, cells), filter(None, other), fillvalue="")
    return all(plain_heading(one) == plain_heading(another) for one, another in pairs)


def may_start_table(cells: list[str], given: GivenColumns) -> bool:
    """Whether a row among the deals may be a header. Most of it must be headings, and not only seats and places."""
    filled = list(filter(None, cells))
    # Most rows are told by their first half.
    if len(filled) < 2 or not any(map(given.name_of, filled[: (len(filled) + 1) // 2])):
        return False
    names = list(map(given.name_of, filled))
    return 2 * sum(map(bool, names)) > len(names) and not _ALSO_VALUES.issuperset(names)
