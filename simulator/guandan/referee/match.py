"""The referee of a Guandan match: levels, passing A and the four formats (G6, G7, G14, G15)."""

from simulator.cards import PLAIN_RANKS
from simulator.guandan.options import GuandanRules
from simulator.language import Message
from simulator.referee.written import Breach, Row, WrittenDeal

_LEVEL_POINTS_OF_A_DRAW = 13
_LATE_START_LEVELS = ("3", "4")
"""Where the opponents of a team start that is up to 5 or up to 10 minutes late."""
_LEVELS_BEFORE = ("level_before_0", "level_before_1")


class MatchReferee:
    """Follows a match from its first deal or, if not `from_start`, from wherever the records resume."""

    ending_clause = "G14, G15"

    def __init__(self, rules: GuandanRules, *, from_start: bool) -> None:
        self.rules = rules
        self.from_start = from_start
        self.levels: list[str | None] = ["2", "2"] if from_start else [None, None]
        """Each team's level, where it is known."""
        self.failures = [0, 0]
        """Each team's deals at its own A that did not pass."""
        self.last: Row | None = None
        """The row of the latest deal."""
        self.deals = 0
        self.turns: int | None = 0
        self.passed_by: int | None = None
        self.limit_reached: str | None = None
        self._ruled: Row = {}
        """The columns of the next deal that a late start or a penalty has changed."""

    @property
    def over(self) -> bool:
        """Whether A is passed, or a limit is reached and no extra deal is due."""
        playing_on = self.rules.tie_break == "extra_deal" and self.levels[0] == self.levels[1]
        return self.passed_by is not None or (self.limit_reached is not None and not playing_on)

    def openings(self, record: WrittenDeal) -> list[Row]:
        """The teams' levels in each late start that fits a match's first deal."""
        level = record.facts.get("level")
        lacks_first_deals = record.facts.get("deal_no") or (record.match and record.match.starts_late)
        if level not in _LATE_START_LEVELS or lacks_first_deals:
            return []
        both = (dict(zip(_LEVELS_BEFORE, levels, strict=True)) for levels in ((level, "2"), ("2", level)))
        return [one for one in both if all(record.facts.get(name, one[name]) == one[name] for name in one)]

    def take_ruling(self, record: WrittenDeal) -> None:
        """Let a first deal be at level 3 or 4, and a deal after a penalty have no tribute."""
        self._ruled = {}
        if self.last is None and self.from_start and (openings := self.openings(record)):
            self._ruled = {"level": record.facts["level"], "previous_order": []}
            self.from_start = len(openings) == 1  # Otherwise neither team's level is known.
            self.levels = [openings[0][name] if self.from_start else None for name in _LEVELS_BEFORE]
        elif self.last and record.facts.get("tribute") == "none":
            if self.last["gain"] != 3 or self.last["turns"] is not None:
                reason = Message(
                    "tribute is none only in a first deal and after a penalty, which is scored as a double win;"
                    " if it was resisted, say so (抗贡)"
                )
                raise Breach("G9", reason)
            self._ruled = {"previous_order": []}

    def next_deal(self) -> Row:
        """The columns of the next deal that follow from the match so far."""
        known: Row = {f"level_before_{team}": self.levels[team] for team in (0, 1)}
        if self.last:
            winner = self.last["winner"]
            known |= {"level": self.levels[winner], "level_team": winner}
            known |= {"previous_order": self.last["finish_order"]}
        elif self.from_start:
            known |= {"level": "2", "previous_order": []}
        return {name: value for name, value in (known | self._ruled).items() if value is not None}

    def add(self, deal: Row) -> None:
        """Take a finished deal: raise the winners' level, and see whether it passes A or reaches a limit."""
        winner = deal["winner"]
        gain = deal["gain"]
        level_team = deal["level_team"]
        self.last = deal
        self.deals += 1
        self.turns = None if self.turns is None or deal["turns"] is None else self.turns + deal["turns"]
        self.levels = [deal["level_before_0"], deal["level_before_1"]]
        if level := self.levels[winner]:
            self.levels[winner] = PLAIN_RANKS[min(PLAIN_RANKS.index(level) + gain, len(PLAIN_RANKS) - 1)]
        if deal["level"] == "A" and level_team is not None:
            gain_to_pass = 3 if self.rules.pass_a == "double_out" else 2
            if winner == level_team and gain >= gain_to_pass:
                self.passed_by = level_team
            elif self.rules.a_failures:
                self._fail_at_a(level_team)
        if self.from_start:
            self.limit_reached = self.limit_reached or self._limit()

    def _fail_at_a(self, team: int) -> None:
        """Count a deal at the team's own A that did not pass, and drop the team if that was its last try."""
        self.failures[team] += 1
        if not self.from_start:
            self.levels[team] = None  # With failures in the missing deals, the team may have dropped.
        elif self.failures[team] == self.rules.a_failures:
            self.levels[team] = self.rules.drop_to
            self.failures[team] = 0

    def _minutes(self) -> float | None:
        """The simulated clock; None if some deal's turns are not known."""
        if self.turns is None:
            return None
        pauses = (self.deals - 1) * self.rules.seconds_between_deals
        return (self.turns * self.rules.seconds_per_turn + pauses) / 60

    def _limit(self) -> str | None:
        """The limit that the match has reached, "time" or "deals", if any."""
        if self.rules.max_minutes and (self._minutes() or 0) >= self.rules.max_minutes:
            return "time"
        return "deals" if self.rules.max_deals and self.deals >= self.rules.max_deals else None

    def row(self, stopped_by: str | None) -> Row | None:
        """The row of `matches` without its id; None if the match has not ended, or was not seen whole."""
        if not self.from_start or not (self.over or stopped_by in ("deals", "time")):
            return None
        # A passed A stands one above A.
        heights = [PLAIN_RANKS.index(str(self.levels[team])) + (team == self.passed_by) for team in (0, 1)]
        lead = heights[0] - heights[1]
        winner = None if lead == 0 else int(lead < 0)
        ended_by = "passed_a" if self.passed_by is not None else self.limit_reached or stopped_by
        row = {"deals": self.deals, "winner": winner, "ended_by": ended_by, "minutes": self._minutes()}
        for team, own_lead in enumerate((lead, -lead)):
            row[f"level_{team}"] = self.levels[team]
            row[f"match_points_{team}"] = 1 if winner is None else 2 * (winner == team)
            row[f"level_points_{team}"] = _LEVEL_POINTS_OF_A_DRAW + own_lead
        return row
