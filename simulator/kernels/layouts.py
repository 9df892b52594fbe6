"""The records that kernels work on. Records hold their arrays in place, so a kernel allocates nothing."""

from dataclasses import fields
from typing import Any

import numba
import numpy as np

from simulator.cards import HAND_SIZE, SEATS
from simulator.kernels.moves import MOST_MOVES
from simulator.schema.columns import Column, Table
from simulator.schema.options import Rules

PLAYING, PAYING, RETURNING, SNOWING, OVER = range(5)
STAGES = ("play", "tribute", "return", "snow", "over")
"""The stages of a deal, and their names for users."""

NOBODY = -1
PACK_SIZE = SEATS * HAND_SIZE
MOST_TURNS = 4 * PACK_SIZE
MOST_WEIGHTS = 128
MOST_PARTS = 62
MOST_PLANS = 20

# What the output buffers hold before Python must empty them.
BATCH_DEALS = 2048
_ROWS_A_DEAL = {"hands": 4, "seats": 4, "deals": 1, "tributes": 2, "matches": 1, "plays": 120}
BATCH_TURNS = _ROWS_A_DEAL["plays"] * BATCH_DEALS
MOST_TEXTS = 24_000
TEXT_SLOTS = 1 << 16


def layout(**members: Any) -> np.dtype[Any]:
    """Make a record's type. A member is a type, or a (type, length) pair for an array."""
    described = [
        (name, *member) if isinstance(member, tuple) else (name, member) for name, member in members.items()
    ]
    return np.dtype(described, align=True)


TURN = layout(seat=int, trick=int, move=int, once=int, twice=int, left=int)
"""A turn in the history, with the masks of its cards and the number of cards that it left in the hand."""

TEXTS = layout(
    count=int,
    slots=(np.uint16, TEXT_SLOTS),  # a hash table from two masks to the index of their text
    masks=(int, 2 * MOST_TEXTS),
    offsets=(np.int32, MOST_TEXTS + 1),  # with `letters`, an Arrow string array
    letters=(np.uint8, 3 * HAND_SIZE * MOST_TEXTS),
)
"""Each set of cards in a batch of turns, spelt once. Text 0 is that of a pass."""

PLAN = layout(
    counts=int,  # a part's natural cards, or those that a plan leaves outside its parts, by height
    wilds=int,  # the same for wilds
    flush=int,  # the mask of the cards in straight flushes
    worth=int,  # of the parts alone
    n_sequences=int,  # the parts that are no straight flushes
    n_flushes=int,
    total=int,  # the worth of the whole plan
    addable=int,  # a bit for each part that the plan may still add
)
"""A part, which is a sequence that a hand could set aside, or a plan, which sets several aside."""

SCRATCH = layout(
    is_checked=bool,  # a user's bot, which is shown a copy of the view and whose moves are checked
    keep=int,  # the mask of cards to spare when suits are picked for the bot's move
    n_moves=int,
    n_allowed=int,  # above 0 where the bot must choose among `allowed`
    own_features=int,  # the address of a user's compiled features, or 0
    heuristic=int,  # the address of the heuristic, where it ranks the moves for a user's bot
    model=int,  # the address of a learned bot's model
    planned_for=(int, 3),  # the two masks and the level of the hand that `plans` are for
    n_parts=int,
    n_plans=int,
    weights=(float, MOST_WEIGHTS),
    sequences=(int, MOST_MOVES),  # what `parts` are made from. As long as `moves`, to share their kernels
    parts=(PLAN, MOST_PARTS),
    plans=(PLAN, MOST_PLANS + 1),
    moves=(int, MOST_MOVES),
    allowed=(int, MOST_MOVES),
    workspace=(int, 30_000),  # for a bot to lay out as it likes
    estimate=(int, 3),  # the outputs of a critic, which it leaves in the first seat's scratch space
)
"""One bot's weights and working space."""


