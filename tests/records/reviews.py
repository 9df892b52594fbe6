"""A review of a sample deal, with made-up figures in the place of a coach's."""

from analytics.viewer.comments import CoachWording, add_judgements
from analytics.viewer.judgements import Judgement, PricedMove
from analytics.viewer.scene import scene_of
from analytics.viewer.shown import ShownDeal
from simulator.positions.refereed import decisions
from simulator.positions.written import last_deal
from tests.records.helpers import SAMPLES


def reviewed_sample(seats, first_chance=0.6, chance_lost=0.1):
    """Each seat's first two choices among four or more moves are its mistakes."""
    referee, judgements = last_deal(SAMPLES / "guandan-evening.paipu")[0], []
    for seat in seats:
        choices = 0
        for count, decision in enumerate(decisions(referee, seat)):
            chance = first_chance * (1 - count / 30)
            others = [move for move in decision.view.moves if move != decision.move][-3:]
            choices += len(others) == 3
            is_mistake = len(others) == 3 and choices <= 2
            moves = [
                PricedMove(move, 0.1, -0.05, 0.25, chance, reasons=["gives up the lead"]) for move in others
            ]
            if is_mistake:
                reasons = ["breaks a bomb", "leaves two low singles"]
                moves.append(PricedMove(decision.move, 0.42, 0.2, 0.64, chance - chance_lost, True, reasons))
            else:
                moves.insert(0, PricedMove(decision.move, 0, 0, 0, chance, was_played=True))
            judgements.append(Judgement(decision.index, seat, moves, bool(others), is_mistake))
    scene = scene_of(referee, None)
    add_judgements(scene, referee, judgements, CoachWording("guandan"))
    return ShownDeal(scene)
