"""Drawing the hidden hands from what one seat knows."""

from collections import Counter
from itertools import chain
from math import comb
from typing import Any

import numpy as np

from simulator.bots.view import View
from simulator.cards import CARD_BITS, DECK, RANKS, SEATS, from_masks, to_masks
from simulator.errors import InputError, checked_seed, whole_number
from simulator.kernels.hidden_cards import SHARING, draw_holders, hand_out, prepare
from simulator.kernels.records import Array, Words, new_record
from simulator.language import Message
from simulator.positions.clues import Clues
from simulator.runs.cores import check_stopped

MOST_SAMPLES = 1_000_000
_MOST_DRAWS_A_SAMPLE = 2000


def sample_hands(view: View, samples: int = 1, *, seed: int = 0) -> list[list[tuple[str, ...]]]:
    """Ways in which the four hands may lie, drawn uniformly among those that agree with all that is public.

    view: what one seat knows. Its own hand is the same in every sample.
    samples, seed: how many to draw. More samples from one seed begin with the same ones.

    >>> view = simulator.State("guandan").view
    >>> [len(hand) for hand in simulator.sample_hands(view, 5)[0]]
    [27, 27, 27, 27]
    """
    if not isinstance(view, View):
        raise InputError(Message("give a view, such as state.view, not a {kind}", kind=type(view).__name__))
    hands = drawn_hands(
        view, whole_number(Message("the number of samples"), samples, 1, MOST_SAMPLES), checked_seed(seed)
    )
    return [[from_masks(*masks) for masks in sample] for sample in hands.tolist()]


def drawn_hands(view: View, samples: int, seed: int, odds: Array | None = None) -> Words:
    """The masks of each seat's hand in each sample.

    `odds[rank, other, count]` weighs the hands in which an other seat, from the next on, has so many of a rank. They
    are a model's, and hold against hands dealt at random, without the tribute's clues.
    """
    clues, others = Clues(view), [(view.seat + ahead) % SEATS for ahead in range(1, SEATS)]
    left = Counter(DECK * 2)
    left.subtract(chain(view._hand, *(turn.play.cards for turn in view.history)))
    left.subtract(chain(*(clues.known[seat].elements() for seat in others)))
    cards = list(left.elements())
    task, generator = _task(view, clues, cards, others, odds), np.random.default_rng(seed)
    is_possible = prepare(task) > 0

    found, draws = [np.empty((0, len(cards)), np.int8)], 0
    while sum(map(len, found)) < samples:
        if not is_possible or draws > _MOST_DRAWS_A_SAMPLE * (1 + sum(map(len, found))):
            raise InputError(Message("no hidden hands agree with all that this position shows"))
        check_stopped()
        holders = np.empty((min(max(samples, draws), 20_000), len(cards)), np.int8)
        draw_holders(task, generator.random((len(holders), len(cards) + len(RANKS))), holders)
        holders = np.array(others, np.int8)[holders]
        found.append(holders[clues.fit(cards, holders)])
        draws += len(holders)

    hands = np.empty((samples, SEATS, 2), np.int64)
    hands[:] = [
        to_masks(view._hand if seat == view.seat else clues.known[seat].elements()) for seat in range(SEATS)
    ]
    hand_out(np.array([CARD_BITS[card] for card in cards], np.int64), np.concatenate(found)[:samples], hands)
    return hands


def _task(view: View, clues: Clues, cards: list[str], others: list[int], odds: Array | None) -> Any:
    task, unseen = new_record(SHARING), [0] * len(RANKS)
    task["room"] = [view.cards_left[seat] - clues.known[seat].total() for seat in others[:2]]
    allowed = task["allowed"]
    allowed[:], task["odds"] = 1, 1 if odds is None else odds
    limited = [
        (other, clues.possible[seat])
        for other, seat in enumerate(others)
        if len(clues.possible[seat]) < len(DECK)
    ]
    for card in cards:
        rank = RANKS.index(card[1])
        for other, possible in limited:
            allowed[rank, unseen[rank], other] = card in possible
        unseen[rank] += 1
    task["unseen"] = unseen
    if odds is not None:
        for other, seat in enumerate(others):
            _count_clues_once(task, other, clues.known[seat])
    return task


def _count_clues_once(task: Any, other: int, known: Counter[str]) -> None:
    """The odds allow for the tribute already, so its clues may rule a count out, but must not tilt the rest again."""
    odds = task["odds"][:, other]
    for card in known.elements():
        # A known card is part of the count. It has as many places among the seat's cards of its rank.
        counts = odds[RANKS.index(card[1])]
        counts[:-1] = counts[1:] / np.arange(1, len(counts))
    for rank, unseen in enumerate(task["unseen"].tolist()):
        possible = int(task["allowed"][rank, :unseen, other].sum())
        if possible < unseen:
            odds[rank, : possible + 1] *= [comb(unseen, n) / comb(possible, n) for n in range(possible + 1)]
