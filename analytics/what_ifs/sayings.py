"""What players say, and how we read it.

The sayings are folk wisdom. For 炸不打四, 逢五出对 and 枪打头一顺 we follow the explanations in
`出炸弹要领.txt`, and for 炸七不炸八, which is tested in two halves, `三带二.txt`. Both are in `docs/skill` of
the repository szqjl/yifeiAI-gd. The readings are ours, and so are the questions of Paoyao.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from simulator.cards.names import both
from simulator.errors import InputError, unknown
from simulator.games import Game
from simulator.language import Message
from simulator.rules.settings import read_settings

SayingsLike = str | os.PathLike[str] | Sequence[Mapping[str, str]] | None
"""The path of a TOML file with a `[[saying]]` for each, or a list of the same as dicts."""


class Saying(NamedTuple):
    """At the turns `at`, the choice `do` is better than the rest of the choice `instead`."""

    name: str
    read_as: str
    at: str
    do: str
    instead: str = "any"


# Once a player is out, the winner of a Guandan deal is fixed.
_OPEN = "least(next_left, partner_left, previous_left) > 0"
_OPPONENT = "holder % 2 <> seat % 2"
_PARTNER = "holder % 2 = seat % 2"
_TO_OPPONENT = "payer % 2 <> seat % 2"
_LONG_LEAD = f"holder is null and own_left > 6 and {_OPEN}"


def _opponent_with(cards: int) -> str:
    """The condition that an opponent holds the trick and has so many cards left, while the deal is open."""
    return f"{_OPPONENT} and holder_left = {cards} and {_OPEN}"


_GUANDAN = (
    Saying("炸不打四", Message("Don't bomb an opponent with 4 cards"), _opponent_with(4), "not:ladder"),
    Saying("打五不打四", Message("Bomb an opponent with 5 cards"), _opponent_with(5), "ladder"),
    Saying("炸七", Message("Bomb an opponent with 7 cards"), _opponent_with(7), "ladder"),
    Saying("不炸八", Message("Don't bomb an opponent with 8 cards"), _opponent_with(8), "not:ladder"),
    Saying(
        "枪打头一顺",
        Message("Bomb an early low straight"),
        f"{_OPPONENT} and to_beat_kind = 'straight' and to_beat_rank in ('A', '2', '3', '4', '5') and trick < 3",
        "ladder",
    ),
    Saying(
        "逢五出对",
        Message("Against 5 cards, lead a pair"),
        f"{_LONG_LEAD} and 5 in (next_left, previous_left)",
        "whole:pair",
        "not:pair",
    ),
    Saying(
        "七张八张出顺打夯",
        Message("Against 7 or 8, lead straight/full house"),
        f"{_LONG_LEAD} and (next_left in (7, 8) or previous_left in (7, 8))",
        "plain:straight,full_house",
        "not:straight,full_house",
    ),
    Saying(
        "情况不明对子先行",
        Message("Open with a pair, not a single"),
        "turn = 0",
        "whole:pair",
        "whole:single",
    ),
    Saying(
        "还小牌",
        Message("Return your lowest lone card"),
        _TO_OPPONENT,
        "lowest:whole:return",
        "whole:return",
    ),
    Saying("还单张", Message("Return a lone card"), _TO_OPPONENT, "whole:return"),
)


def _bomb_for(name: str, read_as: str, points: str) -> Saying:
    """The saying that an opponent should be bombed when the trick's points pass the test `points`."""
    return Saying(name, read_as, f"{_OPPONENT} and trick_points {points}", "ladder")


_PAOYAO = (
    Saying(
        "feed points",
        Message("Feed points to your partner"),
        _PARTNER,
        "points:plain:not:ladder",
        "pass",
    ),
    _bomb_for("bomb for 0", Message("Bomb for no points"), "= 0"),
    _bomb_for("bomb for 5", Message("Bomb for 5 to 15 points"), "between 5 and 15"),
    _bomb_for("bomb for 20", Message("Bomb for 20 to 35 points"), "between 20 and 35"),
    _bomb_for("bomb for 40", Message("Bomb for 40 points or more"), ">= 40"),
    Saying(
        "bomb the last cards",
        Message("Bomb an opponent with 1 to 3 cards"),
        f"{_OPPONENT} and holder_left between 1 and 3",
        "ladder",
    ),
    Saying(
        "lead points",
        Message("Lead points in a single or pair"),
        "holder is null",
        "points:whole:single,pair",
        "whole:single,pair",
    ),
    Saying(
        "open with a run",
        Message("Open with a run"),
        "turn = 0",
        "plain:run,double_run",
        "not:run,double_run",
    ),
)

SAYINGS = {"guandan": _GUANDAN, "paoyao": _PAOYAO}


def own_sayings(game: Game, given: SayingsLike) -> list[Saying]:
    """A user's sayings, from a file or a list. Their SQL is still to be checked."""
    entries: Any = [] if given is None else given
    if isinstance(given, str | os.PathLike):
        document = read_settings(given, game, "lore")
        if strangers := document.keys() - {"saying"}:
            raise InputError(
                Message("{path} has {key} outside a [[saying]]", path=os.fspath(given), key=min(strangers))
            )
        entries = document.get("saying") or None
    if isinstance(entries, Mapping):
        entries = [entries]
    if not isinstance(entries, list | tuple) or not all(isinstance(entry, Mapping) for entry in entries):
        raise InputError(Message("sayings are a TOML file with a [[saying]] for each, or a list of dicts"))
    return [_checked(entry, number) for number, entry in enumerate(entries, 1)]


def _checked(entry: Mapping[str, Any], number: int) -> Saying:
    """The saying that an entry describes. `number` is the entry's place, from 1."""
    for key, value in entry.items():
        if key not in Saying._fields:
            raise unknown(Message("key of saying {number}", number=number), key, Saying._fields)
        if not isinstance(value, str):
            raise InputError(
                Message(
                    "in saying {number}, {key} must be text, not {value}",
                    number=number,
                    key=key,
                    value=repr(value),
                )
            )
    if missing := [key for key in ("name", "at", "do") if key not in entry]:
        raise InputError(Message("saying {number} lacks {keys}", number=number, keys=both(missing)))
    return Saying(**{"read_as": entry["name"], **entry})
