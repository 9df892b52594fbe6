"""The columns of `hands` that say what wilds make of a hand's sets.

They are worked out from the stored masks, since a study reads them for every hand. `counts` below is a number
with a hexadecimal digit for each rank, the 2 lowest, which counts its natural cards.
"""

from simulator.cards import PLAIN_RANKS, SUITS
from simulator.schema.columns import Column
from simulator.schema.macros import Macro

_ONE_OF_EACH_RANK = int("1" * len(PLAIN_RANKS), 16)
_COUNTS = "_natural_counts(held_once, held_twice, level, wilds)"

WILD_COLUMNS = (
    Column(
        "largest_set",
        "INTEGER",
        "The most cards that can be played as one rank, wilds allowed.",
        sql=f"wilds + _highest_count({_COUNTS}, longest)",
    ),
    Column(
        "bombs_with_wilds",
        "INTEGER",
        "The most ranks that can be played as bombs one after another, wilds allowed.",
        sql=f"_bombs_with_wilds({_COUNTS}, wilds)",
    ),
)

WILD_COLUMN_MACROS = (
    Macro(
        "_suits_held",
        "mask",
        "How many of its four bits each rank has set in a stored mask, as a hexadecimal digit for each rank.",
        " + ".join(f"((mask >> {suit}) & {_ONE_OF_EACH_RANK})" for suit in range(len(SUITS))),
    ),
    Macro(
        "_natural_counts",
        "once, twice, level, wilds",
        "A stored hand's cards of each rank, less the wilds, as a hexadecimal digit for each rank.",
        f"_suits_held(once) + _suits_held(twice) - (wilds::bigint << (4 * strpos('{PLAIN_RANKS}', level) - 4))",
    ),
    Macro(
        "_ranks_with",
        "counts, size",
        "How many such digits are `size` or more: adding `8 - size` carries just those into their top bit.",
        f"bit_count((counts + (8 - size) * {_ONE_OF_EACH_RANK}) & {8 * _ONE_OF_EACH_RANK})",
    ),
    Macro(
        "_highest_count",
        "counts, longest",
        "The highest digit. With two wilds taken out, it is at most two below the hand's `longest`.",
        "longest - 2 + sign(_ranks_with(counts, longest - 1)) + sign(_ranks_with(counts, longest))",
    ),
    Macro(
        "_bombs_with_wilds",
        "counts, wilds",
        "Each wild makes a bomb of a triple. Failing that, two make one of a pair.",
        """_ranks_with(counts, 4) + greatest(
            least(wilds, _ranks_with(counts, 3) - _ranks_with(counts, 4)),
            (wilds = 2)::integer * sign(_ranks_with(counts, 2) - _ranks_with(counts, 3)))""",
    ),
)
