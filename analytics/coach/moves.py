"""The moves of played deals, each with its price."""

import math
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from analytics.coach.hidden_answers import SAMPLES_READ
from analytics.coach.players import SeatResult
from analytics.coach.reasons import with_reasons
from analytics.records.stored import DealReader, StoredDeal
from analytics.viewer.judgements import Judgement
from analytics.viewer.shown import refereed
from simulator.coach.prices import Method, Price, Pricer, expected_score
from simulator.expert.model import Model
from simulator.kernels.records import Words
from simulator.positions.refereed import Decision, decisions
from simulator.referee.standing import Standing


@dataclass(frozen=True)
class MadeMove:
    """A move that a player made, and what the coach makes of it."""

    deal_id: int
    player: str
    decision: Decision
    prices: Sequence[Price] = ()
    """The advised move first. Empty until it is priced, and where no other move was worth trying."""
    hands: Words | None = None
    """Some of the samples behind the prices, for the reasons."""

    @property
    def seat(self) -> int:
        return self.decision.view.seat

    @property
    def price(self) -> Price | None:
        """That of the move that was made."""
        return next((price for price in self.prices if price.was_played), None)

    @property
    def loss(self) -> float:
        return self.price.loss if self.price else 0

    @property
    def is_mistake(self) -> bool:
        return self.price is not None and self.price.is_mistake

    def judgement(self) -> Judgement:
        """The prices with their reasons. The move must have been priced."""
        view = self.decision.view
        moves = with_reasons(view, self.prices, self.hands)
        had_choice = len(view.moves) > 1
        return Judgement(self.decision.index, self.seat, moves, had_choice, self.is_mistake)


class MovePricer(threading.local):
    """Prices made moves by one method. Each thread that uses it gets a `Pricer` of its own."""

    def __init__(self, model: Model, method: Method, seed: int) -> None:
        self._pricer = Pricer(model, method, seed)

    def priced_if_in_doubt(self, move: MadeMove) -> MadeMove:
        """A move stays without prices if no other is worth trying, since it then loses nothing."""
        return self._priced(move, if_in_doubt=True)

    def priced_in_any_case(self, move: MadeMove) -> MadeMove:
        """A move keeps the prices that it has. Any other gets one, for its chance of winning."""
        return move if move.prices else self._priced(move, if_in_doubt=False)

    def _priced(self, move: MadeMove, if_in_doubt: bool) -> MadeMove:
        view = move.decision.view
        prices = self._pricer.prices(view, view._choice(move.decision.move), if_in_doubt=if_in_doubt)
        hands = self._pricer.hands[:SAMPLES_READ].copy() if prices else None
        return replace(move, prices=prices, hands=hands)


def made_moves(
    stored: DealReader, deal: StoredDeal, standing: Standing, players: Mapping[int, str]
) -> list[MadeMove]:
    """The moves of the `players`, given by seat, whose hands are known, as far as the deal keeps the rules."""
    referee, _ = refereed(stored, deal)
    only_seat = next(iter(players)) if len(players) == 1 else None
    return [
        MadeMove(deal.deal_id, players[decision.view.seat], decision)
        for decision in decisions(referee, only_seat, standing)
        if decision.view.seat in players
    ]


def seat_results(
    model: Model, deal: StoredDeal, score_column: str, moves: Sequence[MadeMove]
) -> list[SeatResult]:
    """For each seat that made some of a deal's `moves`: its loss, its score, and what its cards promised."""
    winner, score = deal.deal.get("winner"), deal.deal.get(score_column)
    results = []
    for seat in sorted({move.seat for move in moves}):
        own = [move for move in moves if move.seat == seat]
        loss = sum(move.loss for move in own)
        variance = sum(move.price.error**2 for move in own if move.price)
        result = math.nan if winner is None or score is None else score * _sign(winner, seat)
        # The cards are judged at the start, from all four hands where they are known.
        start = own[0].decision.opening or own[0].decision.view
        cards = expected_score(model, start) * _sign(start.seat, seat)
        results.append(SeatResult(own[0].player, loss, variance, result, cards))
    return results


def _sign(one: int, other: int) -> int:
    """1 if two seats are of the same team, and otherwise -1."""
    return 1 if one % 2 == other % 2 else -1
