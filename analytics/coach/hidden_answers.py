"""What the other three players can play after a move, judged by samples of their hands."""

from collections.abc import Callable, Sequence
from functools import cache

from simulator.bots.view import View
from simulator.cards import PASS, Play, from_masks
from simulator.kernels.layouts import PLAYING
from simulator.kernels.records import ViewRecord, Words, copied, new_record
from simulator.kernels.words import counts_of

SAMPLES_READ = 40
"""Enough to tell what is probable. No figure is quoted from them."""


class HiddenAnswers:
    """`hands` are samples of the four hands' masks. Without any, every share is 0."""

    def __init__(self, view: View, hands: Words | None) -> None:
        self._view = view
        self._samples = [] if hands is None else hands[:SAMPLES_READ].tolist()
        # Many questions are asked about the same move, and late in a deal many samples are alike.
        self._after = cache(self._record_after)
        self._answers = cache(self._list_answers)
        self._could_go_out = cache(self._holds_one_play_in_a_sample)

    def share(self, seats: Sequence[int], move: Play, fits: Callable[[Play], bool]) -> float:
        """The share of the samples in which, after `move`, one of `seats` has an answer that `fits`."""
        if not self._samples:
            return 0
        waiting = [seat for seat in seats if self.is_asked(seat, move)]
        hits = 0
        for sample in self._samples:
            answers = (answer for seat in waiting for answer in self._answers(*sample[seat], move))
            hits += any(map(fits, answers))
        return hits / len(self._samples)

    def share_going_out(self, seat: int, move: Play) -> float:
        """The share in which `seat` can answer with all its cards."""
        if not self._could_go_out(seat):  # Listing the answers of a long hand is slow.
            return 0
        cards_left = self._view.cards_left[seat]
        return self.share([seat], move, lambda answer: answer.size == cards_left)

    def share_following(self, seats: Sequence[int], move: Play) -> float:
        """The share in which one of `seats` can answer without a bomb."""
        bombs = self._view._game.combinations.BOMBS
        return self.share(seats, move, lambda answer: answer.kind not in bombs)

    def is_asked(self, seat: int, move: Play) -> bool:
        """Whether `seat` still has a turn in this trick after `move`, if nobody plays before it."""
        after = self._after(move)
        is_waiting = (after["waiting"] >> seat) & 1
        return bool(after["stage"] == PLAYING and is_waiting)

    def _holds_one_play_in_a_sample(self, seat: int) -> bool:
        """Whether some sample gives the seat a hand that it could put down all at once."""
        view = self._view
        hands = (from_masks(*sample[seat]) for sample in self._samples)
        return any(view._game.combinations.readings(hand, view.level, view._rules) for hand in hands if hand)

    def _record_after(self, move: Play) -> ViewRecord:
        """What is public once the engine has made the move."""
        engine = self._view._game.engine
        state = new_record(engine.layouts.STATE)
        state["public"] = self._view._record
        engine.step(state, *self._view._choice(move))
        return state["public"]

    def _list_answers(self, once: int, twice: int, move: Play) -> list[Play]:
        """What the hand with these masks can play after `move`."""
        record = copied(self._after(move))
        record["once"], record["twice"], record["counts"] = once, twice, counts_of(once, twice)
        return [play for play in View(self._view._game, self._view._rules, record).moves if play != PASS]
