"""The grid of a sweep: the values that users give for each option, checked, and the cells that they make."""

import math
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product
from typing import Any

from simulator.bots.kinds import Bot, BotsLike, seated, with_distinct_names
from simulator.errors import InputError, unknown
from simulator.games import Game
from simulator.language import Message
from simulator.rules.settings import options_of
from simulator.schema.datasets import bots_text
from simulator.schema.options import RulesLike, plain_name, setting_text, value_text

BOTS = "bots"
MOST_CELLS = 256
_LONGEST_NAME = 80
"""Of a cell's folder. Windows allows 260 characters for a whole path."""

VaryLike = Mapping[str, str | Iterable[Any]]
"""For each rule option, or for `bots`, its values: a list, or text with commas."""


@dataclass(frozen=True)
class Cell:
    """One combination of values."""

    values: dict[str, Any]
    """Each varied option's, as in the view `datasets`."""
    rules: dict[str, Any]
    """The options that are set, varied or not."""
    bots: tuple[Bot, ...]

    @property
    def name(self) -> str:
        """That of its folder, such as `a_failures-3+tribute-false`, in whatever order the options were given."""
        # Other programs would take a folder named `tribute=false` for a column.
        text = "+".join(f"{option}-{value_text(value)}" for option, value in sorted(self.values.items()))
        text = text.replace(",", "+")
        safe = re.sub(r"[^\w.+-]", "_", text)[:_LONGEST_NAME]
        return text if safe == text else f"{safe}-{zlib.crc32(text.encode()):08x}"


def cells_of(game: Game, vary: VaryLike, rules: RulesLike, bots: BotsLike, in_matches: bool) -> list[Cell]:
    """Every combination of the values in `vary`, laid over `rules`. The last option changes fastest."""
    typed = _typed_values(game, vary)
    fixed = options_of(game, rules)
    if BOTS in typed and bots is not None:
        raise InputError(Message("{option} is both set and varied; do one or the other", option=BOTS))
    seatings = _seatings(game, typed.get(BOTS, [bots]))
    grid: dict[str, list[Any]] = {}
    for option, given in typed.items():
        if option == BOTS:
            grid[option] = [bots_text([bot.name for bot in seating]) for seating in seatings]
        else:
            _check_in_play(game, option, in_matches)
            grid[option] = [getattr(game.rules.of({option: value}), option) for value in given]
        _check_distinct(option, grid[option])

    cells = []
    for combination in product(*grid.values()):
        values = dict(zip(grid, combination, strict=True))
        varied_rules = {option: value for option, value in values.items() if option != BOTS}
        seating = seatings[grid[BOTS].index(values[BOTS])] if BOTS in grid else seatings[0]
        cells.append(Cell(values, fixed | varied_rules, seating))
    return cells


def _typed_values(game: Game, vary: object) -> dict[str, list[Any]]:
    """Each option's values as they were given, in a grid of a bearable size."""
    if not isinstance(vary, Mapping) or not vary:
        raise InputError(Message("say what to vary: one or more options, each with its values"))
    known = [*game.rules().as_dict(), BOTS]
    typed: dict[str, list[Any]] = {}
    for name, given in vary.items():
        option = plain_name(name)
        if option not in known:
            raise unknown(Message("option"), name, known)
        if option in typed:
            raise InputError(Message("{option} is varied twice", option=option))
        typed[option] = _as_values(given)
        if len(typed[option]) < 2:
            raise InputError(
                Message("give two or more values of {option}, with commas between", option=option)
            )
    if math.prod(map(len, typed.values())) > MOST_CELLS:
        raise InputError(
            Message(
                "these values make more than {most} cells, the most that a sweep plays; vary fewer at a time",
                most=MOST_CELLS,
            )
        )
    return typed


def _as_values(given: object) -> list[Any]:
    """The values in a list or in text. Where text has semicolons, its commas stay inside the values."""
    if isinstance(given, str):
        separators = "[;；]" if re.search("[;；]", given) else "[,，、]"
        return [value.strip() for value in re.split(separators, given) if value.strip()]
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        return list(islice(given, MOST_CELLS + 1))
    return [given]


def _seatings(game: Game, values: Sequence[Any]) -> list[tuple[Bot, ...]]:
    """The four seats' bots for each value. Different bots have different names, even in different cells."""
    seatings = [seated(game, _without_plus(value)) for value in values]
    different: list[Bot] = []
    for bot in chain.from_iterable(seatings):
        if bot not in different:
            different.append(bot)
    named = with_distinct_names(different)
    return [tuple(named[different.index(bot)] for bot in seating) for seating in seatings]


def _without_plus(value: Any) -> Any:
    """The bots in text such as `expert+heuristic`. Anything else stays as it is."""
    is_joined = isinstance(value, str) and "+" in value and not os.path.isfile(value)
    return value.split("+") if is_joined else value


def _check_in_play(game: Game, option: str, in_matches: bool) -> None:
    """Refuse an option that independent deals never meet."""
    if not in_matches and option not in game.equity.PLAY_OPTIONS:
        raise InputError(
            Message("{option} does nothing in independent deals; sweep it with --matches", option=option)
        )


def _check_distinct(option: str, values: Sequence[Any]) -> None:
    for place, value in enumerate(values):
        if value in values[:place]:
            raise InputError(Message("{setting} is given twice", setting=setting_text(option, value)))
