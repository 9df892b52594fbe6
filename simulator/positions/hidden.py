"""Drawing the hidden hands from what one seat knows."""

from collections import Counter
from math import comb
from typing import Any

import numpy as np

from simulator.bots.view import View
from simulator.cards import CARD_BITS, DECK, RANKS, SEATS, from_masks, to_masks
from simulator.cores import check_stopped
from simulator.errors import InputError, checked_seed, whole_number
from simulator.kernels.hidden_cards import SHARING, draw_holders, hand_out, prepare
from simulator.kernels.records import Array, Words, new_record
from simulator.language import Message
from simulator.positions.clues import Clues

MOST_SAMPLES = 1_000_000
_MOST_DRAWS_A_SAMPLE = 2000
_MOST_DRAWS_A_CALL = 20_000


def sample_hands(view: View, samples: int = 1, *, seed: int = 0) -> list[list[tuple[str, ...]]]:
    """Draw ways in which the four hands may lie, uniformly among those that agree with all that is public.

    view: what one seat knows. Its own hand is the same in every sample.
    samples, seed: how many to draw. More samples from one seed begin with the same ones.

    >>> view = simulator.State("guandan").view
    >>> [len(hand) for hand in simulator.sample_hands(view, 5)[0]]
    [27, 27, 27, 27]
    """
    if not isinstance(view, View):
        raise InputError(Message("give a view, such as state.view, not a {kind}", kind=type(view).__name__))
    samples = whole_number(Message("the number of samples"), samples, 1, MOST_SAMPLES)
    hands = drawn_hands(view, samples, checked_seed(seed))
    return [[from_masks(*masks) for masks in sample] for sample in hands.tolist()]


def drawn_hands(view: View, samples: int, seed: int, odds: Array | None = None) -> Words:
    """Draw the hidden hands, and return the two masks of each seat's hand in each sample.

    `odds[rank, other, count]` weighs the hands in which an other seat, from the next on, has so many of a rank. They
    are a model's, and hold against hands dealt at random, without the tribute's clues.
    """
    clues = Clues(view)
    others = [(view.seat + ahead) % SEATS for ahead in range(1, SEATS)]
    unplaced = Counter(DECK * 2)
    unplaced.subtract(view._hand)
    unplaced.subtract(card for turn in view.history for card in turn.play.cards)
    for seat in others:
        unplaced.subtract(clues.known[seat])
    cards = list(unplaced.elements())
    sharing = _sharing_task(view, clues, cards, others, odds)
    holders = _draw_agreeing_holders(sharing, clues, cards, others, samples, seed)

    hands = np.empty((samples, SEATS, 2), np.int64)
    hands[:, view.seat] = to_masks(view._hand)
    for seat in others:
        hands[:, seat] = to_masks(clues.known[seat].elements())
    hand_out(np.array([CARD_BITS[card] for card in cards], np.int64), holders, hands)
    return hands


def _draw_agreeing_holders(
    sharing: Any, clues: Clues, cards: list[str], others: list[int], samples: int, seed: int
) -> Array:
    """For each sample, the seat that holds each of `cards`. A draw that contradicts the clues is rejected."""
    generator = np.random.default_rng(seed)
    is_possible = prepare(sharing) > 0
    kept = [np.empty((0, len(cards)), np.int8)]
    n_kept = n_drawn = 0
    while n_kept < samples:
        check_stopped()
        if not is_possible or n_drawn > _MOST_DRAWS_A_SAMPLE * (1 + n_kept):
            raise InputError(Message("no hidden hands agree with all that this position shows"))
        n_draws = min(max(samples, n_drawn), _MOST_DRAWS_A_CALL)
        places_in_others = np.empty((n_draws, len(cards)), np.int8)
        draw_holders(sharing, generator.random((n_draws, len(cards) + len(RANKS))), places_in_others)
        holders = np.array(others, np.int8)[places_in_others]
        kept.append(holders[clues.agree_with(cards, holders)])
        n_kept += len(kept[-1])
        n_drawn += n_draws
    return np.concatenate(kept)[:samples]


def _sharing_task(view: View, clues: Clues, cards: list[str], others: list[int], odds: Array | None) -> Any:
    """The SHARING record that asks for `cards` to be shared among the other seats."""
    task = new_record(SHARING)
    task["room"] = [view.cards_left[seat] - clues.known[seat].total() for seat in others[:2]]
    task["odds"] = 1 if odds is None else odds
    allowed = task["allowed"]
    allowed[:] = 1
    limited = [other for other, seat in enumerate(others) if len(clues.possible[seat]) < len(DECK)]
    n_of_rank = [0] * len(RANKS)
    for card in cards:
        rank = RANKS.index(card[1])
        for other in limited:
            allowed[rank, n_of_rank[rank], other] = card in clues.possible[others[other]]
        n_of_rank[rank] += 1
    task["unseen"] = n_of_rank
    if odds is not None:
        for other, seat in enumerate(others):
            _discount_clues(task, other, clues.known[seat])
    return task


def _discount_clues(task: Any, other: int, known: Counter[str]) -> None:
    """Correct one seat's odds so that the tribute is not counted twice.

    The model's odds allow for the tribute already. So its clues may rule a count out, but must not tilt the rest.
    """
    odds = task["odds"][:, other]
    for card in known.elements():
        # A known card is part of the count, and could be any one of the seat's cards of its rank.
        by_count = odds[RANKS.index(card[1])]
        by_count[:-1] = by_count[1:] / np.arange(1, len(by_count))
    for rank, unseen in enumerate(task["unseen"].tolist()):
        possible = int(task["allowed"][rank, :unseen, other].sum())
        if possible < unseen:
            # Fewer cards to choose from make each count rarer, which this undoes.
            odds[rank, : possible + 1] *= [comb(unseen, n) / comb(possible, n) for n in range(possible + 1)]
