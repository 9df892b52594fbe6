"""Playing recorded deals again, whether they come from a dataset or from somebody's file.

One kernel turns what is recorded into the engine's next move. On it rest the check of whole deals, the return to
any turn, and play from there on.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types

from simulator.cards import CARD_BITS, DECK, HAND_SIZE, RANKS, SEATS, SUITS, to_masks
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import Entry, kernel, part_of
from simulator.kernels.contract import DealKernels, HandRowKernels, MatchKernels
from simulator.kernels.layouts import MOST_TURNS, NOBODY, OVER, PLAYING, RETURNING, SCRATCH, SNOWING, layout
from simulator.kernels.loop import ILLEGAL_MOVE, NO_MOVE, Engine
from simulator.kernels.numba_internals import copy_position, copy_record, popcount
from simulator.kernels.records import Array, Output, Records, Setup, StateRecord, ViewRecord, Words
from simulator.kernels.rows import has_room
from simulator.kernels.seats import team_of
from simulator.kernels.shuffle import player_at
from simulator.language import Message

UNSTATED = -1
"""Stands for what a record leaves open: a seat, a rank, the answer to snow or its turn."""

RECORDED_TURN = layout(
    seat=int,
    kinds=int,  # a bit for each kind that the play may be
    rank=int,
    once=int,  # the masks of the cards, which a pass has none of
    twice=int,
)

RECORDED_DEAL = layout(
    is_played=bool,  # or else only dealt
    in_match=bool,  # it follows from the deal before it, unless its deal_no is 0
    is_legal=bool,  # the verdict of the check
    first_turn=int,  # where its turns start among those of all the deals
    turns=int,
    transfers=int,  # the number of cards paid and returned
    cards=(int, 2 * SEATS),  # the mask of the card that each seat paid, then of the one that each returned
    takers=(int, 2 * SEATS),  # who got each of those cards
    choice=int,  # the move that answers an offer of snow
    choice_turn=int,  # the number of turns before that
)

PICK = layout(
    deal=int,  # an index into the recorded deals
    turn=int,  # turn `-1 - seat` is that seat's return of a card
    seat=int,
    counts=int,  # the mover's hand
    played=int,  # the recorded move
    first_move=int,  # where its legal moves start among those of all the picks
    n_moves=int,
)
"""A recorded turn that is picked for study. `deal` and `turn` are given, and `list_picks` fills in the rest."""

UNREACHABLE_PICK = 3
"""Why `play_picks` stopped early, beside ILLEGAL_MOVE: a recorded move before the pick is not legal."""

_WHOLE_DECK = to_masks(DECK)[0]
_HIGHEST_CARD_BIT = max(CARD_BITS.values())

# A card's bit is the sum of the values of its two letters.
_LETTER_VALUES = np.zeros(256, np.int64)
_LETTER_VALUES[list(SUITS.encode())] = range(len(SUITS))
_LETTER_VALUES[list(RANKS.encode())] = range(0, 4 * len(RANKS), 4)

RecordedMove = Callable[[ViewRecord, Any, Records, Words], tuple[int, int, int]]


def _read_cards(offsets: Array, letters: Array, turns: Records) -> None:
    """Set each turn's masks from its text, such as `S7 D7`, given as the two buffers of an Arrow string array.

    Text in any other notation gives arbitrary cards, which the engine then refuses or spells otherwise.
    """
    for index in range(len(turns)):
        once = twice = 0
        for at in range(offsets[index], offsets[index + 1] - 1, 3):
            bit = _LETTER_VALUES[letters[at]] + _LETTER_VALUES[letters[at + 1]]
            card = 1 << min(bit, _HIGHEST_CARD_BIT)
            twice |= once & card
            once |= card
        turns[index].once = once
        turns[index].twice = twice


READ_CARDS = Entry(
    _read_cards,
    types.void(
        types.Array(types.int32, 1, "C", readonly=True),
        types.Array(types.uint8, 1, "C", readonly=True),
        numba.from_dtype(RECORDED_TURN)[::1],
    ),
    __name__,
    Message("the reader of stored cards"),
)


class Replay:
    """A game's entry points for recorded deals. Each takes `recorded`, a tuple of setups, deals and turns."""

    def __init__(
        self, module: str, engine: Engine, hand_rows: HandRowKernels, deal: DealKernels, match: MatchKernels
    ) -> None:
        self.recorded_move = _move_reader(engine)
        go_to_pick = _pick_finder(engine, self.recorded_move)

        layouts = engine.layouts
        word = types.int64
        words = word[::1]
        state = numba.from_dtype(layouts.STATE)
        picks = numba.from_dtype(PICK)[::1]
        scratches = numba.from_dtype(SCRATCH)[::1]
        self.recorded_type = recorded = types.Tuple(
            [numba.from_dtype(part)[::1] for part in (layouts.SETUP, RECORDED_DEAL, RECORDED_TURN)]
        )
        self.check = Entry(
            _checker(engine, self.recorded_move, hand_rows, deal, match),
            word(state, recorded, words, numba.from_dtype(layouts.OUTPUT), word),
            module,
            part_of(engine.game, Message("check of recorded deals")),
        )
        self.list_picks = Entry(
            _pick_lister(engine, self.recorded_move, go_to_pick),
            word(state, recorded, picks, words),
            module,
            part_of(engine.game, Message("replay of stored turns")),
        )
        self.play_picks = Entry(
            _pick_player(engine, self.recorded_move, go_to_pick),
            word(
                state, state, recorded, picks, words, types.boolean[:, ::1], scratches, words, word[:, :, ::1]
            ),
            module,
            part_of(engine.game, Message("play-outs of stored turns")),
        )


