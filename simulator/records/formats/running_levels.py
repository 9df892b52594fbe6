"""Telling a sheet that has the teams' levels after each deal from one that has their levels after each match."""

from itertools import pairwise

from simulator.cards import PLAIN_RANKS
from simulator.cards.notation import parse_level
from simulator.errors import InputError
from simulator.records.formats.cells import split_final
from simulator.records.formats.columns import Columns
from simulator.records.formats.headings import owned
from simulator.records.formats.values import plain_number

_GAINS = (1, 2, 3)
_LEVEL_A = PLAIN_RANKS.index("A")
_FEWEST_STEPS = 2
"""Two matches of the same teams look like two deals by chance too often."""


def has_running_levels(columns: Columns, rows: list[dict[str, str]], of_one_match: frozenset[str]) -> bool:
    """Whether most rows go on from the one above as a deal does.

    `of_one_match` has the columns that stay the same through a match, or are left empty.
    """
    steps = [
        _is_one_deal_on(_levels_in(columns, before), _levels_in(columns, after))
        and all(after.get(name, "") in ("", before.get(name)) for name in of_one_match)
        for before, after in pairwise(rows)
    ]
    return sum(steps) >= _FEWEST_STEPS and 2 * sum(steps) > len(steps)


def _levels_in(columns: Columns, row: dict[str, str]) -> list[int]:
    """The two sides' levels, as places in `PLAIN_RANKS`; none if the row does not give both."""
    try:
        cells = [row[owned("level", side)] for side in columns.sides_with("level")]
        cells = cells or split_final(row.get("final", ""))
        return [PLAIN_RANKS.index(parse_level(plain_number(cell))) for cell in cells]
    except InputError:
        return []


def _is_one_deal_on(before: list[int], after: list[int]) -> bool:
    """Whether one side has stayed and the other has risen by a deal's gain. A side at A may have won its match."""
    if not before or not after or _LEVEL_A in before:
        return False
    least, most = sorted(new - old for old, new in zip(before, after, strict=True))
    return least == 0 and most in _GAINS
