"""The features of Paoyao's `heuristic`.

Each takes the view and `c`, the choice, and is scaled so that a weight near 1 is worth about one play. Its docstring is
the meaning that users read. Conditions are multiplied in, since a branch would keep the scoring out of vectors.
"""

import math

from simulator.heuristic import features as common
from simulator.heuristic.features import partner_may_answer
from simulator.heuristic.scoring import Features
from simulator.heuristic.threats import sum_of_chances, sum_of_heights
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined
from simulator.kernels.layouts import NOBODY
from simulator.kernels.numba_internals import popcount
from simulator.kernels.records import ViewRecord
from simulator.kernels.seats import team_of
from simulator.kernels.tricks import team_is_out
from simulator.paoyao.bots.position import Choice, chance_to_hold
from simulator.paoyao.engine import moves as p
from simulator.paoyao.engine.deal import ALL_POINTS, FLAG_POINTS, HOLDER_SCORES, MOST_FOR_SNOW
from simulator.paoyao.engine.ranks import by_height, points_in

FEATURES = Features()
when = FEATURES.when

_POINTS_BY_HEIGHT = by_height(w.one(w.FIVE) + 2 * w.one(w.TEN) + 2 * w.one(w.KING))
"""The points of one card of each height, in fives."""


@inlined
def _stake(view: ViewRecord, c: Choice) -> float:
    """The points in the trick once the move is made, in twenties."""
    return (view.pot + c.points) / 20


@inlined
def _ours(view: ViewRecord) -> int:
    """The points that the mover's team has taken."""
    return view.points[team_of(view.seat)]


@inlined
def _theirs(view: ViewRecord) -> int:
    """The points that the other team has taken."""
    return view.points[1 - team_of(view.seat)]


@inlined
def _racing(view: ViewRecord) -> bool:
    """Whether nobody is out yet, so that the flag is still to be had."""
    return view.order[0] == NOBODY


# The hand that remains


FEATURES.add(common.hand_worth, common.plays_left, common.bombs_left)


@when("always")
def big_bombs_left(view: ViewRecord, c: Choice) -> float:
    """Yaos, and bombs of four or more."""
    return c.after.big_bombs


FEATURES.add(common.singles_left)


@when("always")
def runs_left(view: ViewRecord, c: Choice) -> float:
    """Runs and double runs."""
    return c.after.runs


@when("always")
def loose_heights(view: ViewRecord, c: Choice) -> float:
    """How high the single cards and pairs are."""
    loose = c.after.singles | c.after.pairs
    return sum_of_heights(loose) / 7 - popcount(loose)


@when("always")
def loose_winners(view: ViewRecord, c: Choice) -> float:
    """Single cards and pairs that only a bomb should beat, given the cards unseen."""
    singles = sum_of_chances(c.at.single_chances, c.after.singles)
    pairs = sum_of_chances(c.at.pair_chances, c.after.pairs)
    return singles + pairs


@when("always")
def loose_points(view: ViewRecord, c: Choice) -> float:
    """Points left in single cards and pairs, in twenties."""
    singles = _POINTS_BY_HEIGHT & (w.NIBBLE * c.after.singles)
    pairs = _POINTS_BY_HEIGHT & (w.NIBBLE * c.after.pairs)
    return w.total(singles + 2 * pairs) / 4


FEATURES.add(common.last_play_left)


@when("always")
def plays_covered(view: ViewRecord, c: Choice) -> float:
    """Having a bomb for every other play but the last."""
    return c.after.bombs + 1 >= c.after.plays


@when("always")
def last_bomb_kept(view: ViewRecord, c: Choice) -> float:
    """Having a bomb at all."""
    return c.after.bombs > 0


@when("always")
def plays_left_in_flag_race(view: ViewRecord, c: Choice) -> float:
    """Plays still needed while nobody is out, the more as the team nears the flag's 90 points."""
    return c.after.plays * _racing(view) * min(_ours(view) / FLAG_POINTS, 1.0)


