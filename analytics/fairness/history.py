"""What each player's last deal was."""

import numpy as np

from analytics.fairness.hands import DealtHands
from simulator.cards import SEATS
from simulator.schema.columns import NULL


class History:
    """Follows each player from deal to deal within a match, and from one batch of deals to the next.

    A player who has no name, or shares it with another at the table as bots do, is known by the seat.
    """

    def __init__(self, named_players: int) -> None:
        self._people = SEATS + named_players
        self._remembered: dict[str, np.ndarray] = {}

    def move_on_to(self, hands: DealtHands) -> None:
        """Take the next batch, to which `before` then refers."""
        people = _people(hands)
        # A place is an index into what is remembered of each person, followed by the batch's values.
        places = self._people + np.arange(people.size).reshape(people.shape)
        order = np.argsort(people.T, axis=None, kind="stable")
        person = people.T.ravel()[order]
        place = places.T.ravel()[order]
        is_first = np.diff(person, prepend=NULL) != 0
        is_last = np.roll(is_first, -1)

        previous = np.empty(people.size, int)
        previous[place - self._people] = np.where(is_first, person, np.roll(place, 1))
        self._previous = previous.reshape(people.shape)
        self._latest = np.arange(self._people)
        self._latest[person[is_last]] = place[is_last]
        match_id = np.broadcast_to(hands.match_id, people.shape)
        self._is_same_match = self._recall("match_id", match_id) == match_id

    def before(self, name: str, values: np.ndarray) -> np.ndarray:
        """For each seat of each deal, the value that its player had one deal earlier; 0 if there was none.

        The values are remembered under `name`, so ask once for each batch.
        """
        return self._recall(name, values) * self._is_same_match

    def _recall(self, name: str, values: np.ndarray) -> np.ndarray:
        remembered = self._remembered.get(name, np.zeros(self._people, values.dtype))
        known = np.concatenate([remembered, values.ravel()])
        self._remembered[name] = known[self._latest]
        return known[self._previous]


def _people(hands: DealtHands) -> np.ndarray:
    """A number for the player at each seat, which no other at the table has. Those from 4 up go by name."""
    has_own_name = (hands.player != NULL) & (sum(hands.player == other for other in hands.player) == 1)
    return np.where(has_own_name, SEATS + hands.player, np.arange(SEATS)[:, None]).astype(np.int16)
