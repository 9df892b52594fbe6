"""The features of Guandan's `heuristic`.

Each takes the view and `c`, the choice, and is scaled so that a weight near 1 is worth about one play. Its docstring is
the meaning that users read. Conditions are multiplied in, since a branch would keep the scoring out of vectors.
"""

from simulator.guandan.bots.position import Choice, chance_to_hold, chances_of
from simulator.guandan.engine import moves as g
from simulator.heuristic import features as common
from simulator.heuristic.features import partner_may_answer, scaled_height
from simulator.heuristic.scoring import Features
from simulator.heuristic.threats import chance_at, nearness, sum_of_chances, sum_of_heights
from simulator.kernels import moves as m
from simulator.kernels import words as w
from simulator.kernels.compiler import inlined
from simulator.kernels.numba_internals import bit_length, popcount
from simulator.kernels.records import ViewRecord
from simulator.kernels.seats import partner_of, seat_after

FEATURES = Features()
when = FEATURES.when


@inlined
def _closeness(c: Choice) -> float:
    """1 where at most one play is left that may lose the lead, fading as there are more."""
    return 1 / max(c.after.losers, 1.0)


@inlined
def _is_covered(c: Choice) -> float:
    """1 where the bombs can win back the lead for all but the last loser, fading to 0 one loser later."""
    return min(max(c.after.bombs + 2 - c.after.losers, 0.0), 1.0)


@inlined
def _fits_an_opponent(c: Choice) -> bool:
    """Whether the move has as many cards as an opponent holds."""
    return (m.size(c.move) == c.at.next_left) | (m.size(c.move) == c.at.previous_left)


# The hand that remains


FEATURES.add(common.hand_worth, common.plays_left, common.bombs_left, common.singles_left)


@when("always")
def pairs_left(view: ViewRecord, c: Choice) -> float:
    """Pairs outside sequences."""
    return popcount(c.after.pairs)


@when("always")
def sequences_left(view: ViewRecord, c: Choice) -> float:
    """Straights, tubes and plates."""
    return c.after.sequences


@when("always")
def single_heights(view: ViewRecord, c: Choice) -> float:
    """How high the single cards are."""
    return sum_of_heights(c.after.singles) / 7 - popcount(c.after.singles)


@when("always")
def set_heights(view: ViewRecord, c: Choice) -> float:
    """How high the pairs and triples are."""
    sets = c.after.pairs | c.after.triples
    return sum_of_heights(sets) / 7 - popcount(sets)


@when("always")
def winning_singles(view: ViewRecord, c: Choice) -> float:
    """Single cards that should win the lead back, given the cards unseen."""
    return sum_of_chances(c.at.single_chances, c.after.singles)


@when("always")
def losers_left(view: ViewRecord, c: Choice) -> float:
    """Plays that should lose the lead, given the cards unseen."""
    return c.after.losers


@when("always")
def few_losers(view: ViewRecord, c: Choice) -> float:
    """Being down to few losers."""
    return 2 * _closeness(c)


@when("always")
def losers_covered(view: ViewRecord, c: Choice) -> float:
    """Having a bomb for every loser but the last."""
    return _is_covered(c)


FEATURES.add(common.last_play_left)


@when("always")
def worth_in_danger(view: ViewRecord, c: Choice) -> float:
    """The hand's worth, as an opponent nears going out."""
    return c.after.worth * c.at.danger


@when("always")
def singles_against_last_card(view: ViewRecord, c: Choice) -> float:
    """Low single cards beyond one, while an opponent has one card."""
    low = popcount(c.after.singles) - sum_of_chances(c.at.single_chances, c.after.singles)
    return max(low - 1, 0.0) * ((c.at.next_left == 1) | (c.at.previous_left == 1))


# Any play


@when("plays")
def goes_out(view: ViewRecord, c: Choice) -> float:
    """The play empties the hand."""
    return 6 * (m.size(c.move) == view.left[view.seat])


