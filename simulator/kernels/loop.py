"""The loop that plays deals, put together from one game's kernels."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numba
from numba import types

from simulator.cards import CARD_BITS, DECK, RANKS, SEATS, to_masks
from simulator.kernels.compiler import Entry, inlined, kernel, part_of
from simulator.kernels.contract import (
    DealKernels,
    HandRowKernels,
    Layouts,
    MatchKernels,
    MoveKernels,
    SuitKernels,
)
from simulator.kernels.layouts import MOST_TURNS, OVER, SCRATCH, SNOWING, bot_signature
from simulator.kernels.narrowing import is_among, narrow
from simulator.kernels.numba_internals import call_bot, copy_record, never_inline
from simulator.kernels.records import Output, Records, Scratch, StateRecord, ViewRecord, Words, new_record
from simulator.kernels.rng import below
from simulator.kernels.rows import has_room
from simulator.kernels.shuffle import deal_by_hand, deal_cards, player_at
from simulator.kernels.tricks import show_hand
from simulator.language import Message
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.schema.options import Rules

ILLEGAL_MOVE, ENDLESS_MATCH = 1, 2
"""Why a kernel stopped early. It returns 0 if it did not."""
NO_MOVE = -1


class Kernels(NamedTuple):
    """The engine's kernels that other compiled code builds on."""

    begin: Callable[[StateRecord], None]
    open_deal: Callable[[StateRecord, Records], None]
    legal_moves: Callable[[ViewRecord, Words], int]
    cards_for: Callable[[ViewRecord, int, int], tuple[int, int]]
    step: Callable[[StateRecord, int, int, int], None]
    play_on: Callable[[StateRecord, Records, Words, int], int]
    score: Callable[[StateRecord], int]


