"""Going back to turns of stored deals, listing the moves there, and playing on, in bulk."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simulator.errors import InputError
from simulator.games import Game
from simulator.kernels.moves import MOST_MOVES
from simulator.kernels.records import Array, Records, StateRecord, Words, copied
from simulator.kernels.replay import PICK
from simulator.language import Message
from simulator.positions.seating import Seating
from simulator.records.replay import RecordedDeals

_MOVES_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Options:
    """Some picked turns, as PICK records, and the legal moves of each, one pick's after another's."""

    picks: Records
    moves: Words

    @cached_property
    def pick_of_move(self) -> Words:
        """For each move, the index of its pick."""
        return np.repeat(np.arange(len(self.picks)), self.picks["n_moves"])

    def each_has(self, marked: Array) -> Array:
        """For each pick, whether any of its moves is marked."""
        return np.bincount(self.pick_of_move[marked], minlength=len(self.picks)) > 0

    def part(self, which: Array) -> tuple["Options", Words]:
        """Only some of the picks, and the indices that their moves have here."""
        picks = self.picks[which]
        counts = picks["n_moves"]
        new_starts = np.cumsum(counts) - counts
        indices = np.arange(counts.sum()) + np.repeat(picks["first_move"] - new_starts, counts)
        picks["first_move"] = new_starts
        return Options(picks, self.moves[indices]), indices


@dataclass(frozen=True)
class StoredDeals:
    """Some deals of a dataset, ready to be replayed. Several threads may share it, each with its own `Seating`.

    A turn is given by the id of its deal and its number. Turn `-1 - seat` is that seat's return of a card.
    """

    game: Game
    start: StateRecord
    """A new state, with the rules, seed and seating of the run. Its seed keys the bots' chance."""
    recorded: RecordedDeals

    def state_before(self, deal_id: int, turn: int) -> StateRecord:
        """The whole state of play just before a turn."""
        state = copied(self.start)
        self._list_moves(state, self._picks([deal_id], [turn]), np.empty(MOST_MOVES, np.int64))
        return state

    def options(self, deal_ids: Sequence[int] | Words, turns: Sequence[int] | Words) -> Options:
        """List the legal moves at these turns. It is quickest in order of deal and turn."""
        picks = self._picks(deal_ids, turns)
        listed = [np.empty(0, np.int64)]
        done = 0
        while done < len(picks):
            moves = np.empty(_MOVES_AT_ONCE, np.int64)
            count = self._list_moves(copied(self.start), picks[done:], moves)
            n_moves = picks["n_moves"][done : done + count].sum()
            listed.append(moves[:n_moves].copy())
            done += count
        picks["first_move"] = np.cumsum(picks["n_moves"]) - picks["n_moves"]
        return Options(picks, np.concatenate(listed))

    def play_on(self, options: Options, choices: Sequence[Array], seating: Seating) -> Words:
        """Let bots finish the deals. For each pick and choice: whether the mover's team won, and its signed score.

        A choice marks the moves among which the mover's bot picks, and must mark one for each pick.
        """
        assert all(options.each_has(choice).all() for choice in choices)
        allowed = np.array(choices, bool).reshape(len(choices), -1)
        outcomes = np.zeros((len(options.picks), len(choices), 2), np.int64)
        states = copied(self.start), copied(self.start)
        arguments = *states, tuple(self.recorded), options.picks, options.moves, allowed
        seating.run(self.game.replay.play_picks, *arguments, outcomes=outcomes)
        return outcomes

    def unreachable(self, deal: int, turn: int) -> InputError:
        """The error for a turn that the stored moves of the deal at an index do not lead to."""
        return InputError(
            Message(
                "deal {deal} cannot be played again up to turn {turn}; paipu verify may say why",
                deal=int(self.recorded.setups["deal_id"][deal]),
                turn=int(turn),
            )
        )

    def _picks(self, deal_ids: Sequence[int] | Words, turns: Sequence[int] | Words) -> Records:
        picks = np.zeros(len(deal_ids), PICK)
        picks["deal"] = np.searchsorted(self.recorded.setups["deal_id"], deal_ids)
        picks["turn"] = turns
        assert np.array_equal(self.recorded.setups["deal_id"][picks["deal"]], deal_ids)
        return picks

    def _list_moves(self, state: StateRecord, picks: Records, moves: Words) -> int:
        """Fill in the first picks, as many as `moves` has room for, and return their number."""
        count = self.game.replay.list_picks(state, tuple(self.recorded), picks, moves)
        if count < 0:
            faulty = picks[-1 - count]
            raise self.unreachable(faulty["deal"], faulty["turn"])
        return count
