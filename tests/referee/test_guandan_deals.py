import pytest

from simulator.cards.notation import parse_cards
from simulator.games import GUANDAN
from simulator.guandan.referee.hand_columns import hand_columns
from tests.referee.scripts import hands, played, refusal, result, unopposed

SOUTH_GOES_OUT = unopposed("South 33333333", "44444444", "55555555", "666")
NORTH_GOES_OUT = unopposed("77777777", "88888888", "99999999", passes=2) + "TTT"
DOUBLE_OUT = SOUTH_GOES_OUT + NORTH_GOES_OUT
BOTH_RETURN = " / South returns D3 / North returns D4"


def opening(script, previous, **options):
    """The rows of a deal at level 5 that is known only as far as its tribute."""
    return played("guandan", f"[level 5] [previous_order {previous}] [finish_order 0 2]\n{script}", **options)


def refused_opening(script, previous, **options):
    script = f"[level 5] [previous_order {previous}] [finish_order 0 2]\n{script}"
    return refusal("guandan", script, **options).clause


def payments(rows):
    return [(row["payer"], row["receiver"], row["paid"], row["returned"]) for row in rows["tributes"]]


@pytest.mark.parametrize(
    ("script", "clause", "turn"),
    [
        (hands(south="HR HR") + "East HR", "C1", 0),
        (hands().replace("S2 S2", "S2", 1), "C1", None),
        (unopposed("South S3 S3") + "S3", "C1", 4),
        ("South pass", "C2", 0),
        ("South S3 / North S4", "C2", 1),
        ("South S3 / East C3", "C2", 1),
        (unopposed("South S3") + "East S4", "C3", 4),
        (SOUTH_GOES_OUT + "East S7", "C3", 16),
        ("South S3 S4", "G3", 0),
        ("South S7 C7 D7 H2 H2 = full_house 8", "G3", 0),
        ("South S3 / S4 S4", "G5", 1),
        (SOUTH_GOES_OUT, "G7", 16),
        (DOUBLE_OUT + " / pass", "G7", 26),
        ("[gain 2]\n" + DOUBLE_OUT, "G7", None),
        ("[finish_order 0 1]", "G7", None),
    ],
)
def test_a_refusal_names_the_clause_and_turn(script, clause, turn):
    breach = refusal("guandan", script)
    assert (breach.clause, breach.turn) == (clause, turn)


def test_c2_a_player_who_passed_may_play_later_in_the_trick():
    assert "stops before" in refusal("guandan", "South S3 / pass / S4 / pass / pass / East S5").reason


def test_c3_the_partner_of_a_winner_who_is_out_leads():
    rows = played("guandan", DOUBLE_OUT)
    assert (rows["plays"][16]["seat"], rows["plays"][16]["trick"]) == (2, 4)
    assert [row["place"] for row in rows["seats"]] == [1, None, 2, None]
    assert [row["bombs_played"] for row in rows["seats"]] == [3, 0, 3, 0]


def test_g2_the_declared_reading_is_what_must_be_beaten():
    trick = "South S7 C7 S8 D8 H2 H2 = tube {} / S7 C7 S8 D8 S9 S9"
    assert "stops before" in refusal("guandan", trick.format(6)).reason
    assert refusal("guandan", trick.format(7)).clause == "C2"


def test_g2_undeclared_wilds_get_the_highest_reading_that_the_next_play_beats():
    script = "South S7 C7 S8 D8 H2 H2 / " + unopposed("East 778899", "33333333", "44444444", "55555")
    script += unopposed("West TTTTTTTT", "JJJJJJJJ", "QQQQQQQQ", passes=2) + "KKK"
    first = played("guandan", script)["plays"][0]
    assert (first["kind"], first["play_rank"], first["wilds"]) == ("tube", "6", 2)


def test_g2_a_bare_rank_that_may_be_a_wild_is_refused_unless_the_record_settles_it():
    dealt = hands(south="H2 S2")
    assert "give the suits" in refusal("guandan", dealt + "South 2").reason
    assert "stops before" in refusal("guandan", dealt + unopposed("South 2") + "South H2").reason


@pytest.mark.parametrize(("order", "winner", "gain"), [("1 3", 1, 3), ("1 0 3 2", 1, 2), ("2 1 3", 0, 1)])
def test_g7_gain(order, winner, gain):
    deal = result("guandan", f"[finish_order {order}]")
    assert (deal["winner"], deal["gain"], deal["level"], deal["tribute"]) == (winner, gain, None, None)


def test_g8_only_the_play_that_first_leaves_ten_or_fewer_reports():
    plays = played("guandan", DOUBLE_OUT)["plays"]
    assert [(row["seat"], row["cards_left"]) for row in plays if row["reports"]] == [(0, 3), (2, 3)]


def test_g9_the_last_player_pays_the_highest_card_but_never_a_wild():
    dealt = hands(south="D3", east="H5 S5 C5 SA")
    rows = opening(dealt + "East pays C5 / South returns D3", "0 3 2")
    assert payments(rows) == [(1, 0, "C5", "D3")]
    assert (rows["deals"][0]["tribute"], rows["deals"][0]["leader"]) == ("single", 1)
    for card in ("H5", "SA", "HR"):
        assert refused_opening(dealt + f"East pays {card} / South returns D3", "0 3 2") == "G9"


