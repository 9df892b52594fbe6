"""A seat's view as numbers.

Seats are counted from the observer: itself, the next seat, its partner and the previous seat. Of teams, its own comes
first. Cards are counted in the order of `DECK`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from simulator.bots.view import View
from simulator.cards import DECK, HAND_SIZE, PASS, PLAIN_RANKS, SEATS
from simulator.kernels.layouts import STAGES
from simulator.kernels.records import Array

_PLACE_IN_DECK = {card: place for place, card in enumerate(DECK)}
_COPIES = 2
_ALL_POINTS = 200


class Part(NamedTuple):
    """Some numbers of an observation, which run from 0 to `most`."""

    values: Array
    most: int = 1


def observation_parts(view: View) -> dict[str, Part]:
    """The parts of an observation by name. Their names and sizes depend only on the game."""
    game = view._game
    seats = [(view.seat + ahead) % SEATS for ahead in range(SEATS)]
    played = [
        [card for turn in view.history if turn.seat == seat for card in turn.play.cards] for seat in seats
    ]
    trick = int(view._record["trick"])
    latest = {turn.seat: turn.play for turn in view.history if turn.trick == trick}
    to_beat = view.to_beat or PASS
    places = {seat: place for place, seat in enumerate(view.finish_order, start=1)}
    parts = {
        "hand": _counts([view.hand]),
        "unseen": _counts([view.unseen]),
        "played": _counts(played),
        "latest_play": _counts([latest.get(seat, PASS).cards for seat in seats]),
        "has_passed": Part(np.array([latest.get(seat) == PASS for seat in seats])),
        "to_beat": _counts([to_beat.cards]),
        "to_beat_kind": _one_hot(to_beat.kind, game.kinds),
        "to_beat_rank": _one_hot(to_beat.rank, game.play_ranks),
        "holder": _one_hot(view.holder, seats),
        "cards_left": Part(np.array(view.cards_left)[seats], HAND_SIZE + 1),  # A tribute adds a card.
        "place": Part(np.array([places.get(seat, 0) for seat in seats]), SEATS),
        "stage": _one_hot(view.stage, STAGES),
    }
    if game.first_level:
        parts["level"] = _one_hot(view.level, PLAIN_RANKS)
    if game.has_tribute:
        parts |= _tribute_parts(view, seats)
    if game.has_snow:
        parts |= _snow_parts(view, teams=[seat % 2 for seat in seats[:2]])
    return parts


def _tribute_parts(view: View, seats: Sequence[int]) -> dict[str, Part]:
    """Who owes tribute or has resisted it, and the card that each seat has given and has been given."""
    given: dict[int, list[str]] = {seat: [] for seat in seats}
    received: dict[int, list[str]] = {seat: [] for seat in seats}
    for payer, receiver, paid, returned in view.tributes:
        for giver, taker, card in (payer, receiver, paid), (receiver, payer, returned):
            if card:
                given[giver].append(card)
                received[taker].append(card)
    return {
        "owes_tribute": Part(np.isin(seats, view._record["payers"])),
        "given": _counts(given.values()),
        "received": _counts(received.values()),
    }


def _snow_parts(view: View, teams: list[int]) -> dict[str, Part]:
    """The points, and the team that has won already and may be playing on for snow."""
    winner = int(view._record["winner"])
    return {
        "points": Part(np.array(view.points)[teams], _ALL_POINTS),
        "trick_points": Part(np.array([view.trick_points]), _ALL_POINTS),
        "has_won": _one_hot(winner, teams),
    }


def _counts(sets_of_cards: Iterable[Iterable[str]]) -> Part:
    """For one set of cards after another, its copies of each card."""
    places = [np.array([_PLACE_IN_DECK[card] for card in cards], int) for cards in sets_of_cards]
    return Part(np.concatenate([np.bincount(some, minlength=len(DECK)) for some in places]), _COPIES)


def _one_hot(value: object, choices: Iterable[object]) -> Part:
    """A 1 at the place of the value, if it is among the choices."""
    return Part(np.array([choice == value for choice in choices]))
