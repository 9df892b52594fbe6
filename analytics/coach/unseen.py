"""Where the important unseen cards probably are."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.coach.shares import share
from simulator.bots.view import View
from simulator.cards import DECK, RANKS, SEATS, to_masks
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
    rows = []
    for name, cards in _important(view):
        mask, unseen = to_masks(cards)[0], sum(card in cards for card in view.unseen)
        for seat in ((view.seat + ahead) % SEATS for ahead in range(1, SEATS)):
            if unseen and view.cards_left[seat]:
                holds = share(hands[:, seat, 0] & mask)
                rows.append((name, unseen, seat, *holds, len(hands)))
    return pd.DataFrame(rows, columns=["card", "unseen", "seat", "estimate", "low", "high", "n"])


def _important(view: View) -> Iterator[tuple[str, list[str]]]:
    value_of, left = (
        view._game.combinations.rank_value,
        {card[1] for card in view.unseen if card != view.wild},
    )
    if view.wild:
        yield view.wild, [view.wild]
    for rank in sorted(left & set(RANKS), key=lambda rank: -value_of(rank, view.level))[:_TOP_RANKS]:
        cards = [card for card in DECK if card[1] == rank and card != view.wild]
        yield cards[0] if len(cards) == 1 else rank, cards
