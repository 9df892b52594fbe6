"""What leads up to a deal of Guandan and what follows from it (G6, G7, G14, G15)."""

from simulator.cards import SEATS
from simulator.guandan.engine.deal import score
from simulator.guandan.engine.ranks import wild_card
from simulator.guandan.options import GuandanRules
from simulator.kernels import words as w
from simulator.kernels.compiler import kernel
from simulator.kernels.layouts import NOBODY
from simulator.kernels.records import Buffers, Setup, StateRecord, Words
from simulator.kernels.rng import SETUP, below, draw
from simulator.kernels.rows import add_match
from simulator.kernels.seats import partner_of, team_of
from simulator.kernels.shuffle import key_of

PASSED_A, DEALS, TIME = range(3)
"""What ended a match, as in ENDINGS."""
_NO_LIMIT_YET = -1
_BEYOND_A = w.ACE + 1
_EVEN_LEVEL_POINTS = 13

_NEEDS_DOUBLE_OUT = GuandanRules.code("pass_a", "double_out")
_PLAY_ON_IF_LEVEL = GuandanRules.code("tie_break", "extra_deal")
_CARDS_TO_TURN = w.PLAIN & ~wild_card(w.TWO, 1)
_N_CARDS_TO_TURN = 2 * _CARDS_TO_TURN.bit_count()


@kernel
def set_up(state: StateRecord) -> None:
    """Fix the level, the leader and the previous result of the deal that has just been dealt."""
    run = state.run
    setup = state.setup
    match = state.match
    key = key_of(state, SETUP)
    for place in range(3):
        setup.previous_order[place] = state.public.order[place] if run.deal_no else NOBODY
    if run.in_matches:
        if run.deal_no == 0:
            match.levels[0] = match.levels[1] = w.TWO
            match.failures[0] = match.failures[1] = 0
            match.turns = 0
            match.limit_reached = _NO_LIMIT_YET
            setup.leader = _holder_of_turned_card(setup, draw(key, 0))
        for team in range(2):
            setup.levels[team] = match.levels[team]
        # In a first deal nobody has won yet, and either team's level will do.
        setup.level = match.levels[team_of(setup.previous_order[0])]
    else:
        setup.leader = below(draw(key, 0), SEATS)
        setup.level = below(draw(key, 1), w.ACE + 1) if run.level < 0 else run.level
        setup.levels[0] = setup.levels[1] = setup.level
        if run.drawn_tribute:
            _draw_result(setup.previous_order, draw(key, 2))


@kernel
def _holder_of_turned_card(setup: Setup, random_word: int) -> int:
    """Draw a card that is no joker and no wild, and return the seat that holds it."""
    card = below(random_word, _N_CARDS_TO_TURN)
    seat = -1
    while card >= 0:
        seat += 1
        card -= w.copies_of(setup.once[seat], setup.twice[seat], _CARDS_TO_TURN)
    return seat


@kernel
def _draw_result(order: Words, random_word: int) -> None:
    """Set `order` to one of the 24 orders of the seats, cut off where the deal would have ended."""
    choice = below(random_word, 24)
    first = choice & 3
    opponent = first ^ (3 if choice & 4 else 1)
    partners_place = 1 + (choice >> 3)
    order[0] = first
    if partners_place == 1:
        order[1] = partner_of(first)
        order[2] = NOBODY
    else:
        order[1] = opponent
        order[2] = partner_of(first) if partners_place == 2 else partner_of(opponent)


@kernel
def settle(state: StateRecord, matches: Buffers) -> bool:
    """Move the levels and the clock after a deal. If that ends the match, add its row and return True."""
    match = state.match
    setup = state.setup
    rules = state.public.rules
    winner = state.winner
    gain = score(state)

    team_at_own_a = team_of(setup.previous_order[0]) if setup.level == w.ACE else NOBODY
    gain_to_pass = 3 if rules.pass_a == _NEEDS_DOUBLE_OUT else 2
    passed = winner == team_at_own_a and gain >= gain_to_pass
    match.levels[winner] = _BEYOND_A if passed else min(match.levels[winner] + gain, w.ACE)
    if team_at_own_a != NOBODY and not passed:
        match.failures[team_at_own_a] += 1
        if match.failures[team_at_own_a] == rules.a_failures:
            match.levels[team_at_own_a] = rules.drop_to
            match.failures[team_at_own_a] = 0

    match.turns += state.public.turn
    minutes = (match.turns * rules.seconds_per_turn + setup.deal_no * rules.seconds_between_deals) / 60
    if match.limit_reached == _NO_LIMIT_YET:
        if 0 < rules.max_minutes <= minutes:
            match.limit_reached = TIME
        elif setup.deal_no + 1 == rules.max_deals:
            match.limit_reached = DEALS

    lead = match.levels[0] - match.levels[1]
    needs_extra_deal = lead == 0 and rules.tie_break == _PLAY_ON_IF_LEVEL
    if not passed and (match.limit_reached == _NO_LIMIT_YET or needs_extra_deal):
        return False

    row = add_match(matches, state.run, lead)
    matches.ended_by[row] = PASSED_A if passed else match.limit_reached
    matches.minutes[row] = minutes
    matches.level_0[row] = min(match.levels[0], w.ACE)
    matches.level_1[row] = min(match.levels[1], w.ACE)
    sign_of_lead = max(-1, min(1, lead))
    matches.match_points_0[row] = 1 + sign_of_lead
    matches.match_points_1[row] = 1 - sign_of_lead
    matches.level_points_0[row] = _EVEN_LEVEL_POINTS + lead
    matches.level_points_1[row] = _EVEN_LEVEL_POINTS - lead
    return True