@when("plays")
def wilds_spent(view: ViewRecord, c: Choice) -> float:
    """Wilds in the play."""
    return m.wilds(c.move)


@when("plays")
def holds(view: ViewRecord, c: Choice) -> float:
    """The chance that only a bomb can beat the play."""
    return c.holds


@when("plays")
def holds_to_run_out(view: ViewRecord, c: Choice) -> float:
    """That chance, where the rest of the hand can then be run out."""
    return 2 * c.holds * min(max(2 - c.after.losers, 0.0), 1.0)


@when("plays")
def holds_when_covered(view: ViewRecord, c: Choice) -> float:
    """That chance, where bombs cover the remaining losers."""
    return c.holds * _is_covered(c)


@when("plays")
def lets_opponent_out(view: ViewRecord, c: Choice) -> float:
    """The play has as many cards as an opponent holds, and may be beaten."""
    return 3 * _fits_an_opponent(c) * (1 - c.holds) / (1 + 0.25 * m.size(c.move))


@when("plays")
def height_against_last_cards(view: ViewRecord, c: Choice) -> float:
    """The height of a play that has as many cards as an opponent holds."""
    return 2 * _fits_an_opponent(c) * scaled_height(c.move)


@when("plays")
def can_retake(view: ViewRecord, c: Choice) -> float:
    """The hand keeps a set of the play's kind that should win the trick back."""
    kind = m.kind(c.move)
    sets = c.after.pairs if kind == m.PAIR else c.after.triples
    if kind == m.SINGLE:
        sets = c.after.singles
    top = bit_length(sets | 1) >> 2  # The highest of the sets, or 0 if there is none.
    return chance_at(chances_of(c.at, kind), top) * ((kind <= g.FULL_HOUSE) & (top > m.height(c.move)))


# Leading


FEATURES.add(common.lead_height)


@when("leads")
def lead_holds(view: ViewRecord, c: Choice) -> float:
    """The chance that only a bomb can beat the lead."""
    return c.holds


FEATURES.add(common.lead_single, common.lead_pair)


@when("leads")
def lead_triple(view: ViewRecord, c: Choice) -> float:
    """Leading a bare triple."""
    return m.kind(c.move) == g.TRIPLE


@when("leads")
def lead_full_house(view: ViewRecord, c: Choice) -> float:
    """Leading a full house."""
    return m.kind(c.move) == g.FULL_HOUSE


FEATURES.add(common.lead_bomb)


@when("leads")
def lead_single_in_danger(view: ViewRecord, c: Choice) -> float:
    """Leading a single card as an opponent nears going out."""
    return (m.kind(c.move) == m.SINGLE) * c.at.danger


@when("leads")
def lead_fits_partner(view: ViewRecord, c: Choice) -> float:
    """A low lead of as many cards as the partner holds."""
    return 2 * (m.size(c.move) == c.at.partner_left) * (1 - m.height(c.move) / 14) * (not m.is_bomb(c.move))


@when("leads")
def lead_small_for_partner(view: ViewRecord, c: Choice) -> float:
    """A low single or pair, as the partner nears going out."""
    usable = m.size(c.move) <= min(c.at.partner_left, 2)
    return 2 * usable * nearness(c.at.partner_left) * (1 - m.height(c.move) / 14)


@when("leads")
def lead_refused_kind(view: ViewRecord, c: Choice) -> float:
    """Opponents who have passed on a play of this kind that was not much higher."""
    kind = m.kind(c.move)
    lowness = max(15 - (m.height(c.move) + 3), 0)  # As `refused` has it for a play that is three higher.
    next_refused = w.count(view.refused[seat_after(view.seat, 1)], kind) > lowness
    previous_refused = w.count(view.refused[seat_after(view.seat, 3)], kind) > lowness
    return float(next_refused + previous_refused)


@when("leads")
def lead_partner_refused(view: ViewRecord, c: Choice) -> float:
    """How low a play of this kind the partner has passed on."""
    return w.count(view.refused[partner_of(view.seat)], m.kind(c.move)) / 8 * (c.at.partner_left > 0)


