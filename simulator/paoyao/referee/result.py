"""P8 and P9: the grade and the score, and what can be checked of a result that comes without its turns."""

from simulator.language import Message
from simulator.paoyao.options import PaoyaoRules
from simulator.referee.tricks import partner, team_is_out
from simulator.referee.written import Breach, Row

ALL_POINTS = 200
WINNING_POINTS = {"all_points": ALL_POINTS, "flag": 90, "points": 140, "double_out": 0}
"""P6: the least that the winners have."""

COLUMNS = (
    *("winner", "finish_order", "win_by", "snow", "score", "points_0", "points_1"),
    *("decided_turn", "loser_points_at_win", "quitter"),
)
VOID = dict.fromkeys(("winner", "win_by", "snow", "score", "decided_turn", "loser_points_at_win"))
"""P9: what a deal lacks when somebody quits."""

_GRADES = ("big", "small", "escaped")
_MOST_POINTS_IN_SMALL_SNOW = 20


def snow_grade(loser_points: int) -> str:
    """How a snow turned out, by the losers' final points (P8)."""
    if loser_points == 0:
        return "big"
    return "small" if loser_points <= _MOST_POINTS_IN_SMALL_SNOW else "escaped"


def snow_is_offered(win_by: str, loser_points: int, rules: PaoyaoRules) -> bool:
    """Whether the winners may choose to snow (P7)."""
    return win_by in ("flag", "points") and loser_points <= rules.snow_offer_max


def score_of(win_by: str | None, snow: str | None, rules: PaoyaoRules) -> int:
    """Each winner's score (P9)."""
    if win_by == "all_points" or snow == "big":
        return 4
    if snow == "small":
        return 2
    return rules.failed_snow_score if snow == "escaped" else 1


def stated_result(facts: Row, rules: PaoyaoRules) -> Row:
    """The columns of a score sheet's deal. What every ending that fits the sheet agrees on is filled in."""
    deal = {name: facts.get(name) for name in COLUMNS}
    points = [deal[name] or 0 for name in ("points_0", "points_1", "loser_points_at_win")]
    if any(amount % 5 or not 0 <= amount <= ALL_POINTS for amount in [*points, points[0] + points[1]]):
        raise Breach("P5", Message("points come in fives, and there are {total} in all", total=ALL_POINTS))
    # A sheet may list all four players, but the deal ended when a team was out.
    if order := deal["finish_order"]:
        ended = next((count for count in range(len(order)) if team_is_out(order[:count])), len(order))
        deal["finish_order"] = facts["finish_order"] = order[:ended]
    if deal["quitter"] is not None:
        return deal | VOID
    if deal["winner"] is None:
        raise Breach("P6", Message("give the turns, or the winner, or the quitter"))
    fitting = [
        {"win_by": win_by, "snow": snow, "score": score_of(win_by, snow, rules)}
        for win_by in WINNING_POINTS
        for snow in _snows_after(win_by)
        if _ending_fits(deal, win_by, snow, rules)
    ]
    if not fitting:
        raise Breach(
            "P6-P9", Message("no deal can end with this win_by, snow, score, finish_order and points")
        )
    if deal["snow"] == "none":
        # Players call all 200 points a big snow, so "no snow" means that only if nothing else fits.
        fitting = [ending for ending in fitting if ending["win_by"] != "all_points"] or fitting
    for name in ("win_by", "snow", "score"):
        values = {ending[name] for ending in fitting}
        deal[name] = values.pop() if len(values) == 1 else None
    if deal["score"] is None:
        raise Breach("P9", Message("give the score, or enough of win_by and snow to settle it"))
    return deal


def _snows_after(win_by: str) -> tuple[str, ...]:
    """The values of `snow` that can follow this way of winning."""
    return ("none", "declined", *_GRADES) if win_by in ("flag", "points") else ("none",)


def _ending_fits(deal: Row, win_by: str, snow: str, rules: PaoyaoRules) -> bool:
    """Whether this way of winning and this snow agree with all that is stated of the deal."""
    winner = deal["winner"]
    order = deal["finish_order"]
    won, lost = deal[f"points_{winner}"], deal[f"points_{1 - winner}"]
    at_win = deal["loser_points_at_win"]
    if at_win is None and snow not in _GRADES and rules.cards_in_hand == "unscored":
        at_win = lost
    winners_out = [seat for seat in order or [] if seat % 2 == winner]
    checks = [
        deal["win_by"] in (None, win_by),
        deal["snow"] in (None, snow),
        deal["score"] in (None, score_of(win_by, snow, rules)),
        won is None or won >= WINNING_POINTS[win_by],
        lost is None or lost <= ALL_POINTS - WINNING_POINTS[win_by],
        lost is None or snow not in _GRADES or snow == snow_grade(lost),
        at_win is None or snow_is_offered(win_by, at_win, rules) == (snow != "none"),
        order is None or win_by != "flag" or (bool(order) and order[0] % 2 == winner),
        order is None or win_by != "double_out" or any(partner(seat) in order for seat in winners_out),
    ]
    return all(checks)
