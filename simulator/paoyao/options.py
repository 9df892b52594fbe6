"""Paoyao's rule options. docs/paoyao.md says what each one means."""

from dataclasses import dataclass

from simulator.errors import unknown
from simulator.language import Message
from simulator.schema.options import Rules, choice, number


@dataclass(frozen=True)
class PaoyaoRules(Rules):
    snow_offer_max: int = number(15, 15, 20)
    cards_in_hand: str = choice("unscored", "holder", "finishers")
    failed_snow_score: int = number(1, -100_000, 100_000)
    pass_locks_out: bool = False
    lead_after_out: str = choice("partner", "next")
    deals_per_match: int = number(8, 1, 5000)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.snow_offer_max not in (15, 20):
            raise unknown(
                Message("value of {option}", option="snow_offer_max"), self.snow_offer_max, ["15", "20"]
            )

    def largest_score(self) -> int:
        return max(4, abs(self.failed_snow_score))

    def typical_match_length(self) -> int:
        return self.deals_per_match