@when("always")
def worth_while_points_remain(view: ViewRecord, c: Choice) -> float:
    """The hand's worth, by the share of the points that are still to be played."""
    return c.after.worth * (1 - points_in(view.played) / ALL_POINTS)


# Any play


@when("plays")
def goes_out(view: ViewRecord, c: Choice) -> float:
    """The play empties the hand."""
    return 3 * (m.size(c.move) == view.left[view.seat])


@when("plays")
def takes_flag(view: ViewRecord, c: Choice) -> float:
    """Going out first, the more as the team nears 90 points."""
    first_out = _racing(view) & (m.size(c.move) == view.left[view.seat])
    return 4 * first_out * min((_ours(view) + view.pot + c.points) / FLAG_POINTS, 1.0)


@when("plays")
def holds(view: ViewRecord, c: Choice) -> float:
    """The chance that a play which is no bomb can be beaten only by one."""
    return c.holds * (not m.is_bomb(c.move))


@when("plays")
def holds_to_run_out(view: ViewRecord, c: Choice) -> float:
    """The chance that the play holds, where the rest of the hand can then be run out."""
    return 2 * c.holds * (c.after.plays <= 1)


@when("plays")
def points_risked(view: ViewRecord, c: Choice) -> float:
    """Points in a play that is no bomb, in twenties."""
    return c.points / 20 * (not m.is_bomb(c.move))


@when("plays")
def points_in_bomb(view: ViewRecord, c: Choice) -> float:
    """Points in a bomb, in twenties."""
    return c.points / 20 * m.is_bomb(c.move)


@when("plays")
def points_banked(view: ViewRecord, c: Choice) -> float:
    """Points in a bomb, by its chance to hold."""
    return c.points / 20 * m.is_bomb(c.move) * c.holds


@when("plays")
def points_fed_to_partner(view: ViewRecord, c: Choice) -> float:
    """Points in the play, by how many more cards the partner has to win them with than the opponents."""
    return c.points / 20 * (c.at.partner_left - max(c.at.next_left, c.at.previous_left)) / 10


@when("plays")
def points_with_backing(view: ViewRecord, c: Choice) -> float:
    """Points in the play, by the big bombs left to win them back with."""
    return c.points / 20 * min(c.after.big_bombs, 2)


@when("plays")
def points_risked_in_snow(view: ViewRecord, c: Choice) -> float:
    """Points that may be lost while the opponents are still open to snow."""
    at_risk = c.points / 20 * (1 - c.holds * m.is_bomb(c.move))
    open_to_snow = _theirs(view) <= MOST_FOR_SNOW
    return at_risk * open_to_snow * _ours(view) / 100


@when("plays")
def lets_opponent_out(view: ViewRecord, c: Choice) -> float:
    """The play has as many cards as an opponent holds, and may be beaten."""
    fits_an_opponent = (m.size(c.move) == c.at.next_left) | (m.size(c.move) == c.at.previous_left)
    return 2 * fits_an_opponent * (1 - c.holds)


# Leading


FEATURES.add(common.lead_height, common.lead_single, common.lead_pair)


@when("leads")
def lead_double_run(view: ViewRecord, c: Choice) -> float:
    """Leading a double run."""
    return m.kind(c.move) == p.DOUBLE_RUN


FEATURES.add(common.lead_bomb)


@when("leads")
def lead_fits_partner(view: ViewRecord, c: Choice) -> float:
    """A low single or pair of as many cards as the partner holds."""
    fits_partner = (m.kind(c.move) <= m.PAIR) * (m.size(c.move) == c.at.partner_left)
    return 2 * fits_partner * (1 - m.height(c.move) / 14)


# An opponent holds the trick


FEATURES.add(common.passing)


@when("passes_opponent")
def pass_loaded_trick(view: ViewRecord, c: Choice) -> float:
    """The points in the trick, in twenties."""
    return _stake(view, c)


