"""The words of a what-if's choices in Chinese. They are typed as well as shown, so no catalogue holds them."""

import re

from simulator.cards.names import kind_name
from simulator.language import language, said

CHINESE_CHOICE_WORDS = {
    "ladder": ("任意炸弹", "所有炸弹"),
    "any": ("任意",),
    "played": ("实战", "实际"),
    "return": ("还贡", "还牌"),
    "not": ("不", "非"),
    "whole": ("整",),
    "plain": ("不拆",),
    "lowest": ("最小",),
    "points": ("带分",),
}
"""For each word of a choice that is no kind of play, the one that is shown, and then others that may be typed."""


def choice_name(choice: str) -> str:
    """A choice as it would be typed in the current language."""

    def in_chinese(word: re.Match[str]) -> str:
        own = CHINESE_CHOICE_WORDS.get(word[0])
        return own[0] if own else said(kind_name(word[0]))

    return re.sub(r"\w+", in_chinese, choice) if language() == "zh" else choice
