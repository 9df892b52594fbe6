"""`show`: one deal of a dataset, as text or as a replay."""

from analytics.records.stored import DatasetLike, opened
from analytics.viewer.comments import HeuristicWording, add_judgements
from analytics.viewer.scene import scene_of
from analytics.viewer.shown import ShownDeal, refereed


def show(dataset: DatasetLike, deal: int, *, advice: bool = False) -> ShownDeal:
    """The deal of `dataset` whose id is `deal`. One that breaks a rule is shown up to the fault.

    With `advice`, each move comes with what `heuristic` would do, and why.

    >>> shown = analytics.show(simulator.deal("paoyao", 1, "one-deal"), 0)
    >>> print(shown.scene.result)
    This deal was dealt and not played.
    """
    with opened(dataset) as stored:
        referee, fault = refereed(stored, stored.one_deal(deal))
    scene = scene_of(referee, fault)
    if advice:
        # Only advice needs the engine and the bots, which are slow to load.
        from analytics.coach.heuristic import heuristic_judgements

        add_judgements(scene, referee, heuristic_judgements(referee), HeuristicWording())
    return ShownDeal(scene)
