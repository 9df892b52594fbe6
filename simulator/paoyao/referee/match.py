"""The referee of a Paoyao match: P10."""

from simulator.paoyao.options import PaoyaoRules
from simulator.referee.written import Row, WrittenDeal


class MatchReferee:
    """Follows a match from its first deal or, if not `from_start`, from wherever the records resume."""

    ending_clause = "P10"

    def __init__(self, rules: PaoyaoRules, *, from_start: bool) -> None:
        self.rules = rules
        self.from_start = from_start
        self.leader: int | None = None
        self.deals = 0
        self.score = 0
        """Team 0's total; team 1's is its negative."""

    @property
    def over(self) -> bool:
        return self.deals >= self.rules.deals_per_match

    def openings(self, record: WrittenDeal) -> list[Row]:
        return []

    def take_ruling(self, record: WrittenDeal) -> None:
        """No ruling changes how a deal of Paoyao opens."""

    def next_deal(self) -> Row:
        """The columns of the next deal that follow from the match so far."""
        return {} if self.leader is None else {"leader": self.leader}

    def add(self, deal: Row) -> None:
        """Take a finished deal. Its first player out leads the next, or its own leader if nobody went out."""
        order = deal["finish_order"]
        if order is None:
            self.leader = None
        else:
            self.leader = order[0] if order else deal["leader"]
        self.deals += 1
        if deal["winner"] is not None:
            self.score += -deal["score"] if deal["winner"] else deal["score"]

    def row(self, stopped_by: str | None) -> Row | None:
        """The row of `matches` without its id; None if the match has not ended, or was not seen whole."""
        if not self.from_start or not self.over:
            return None
        winner = None if self.score == 0 else int(self.score < 0)
        return {"deals": self.deals, "winner": winner, "score_0": self.score, "score_1": -self.score}
