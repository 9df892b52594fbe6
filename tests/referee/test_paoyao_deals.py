import re

import pytest

from tests.referee.scripts import hands, played, refusal, result, unopposed

# South takes 80 with the tens, and has 160 with the kings.
ON_POINTS = unopposed("South TTTTTTTT", "KKKKKKKK")
SOUTH_OUT_WITHOUT_POINTS = unopposed("South 44444444", "66666666", "77777777", "888")
NORTH_GOES_OUT = unopposed("99999999", "JJJJJJJJ", "QQQQQQQQ", passes=2) + "AAA"
# After ON_POINTS, the winners go out without touching a five.
BOTH_GO_OUT = unopposed("44444444", "888") + NORTH_GOES_OUT


def losers_take(fives):
    """A trick of fives for East, and one that gives South the lead back. They cost South two cards."""
    return "South 2 / " + unopposed("East " + "5" * fives) + "East 6 / pass / pass / " + unopposed("South 2")


def ending(script, **options):
    deal = result("paoyao", script, **options)
    return deal["winner"], deal["win_by"], deal["snow"], deal["score"], deal["points_0"], deal["points_1"]


def test_p3_after_a_ride_the_double_run_is_what_must_be_beaten():
    assert refusal("paoyao", "South 456 / 556677 / 789").clause == "P3"
    assert refusal("paoyao", "South 456 / 556677 / 888").clause == "P4"


def test_p5_points_are_taken_when_the_trick_ends():
    deal = result("paoyao", ON_POINTS + "decline")
    assert (deal["decided_turn"], deal["turns"], deal["finish_order"]) == (7, 8, [])


def test_p6_points_and_p7_declined():
    assert ending(ON_POINTS + "South decline / North decline") == (0, "points", "declined", 1, 160, 0)


def test_p6_all_points_has_no_snow():
    script = unopposed("South 55555555", "TTTTTTTT", "KKKKKKKK")
    assert ending(script) == (0, "all_points", "none", 4, 200, 0)
    assert refusal("paoyao", script + "snow").clause == "P7"


def test_p6_flag_is_won_by_going_out_and_p7_the_open_trick_goes_to_nobody():
    script = unopposed("South TTTTTTTT", "55555555", "44444444") + "KKK\ndecline"
    assert ending(script) == (0, "flag", "declined", 1, 120, 0)


def test_p6_the_flag_may_be_reached_after_going_out():
    script = SOUTH_OUT_WITHOUT_POINTS + unopposed("TTTTTTTT", "K", passes=2) + "decline"
    assert ending(script) == (0, "flag", "declined", 1, 90, 0)


def test_p6_double_out_whatever_the_points():
    assert ending(SOUTH_OUT_WITHOUT_POINTS + NORTH_GOES_OUT) == (0, "double_out", "none", 1, 0, 0)


def test_p5_the_second_player_out_takes_the_open_trick_and_p8_snow_may_be_over_at_once():
    script = SOUTH_OUT_WITHOUT_POINTS + unopposed("TTTTTTTT", "JJJJJJJJ", "QQQQQQQQ", passes=2) + "KKK\nsnow"
    assert ending(script) == (0, "flag", "big", 4, 110, 0)


@pytest.mark.parametrize(
    ("fives", "most", "offered"), [(3, 15, True), (4, 15, False), (4, 20, True), (5, 20, False)]
)
def test_p7_snow_is_offered_only_while_the_losers_have_few_points(fives, most, offered):
    deal = result("paoyao", losers_take(fives) + ON_POINTS + "decline" * offered, snow_offer_max=most)
    assert (deal["snow"], deal["loser_points_at_win"]) == ("declined" if offered else "none", 5 * fives)