# From the record to the engine's next move


def _move_reader(engine: Engine) -> RecordedMove:
    legal_moves = engine.kernels.legal_moves

    @kernel
    def recorded_move(view: ViewRecord, deal: Any, turns: Records, moves: Words) -> tuple[int, int, int]:
        """The move that the record makes next, and the masks of its cards. `moves` is working space.

        It is NO_MOVE where the record has ended, or has no single legal move there.
        """
        goes_on = view.turn < deal.turns
        if view.stage == SNOWING:
            if deal.choice != UNSTATED:
                return deal.choice, 0, 0
            return (m.SNOW if goes_on else NO_MOVE), 0, 0
        if view.stage == OVER or not goes_on:
            return NO_MOVE, 0, 0
        if view.stage != PLAYING:
            card = deal.cards[_transfer_index(view)]
            return _move_of_card(card, moves, legal_moves(view, moves)), card, 0
        turn = turns[deal.first_turn + view.turn]
        if turn.seat != UNSTATED and turn.seat != view.seat:
            return NO_MOVE, 0, 0
        if not turn.once:
            return (NO_MOVE if view.to_beat == m.PASS else m.PASS), 0, 0
        return _move_of_play(view, turn, moves, legal_moves(view, moves)), turn.once, turn.twice

    return recorded_move


@kernel
def _transfer_index(view: ViewRecord) -> int:
    """The place in a recorded deal's `cards` and `takers` of the payment or return that is due."""
    return view.seat + SEATS * (view.stage == RETURNING)


@kernel
def _move_of_card(card: int, moves: Words, n: int) -> int:
    """The listed move that hands over the card in the mask, or NO_MOVE."""
    for index in range(n):
        move = moves[index]
        if card == ((w.NIBBLE * m.naturals(move)) & m.allowed_cards(move)):
            return move
    return NO_MOVE


