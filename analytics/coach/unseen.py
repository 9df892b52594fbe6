"""Where the important unseen cards probably are."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.stats.intervals import Sums, proportion_interval
from simulator.bots.view import View
from simulator.cards import DECK, SEATS, to_masks
from simulator.kernels.records import Words
from simulator.positions.hidden import drawn_hands

_TOP_RANKS = 4
_UNREADABLE_SHARE = 0.15
"""How far players are taken to show nothing by their moves. Less makes the chances too sure of bots like `greedy`."""


def allowing_for_other_players(view: View, hands: Words, seed: int) -> Words:
    """Replace some of the hands that were sampled by reading the play as the model's with hands drawn uniformly.

    People hold back cards that the model would have played, so only the rules can make a card's place certain.
    """
    replaced = math.ceil(_UNREADABLE_SHARE * len(hands))
    return np.concatenate([hands[replaced:], drawn_hands(view, replaced, seed)])


def whereabouts(view: View, hands: Words) -> pd.DataFrame:
    """Each other seat's chance of holding the wild and each of the highest unseen ranks, from sampled hands."""
    others = [(view.seat + ahead) % SEATS for ahead in range(1, SEATS)]
    rows = []
    for name, cards in _important_cards(view):
        n_unseen = sum(card in cards for card in view.unseen)
        mask, _ = to_masks(cards)
        for seat in others:
            if n_unseen and view.cards_left[seat]:
                holds_one = (hands[:, seat, 0] & mask) != 0
                rows.append(
                    (name, n_unseen, seat, *proportion_interval(Sums.of_independent(holds_one)), len(hands))
                )
    return pd.DataFrame(rows, columns=["card", "unseen", "seat", "estimate", "low", "high", "n"])


def _important_cards(view: View) -> Iterator[tuple[str, list[str]]]:
    """The wild and then the highest unseen ranks, each with its name and its cards."""
    if view.wild:
        yield view.wild, [view.wild]
    ranks = {card[1] for card in view.unseen if card != view.wild}
    highest_first = sorted(ranks, key=lambda rank: -view._game.combinations.rank_value(rank, view.level))
    for rank in highest_first[:_TOP_RANKS]:
        cards = [card for card in DECK if card[1] == rank and card != view.wild]
        is_joker = len(cards) == 1
        yield cards[0] if is_joker else rank, cards