def test_g9_even_to_a_partner():
    rows = opening(hands(south="D3 HR", north="HR") + "North pays HR / South returns D3", "0 1 3")
    assert payments(rows) == [(2, 0, "HR", "D3")]


def test_g10_the_first_player_takes_the_higher_card_and_g12_its_payer_leads():
    script = hands("D3", "SB", "D4", "HR") + "East pays SB / West pays HR" + BOTH_RETURN
    rows = opening(script, "0 2")
    assert payments(rows) == [(3, 0, "HR", "D3"), (1, 2, "SB", "D4")]
    assert rows["deals"][0]["leader"] == 3
    assert opening(script, "0 2", tribute_lead="winner")["deals"][0]["leader"] == 0
    assert refused_opening(script.replace("pays SB", "pays SB to South"), "0 2") == "G10"
    assert refused_opening(script + "\nEast S2", "0 2") == "G12"


@pytest.mark.parametrize(("previous", "first_payment"), [("0 2", (1, 0)), ("2 0", (3, 2))])
def test_g10_with_equal_cards_each_pays_the_seat_before(previous, first_payment):
    script = hands("D3", "SB", "D4", "SB") + "East pays SB / West pays SB" + BOTH_RETURN
    assert payments(opening(script, previous))[0][:2] == first_payment


@pytest.mark.parametrize(
    ("card", "limit", "payer", "allowed"),
    [
        ("DT", "ten", "East", True),
        ("DJ", "ten", "East", False),
        ("D5", "ten", "East", False),
        ("DJ", "partner_only", "East", True),
        ("DJ", "partner_only", "North", False),
        ("DJ", "none", "North", True),
        ("HR", "none", "East", True),
    ],
)
def test_g11_what_may_be_returned(card, limit, payer, allowed):
    script = hands("D5 DT DJ", "HR", "HR") + f"{payer} pays HR / South returns {card}"
    previous = "0 3 2" if payer == "East" else "0 1 3"
    if allowed:
        assert payments(opening(script, previous, return_limit=limit))[0][3] == card
    else:
        assert refused_opening(script, previous, return_limit=limit) == "G11"


def test_g11_one_who_holds_no_low_card_returns_the_lowest_rank():
    script = hands(south="S5 SJ", east="HR") + "East pays HR / South returns "
    assert payments(opening(script + "SJ", "0 3 2"))[0][3] == "SJ"
    assert refused_opening(script + "S5", "0 3 2") == refused_opening(script + "SA", "0 3 2") == "G11"


@pytest.mark.parametrize(
    ("east", "west", "previous", "resist", "expected"),
    [
        ("HR HR", "", "0 3 2", "always", ("resisted", 0)),
        ("HR HR", "", "0 3 2", "double_only", ("single", 1)),
        ("HR", "HR", "2 0", "double_only", ("resisted", 2)),
        ("HR", "HR", "2 0", "never", ("double", 3)),
        ("HR", "HR", "0 3 2", "always", ("single", 1)),
    ],
)
def test_g13_resistance_and_who_leads_when_no_cards_change_hands(east, west, previous, resist, expected):
    rows = opening(hands(east=east, west=west), previous, resist=resist, tribute=False)
    assert (rows["deals"][0]["tribute"], rows["deals"][0]["leader"]) == expected
    assert rows["tributes"] == []


def test_g13_a_resisted_tribute_is_not_paid_and_an_owed_one_is():
    assert refused_opening(hands("D3", "HR HR") + "East pays HR / South returns D3", "0 3 2") == "G13"
    assert refused_opening(hands("D3", "HR") + "East S2", "0 3 2") == "G9"


def test_the_deal_before_is_filled_in_only_as_far_as_the_tribute_shows_it():
    script = "[level 5] [finish_order 0 2]\n" + hands("D3", "HR", "HR") + "{} pays HR / South returns D3"
    from_opponent, from_partner = (result("guandan", script.format(payer)) for payer in ("East", "North"))
    assert (from_opponent["previous_order"], from_opponent["level_team"]) == ([0, 3, 2], 0)
    assert (from_partner["previous_order"], from_partner["level_team"]) == (None, 0)


@pytest.mark.parametrize(
    ("cards", "most"),
    [
        ("S3 S3 H3 H3 C3 C3 D3 D3", 2),
        ("S3 C3 D3 S9 C9 D9 H2 H2", 2),
        ("S3 C3 H2 H2 SB SB HR HR", 2),
        ("S3 S4 S5 S6 S7 C7 D7 H7", 1),
        ("S3 S4 S5 S6 S7 C7 D7 H7 H2", 2),
        ("S3 S3 S4 S4 S5 S5 S6 S6 S7 H2", 2),
        ("SA S2 S3 S4 S5 ST SJ SQ SK", 1),
        ("SB SB HR H2", 0),
    ],
)
def test_max_bombs(cards, most):
    assert hand_columns(parse_cards(cards), "2", GUANDAN.rules())["max_bombs"] == most
