"""The records that `expert` works on."""

import numpy as np

from simulator.cards import SEATS
from simulator.expert.network import N_OUTPUTS, SECOND_WIDTH, WIDTH
from simulator.heuristic.lanes import SCORED
from simulator.kernels.layouts import SCRATCH, layout
from simulator.kernels.numba_internals import record_at

SHORTLIST = 8
"""The most moves that the network ranks."""
MOST_FEATURES = 64
"""The heuristic has fewer, so that each can have a bit of one word."""
MOST_ENTRIES = 320
MOST_MOVE_ENTRIES = 160

DECISION = layout(
    seat=int,
    n_moves=int,  # on the shortlist, or 0 where the network was not asked
    chosen=int,  # a place on the shortlist
    moves=(int, SHORTLIST),
    keeps=(int, SHORTLIST),  # the mask of the cards that each move should spare
    priors=(int, SHORTLIST),  # the heuristic's part of each move's preference
    outputs=(int, (SHORTLIST, N_OUTPUTS)),
    n_position=int,  # the number of entries in `position`
    n_move=(int, SHORTLIST),  # and in each row of `move`
    position=(np.int32, MOST_ENTRIES),
    move=(np.int32, (SHORTLIST, MOST_MOVE_ENTRIES)),
    first_layer=(np.int16, (SHORTLIST, WIDTH)),  # its activations, which training needs
)
"""The player network's inputs and outputs at one choice."""

JUDGEMENT = layout(
    outputs=(int, N_OUTPUTS),
    counts=(int, SEATS),  # of each hand by height, from the mover's on
    n_entries=int,
    entries=(np.int32, MOST_ENTRIES),
    first_layer=(np.int16, WIDTH),
)
"""The critic's inputs and outputs at one position."""

SEAT_HISTORY = layout(
    played=int,  # the counts of its cards
    led=int,  # a nibble for each kind: 1 if it has led that
    last_lead=int,  # the kind
    heights=int,  # a nibble for each kind: one more than the height of its last play of that, or 0
    bombs=int,
    wilds=int,
    passes=int,  # since its last play
)
"""What a seat has done so far. Bombs count as no lead, and have no height here."""

HAND_STRENGTH = layout(
    counts=int,  # by height
    bomb=int,  # the strength of its strongest
    answers=int,  # CAN_ANSWER, CAN_BOMB and CAN_GO_OUT, against the play to beat
)
"""What the critic works out about one of the four hands."""
CAN_ANSWER, CAN_BOMB, CAN_GO_OUT = 1, 2, 4

WORK = layout(
    appraises=bool,  # evaluate even a move that is forced
    explores=bool,  # draw the move by its preference
    decision=DECISION,
    judgement=JUDGEMENT,
    histories=(SEAT_HISTORY, SEATS),
    hands=(HAND_STRENGTH, SEATS),
    position_sums=(
        np.int16,
        WIDTH,
    ),  # the position's share of the first layer, which all moves have in common
    hidden=(np.int32, SECOND_WIDTH),
    features=(float, MOST_FEATURES),  # the heuristic's, of one move
    feature_entries=(np.int32, MOST_FEATURES),
    listed=(int, SHORTLIST),  # the index in `scored` of each move on the shortlist
    scored=SCORED,  # every candidate, by the heuristic
)
"""How `expert` lays out the workspace of its scratch space."""

assert WORK.itemsize <= SCRATCH["workspace"].itemsize
work_in = record_at(WORK)
