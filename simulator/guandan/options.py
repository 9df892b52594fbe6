"""Guandan's rule options. docs/guandan.md says what each one means."""

from dataclasses import dataclass
from typing import ClassVar

from simulator.schema.options import Rules, choice, level_below_a, number


@dataclass(frozen=True)
class GuandanRules(Rules):
    wilds: bool = True
    tribute: bool = True
    tribute_lead: str = choice("payer", "winner", "payers_partner")
    resist: str = choice("always", "double_only", "never")
    return_limit: str = choice("ten", "partner_only", "none")
    pass_a: str = choice("partner_not_last", "double_out")
    a_failures: int = number(0, 0, 1000, no_limit=0)
    max_deals: int | None = number(None, 1, 5000)
    max_minutes: float | None = number(None, 0.001, 1_000_000, whole=False)
    tie_break: str = choice("draw", "extra_deal")
    seconds_per_turn: float = number(4, 0, 3600, whole=False)
    seconds_between_deals: float = number(60, 0, 86400, whole=False)
    drop_to: str = level_below_a()
    after_out: str = choice("everyone", "partner")

    presets: ClassVar = {
        "botzone": {"tribute_lead": "payers_partner"},
        "njupt": {"after_out": "partner", "pass_a": "double_out", "a_failures": 1},
    }

    def largest_score(self) -> int:
        return 3

    def typical_match_length(self) -> int:
        deal_minutes = (100 * self.seconds_per_turn + self.seconds_between_deals) / 60
        in_time = 1 + int(self.max_minutes / deal_minutes) if self.max_minutes and deal_minutes else None
        return min(limit for limit in (11, self.max_deals, in_time) if limit)
