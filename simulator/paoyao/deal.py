"""One deal of Paoyao: points, the win, and snow (P5 to P9)."""

from simulator.cards import SEATS
from simulator.dataset.schema import NULL
from simulator.kernels import moves, rows, tricks
from simulator.kernels.compiler import Record, inlined, kernel
from simulator.kernels.layouts import NOBODY, OVER, PLAYING, SNOWING
from simulator.kernels.words import counts_of
from simulator.paoyao.options import PaoyaoRules
from simulator.paoyao.ranks import points_in
from simulator.paoyao.tables import PLAY_RANKS

ALL_POINTS, FLAG, POINTS, DOUBLE_OUT = range(4)
NO_SNOW, DECLINED, ESCAPED, SMALL_SNOW, BIG_SNOW = range(5)
EVERY_POINT, FLAG_POINTS, WINNING_POINTS, MOST_FOR_SNOW = 200, 90, 140, 20

_PARTNER_LEADS = PaoyaoRules.code("lead_after_out", "partner")
_UNSCORED = PaoyaoRules.code("cards_in_hand", "unscored")
HOLDER_SCORES = PaoyaoRules.code("cards_in_hand", "holder")
_N_RANKS = len(PLAY_RANKS)


@kernel
def begin(table: Record) -> None:
    view = table.public
    tricks.sit_down(table)
    view.points[0] = view.points[1] = view.pot = 0
    view.winner, table.snow = NOBODY, NO_SNOW


@inlined
def step(table: Record, move: int, once: int, twice: int) -> None:
    view = table.public
    if view.stage == SNOWING:
        _answer_offer(table, move)
        return
    tricks.take_turn(table, move, once, twice, not view.rules.pass_locks_out)
    view.pot += points_in(counts_of(once, twice))
    taker = view.holder & 1
    if tricks.team_is_out(view, view.seat) or tricks.move_on(
        view, view.rules.lead_after_out == _PARTNER_LEADS
    ):
        view.points[taker] += view.pot
        view.pot = 0
    if view.winner == NOBODY:
        _look_for_win(table)
    elif _play_is_over(view):
        _finish(table)


@kernel
def _look_for_win(table: Record) -> None:
    view = table.public
    ahead = 1 if view.points[1] > view.points[0] else 0
    if view.points[ahead] == EVERY_POINT:
        view.winner, table.win_by = ahead, ALL_POINTS
    elif view.n_out and view.points[view.order[0] & 1] >= FLAG_POINTS:
        view.winner, table.win_by = view.order[0] & 1, FLAG
    elif view.points[ahead] >= WINNING_POINTS:
        view.winner, table.win_by = ahead, POINTS
    elif view.n_out >= 2 and tricks.team_is_out(view, view.order[view.n_out - 1]):
        view.winner, table.win_by = view.order[view.n_out - 1] & 1, DOUBLE_OUT
    else:
        return
    table.winner, table.decided_turn = view.winner, view.turn - 1
    table.loser_points_at_win = view.points[1 - view.winner]
    if FLAG <= table.win_by <= POINTS and table.loser_points_at_win <= view.rules.snow_offer_max:
        table.seat_after_choice = view.seat
        view.stage, view.seat = SNOWING, view.winner
    else:
        _finish(table)


@kernel
def _answer_offer(table: Record, move: int) -> None:
    """The winners are asked in order of seat, until one of them snows."""
    view = table.public
    if move == moves.SNOW:
        view.stage, view.seat, table.snow = PLAYING, table.seat_after_choice, ESCAPED
        if _play_is_over(view):
            _finish(table)
    elif view.seat < 2:
        view.seat += 2
    else:
        table.snow = DECLINED
        _finish(table)


@kernel
def _play_is_over(view: Record) -> bool:
    return (
        tricks.team_is_out(view, 0) or tricks.team_is_out(view, 1) or view.points[view.winner] == EVERY_POINT
    )


@kernel
def _finish(table: Record) -> None:
    view = table.public
    view.stage = OVER
    if view.rules.cards_in_hand != _UNSCORED and (tricks.team_is_out(view, 0) or tricks.team_is_out(view, 1)):
        for seat in range(SEATS):
            team = seat & 1 if view.rules.cards_in_hand == HOLDER_SCORES else 1 - (seat & 1)
            view.points[team] += points_in(table.counts[seat])
    losers = view.points[1 - view.winner]
    if table.snow == ESCAPED and losers <= MOST_FOR_SNOW:
        table.snow = SMALL_SNOW if losers else BIG_SNOW


@kernel
def score(table: Record) -> int:
    if table.win_by == ALL_POINTS or table.snow == BIG_SNOW:
        return 4
    return (
        2
        if table.snow == SMALL_SNOW
        else table.public.rules.failed_snow_score
        if table.snow == ESCAPED
        else 1
    )


@kernel
def record(table: Record, out: Record) -> None:
    view, deals = table.public, out.deals
    rows.add_seats(out.seats, table)
    row = rows.add_deal(deals, table)
    deals.win_by[row], deals.snow[row], deals.score[row] = table.win_by, table.snow, score(table)
    deals.points_0[row], deals.points_1[row], deals.quitter[row] = view.points[0], view.points[1], NULL
    deals.decided_turn[row], deals.loser_points_at_win[row] = table.decided_turn, table.loser_points_at_win
    if table.run.with_plays:
        first = rows.add_plays(out.plays, table, _N_RANKS)
        for index in range(view.turn):
            turn = view.history[index]
            out.plays.points[first + index] = points_in(counts_of(turn.once, turn.twice))
