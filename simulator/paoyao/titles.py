"""P11: the titles that a career score earns."""

import math
from numbers import Real

from simulator.errors import InputError
from simulator.language import Message

TITLES: tuple[tuple[float, str], ...] = (
    *((-math.inf, "幺鬼"), (10, "幺怪"), (25, "幺精"), (40, "幺魔"), (80, "幺魂"), (140, "人")),
    *((230, "小幺"), (365, "中幺"), (500, "大幺"), (700, "老幺"), (1000, "幺兵"), (1500, "幺将")),
    *((2200, "幺相"), (3000, "幺侯"), (4000, "幺王"), (5500, "幺皇"), (7700, "幺帝"), (10000, "幺圣")),
    *((14000, "幺尊"), (20000, "地幺"), (30000, "天幺"), (45000, "幺仙"), (70000, "幺神")),
)
"""Each title after the least score that earns it, ascending. The lowest has no floor."""


def title(score: float) -> str:
    """The Paoyao title of a player whose career score is `score`.

    >>> simulator.title(150)
    '人'
    """
    if not isinstance(score, Real) or math.isnan(score):
        raise InputError(Message("a career score must be a number, not {given}", given=repr(score)))
    return [name for least, name in TITLES if score >= least][-1]
