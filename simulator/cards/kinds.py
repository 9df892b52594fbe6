"""The kind of play that a typed name means."""

import re
from collections.abc import Collection

from simulator.cards.notation import KIND_WORDS, PASSES, plain_text

_MEANINGS = {
    **KIND_WORDS,
    **dict.fromkeys([*PASSES, "过牌"], ("pass",)),
    **dict.fromkeys(["四王", "四大天王", "天王炸", "王炸"], ("four_jokers", "jokers")),
    "单": ("single",),
    "对": ("pair",),
    "路": ("bomb",),
    "幺": ("yao",),
}
"""Each Chinese name, and the kinds that it may mean with the likeliest first."""


def kind_named(typed: str, kinds: Collection[str]) -> str | None:
    """The one of a game's `kinds` that a name in English or Chinese means, if any."""
    word = re.sub(r"[\s-]+", "_", plain_text(typed).strip().lower())
    return next((kind for kind in _MEANINGS.get(word, [word]) if kind in kinds), None)