class Engine:
    """A game's compiled entry points. `play` runs whole deals; the others let Python take the turns.

    A `script` is an array of setups to play, or is empty where the seed deals the cards. `scratches` and `bots` have
    each bot's scratch space and address.
    """

    def __init__(
        self,
        module: str,
        game: str,
        layouts: Layouts,
        moves: MoveKernels,
        suits: SuitKernels,
        hand_rows: HandRowKernels,
        deal: DealKernels,
        match: MatchKernels,
    ) -> None:
        self.game = game
        self.layouts = layouts

        @inlined
        def deal_one(state: StateRecord, out: Output) -> None:
            deal_cards(state)
            match.set_up(state)
            hand_rows.add_rows(state, out.hands)
            state.run.unit += 1

        def deal_hands(state: StateRecord, out: Output) -> None:
            """Deal the run's hands without playing them, until it ends or the buffers are full."""
            while state.run.unit < state.run.stop and has_room(out):
                deal_one(state, out)

        def deal_setups(state: StateRecord, out: Output, setups: Records) -> None:
            """As `deal_hands`, and keep the setup of each deal in the buffers."""
            while state.run.unit < state.run.stop and has_room(out):
                deal_one(state, out)
                copy_record(setups[out.hands.rows // SEATS - 1], state.setup)

        @kernel
        def begin(state: StateRecord) -> None:
            """Start the deal of the state's setup."""
            deal.begin(state)
            show_hand(state)

        @kernel
        def open_deal(state: StateRecord, script: Records) -> None:
            """Start the run's next deal: from the script if there is one, else from the seed."""
            if len(script):
                units_left = state.run.stop - state.run.unit
                copy_record(state.setup, script[len(script) - units_left])
            else:
                deal_cards(state)
                if state.run.deal_no and state.public.rules.riffles >= 0:
                    deal_by_hand(state)
                match.set_up(state)
            begin(state)

        @kernel
        def step(state: StateRecord, move: int, once: int, twice: int) -> None:
            """Make a legal move with the cards in these masks, and show the next seat its hand."""
            deal.step(state, move, once, twice)
            show_hand(state)

        @kernel
        def close_deal(state: StateRecord, out: Output) -> int:
            """Write a finished deal's rows, and move the run on to its next deal. Returns 0 or ENDLESS_MATCH."""
            never_inline()
            run = state.run
            hand_rows.add_rows(state, out.hands)
            deal.add_rows(state, out)
            if run.in_matches and not match.settle(state, out.matches):
                run.deal_no += 1
            else:
                run.unit += 1
                run.deal_no = 0
            return ENDLESS_MATCH if run.deal_no == DEAL_IDS_PER_MATCH else 0

        @inlined
        def ask_bot(state: StateRecord, scratch: Scratch, bot: int) -> tuple[int, int, int]:
            """The bot's move and its cards, or NO_MOVE if a user's bot chose one that it was not offered."""
            view = shown = state.public
            if scratch.is_checked:
                scratch.n_moves = narrow(scratch, moves.legal_moves(view, scratch.moves))
                shown = state.view_copy
                copy_record(shown, view)
            move = call_bot(bot, shown, scratch)
            if scratch.is_checked and not is_among(move, scratch.moves, scratch.n_moves):
                return NO_MOVE, 0, 0
            if scratch.n_allowed and not is_among(move, scratch.allowed, scratch.n_allowed):
                move = scratch.allowed[0]  # A bot that follows fixed rules has no second choice.
            if view.stage == SNOWING and state.run.forced_snow:
                move = state.run.forced_snow
            if scratch.is_checked and not scratch.keep:
                once, twice = suits.sparing_cards(view, move)
            else:
                once, twice = suits.cards_for(view, move, scratch.keep)
            return move, once, twice

        @kernel
        def play_on(state: StateRecord, scratches: Records, bots: Words, until_turn: int) -> int:
            """Let the bots play until the deal is over or reaches `until_turn`. Returns 0 or ILLEGAL_MOVE."""
            view = state.public
            while view.stage != OVER and view.turn < until_turn:
                player = player_at(state, view.seat)
                move, once, twice = ask_bot(state, scratches[player], bots[player])
                scratches[player].n_allowed = 0  # A narrowed choice holds for one move.
                if move == NO_MOVE:
                    return ILLEGAL_MOVE
                step(state, move, once, twice)
            return 0

        def play(
            state: StateRecord, script: Records, scratches: Records, bots: Words, out: Output, deals: int
        ) -> int:
            """Play at most so many deals, until the run ends or the buffers are full. Returns 0, or why it failed."""
            run = state.run
            while deals and run.unit < run.stop and has_room(out):
                open_deal(state, script)
                if play_on(state, scratches, bots, MOST_TURNS):
                    return ILLEGAL_MOVE
                if close_deal(state, out):
                    return ENDLESS_MATCH
                deals -= 1
            return 0

        def list_moves(view: ViewRecord, scratch: Scratch, cards: Words) -> int:
            """List the legal moves in the scratch space, and the masks of each one's cards in `cards`."""
            scratch.n_moves = moves.legal_moves(view, scratch.moves)
            for index in range(scratch.n_moves):
                cards[index, 0], cards[index, 1] = suits.sparing_cards(view, scratch.moves[index])
            return scratch.n_moves

        def cards_for(view: ViewRecord, move: int, keep: int) -> tuple[int, int]:
            return suits.cards_for(view, move, keep)

        def score(state: StateRecord) -> int:
            return deal.score(state)

        def choose_at_random(view: ViewRecord, scratch: Scratch) -> int:
            """The `random` bot."""
            n = narrow(scratch, moves.legal_moves(view, scratch.moves))
            return scratch.moves[below(view.luck, n)]

        self.kernels = Kernels(
            begin, open_deal, moves.legal_moves, suits.cards_for, step, play_on, deal.score
        )

        def entry(function: Callable[..., Any], signature: Any, what: Message) -> Entry:
            return Entry(function, signature, module, part_of(game, what))

        word = types.int64
        void = types.void
        masks = types.UniTuple(word, 2)
        state = numba.from_dtype(layouts.STATE)
        view = numba.from_dtype(layouts.VIEW)
        scratch = numba.from_dtype(SCRATCH)
        out = numba.from_dtype(layouts.OUTPUT)
        script = numba.from_dtype(layouts.SETUP)[::1]
        self.deal_hands = entry(deal_hands, void(state, out), Message("dealer"))
        self.deal_setups = entry(deal_setups, void(state, out, script), Message("dealer to order"))
        self.play = entry(play, word(state, script, scratch[::1], word[::1], out, word), Message("engine"))
        self.open_deal = entry(open_deal, void(state, script), Message("opening of a deal"))
        self.list_moves = entry(list_moves, word(view, scratch, word[:, ::1]), Message("list of moves"))
        self.cards_for = entry(cards_for, masks(view, word, word), Message("choice of suits"))
        self.step = entry(step, void(state, word, word, word), Message("single step"))
        self.close_deal = entry(close_deal, word(state, out), Message("close of a deal"))
        self.score = entry(score, word(state), Message("scoring"))
        self.random = entry(choose_at_random, bot_signature(layouts.VIEW), Message("random bot"))

    def new_state(
        self, rules: Rules, seed: int, level: str | None, held: Mapping[int, Sequence[str]], units: range
    ) -> StateRecord:
        """Make a state that is ready to play `units` as independent deals.

        level: that of every deal. With None, each is drawn.
        held: the cards that a seat gets in every deal.
        """
        state = new_record(self.layouts.STATE)
        for name, value in rules.as_dict().items():
            state["public"]["rules"][name] = rules.code(name, value)
        run = state["run"]
        run["seed"] = seed
        run["unit"] = units.start
        run["stop"] = units.stop
        run["level"] = RANKS.index(level) if level else -1
        free = [card for card in DECK for _ in range(2)]
        for seat, cards in held.items():
            run["held_once"][seat], run["held_twice"][seat] = to_masks(cards)
            for card in cards:
                free.remove(card)
        run["n_free"] = len(free)
        run["free_cards"][: len(free)] = [CARD_BITS[card] for card in free]
        return state