@kernel
def _move_of_play(view: ViewRecord, turn: Any, moves: Words, n: int) -> int:
    """The listed move that a play's cards and declared reading amount to. NO_MOVE if none does, or several do."""
    if (turn.once & ~view.once) or (turn.twice & ~view.twice):
        return NO_MOVE
    wilds = w.copies_of(turn.once, turn.twice, view.wild)
    natural_cards = turn.once & ~view.wild
    naturals = w.counts_of(natural_cards, turn.twice & ~view.wild)
    found = NO_MOVE
    is_ambiguous = False
    for index in range(n):
        move = moves[index]
        if m.wilds(move) != wilds or m.naturals(move) != naturals or (natural_cards & ~m.allowed_cards(move)):
            continue
        is_declared = ((turn.kinds >> m.kind(move)) & 1) and turn.rank in (UNSTATED, m.rank(move))
        if m.is_suited(move) and not wilds:
            return (
                move if is_declared else NO_MOVE
            )  # G4: five natural cards of one suit are no plain straight.
        if is_declared:
            is_ambiguous |= found != NO_MOVE and (
                m.kind(found) != m.kind(move) or m.rank(found) != m.rank(move)
            )
            found = move
    return NO_MOVE if is_ambiguous else found


# Checking whole deals


@kernel
def _is_whole_pack(setup: Setup) -> bool:
    """Whether the four hands have 27 cards each, and two of every card between them."""
    seen = seen_twice = 0
    for seat in range(SEATS):
        once = setup.once[seat]
        twice = setup.twice[seat]
        if popcount(once) + popcount(twice) != HAND_SIZE or (twice & ~once):
            return False
        seen_twice |= twice | (seen & once)
        seen |= once
    return seen_twice == _WHOLE_DECK


def _checker(
    engine: Engine,
    recorded_move: RecordedMove,
    hand_rows: HandRowKernels,
    deal: DealKernels,
    match: MatchKernels,
) -> Callable[..., int]:
    begin = engine.kernels.begin
    step = engine.kernels.step

    @kernel
    def set_up(state: StateRecord, given: Setup, in_match: bool) -> bool:
        """Take a recorded setup. In a match, the engine works out the levels, the tribute and the leader itself.

        Returns False if the deal is not the next of the match under way.
        """
        run = state.run
        setup = state.setup
        last_leader = setup.leader
        copy_record(setup, given)
        if not in_match:
            return True
        if given.deal_no == 0:
            run.unit = given.match_id
            run.deal_no = 0
        if run.unit != given.match_id or run.deal_no != given.deal_no:
            return False
        run.in_matches = True
        setup.leader = last_leader
        match.set_up(state)
        if given.deal_no == 0:
            setup.leader = given.leader
        return True

    @kernel
    def play_through(state: StateRecord, record: Any, turns: Records, moves: Words) -> bool:
        """Make all the recorded moves. Returns whether each is legal, and the last one ends the deal."""
        view = state.public
        transfers = 0
        choice_turn = UNSTATED
        begin(state)
        while view.stage != OVER:
            move, once, twice = recorded_move(view, record, turns, moves)
            if move == NO_MOVE:
                return False
            taker = UNSTATED
            if view.stage == SNOWING:
                choice_turn = view.turn
            elif view.stage != PLAYING:
                transfers += 1
                taker = record.takers[_transfer_index(view)]
            takers_cards = view.left[taker & 3]
            step(state, move, once, twice)
            if taker != UNSTATED and view.left[taker & 3] <= takers_cards:
                return False
        is_all_used = view.turn == record.turns and transfers == record.transfers
        return is_all_used and record.choice_turn in (UNSTATED, choice_turn)

    def check(state: StateRecord, recorded: Any, moves: Words, out: Output, start: int) -> int:
        """Set `is_legal` for the deals from `start` on, and write the rows of those that are.

        It stops when the buffers are full, and returns the index of the next deal.
        """
        setups, deals, turns = recorded
        run = state.run
        for index in range(start, len(deals)):
            if not has_room(out):
                return index
            record = deals[index]
            is_legal = _is_whole_pack(setups[index]) and set_up(state, setups[index], record.in_match)
            if is_legal and record.is_played:
                is_legal = play_through(state, record, turns, moves)
            record.is_legal = is_legal
            if is_legal:
                hand_rows.add_rows(state, out.hands)
                if record.is_played:
                    deal.add_rows(state, out)
            if is_legal and record.in_match and not match.settle(state, out.matches):
                run.deal_no += 1
            else:
                run.unit = NOBODY
        return len(deals)

    return check


