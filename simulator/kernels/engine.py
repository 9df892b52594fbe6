"""The loop that plays deals, put together from one game's kernels."""

from typing import Any

import numba
import numpy as np
from numba import types

from simulator.dataset.schema import DEAL_IDS_PER_MATCH
from simulator.kernels.compiler import Entry, Record, kernel
from simulator.kernels.dealing import deal_cards, player_at
from simulator.kernels.intrinsics import call_bot, copy_record
from simulator.kernels.layouts import MIND, OVER, SNOWING
from simulator.kernels.rng import below
from simulator.kernels.rows import has_room
from simulator.kernels.tricks import show_hand

ILLEGAL_MOVE, ENDLESS_MATCH = 1, 2
"""Why a kernel stopped early."""


def bot_signature(view: np.dtype[Any]) -> Any:
    """A compiled bot takes its seat's view and its own mind, and returns a move."""
    return types.int64(numba.from_dtype(view), numba.from_dtype(MIND))


@kernel
def is_listed(move: int, mind: Record) -> bool:
    found = False
    for index in range(mind.n_moves):
        found |= mind.moves[index] == move
    return found


class Engine:
    """A game's compiled entry points. `play` runs whole deals; the others let Python take the turns."""

    def __init__(self, module: str, state: Any, moves: Any, hands: Any, deal: Any, match: Any) -> None:
        self.state = state

        def deal_hands(table: Record, out: Record) -> None:
            run = table.run
            while run.unit < run.stop and has_room(out):
                deal_cards(table)
                match.set_up(table)
                hands.record(table, out.hands)
                run.unit += 1

        @kernel
        def open_deal(table: Record, script: Record) -> None:
            """Start the next deal: from the script if there is one, else from the seed."""
            if len(script):
                copy_record(table.setup, script[table.run.unit - table.run.stop + len(script)])
            else:
                deal_cards(table)
                match.set_up(table)
            deal.begin(table)
            show_hand(table)

        @kernel
        def step(table: Record, move: int, once: int, twice: int) -> None:
            deal.step(table, move, once, twice)
            show_hand(table)

        @kernel
        def close_deal(table: Record, out: Record) -> int:
            run = table.run
            hands.record(table, out.hands)
            deal.record(table, out)
            if run.in_matches and not match.settle(table, out.matches):
                run.deal_no += 1
            else:
                run.unit, run.deal_no = run.unit + 1, 0
            return ENDLESS_MATCH if run.deal_no == DEAL_IDS_PER_MATCH else 0

        def play(table: Record, script: Record, minds: Record, bots: Record, out: Record, deals: int) -> int:
            run, view = table.run, table.public
            while deals and run.unit < run.stop and has_room(out):
                open_deal(table, script)
                while view.stage != OVER:
                    player = player_at(table, view.seat)
                    mind = minds[player]
                    shown = view
                    if mind.is_guest:
                        mind.n_moves = moves.legal_moves(view, mind.moves)
                        shown = table.guest_view
                        copy_record(shown, view)
                    move = call_bot(bots[player], shown, mind)
                    if mind.is_guest and not is_listed(move, mind):
                        return ILLEGAL_MOVE
                    if view.stage == SNOWING and run.forced_snow:
                        move = run.forced_snow
                    once, twice = moves.cards_for(view, move, mind.keep)
                    step(table, move, once, twice)
                if close_deal(table, out):
                    return ENDLESS_MATCH
                deals -= 1
            return 0

        def list_moves(view: Record, mind: Record, cards: Record) -> int:
            """List the legal moves in the mind, and the masks of each one's cards in `cards`."""
            mind.n_moves = moves.legal_moves(view, mind.moves)
            for index in range(mind.n_moves):
                cards[index, 0], cards[index, 1] = moves.cards_for(view, mind.moves[index], mind.keep)
            return mind.n_moves

        def cards_for(view: Record, move: int, keep: int) -> tuple[int, int]:
            return moves.cards_for(view, move, keep)

        def score(table: Record) -> int:
            return deal.score(table)

        def choose_at_random(view: Record, mind: Record) -> int:
            return mind.moves[below(view.luck, moves.legal_moves(view, mind.moves))]

        def entry(function: Any, signature: Any, what: str) -> Entry:
            return Entry(function, signature, module, f"{module.split('.')[1].title()}'s {what}")

        table, view, mind, out = map(numba.from_dtype, (state.TABLE, state.VIEW, MIND, state.OUTPUT))
        script, word, bot = numba.from_dtype(state.SETUP)[::1], types.int64, bot_signature(state.VIEW)
        self.deal_hands = entry(deal_hands, types.void(table, out), "dealer")
        self.play = entry(play, word(table, script, mind[::1], word[::1], out, word), "engine")
        self.open_deal = entry(open_deal, types.void(table, script), "opening of a deal")
        self.list_moves = entry(list_moves, word(view, mind, word[:, ::1]), "list of moves")
        self.cards_for = entry(cards_for, types.UniTuple(word, 2)(view, word, word), "choice of suits")
        self.step = entry(step, types.void(table, word, word, word), "single step")
        self.close_deal = entry(close_deal, word(table, out), "close of a deal")
        self.score = entry(score, word(table), "scoring")
        self.random = entry(choose_at_random, bot, "random bot")
