"""Cards as one number in SQL, so that a hand is what was dealt less the sum of what was played.

A *card word* is a HUGEINT with a byte for each rank, the 2 lowest. In the byte, two bits count the copies of
each suit:

    ... | D3 C3 H3 S3 | D2 C2 H2 S2 |

The small joker counts as a spade and the big one as a heart, as in the stored masks, which have one bit where a
word has two. Text is made from the word's two halves, since DuckDB is slow to shift a HUGEINT.
"""

from simulator.cards import CARD_BITS, DECK, RANKS, SUITS
from simulator.schema.literals import literal
from simulator.schema.macros import Macro

_RANKS_IN_LOW_HALF = 7
_LOW_BITS = 8 * _RANKS_IN_LOW_HALF
_FULLEST_BYTE = 0b10_10_10_10
"""Two copies of each suit."""

_CARD_TYPE = f"enum({', '.join(map(literal, DECK))})"
_CARD_WORDS = [1 << (2 * CARD_BITS[card]) for card in DECK]
_WIDENED = [int(f"{suits:b}", 4) for suits in range(16)]
"""For each four bits of a stored mask, the byte of a card word. Read in base 4, each binary digit takes two bits."""


def _half_of_masks(ranks: range) -> str:
    """The SQL for the bytes of some ranks, from the masks `once` and `twice`."""
    bytes_ = (f"(_byte_of_masks(once, twice, {4 * rank}) << {8 * place})" for place, rank in enumerate(ranks))
    return f"({' + '.join(bytes_)})::hugeint"


def _text_of_rank(rank: int) -> str:
    """The SQL for the cards of one rank. For none it is null, as lists count from 1, and `concat` skips that."""
    half, place = ("low", rank) if rank < _RANKS_IN_LOW_HALF else ("high", rank - _RANKS_IN_LOW_HALF)
    return f"_spellings('{RANKS[rank]}')[({half} >> {8 * place}) & 255]"


_SPELLING = ", ".join(
    f"repeat('{suit}' || rank || ' ', (_byte >> {2 * n}) & 3)" for n, suit in enumerate(SUITS)
)
_RANK_TEXTS = ",\n".join(map(_text_of_rank, range(len(RANKS))))

WORD_MACROS = (
    Macro(
        "_word_of_card",
        "card",
        "The card word of one card.",
        f"({literal(_CARD_WORDS)}::hugeint[])[1 + enum_code(card::{_CARD_TYPE})]",
    ),
    Macro(
        "_word_of_text",
        "cards",
        "The card word of some cards.",
        "list_sum([_word_of_card(_card) for _card in string_split(cards, ' ')])",
    ),
    Macro(
        "_byte_of_masks",
        "once, twice, shift",
        "One rank's byte of the card word of a stored hand.",
        f"({_WIDENED}[1 + ((once >> shift) & 15)] + {_WIDENED}[1 + ((twice >> shift) & 15)])::bigint",
    ),
    Macro(
        "_word_of_masks",
        "once, twice",
        "The card word of a stored hand.",
        f"""{_half_of_masks(range(_RANKS_IN_LOW_HALF))}
            + ({_half_of_masks(range(_RANKS_IN_LOW_HALF, len(RANKS)))} << {_LOW_BITS})""",
    ),
    Macro("_low_half", "word", "A card word's ranks up to 8.", f"(word & {(1 << _LOW_BITS) - 1})::bigint"),
    Macro("_high_half", "word", "A card word's ranks from 9 up.", f"(word >> {_LOW_BITS})::bigint"),
    Macro(
        "_spellings",
        "rank",
        "The cards that each byte of a rank stands for, as a list. DuckDB works it out once for a query.",
        f"[concat({_SPELLING}) for _byte in range(1, {_FULLEST_BYTE + 1})]",
    ),
    Macro(
        "_text_of_halves",
        "low, high",
        "The cards of a card word, from 2 up to the jokers.",
        f"if(low is null, null, rtrim(concat(\n{_RANK_TEXTS})))",
    ),
)