# Going to picked turns, and playing on from them


def _pick_finder(engine: Engine, recorded_move: RecordedMove) -> Callable[..., bool]:
    begin = engine.kernels.begin
    step = engine.kernels.step

    @kernel
    def go_to_pick(state: StateRecord, recorded: Any, picks: Records, index: int, moves: Words) -> bool:
        """Bring the state to just before `picks[index]`. Returns False if the record does not get there.

        The state must be at the pick before. If that is earlier in the same deal, play goes on from it.
        """
        setups, deals, turns = recorded
        view = state.public
        pick = picks[index]
        before = picks[max(index - 1, 0)]
        if index == 0 or before.deal != pick.deal or not 0 <= before.turn <= pick.turn:
            copy_record(state.setup, setups[pick.deal])
            begin(state)
        while not (
            (view.stage == PLAYING and view.turn == pick.turn)
            or (view.stage == RETURNING and view.seat == -1 - pick.turn)
        ):
            move, once, twice = recorded_move(view, deals[pick.deal], turns, moves)
            if move == NO_MOVE:
                return False
            step(state, move, once, twice)
        return True

    return go_to_pick


def _pick_lister(
    engine: Engine, recorded_move: RecordedMove, go_to_pick: Callable[..., bool]
) -> Callable[..., int]:
    legal_moves = engine.kernels.legal_moves

    def list_picks(state: StateRecord, recorded: Any, picks: Records, moves: Words) -> int:
        """Fill in the picks and list their legal moves, while `moves` has room. The state stays at the last one.

        Returns how many were done, or `-1 - index` for a pick that cannot be reached.
        """
        _, deals, turns = recorded
        view = state.public
        n = 0
        for index in range(len(picks)):
            free = moves[n:]
            if len(free) < m.MOST_MOVES:
                return index
            if not go_to_pick(state, recorded, picks, index, free):
                return -1 - index
            pick = picks[index]
            pick.seat = view.seat
            pick.counts = view.counts
            pick.played = recorded_move(view, deals[pick.deal], turns, free)[0]
            pick.first_move = n
            pick.n_moves = legal_moves(view, free)
            n += pick.n_moves
        return len(picks)

    return list_picks


def _pick_player(
    engine: Engine, recorded_move: RecordedMove, go_to_pick: Callable[..., bool]
) -> Callable[..., int]:
    step = engine.kernels.step
    play_on = engine.kernels.play_on
    score = engine.kernels.score

    def play_picks(
        state: StateRecord,
        saved: StateRecord,
        recorded: Any,
        picks: Records,
        moves: Words,
        allowed: Array,
        scratches: Records,
        bots: Words,
        outcomes: Words,
    ) -> int:
        """Let the bots finish each pick's deal, once for each row of `allowed`. Returns 0, or why it stopped.

        A row marks those of the listed `moves` among which the mover chooses. Where it marks only the recorded
        move, the recorded cards are played. An outcome is whether the mover's team won, and its signed score.
        """
        _, deals, turns = recorded
        view = state.public
        for index in range(len(picks)):
            pick = picks[index]
            if not go_to_pick(state, recorded, picks, index, scratches[0].moves):
                return UNREACHABLE_PICK
            copy_position(saved, state)
            for choice in range(len(allowed)):
                scratch = scratches[player_at(state, view.seat)]
                n = 0
                for listed in range(pick.first_move, pick.first_move + pick.n_moves):
                    scratch.allowed[n] = moves[listed]
                    n += allowed[choice, listed]
                if n == 1 and scratch.allowed[0] == pick.played:
                    move, once, twice = recorded_move(view, deals[pick.deal], turns, scratch.moves)
                    step(state, move, once, twice)
                else:
                    scratch.n_allowed = n
                if play_on(state, scratches, bots, MOST_TURNS):
                    return ILLEGAL_MOVE
                won = state.winner == team_of(pick.seat)
                outcomes[index, choice, 0] = won
                outcomes[index, choice, 1] = score(state) if won else -score(state)
                copy_position(state, saved)
        return 0

    return play_picks
