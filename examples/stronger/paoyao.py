"""Features for what `paipu study mistakes` finds in Paoyao's heuristic. paoyao.toml has the weights. Try it:

paipu arena paoyao examples/stronger/paoyao.toml heuristic --pairs 20000

A feature runs for every move that is weighed. So these return early where they can, and divide by powers of two.
"""

from simulator.compiled import height, is_bomb, size, when


def our_points(view):
    return view.points[view.seat % 2]


def their_points(view):
    return view.points[1 - view.seat % 2]


def an_opponent_is_out(c):
    return c.at.next_left * c.at.previous_left == 0


# It bombs where passing is better, passes where a bomb is better, and picks the wrong bomb.


@when("bombs_opponent")
def bomb_from_strength(view, c):
    """The worth of the hand that a bomb leaves, by the team's points."""
    return c.after.worth * our_points(view) / 128


@when("bombs_opponent")
def bomb_height(view, c):
    """How high the bomb is among those of its size."""
    return height(c.move) / 8 - 1


@when("bombs_opponent")
def small_bomb_when_ahead(view, c):
    """A bomb of three cards or fewer, by the team's points."""
    return (size(c.move) <= 3) * our_points(view) / 64


@when("bombs_opponent")
def bomb_could_lose_deal(view, c):
    """Bombing a trick whose points would win the deal for the opponents, by their points."""
    return their_points(view) / 64 if 0 < c.at.they_need <= view.pot + c.points else 0


@when("bombs_opponent")
def bomb_could_win_early(view, c):
    """Bombing a trick whose points would win the deal, by the cards held."""
    return view.left[view.seat] / 16 if 0 < c.at.we_need <= view.pot + c.points else 0


@when("bombs_opponent")
def bomb_holds_on_high_play(view, c):
    """The chance that the bomb holds, by the height of a play that is no bomb."""
    return 0 if is_bomb(view.to_beat) else c.holds * height(view.to_beat) / 16


@when("bombs_opponent")
def bomb_on_long_play(view, c):
    """The cards of the bomb, by those of a play that is no bomb."""
    return 0 if is_bomb(view.to_beat) else size(c.move) * size(view.to_beat) / 16


@when("passes_opponent")
def pass_with_big_bomb_for_partner(view, c):
    """Keeping a big bomb while the partner has six cards or fewer."""
    return c.after.big_bombs > 0 and 0 < c.at.partner_left <= 6


@when("passes_opponent")
def pass_last_with_bombs(view, c):
    """The bombs held, where nobody else can answer."""
    return c.after.bombs * (view.holder == (view.seat + 1) % 4)


@when("passes_opponent")
def pass_bomb_with_big_bombs(view, c):
    """The big bombs held, where the play to beat is a bomb."""
    return c.after.big_bombs * is_bomb(view.to_beat)


# It misjudges which tricks are worth fighting for.


@when("plays")
def trick_would_win(view, c):
    """Playing for a trick whose points would win the deal, by the team's points."""
    return our_points(view) / 64 if 0 < c.at.we_need <= view.pot + c.points else 0


@when("plays")
def points_on_loaded_trick(view, c):
    """The points played, by those in the trick."""
    return c.points * view.pot / 512


@when("plays")
def points_once_lost(view, c):
    """The points played once the opponents have enough to win."""
    return c.points / 16 if c.at.they_need <= 0 else 0


@when("plays")
def height_when_behind(view, c):
    """The height of a play that is no bomb, by the opponents' points."""
    return 0 if is_bomb(c.move) else (height(c.move) - 7) * their_points(view) / 512


@when("overtakes_partner")
def overtake_with_many_plays(view, c):
    """The plays still needed, by the previous opponent's cards."""
    return c.after.plays * c.at.previous_left / 64


@when("leads")
def lead_keeps_single(view, c):
    """Leaving a lone card, with which to follow later."""
    return c.after.singles != 0


@when("leads")
def lead_run_early(view, c):
    """A run, by the opponents' cards."""
    is_run = size(c.move) >= 3 and not is_bomb(c.move)
    return is_run * (c.at.next_left + c.at.previous_left) / 32


# It plays the ending as it does the opening.


@when("plays")
def too_long_to_follow(view, c):
    """A play of more cards than either opponent holds, by the team's points."""
    return our_points(view) / 64 if size(c.move) > max(c.at.next_left, c.at.previous_left) else 0


@when("plays")
def few_plays_in_danger(view, c):
    """Being down to few plays, as an opponent nears going out."""
    return 2 * c.at.danger / (1 + c.after.plays)


@when("plays")
def play_against_last_card(view, c):
    """Playing while an opponent has one card."""
    return c.at.next_left == 1 or c.at.previous_left == 1


@when("plays")
def holds_against_one(view, c):
    """The chance that the play holds, once an opponent is out."""
    return c.holds if an_opponent_is_out(c) else 0


@when("plays")
def points_against_one(view, c):
    """The points played once an opponent is out."""
    return c.points / 16 if an_opponent_is_out(c) else 0