def view_layout(rules: type[Rules], **own: Any) -> np.dtype[Any]:
    """Make the record of all that the seat to move may know, with a game's `own` members."""
    options = {option.name: int if option.metadata.get("whole", True) else float for option in fields(rules)}
    return layout(
        stage=int,
        seat=int,
        once=int,  # the seat's hand, as two masks and as counts
        twice=int,
        counts=int,
        wild=int,  # the mask of the wild card, or 0 where there is none
        luck=int,  # a fresh random word for each choice
        to_beat=int,  # the pass, when the seat leads
        holder=int,  # who made the play to beat
        waiting=int,  # a bit for each seat that may still answer it
        holding=int,  # a bit for each seat that has cards
        passed=int,  # a bit for each seat that has passed in this trick
        played=int,  # the counts of all cards played
        turn=int,
        trick=int,
        n_out=int,
        left=(int, SEATS),  # the number of cards in each hand
        order=(int, SEATS),  # the seats that are out, then NOBODY
        # A nibble for each kind: 15 less the height of the lowest opponent's play that the seat passed on, or 0.
        refused=(int, SEATS),
        **own,
        rules=layout(**options),
        history=(TURN, MOST_TURNS),
    )


def bot_signature(view: np.dtype[Any]) -> Any:
    """The signature of a compiled bot: it takes its seat's view and its own scratch space, and returns a move."""
    return numba.int64(numba.from_dtype(view), numba.from_dtype(SCRATCH))


def setup_layout(**own: Any) -> np.dtype[Any]:
    """Make the record of all that is fixed before a deal's first choice, with a game's `own` members."""
    return layout(
        deal_id=int,
        match_id=int,
        deal_no=int,
        unit=int,  # the id of the match, or else of the deal, which keys its randomness
        leader=int,  # unless a tribute decides that
        once=(int, SEATS),  # the hands as dealt
        twice=(int, SEATS),
        **own,
    )


RUN = layout(
    seed=int,
    unit=int,  # the deal or match under way
    stop=int,  # the first unit that is not to be played
    deal_no=int,
    in_matches=bool,
    duplicate=bool,  # each two units get the same cards, with the bots moved one seat on
    drawn_tribute=bool,  # an independent deal opens with the tribute of a drawn result
    with_plays=bool,
    level=int,  # -1 where it is drawn
    forced_snow=int,  # the move that answers every offer of snow, or 0 to ask the bots
    players=(int, SEATS),  # each bot's label in the `seats` table
    held_once=(int, SEATS),  # the cards that a seat gets in every deal
    held_twice=(int, SEATS),
    n_free=int,
    free_cards=(np.uint8, PACK_SIZE),  # the bits of the others, which are shuffled
)
"""What a run is to play, and how far it has come."""


def state_layout(
    view: np.dtype[Any], setup: np.dtype[Any], match: np.dtype[Any], **own: Any
) -> np.dtype[Any]:
    """Make the record of the whole state of play, the hidden hands included, with a game's `own` members."""
    return layout(
        run=RUN,
        setup=setup,
        match=match,
        bot_key=int,  # the key of the bots' random stream
        winner=int,  # the team, once the deal is over
        once=(int, SEATS),  # the hands, as two masks and as counts
        twice=(int, SEATS),
        counts=(int, SEATS),
        pack=(np.uint8, PACK_SIZE),  # working space for the shuffle
        unriffled=(np.uint8, PACK_SIZE),
        **own,
        public=view,  # `copy_position` stops at its history, so nothing that matters may follow
        view_copy=view,  # what a user's bot is shown
    )


def output_layout(tables: tuple[Table, ...]) -> np.dtype[Any]:
    """Make the record that kernels write rows into: for each table, its number of rows and its stored columns."""
    buffers = {}
    for table in tables:
        rows = _ROWS_A_DEAL[table.name] * BATCH_DEALS
        members: dict[str, Any] = {}
        for column in table.stored:
            members |= _column_buffers(column, rows)
        buffers[table.name] = layout(rows=int, **members)
    return layout(**buffers)


def _column_buffers(column: Column, rows: int) -> dict[str, Any]:
    """The members that hold a column. Text is held as an index, into its labels or else into TEXTS."""
    if column.is_free_text:
        return {column.name: (np.int32, rows), f"{column.name}_texts": TEXTS}
    element = {"BIGINT": int, "DOUBLE": float, "BOOLEAN": np.uint8}.get(column.type, np.int32)
    return {column.name: (element, rows)}
