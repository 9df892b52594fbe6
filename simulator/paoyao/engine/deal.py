"""One deal of Paoyao: points, the win, and snow (P5 to P9).

The view's `winner` is fixed as soon as a team has won. If that team then snows, play goes on to settle the score.
"""

from simulator.cards import SEATS
from simulator.kernels import moves, rows, tricks
from simulator.kernels.compiler import inlined, kernel
from simulator.kernels.layouts import NOBODY, OVER, PLAYING, SNOWING
from simulator.kernels.records import Output, StateRecord, ViewRecord
from simulator.kernels.seats import partner_of, team_of
from simulator.kernels.words import counts_of
from simulator.paoyao.engine.ranks import points_in
from simulator.paoyao.options import PaoyaoRules
from simulator.paoyao.tables import PLAY_RANKS
from simulator.schema.columns import NULL

BY_ALL_POINTS, BY_FLAG, BY_POINTS, BY_DOUBLE_OUT = range(4)
"""The values of `win_by`, as in WINS."""
NO_SNOW, DECLINED, ESCAPED, SMALL_SNOW, BIG_SNOW = range(5)
"""The values of `snow`, as in SNOWS. A snow is ESCAPED until the end shows it to be better."""

ALL_POINTS = 200
FLAG_POINTS = 90
WINNING_POINTS = 140
MOST_FOR_SNOW = 20

_PARTNER_LEADS = PaoyaoRules.code("lead_after_out", "partner")
_UNSCORED = PaoyaoRules.code("cards_in_hand", "unscored")
HOLDER_SCORES = PaoyaoRules.code("cards_in_hand", "holder")
_N_PLAY_RANKS = len(PLAY_RANKS)


@kernel
def begin(state: StateRecord) -> None:
    """Start the deal of the state's setup."""
    view = state.public
    tricks.reset_deal(state)
    view.points[0] = view.points[1] = view.pot = 0
    view.winner = NOBODY
    view.snow = NO_SNOW


@inlined
def step(state: StateRecord, move: int, once: int, twice: int) -> None:
    """Make a legal move with the cards in these masks."""
    view = state.public
    if view.stage == SNOWING:
        _answer_offer(state, move)
        return
    tricks.take_turn(state, move, once, twice, passers_may_play=not view.rules.pass_locks_out)
    view.pot += points_in(counts_of(once, twice))
    holders_team = team_of(view.holder)
    partner_leads = view.rules.lead_after_out == _PARTNER_LEADS
    trick_is_over = tricks.team_is_out(view, view.seat) or tricks.move_on(view, partner_leads)
    if trick_is_over:
        view.points[holders_team] += view.pot
        view.pot = 0
    if view.winner == NOBODY:
        _look_for_win(state)
    elif _snow_is_over(view):
        _finish(state)


@kernel
def _look_for_win(state: StateRecord) -> None:
    """If a team has won (P6), offer it snow where it may have that (P7), or else end the deal."""
    view = state.public
    ahead = 1 if view.points[1] > view.points[0] else 0
    if view.points[ahead] == ALL_POINTS:
        view.winner, view.win_by = ahead, BY_ALL_POINTS
    elif view.n_out and view.points[team_of(view.order[0])] >= FLAG_POINTS:
        view.winner, view.win_by = team_of(view.order[0]), BY_FLAG
    elif view.points[ahead] >= WINNING_POINTS:
        view.winner, view.win_by = ahead, BY_POINTS
    elif view.n_out >= 2 and tricks.team_is_out(view, view.order[view.n_out - 1]):
        view.winner, view.win_by = team_of(view.order[view.n_out - 1]), BY_DOUBLE_OUT
    else:
        return
    state.decided_turn = view.turn - 1
    state.loser_points_at_win = view.points[1 - view.winner]
    if BY_FLAG <= view.win_by <= BY_POINTS and state.loser_points_at_win <= view.rules.snow_offer_max:
        view.seat_after_choice = view.seat
        view.stage = SNOWING
        view.seat = view.winner  # A team's number is that of its first seat.
    else:
        _finish(state)


@kernel
def _answer_offer(state: StateRecord, move: int) -> None:
    """Take a winner's answer to the offer of snow. They are asked in order of seat, until one of them snows."""
    view = state.public
    if move == moves.SNOW:
        view.snow = ESCAPED
        view.stage = PLAYING
        view.seat = view.seat_after_choice
        if _snow_is_over(view):
            _finish(state)
    elif view.seat == view.winner:
        view.seat = partner_of(view.seat)
    else:
        view.snow = DECLINED
        _finish(state)


@kernel
def _snow_is_over(view: ViewRecord) -> bool:
    """Whether play after the win has nothing left to settle."""
    return (
        tricks.team_is_out(view, 0) or tricks.team_is_out(view, 1) or view.points[view.winner] == ALL_POINTS
    )


@kernel
def _finish(state: StateRecord) -> None:
    """End the deal: score the cards still in hand, if the rules do, and grade the snow (P8)."""
    view = state.public
    view.stage = OVER
    state.winner = view.winner
    if view.rules.cards_in_hand != _UNSCORED and (tricks.team_is_out(view, 0) or tricks.team_is_out(view, 1)):
        for seat in range(SEATS):
            team = team_of(seat) if view.rules.cards_in_hand == HOLDER_SCORES else 1 - team_of(seat)
            view.points[team] += points_in(state.counts[seat])
    losers_points = view.points[1 - view.winner]
    if view.snow == ESCAPED and losers_points <= MOST_FOR_SNOW:
        view.snow = SMALL_SNOW if losers_points else BIG_SNOW


@kernel
def score(state: StateRecord) -> int:
    """What each winner gets (P9)."""
    view = state.public
    if view.win_by == BY_ALL_POINTS or view.snow == BIG_SNOW:
        return 4
    if view.snow == SMALL_SNOW:
        return 2
    return view.rules.failed_snow_score if view.snow == ESCAPED else 1


@kernel
def add_rows(state: StateRecord, out: Output) -> None:
    """Add a finished deal's rows of `seats`, `deals` and `plays`."""
    view = state.public
    rows.add_seats(out.seats, state)

    deals = out.deals
    row = rows.add_deal(deals, state)
    deals.win_by[row] = view.win_by
    deals.snow[row] = view.snow
    deals.score[row] = score(state)
    deals.points_0[row] = view.points[0]
    deals.points_1[row] = view.points[1]
    deals.decided_turn[row] = state.decided_turn
    deals.loser_points_at_win[row] = state.loser_points_at_win
    deals.quitter[row] = NULL

    if state.run.with_plays:
        first = rows.add_plays(out.plays, state, _N_PLAY_RANKS)
        for index in range(view.turn):
            turn = view.history[index]
            out.plays.points[first + index] = points_in(counts_of(turn.once, turn.twice))
