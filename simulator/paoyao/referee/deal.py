"""The referee of one deal of Paoyao: points, the four ways to win, and snow (P5 to P9)."""

from typing import Any, ClassVar

from simulator.cards import Play
from simulator.cards.names import SEAT
from simulator.language import Message
from simulator.paoyao.referee import result
from simulator.paoyao.referee.hand_columns import points_in
from simulator.paoyao.referee.result import ALL_POINTS, VOID, WINNING_POINTS, score_of, snow_grade
from simulator.referee.tricks import TrickReferee, partner, team_is_out
from simulator.referee.written import CHOICES, Breach, Move, Row, Step, Taken, Win, WrittenDeal


class DealReferee(TrickReferee):
    """Adds points, the win, snow and quitting to the shared referee."""

    clauses: ClassVar = {
        **dict.fromkeys(("finish_order", "winner", "win_by", "decided_turn", "loser_points_at_win"), "P6"),
        **dict.fromkeys(("place", "won"), "P6"),
        **dict.fromkeys(("points", "points_0", "points_1"), "P5"),
        **dict.fromkeys(("leader", "matches", "score_0", "score_1"), "P10"),
        "snow": "P8",
        "score": "P9",
        "quitter": "P9",
    }
    headline = ("winner", "win_by", "snow", "score")
    outcome = result.COLUMNS

    def __init__(self, record: WrittenDeal, rules: Any, facts: Row) -> None:
        super().__init__(record, rules, facts)
        self.points = [0, 0]
        """Those that each team has taken."""
        self.decided: Row = {}
        """The columns that are fixed when the deal is won."""
        self.offered_to: list[int] = []
        """P7: the winners who have still to choose."""
        self.snow = "none"
        self.snowing = False
        self.quitter: int | None = None

    def passes_lock(self) -> bool:
        return self.rules.pass_locks_out

    def heir(self, seat: int) -> int:
        return partner(seat) if self.rules.lead_after_out == "partner" else self.others_in(seat)[0]

    def trick_won(self, seat: int, cards: list[str]) -> None:
        """Give the trick's points to its winner's team (P5)."""
        if points := points_in(cards):
            self.points[seat % 2] += points
            self.turns[-1].taken = Taken(seat, points)

    def after_turn(self) -> None:
        self.turns[-1].points = tuple(self.points)
        if self.snowing:
            self.over = self._snow_is_over()
        elif win := self._win():
            self._decide(win)

    def _win(self) -> Win | None:
        """The first way of winning that holds, and for which team (P6); None while the deal is open."""
        claimants = {
            "all_points": [0, 1],
            "flag": [seat % 2 for seat in self.out[:1]],
            "points": [0, 1],
            "double_out": [seat % 2 for seat in self.out if partner(seat) in self.out],
        }
        wins = (Win(team, by) for by, teams in claimants.items() for team in teams)
        return next((win for win in wins if self.points[win.team] >= WINNING_POINTS[win.by]), None)

    def _decide(self, win: Win) -> None:
        """Record the win, and either offer snow or end the deal."""
        loser_points = self.points[1 - win.team]
        step = self.turns[-1]
        step.win = win
        self.decided = {
            "winner": win.team,
            "win_by": win.by,
            "decided_turn": step.turn,
            "loser_points_at_win": loser_points,
        }
        if result.snow_is_offered(win.by, loser_points, self.rules):
            self.offered_to = [win.team, partner(win.team)]
        else:
            self.over = True

    def _snow_is_over(self) -> bool:
        """Whether a team is out, or the winners have every point (P8)."""
        return team_is_out(self.out) or self.points[self.decided["winner"]] == ALL_POINTS

    def before_turn(self) -> None:
        """Take a turn after the offer of snow as the choice to snow, which a record need not state."""
        if self.offered_to and not self.snowing:
            self._choose(Move("snow"))
        self.offered_to = []

    def act(self, move: Move) -> None:
        if move.action == "quit":
            self._quit(move.seat)
        elif move.action in CHOICES:
            self._choose(move)
        else:
            super().act(move)

    def _choose(self, move: Move) -> None:
        """Take a choice to snow or decline (P7). One without a seat is that of both winners."""
        if not self.offered_to or move.seat not in (None, *self.offered_to):
            if move.seat is None:
                raise Breach("P7", Message("snow is not on offer to anyone here"))
            raise Breach("P7", Message("snow is not on offer to {seat} here", seat=SEAT[move.seat]))
        self.offered_to = [] if move.seat is None else [seat for seat in self.offered_to if seat != move.seat]
        self.steps.append(Step(move.seat, Play(move.action), points=tuple(self.points)))
        if move.action == "snow":
            self.snowing = True
            self.over = self._snow_is_over()
        elif not self.offered_to and not self.snowing:
            self.snow = "declined"
            self.over = True

    def _quit(self, seat: int | None) -> None:
        """End the deal, void, because a player has quit (P9)."""
        if seat is None or self.over:
            raise Breach("P9", Message("a quit needs a seat, and a deal that is not yet over"))
        self.steps.append(Step(seat, Play("quit"), points=tuple(self.points)))
        self.quitter = seat
        self.offered_to = []
        self.over = True

    def movers(self) -> list[int]:
        return self.offered_to if self.offered_to and not self.snowing else super().movers()

    def result(self) -> Row:
        if not self.has_turns:
            return self._stated_result()
        # The tables keep the outcome of a choice or a quit, and not the move itself.
        if "quitter" in self.facts and not self.over:
            self._quit(self.facts["quitter"])
        elif self.offered_to and not self.snowing:
            if "snow" not in self.facts:
                raise Breach("P7", Message("snow is on offer; say whether the winners snow or decline"))
            self._choose(Move("decline" if self.facts["snow"] in ("declined", "none") else "snow"))
        self.require_over("P8" if self.snowing else "P6")
        points = self._final_points()
        deal: Row = {"finish_order": self.out, "quitter": self.quitter}
        deal |= {f"points_{team}": points[team] for team in (0, 1)}
        if self.quitter is not None:
            return deal | VOID
        snow = snow_grade(points[1 - self.decided["winner"]]) if self.snowing else self.snow
        score = score_of(self.decided["win_by"], snow, self.rules)
        return deal | self.decided | {"snow": snow, "score": score}

    def _stated_result(self) -> Row:
        """The result of a deal that has no turns."""
        if self.quitter is not None:
            self.facts.setdefault("quitter", self.quitter)
        return result.stated_result(self.facts, self.rules)

    def _final_points(self) -> list[int]:
        """The points taken, and those that the option `cards_in_hand` gives away once a team is out."""
        points = list(self.points)
        scorer = self.rules.cards_in_hand
        if scorer != "unscored" and team_is_out(self.out):
            # Only the other team still holds cards, and every point that is not taken is in them.
            finishers = self.out[-1] % 2
            points[finishers if scorer == "finishers" else 1 - finishers] += ALL_POINTS - sum(points)
        return points

    def play_columns(self, step: Step) -> Row:
        return {"points": points_in(step.play.cards)}