# An opponent holds the trick


FEATURES.add(common.passing, common.pass_as_holder_nears)


@when("passes_opponent")
def pass_before_partner(view: ViewRecord, c: Choice) -> float:
    """Passing while the partner may still answer."""
    return partner_may_answer(view)


@when("passes_opponent")
def pass_as_partner_nears(view: ViewRecord, c: Choice) -> float:
    """Passing as the partner nears going out."""
    return nearness(c.at.partner_left)


@when("passes_opponent")
def pass_when_holder_is_out(view: ViewRecord, c: Choice) -> float:
    """Passing on a last play, which gives the lead to the other opponent."""
    return (view.left[view.holder] == 0) * (0.5 + c.at.danger)


FEATURES.add(common.answer_height)


@when("answers_opponent")
def answer_size(view: ViewRecord, c: Choice) -> float:
    """The cards that an answer sheds."""
    return m.size(c.move) / 4


@when("answers_opponent")
def answer_holds_in_danger(view: ViewRecord, c: Choice) -> float:
    """The chance that an answer holds, as an opponent nears going out."""
    return 2 * c.holds * c.at.danger


@when("answers_opponent")
def answer_blocks_partner(view: ViewRecord, c: Choice) -> float:
    """The height of an answer that comes before a partner who nears going out."""
    return nearness(c.at.partner_left) * partner_may_answer(view) * m.height(c.move) / 7


FEATURES.add(common.bombing)


@when("bombs_opponent")
def bomb_strength(view: ViewRecord, c: Choice) -> float:
    """The bomb's place on the ladder."""
    return m.strength(c.move) / 32 - 1


FEATURES.add(common.bomb_on_bomb)


@when("bombs_opponent")
def bomb_on_high_play(view: ViewRecord, c: Choice) -> float:
    """Bombing a play that little else could beat."""
    return chance_to_hold(c.at, view.to_beat)


FEATURES.add(common.bomb_before_partner)


@when("bombs_opponent")
def bomb_as_holder_nears(view: ViewRecord, c: Choice) -> float:
    """Bombing as the trick's holder nears going out."""
    return 2 * nearness(view.left[view.holder])


@when("bombs_opponent")
def bomb_with_losers(view: ViewRecord, c: Choice) -> float:
    """The losers that the remaining bombs do not cover."""
    return min(c.after.losers - c.after.bombs, 6.0) / 3 - 1


@when("bombs_opponent")
def bomb_with_spares(view: ViewRecord, c: Choice) -> float:
    """Bombing with another bomb in hand."""
    return c.after.bombs > 0


@when("bombs_opponent")
def bomb_for_partner(view: ViewRecord, c: Choice) -> float:
    """Bombing as the partner nears going out."""
    return nearness(c.at.partner_left)


FEATURES.add(common.bomb_early)


# The partner holds the trick


FEATURES.add(common.overtaking, common.overtake_height)


@when("overtakes_partner")
def overtake_winner(view: ViewRecord, c: Choice) -> float:
    """The chance that the partner's play would have held."""
    return 2 * chance_to_hold(c.at, view.to_beat)


FEATURES.add(common.overtake_with_bomb, common.overtake_as_partner_nears)


@when("overtakes_partner")
def overtake_to_guard(view: ViewRecord, c: Choice) -> float:
    """Raising a play that the next opponent could go out on."""
    raised = c.holds - chance_to_hold(c.at, view.to_beat)
    return 3 * (m.size(view.to_beat) == c.at.next_left) * raised


# Returning a card for tribute


@when("returns")
def return_height(view: ViewRecord, c: Choice) -> float:
    """The rank of the card returned: counted up for a partner, and down for an opponent."""
    return m.rank(c.move) / (8 if g.returns_to_partner(view) else -8)


@when("returns")
def return_from_many(view: ViewRecord, c: Choice) -> float:
    """The cards held of the returned rank: the more, the less likely that it makes the payer a bomb."""
    return w.count(view.counts, m.rank(c.move)) / 3