def test_p7_one_winner_is_enough_to_snow_and_the_losers_have_no_say():
    assert ending(ON_POINTS + "South decline / North snow\n" + BOTH_GO_OUT)[2] == "big"
    assert refusal("paoyao", ON_POINTS + "East snow").clause == "P7"
    assert refusal("paoyao", ON_POINTS + "South decline").clause == "P7"
    assert refusal("paoyao", ON_POINTS + "decline / South 4").clause == "P6"


def test_p8_snow_ends_at_200():
    assert ending(ON_POINTS + unopposed("55555555")) == (0, "points", "big", 4, 200, 0)


@pytest.mark.parametrize(("fives", "snow", "score"), [(4, "small", 2), (5, "escaped", -3)])
def test_p8_p9_grades_and_scores(fives, snow, score):
    script = ON_POINTS + losers_take(fives) + unopposed("444444", "888") + NORTH_GOES_OUT
    assert ending(script, failed_snow_score=-3) == (0, "points", snow, score, 160, 5 * fives)


@pytest.mark.parametrize(
    ("scorer", "expected"),
    [
        ("unscored", ("big", 4, 160, 0)),
        ("holder", ("escaped", 1, 160, 40)),
        ("finishers", ("big", 4, 200, 0)),
    ],
)
def test_cards_in_hand_count_toward_the_grade(scorer, expected):
    assert ending(ON_POINTS + BOTH_GO_OUT, cards_in_hand=scorer)[2:] == expected


def test_cards_in_hand_never_count_toward_p6():
    script = SOUTH_OUT_WITHOUT_POINTS + NORTH_GOES_OUT
    assert ending(script, cards_in_hand="holder") == (0, "double_out", "none", 1, 0, 200)


def test_p9_a_quit_voids_the_deal():
    rows = played("paoyao", ON_POINTS + "snow / South 4 / West quits")
    deal = rows["deals"][0]
    assert (deal["quitter"], deal["winner"], deal["score"], deal["win_by"]) == (3, None, None, None)
    assert [row["won"] for row in rows["seats"]] == [None] * 4


def test_pass_locks_out_ends_the_trick_once_nobody_else_may_play():
    script = "South 4 / pass / 5 / pass / pass\nNorth 4 / North quits"
    assert result("paoyao", script, pass_locks_out=True)["points_0"] == 5
    assert refusal("paoyao", script).clause == "C2"


def test_lead_after_out():
    script = SOUTH_OUT_WITHOUT_POINTS + "East 9 / East quits"
    assert result("paoyao", script, lead_after_out="next")["turns"] == 17
    assert refusal("paoyao", script).clause == "C3"


def test_hands_in_bare_ranks_take_the_suits_that_plays_name():
    dealt = re.sub(r" [SHCD](\w)\b", r" \1", hands())
    assert played("paoyao", dealt + "East D5 D5 / East quits")["plays"][0]["cards"] == "D5 D5"
    assert refusal("paoyao", dealt + "East A").clause == "C1"


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("[winner East-West] [snow 小雪]", (1, None, "small", 2)),
        ("[winner 0] [win_by double_out]", (0, "double_out", "none", 1)),
        ("[winner 0] [score 4]", (0, None, None, 4)),
        ("[winner 南北] [points_0 145] [points_1 30] [snow none]", (0, None, "none", 1)),
    ],
)
def test_a_score_sheet_is_filled_in_only_with_what_follows_from_it(tags, expected):
    assert ending(tags)[:4] == expected


@pytest.mark.parametrize(
    "tags",
    [
        "[winner 0]",
        "[score 1]",
        "[winner 0] [score 3]",
        "[winner 0] [snow big] [score 2]",
        "[winner 0] [snow big] [points_1 5]",
        "[winner 0] [win_by points] [points_0 135] [score 1]",
        "[winner 0] [win_by flag] [finish_order 1] [score 1]",
        "[winner 0] [score 1] [points_0 150] [points_1 55]",
    ],
)
def test_a_score_sheet_that_no_deal_could_give_is_refused(tags):
    assert refusal("paoyao", tags).clause.startswith("P")
