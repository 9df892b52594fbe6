"""The fewest plays that empty a hand."""

import numpy as np

from simulator.cards import HAND_SIZE, RANKS
from simulator.cards.names import spelt
from simulator.cards.notation import CardsLike, is_bare, read_cards
from simulator.errors import InputError
from simulator.games import game_named
from simulator.kernels.partitions import DEEPEST, MOST_SEQUENCES
from simulator.language import Message
from simulator.rules.settings import LevelLike, level_of, rules_of
from simulator.schema.options import RulesLike


def fewest_plays(game: str, cards: CardsLike, level: LevelLike = None, rules: RulesLike = None) -> int:
    """How many plays the hand `cards` needs in `game` if nobody ever beats one. Exact, wilds included.

    `level` is Guandan's, 2 unless given. `rules` are options by name, a preset or a rules file.

    >>> simulator.fewest_plays("guandan", "S3 C4 D5 S6 H2 SK CK")
    2
    """
    known = game_named(game)
    held = read_cards(cards)
    wild = known.combinations.wild_card(level_of(known, level), rules_of(known, rules))
    if len(held) > HAND_SIZE:
        raise InputError(
            Message("a hand has at most {most} cards, not {count}", most=HAND_SIZE, count=len(held))
        )
    if wild and any(is_bare(card) and card[1] == wild[1] for card in held):
        raise InputError(
            Message("give the suit of each {rank}, since {wild} is wild", rank=wild[1], wild=spelt([wild]))
        )
    # The engine counts each rank in four bits of one word.
    counts = sum(1 << (4 * RANKS.index(card[1])) for card in held if card != wild)
    scratch = np.empty(MOST_SEQUENCES + DEEPEST, np.int64)
    return known.fewest_plays(counts, held.count(wild), scratch)
