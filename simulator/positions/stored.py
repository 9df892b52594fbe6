"""Stored deals, restored to any turn and played on, in bulk."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simulator.cards import CARD_BITS, RANKS, SUITS
from simulator.errors import InputError
from simulator.games import Game
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.play_outs import PICK, STORED_DEAL, STORED_TURN
from simulator.kernels.records import Array, Records, StateRecord, Words, copied, new_record
from simulator.language import Message
from simulator.positions.seating import Seating

_MOVES_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class Options:
    """Some picked turns, and the legal moves of each, one pick's after another's."""

    picks: Records
    moves: Words

    @cached_property
    def pick_of_move(self) -> Words:
        return np.repeat(np.arange(len(self.picks)), self.picks["n_moves"])

    def each_has(self, marked: Array) -> Array:
        """For each pick, whether any of its moves is marked."""
        return np.bincount(self.pick_of_move[marked], minlength=len(self.picks)) > 0

    def part(self, which: Array) -> tuple["Options", Words]:
        """Only some of the picks, and the places that their moves have here."""
        picks = self.picks[which]
        firsts = np.cumsum(picks["n_moves"]) - picks["n_moves"]
        places = np.arange(picks["n_moves"].sum()) + np.repeat(picks["first_move"] - firsts, picks["n_moves"])
        picks["first_move"] = firsts
        return Options(picks, self.moves[places]), places


class StoredDeals:
    """Several threads may share it, each with its own `Seating`.

    state: a new one, with the rules, seed and seating of the run. Its seed keys the bots' chance.
    setups: the deals, in order of id.
    plays: their `deal_id`, `turn`, `kind`, `play_rank` and `cards`.
    tributes: their rows of that view.
    """

    def __init__(
        self,
        game: Game,
        state: StateRecord,
        setups: Records,
        plays: pa.Table,
        tributes: pa.Table | None = None,
    ) -> None:
        self._game, self._state, ids = game, state, setups["deal_id"]
        owners = plays["deal_id"].to_numpy()
        # This sort is quick on rows that are nearly in order already, as a query's are.
        order = np.argsort(np.searchsorted(ids, owners) << 32 | plays["turn"].to_numpy(), kind="stable")
        deals, owners = np.zeros(len(setups), STORED_DEAL), owners[order]
        deals["first_turn"] = np.searchsorted(owners, ids)
        deals["turns"] = np.searchsorted(owners, ids, "right") - deals["first_turn"]
        deals["paid"] = deals["returned"] = -1
        if tributes is not None:
            rows = np.searchsorted(ids, tributes["deal_id"].to_numpy())
            for giver, card in (("payer", "paid"), ("receiver", "returned")):
                bits = np.array([*CARD_BITS.values(), -1])[_codes(tributes[card], list(CARD_BITS), -1)]
                deals[card][rows, tributes[giver].to_numpy()] = bits
        turns = np.zeros(plays.num_rows, STORED_TURN)
        turns["kind"] = _codes(plays["kind"], game.kinds, -1)
        turns["rank"] = _codes(plays["play_rank"], game.play_ranks, 0)
        turns["once"], turns["twice"] = _masks(plays["cards"])
        self.records = np.ascontiguousarray(setups), deals, turns.take(order)

    def options(self, deal_ids: Sequence[int] | Words, turns: Sequence[int] | Words) -> Options:
        """Turn `-1 - seat` is that seat's return of a card. It is quickest in order of deal and turn."""
        setups, picks = self.records[0], np.zeros(len(deal_ids), PICK)
        picks["deal"], picks["turn"] = np.searchsorted(setups["deal_id"], deal_ids), turns
        scratch, listed, done = new_record(SCRATCH), [np.empty(0, np.int64)], 0
        while done < len(picks):
            moves, rest = np.empty(_MOVES_AT_ONCE, np.int64), picks[done:]
            count = self._game.play_outs.list_stored(copied(self._state), self.records, rest, scratch, moves)
            if count < 0:
                deal, turn = deal_ids[done - 1 - count], turns[done - 1 - count]
                raise InputError(
                    Message(
                        "deal {deal} cannot be played again up to turn {turn}; paipu verify may say why",
                        deal=deal,
                        turn=turn,
                    )
                )
            listed.append(moves[: rest["n_moves"][:count].sum()].copy())
            done += count
        picks["first_move"] = np.cumsum(picks["n_moves"]) - picks["n_moves"]
        return Options(picks, np.concatenate(listed))

    def play_on(self, options: Options, choices: Sequence[Array], seating: Seating) -> Words:
        """For each pick and each choice: whether the mover's team won, and its signed score.

        A choice marks the moves among which the mover's bot picks, and must mark one for each pick.
        """
        assert all(options.each_has(choice).all() for choice in choices)
        picks, allowed = options.picks, np.array(choices, bool).reshape(len(choices), -1)
        outcomes = np.zeros((len(picks), len(choices), 2), np.int64)
        arguments = copied(self._state), copied(self._state), self.records, picks, options.moves, allowed
        seating.run(self._game.play_outs.play_stored, *arguments, outcomes=outcomes)
        return outcomes


def _codes(column: pa.ChunkedArray, labels: Sequence[str], missing: int) -> Words:
    return pc.index_in(column.cast(pa.string()), pa.array(labels)).fill_null(missing).to_numpy()


def _masks(cards: pa.ChunkedArray) -> tuple[Words, Words]:
    """The cards of each turn that are there once or more, and twice."""
    # With a space after the last card too, every card takes three bytes.
    text = pc.binary_join_element_wise(cards.cast(pa.string()), "", " ").fill_null("").combine_chunks()
    starts = np.frombuffer(text.buffers()[1], np.int32, len(text) + 1) // 3
    letters = np.frombuffer(text.buffers()[2] or b"", np.uint8, 3 * starts[-1]).reshape(-1, 3)
    values = np.zeros((2, 256), np.int64)
    values[0, list(SUITS.encode())], values[1, list(RANKS.encode())] = range(len(SUITS)), range(len(RANKS))
    bits = 1 << values[0, letters[:, 0]] + 4 * values[1, letters[:, 1]]
    plays = np.flatnonzero(np.diff(starts))
    once, twice = np.zeros((2, len(text)), np.int64)
    once[plays] = np.bitwise_or.reduceat(bits, starts[plays])
    twice[plays] = once[plays] & ~np.bitwise_xor.reduceat(bits, starts[plays])
    return once, twice
