"""What `heuristic` would have played at each move of a deal, seeing only what the mover saw."""

import simulator
from analytics.coach.hidden_answers import SAMPLES_READ
from analytics.coach.reasons import Reasons
from analytics.viewer.comments import MOVES_SHOWN
from analytics.viewer.judgements import Judgement, PricedMove
from simulator.cards import Play
from simulator.errors import InputError
from simulator.language import Message
from simulator.positions.hidden import drawn_hands
from simulator.positions.refereed import Decision, decisions
from simulator.referee.tricks import TrickReferee

_LEAST_LOSS = 0.005
"""A move that is less far behind shows as 0.00, and counts as equal."""


def heuristic_judgements(referee: TrickReferee) -> list[Judgement]:
    """A judgement of each decision by a seat whose hand is known. A loss is in the bot's own units."""
    if not referee.sure_seats() or not referee.steps:
        raise InputError(Message("advice needs a deal's hands and turns, and this one lacks them"))
    return [_judgement(decision) for decision in decisions(referee)]


def _judgement(decision: Decision) -> Judgement:
    view = decision.view
    ranking = simulator.explain(view)
    plays, scores = ranking["move"].tolist(), ranking["score"].tolist()
    place_played = _place_of(decision.move, plays, view.wild)
    plays[place_played] = decision.move

    differs = scores[0] - scores[place_played] >= _LEAST_LOSS
    # Looking into hidden hands takes time, which is spent only where the reader will ask why.
    reasons = Reasons(view, drawn_hands(view, SAMPLES_READ, seed=0) if differs else None)
    moves = []
    for place, play in enumerate(plays):
        if place < MOVES_SHOWN or place == place_played:
            loss = scores[0] - scores[place]
            faults = reasons.against(play, plays[0]) if loss >= _LEAST_LOSS else []
            moves.append(PricedMove(play, loss, was_played=place == place_played, reasons=faults))
    return Judgement(decision.index, view.seat, moves, had_choice=len(plays) > 1, is_mistake=differs)


def _place_of(played: Play, plays: list[Play], wild: str | None) -> int:
    """Where a move stands in a list that has it once, perhaps in other suits than those played."""

    def without_suits(play: Play) -> tuple[object, ...]:
        return play.kind, play.rank, play.cards.count(wild), [card[1] for card in play.cards]

    if played in plays:
        return plays.index(played)
    return list(map(without_suits, plays)).index(without_suits(played))
