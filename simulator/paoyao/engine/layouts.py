"""What Paoyao adds to the kernels' records."""

from simulator.kernels.layouts import layout, output_layout, setup_layout, state_layout, view_layout
from simulator.paoyao.options import PaoyaoRules
from simulator.paoyao.tables import TABLES

VIEW = view_layout(
    PaoyaoRules,
    points=(int, 2),  # taken by each team
    pot=int,  # the points in the open trick
    winner=int,  # -1 until P6 decides
    win_by=int,  # an index into WINS
    snow=int,  # an index into SNOWS
    seat_after_choice=int,  # who moves once snow is chosen
)
SETUP = setup_layout()
MATCH = layout(score=int)  # that of team 0
STATE = state_layout(VIEW, SETUP, MATCH, decided_turn=int, loser_points_at_win=int)
OUTPUT = output_layout(TABLES)