@when("passes_opponent")
def pass_loaded_to_partner(view: ViewRecord, c: Choice) -> float:
    """Those points, while the partner may still answer."""
    return _stake(view, c) * partner_may_answer(view)


@when("passes_opponent")
def pass_deciding_trick(view: ViewRecord, c: Choice) -> float:
    """Passing on a trick that would win the deal for either team."""
    return 2 * (view.winner == NOBODY) * (view.pot >= min(c.at.we_need, c.at.they_need))


@when("passes_opponent")
def pass_first_points(view: ViewRecord, c: Choice) -> float:
    """Passing on points while either team is open to snow, the more as the other is ahead."""
    open_to_snow = min(_ours(view), _theirs(view)) <= MOST_FOR_SNOW
    return open_to_snow * (view.pot > 0) * max(_ours(view), _theirs(view)) / 70


FEATURES.add(common.pass_as_holder_nears, common.answer_height)


@when("answers_opponent")
def answer_loaded_trick(view: ViewRecord, c: Choice) -> float:
    """The points at stake, by the chance that the answer holds."""
    return _stake(view, c) * c.holds


FEATURES.add(common.bombing)


@when("bombs_opponent")
def bomb_strength(view: ViewRecord, c: Choice) -> float:
    """The bomb's place on the ladder."""
    return m.strength(c.move) / 64 - 1


@when("bombs_opponent")
def bomb_holds(view: ViewRecord, c: Choice) -> float:
    """The chance that the bomb holds."""
    return c.holds


@when("bombs_opponent")
def bomb_loaded_trick(view: ViewRecord, c: Choice) -> float:
    """The points in the trick, by the chance that the bomb holds."""
    return view.pot / 20 * c.holds


@when("bombs_opponent")
def bomb_empty_trick(view: ViewRecord, c: Choice) -> float:
    """Bombing where no points are at stake."""
    return view.pot + c.points == 0


FEATURES.add(common.bomb_on_bomb, common.bomb_before_partner)


@when("bombs_opponent")
def bomb_with_plays_left(view: ViewRecord, c: Choice) -> float:
    """The plays that the remaining bombs do not cover."""
    return (c.after.plays - c.after.bombs) / 3


FEATURES.add(common.bomb_early)


# The partner holds the trick


FEATURES.add(common.overtaking, common.overtake_height, common.overtake_with_bomb)


@when("overtakes_partner")
def overtake_to_protect(view: ViewRecord, c: Choice) -> float:
    """The points in the trick, by how much likelier the play is to hold than the partner's."""
    return view.pot / 20 * (c.holds - chance_to_hold(c.at, view.to_beat)) * (c.at.next_left > 0)


@when("overtakes_partner")
def overtake_to_add_points(view: ViewRecord, c: Choice) -> float:
    """Points added to a trick that the partner holds."""
    return c.points / 20


FEATURES.add(common.overtake_as_partner_nears)


# The offer of snow


@when("snows")
def snow_gain(view: ViewRecord, c: Choice) -> float:
    """What snowing should gain over declining, given the penalty for failing and a rough chance of that."""
    theirs = _theirs(view)
    untaken = ALL_POINTS - _ours(view) - theirs
    if team_is_out(view, 0) or team_is_out(view, 1):
        their_final_points = theirs + untaken * (view.rules.cards_in_hand == HOLDER_SCORES)
        escape = 1.0 * (their_final_points > MOST_FOR_SNOW)
    else:
        # A logistic fit to the offers in 100,000 deals of the heuristic against itself.
        log_odds = -1.37 + 0.047 * theirs + 0.011 * untaken + 0.028 * (c.at.next_left + c.at.previous_left)
        log_odds += 0.16 * c.after.plays - 0.23 * c.after.bombs - 0.74 * c.after.big_bombs
        escape = (theirs + untaken > MOST_FOR_SNOW) / (1 + math.exp(-log_odds))
    gain_of_success = 1 if theirs else 2.2
    return (1 - escape) * gain_of_success + escape * (view.rules.failed_snow_score - 1)
