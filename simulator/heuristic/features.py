"""The features that are the same in both games. Each game gives them their places among its own.

Each takes the view and `c`, the choice. Its docstring is the meaning that users read.
"""

from simulator.heuristic.contract import Choice
from simulator.heuristic.scoring import when
from simulator.heuristic.threats import nearness
from simulator.kernels import moves as m
from simulator.kernels.compiler import inlined
from simulator.kernels.numba_internals import popcount
from simulator.kernels.records import ViewRecord
from simulator.kernels.seats import partner_of


@inlined
def scaled_height(move: int) -> float:
    """From -1 for the lowest play of its kind to 1 for a big joker."""
    return m.height(move) / 7 - 1


@inlined
def partner_may_answer(view: ViewRecord) -> bool:
    return ((view.waiting >> partner_of(view.seat)) & 1) == 1


@when("always")
def hand_worth(view: ViewRecord, c: Choice) -> float:
    """The worth of the best way to split the hand."""
    return 2 * c.after.worth


@when("always")
def plays_left(view: ViewRecord, c: Choice) -> float:
    """Plays still needed, bombs aside."""
    return c.after.plays


@when("always")
def bombs_left(view: ViewRecord, c: Choice) -> float:
    """Bombs of any kind kept whole."""
    return c.after.bombs


@when("always")
def singles_left(view: ViewRecord, c: Choice) -> float:
    """Stray single cards."""
    return popcount(c.after.singles)


@when("always")
def last_play_left(view: ViewRecord, c: Choice) -> float:
    """Being down to one play, bombs aside."""
    return c.after.plays <= 1


@when("leads")
def lead_height(view: ViewRecord, c: Choice) -> float:
    """The height of the lead."""
    return scaled_height(c.move)


@when("leads")
def lead_single(view: ViewRecord, c: Choice) -> float:
    """Leading a single card."""
    return m.kind(c.move) == m.SINGLE


@when("leads")
def lead_pair(view: ViewRecord, c: Choice) -> float:
    """Leading a pair."""
    return m.kind(c.move) == m.PAIR


@when("leads")
def lead_bomb(view: ViewRecord, c: Choice) -> float:
    """Leading a bomb."""
    return 2 * m.is_bomb(c.move)


@when("passes_opponent")
def passing(view: ViewRecord, c: Choice) -> float:
    """Passing."""
    return 1


@when("passes_opponent")
def pass_as_holder_nears(view: ViewRecord, c: Choice) -> float:
    """Passing as the trick's holder nears going out."""
    return 2 * nearness(view.left[view.holder])


@when("answers_opponent")
def answer_height(view: ViewRecord, c: Choice) -> float:
    """The height of an answer."""
    return scaled_height(c.move)


@when("bombs_opponent")
def bombing(view: ViewRecord, c: Choice) -> float:
    """Bombing."""
    return 1


@when("bombs_opponent")
def bomb_on_bomb(view: ViewRecord, c: Choice) -> float:
    """Bombing a bomb."""
    return m.is_bomb(view.to_beat)


@when("bombs_opponent")
def bomb_before_partner(view: ViewRecord, c: Choice) -> float:
    """Bombing while the partner may still answer."""
    return partner_may_answer(view)


@when("bombs_opponent")
def bomb_early(view: ViewRecord, c: Choice) -> float:
    """Bombing while the opponents hold many cards."""
    return (c.at.next_left + c.at.previous_left) / 27 - 1


@when("overtakes_partner")
def overtaking(view: ViewRecord, c: Choice) -> float:
    """Playing over the partner."""
    return 1


@when("overtakes_partner")
def overtake_height(view: ViewRecord, c: Choice) -> float:
    """The height of that play."""
    return scaled_height(c.move)


@when("overtakes_partner")
def overtake_with_bomb(view: ViewRecord, c: Choice) -> float:
    """Bombing the partner."""
    return 3 * m.is_bomb(c.move)


@when("overtakes_partner")
def overtake_as_partner_nears(view: ViewRecord, c: Choice) -> float:
    """Playing over a partner who nears going out."""
    return 2 * nearness(c.at.partner_left)
