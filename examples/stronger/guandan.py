"""Features for what `paipu study mistakes` finds in Guandan's heuristic. guandan.toml has the weights. Try it:

paipu arena guandan examples/stronger/guandan.toml heuristic --pairs 20000

A feature runs for every move that is weighed. So these return early where they can, and divide by powers of two.
"""

from simulator.compiled import count, is_bomb, kind, kind_named, rank_named, size, when

TRIPLE = kind_named("guandan", "triple")
SMALL_JOKER = rank_named("guandan", "B")
BIG_JOKER = rank_named("guandan", "R")


# It bombs where passing is better, above all with its last bomb, and passes where a bomb is better.


@when("bombs_opponent")
def bombs_in_reserve(view, c):
    """The bombs that remain."""
    return c.after.bombs


@when("bombs_opponent")
def bomb_last_and_covered(view, c):
    """Bombing as the last to answer, with a bomb left for each other play but the last."""
    return c.after.bombs + 1 >= c.after.plays and view.holder == (view.seat + 1) % 4


@when("passes_opponent")
def pass_with_bomb_alone(view, c):
    """Keeping a bomb once the partner is out."""
    return c.after.bombs > 0 and c.at.partner_left == 0


@when("always")
def spare_bombs(view, c):
    """Bombs beyond those that the losers need, by the previous opponent's cards."""
    spare = min(max(c.after.bombs + 1 - c.after.losers, 0.0), 2.0)
    return spare * c.at.previous_left / 16


# It beats where passing is better.


@when("passes_opponent")
def pass_on_four_cards(view, c):
    """Passing on an opponent who has four cards left, which are a bomb or else two plays or more."""
    return view.left[view.holder] == 4


@when("plays")
def play_from_strength(view, c):
    """The worth of the hand that a play leaves, by the cards held: a weak hand waits."""
    return c.after.worth * view.left[view.seat] / 32


@when("plays")
def shed_ahead_of_partner(view, c):
    """The cards shed, by how many fewer the player holds than the partner."""
    if c.at.partner_left == 0:
        return 0
    lead = min(max(c.at.partner_left - view.left[view.seat], -10), 10)
    return lead * size(c.move) / 32


@when("plays")
def one_play_from_first_out(view, c):
    """Getting down to one play, or one bomb, while nobody is out."""
    return c.after.plays + c.after.bombs <= 1 and c.at.partner_left * c.at.next_left * c.at.previous_left > 0


@when("passes_opponent")
def pass_with_jokers(view, c):
    """The jokers held."""
    return count(view.counts, SMALL_JOKER) + count(view.counts, BIG_JOKER)


@when("overtakes_partner")
def overtake_with_winner(view, c):
    """Spending a winner on the partner's play, by the previous opponent's cards."""
    return (not is_bomb(c.move)) * c.holds * c.at.previous_left / 16


# It leads the wrong kind.


@when("leads")
def lead_keeps_single(view, c):
    """Leaving a lone card, with which to follow later."""
    return c.after.singles != 0


@when("leads")
def lead_triple_early(view, c):
    """A bare triple, by the opponents' cards."""
    return (kind(c.move) == TRIPLE) * (c.at.next_left + c.at.previous_left) / 32
