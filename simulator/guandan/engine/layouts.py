"""What Guandan adds to the kernels' records."""

from simulator.guandan.options import GuandanRules
from simulator.guandan.tables import TABLES
from simulator.kernels.layouts import layout, output_layout, setup_layout, state_layout, view_layout

VIEW = view_layout(
    GuandanRules,
    level=int,  # the rank that this deal is played at
    levels=(int, 2),  # each team's own
    tribute=int,  # an index into TRIBUTES
    n_payers=int,
    n_exchanged=int,  # cards paid and returned so far
    payers=(int, 2),  # the first of them pays the first player out
    receivers=(int, 2),
    paid=(int, 2),  # cards by their bits, or -1 until they are chosen
    returned=(int, 2),
)
SETUP = setup_layout(
    level=int,
    levels=(int, 2),
    previous_order=(int, 3),  # the seats that went out in the deal before, then NOBODY
)
MATCH = layout(
    levels=(int, 2),
    failures=(int, 2),  # each team's deals at its own A that did not pass
    turns=int,  # of all its deals, for the clock
    limit_reached=int,  # an index into ENDINGS, or -1
)

SEARCH_STEP = layout(once=int, twice=int, wilds=int, flushes=int)
"""One level of the search for a hand's most bombs."""
STATE = state_layout(VIEW, SETUP, MATCH, search=(SEARCH_STEP, 8))
OUTPUT = output_layout(TABLES)
