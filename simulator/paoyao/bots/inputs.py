"""What Paoyao adds to the inputs of `expert`. The kernels are those of `GameInputs`, which describes them.

Side 0 is the mover's team, and side 1 the other.
"""

from simulator.expert.sparse import Inputs, flag, flag_if, steps
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.numba_internals import popcount
from simulator.kernels.records import Array, ViewRecord
from simulator.kernels.seats import team_of
from simulator.paoyao.bots.position import Choice, points_needed
from simulator.paoyao.engine.deal import ALL_POINTS, FLAG_POINTS, MOST_FOR_SNOW
from simulator.paoyao.engine.ranks import by_height, points_in

TABLE = Inputs()
_POINTS = TABLE.amounts("points_taken_in_trick_and_unplayed", 4)
_POINT_BANDS = TABLE.flags("points_in_twenties", 2 * 8)
_FEW_POINTS = TABLE.flags("points_while_open_to_snow", 2 * 5)
_POT = TABLE.flags("points_in_trick", 10)
_NEEDS = TABLE.flags("points_needed_beyond_trick", 2 * 8)
_TRICK_GIVES = TABLE.flags("trick_gives_flag_points_or_escape", 2 * 2)
_WINNER = TABLE.flags("winner", 2)

MEMORY = Inputs()
_UNSEEN = MEMORY.amounts("points_unseen")

MOVE = Inputs()
_SPENT = MOVE.flags("points_played", 7)
_KEPT = MOVE.amounts("points_after")
_DECIDES = MOVE.flags("trick_would_win_or_escape", 2 * 2)
_BIG_BOMBS = MOVE.flags("big_bombs_after", 4)
_TOP_BOMBS = MOVE.flags("jokers_and_yao_after", 9 + 4)

HAND = Inputs()
_HAND_SUMS = HAND.amounts("points_runs_and_big_bombs", 3)
_HAND_BOMBS = HAND.amounts("bombs_of_three_to_six", 4)


@kernel
def heights(view: ViewRecord, counts: int) -> int:
    return by_height(counts)


@kernel
def snow_stakes(view: ViewRecord) -> int:
    return view.rules.failed_snow_score


@kernel
def _escapes(points: int, gained: int) -> bool:
    """Whether so many more points take a team out of the reach of snow."""
    return points <= MOST_FOR_SNOW < points + gained


@kernel
def table(view: ViewRecord, entries: Array, n: int, start: int) -> int:
    """List the points in the trick and in each team's pile, and what the trick would do for either."""
    n = steps(entries, n, start + _POINTS + 2, view.pot // 2)
    n = steps(entries, n, start + _POINTS + 3, (ALL_POINTS - points_in(view.played)) // 5 - 20)
    n = flag(entries, n, start + _POT + min(view.pot // 5, 4 + view.pot // 20, 9))
    for side in range(2):
        team = team_of(view.seat + side)
        points = view.points[team]
        n = steps(entries, n, start + _POINTS + side, points // 5)
        n = flag(entries, n, start + _POINT_BANDS + 8 * side + min((points + 10) // 20, 7))
        n = flag_if(entries, n, start + _FEW_POINTS + 5 * side + points // 5, points <= MOST_FOR_SNOW)
        beyond = max(points_needed(view, team) - view.pot, 0)
        n = flag(entries, n, start + _NEEDS + 8 * side + min((beyond + 10) // 15, 7))
        n = flag_if(entries, n, start + _TRICK_GIVES + 2 * side, points < FLAG_POINTS <= points + view.pot)
        n = flag_if(entries, n, start + _TRICK_GIVES + 2 * side + 1, _escapes(points, view.pot))
        n = flag_if(entries, n, start + _WINNER + side, view.winner == team)
    return n


@kernel
def memory(view: ViewRecord, entries: Array, n: int, start: int) -> int:
    return steps(entries, n, start + _UNSEEN, (ALL_POINTS - points_in(view.played + view.counts)) // 5)


@kernel
def move(view: ViewRecord, c: Choice, entries: Array, n: int, start: int) -> int:
    """List the points that the move spends and keeps, what the trick would then decide, and the big bombs left."""
    rest = view.counts - m.naturals(c.move)
    stake = view.pot + c.points
    n = flag(entries, n, start + _SPENT + min((c.points + 5) // 10 + (c.points > 5), 6))
    n = steps(entries, n, start + _KEPT, points_in(rest) // 3)
    n = flag_if(entries, n, start + _DECIDES, stake >= c.at.we_need)
    n = flag_if(entries, n, start + _DECIDES + 1, stake >= c.at.they_need)
    for side in range(2):
        points = view.points[team_of(view.seat + side)]
        n = flag_if(entries, n, start + _DECIDES + 2 + side, _escapes(points, stake))
    n = flag(entries, n, start + _BIG_BOMBS + min(c.after.big_bombs, 3))
    n = flag(entries, n, start + _TOP_BOMBS + 3 * w.count(rest, w.SMALL) + w.count(rest, w.BIG))
    fours = w.count(rest, w.FOUR) if w.count(rest, w.ACE) else 0
    return flag(entries, n, start + _TOP_BOMBS + 9 + max(0, min(fours - 1, 3)))


@kernel
def hand(view: ViewRecord, c: Choice, entries: Array, n: int, start: int) -> int:
    n = steps(entries, n, start + _HAND_SUMS, points_in(view.counts) // 3)
    n = steps(entries, n, start + _HAND_SUMS + 1, 8 * c.after.runs)
    n = steps(entries, n, start + _HAND_SUMS + 2, 8 * c.after.big_bombs)
    for size in range(3, 7):
        n = steps(entries, n, start + _HAND_BOMBS + size - 3, 8 * popcount(w.at_least(view.counts, size)))
    return n
