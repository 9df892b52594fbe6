"""The two teams' levels or totals on a sheet, and telling those that run on from deal to deal from final ones."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

from simulator.cards import PLAIN_RANKS
from simulator.cards.notation import parse_level, plain_text
from simulator.errors import InputError
from simulator.records.formats.values import as_integer, is_blank, plain_number

Standing = tuple[int, ...]
"""Each team's total, or its level as a place in `PLAIN_RANKS`."""

START = (0, 0)
LEVEL_A = PLAIN_RANKS.index("A")
PASSED_A = LEVEL_A + 1
GAINS = (1, 2, 3)
SCORES = (1, 2, 4)
"""Those of a deal in a game without levels."""

_PASSED_A_WORDS = ("过A", "過A", "A+")
_FEWEST_STEPS = 2
"""Two matches of the same teams look like two deals by chance too often."""


def height_of(typed: str) -> int:
    """A level's place in `PLAIN_RANKS`, or `PASSED_A`."""
    if plain_text(typed).upper() in _PASSED_A_WORDS:
        return PASSED_A
    return PLAIN_RANKS.index(parse_level(plain_number(typed)))


def level_at(height: int) -> str:
    return PLAIN_RANKS[min(height, LEVEL_A)]


def is_level(cell: str) -> bool:
    with suppress(InputError):
        height_of(cell)
        return True
    return False


def carried_on(before: Standing, written: Sequence[int | None]) -> Standing:
    """The standing that a row gives. People often write only the level that has changed."""
    return tuple(old if new is None else new for old, new in zip(before, written, strict=True))


def is_one_gain_on(before: Standing, after: Standing) -> bool:
    """Whether one team has stayed at its level, and the other has risen by a deal's gain."""
    least, most = sorted(new - old for old, new in zip(before, after, strict=True))
    return least == 0 and most in GAINS


def may_open_match(levels: Standing) -> bool:
    """Whether these may be the levels before or after a match's first deal."""
    return levels == START or is_one_gain_on(START, levels)


def levels_run_on(runs: Iterable[list[list[str]]], *, rows_are_deals: bool) -> bool:
    """Whether levels go on from row to row as they do in a match. A run has the cells of rows that may be one."""
    steps: list[bool] = []
    for run in runs:
        levels: list[Standing] = [START]
        for cells in run:
            if any(map(is_level, cells)):
                written = [height_of(cell) if is_level(cell) else None for cell in cells]
                levels.append(carried_on(levels[-1], written))
        # A team at A may have won its match, so the next row may be another.
        own = [LEVEL_A not in before and is_one_gain_on(before, after) for before, after in pairwise(levels)]
        first_steps = own[1 : 1 + _FEWEST_STEPS]
        is_enough = rows_are_deals or len(first_steps) == _FEWEST_STEPS
        if own and may_open_match(levels[1]) and all(first_steps) and is_enough:
            return True
        steps += own[1:] or [False]
    return sum(steps) >= (1 if rows_are_deals else _FEWEST_STEPS) and 2 * sum(steps) > len(steps)


def totals_run_on(
    runs: Iterable[list[list[str]]], scores: Sequence[int], *, may_be_of_one_deal: bool
) -> bool:
    """Whether numbers grow from row to row by a deal's score, and are not just each deal's own."""
    steps: list[bool] = []
    are_of_one_deal = may_be_of_one_deal
    for run in runs:
        totals = [tuple(0 if is_blank(cell) else as_integer(cell) or 0 for cell in cells) for cells in run]
        steps += [_is_one_score_on(before, after, scores) for before, after in pairwise(totals)] or [False]
        are_of_one_deal &= all(min(total) == 0 or _is_one_score_on(START, total, scores) for total in totals)
    return sum(steps) >= _FEWEST_STEPS and 4 * sum(steps) >= 3 * len(steps) and not are_of_one_deal


def is_of_one_deal(cells: list[str]) -> bool:
    """Whether one team has a deal's gain or score, and the other nothing or its negative."""
    numbers = tuple(number for cell in cells if (number := as_integer(cell or 0)) is not None)
    return len(numbers) == len(START) and _is_one_score_on(START, numbers, (*GAINS, *SCORES))


def _is_one_score_on(before: Standing, after: Standing, scores: Sequence[int]) -> bool:
    """Whether one team has gained a deal's score, and the other has stayed or lost it."""
    least, most = sorted(new - old for old, new in zip(before, after, strict=True))
    return most in scores and least in (0, -most)
