"""From a file of hands to the verdict, with dealers that are rigged in plain Python."""

import itertools
import json
import math
import random
from collections import Counter

import pytest
from openpyxl import Workbook

import analytics
import simulator
from analytics.cli import run as paipu
from analytics.exact.counting import same_ranks
from analytics.studies.api import NoAnswer
from simulator.cards import DECK, PLAIN_RANKS
from simulator.language import speaking
from tests.support import guandan_is_slow

SEATS = ("South", "East", "North", "West")
NEEDS_SUITS = "wild|flush|spades|hearts|clubs|diamonds|suits|twice|had too"
slow = pytest.mark.slow


def shuffled(rng):
    pack = rng.sample(DECK * 2, 108)
    return [pack[seat::4] for seat in range(4)]


def fair_deals(count, seed=0):
    rng = random.Random(seed)
    return [shuffled(rng) for _ in range(count)]


def best_of(tries, worth, rng):
    return max((shuffled(rng) for _ in range(tries)), key=worth)


def jokers(hand):
    return sum(card[1] in "BR" for card in hand)


def bombs(hand, size=4):
    ranks = [card[1] for card in hand]
    return sum(ranks.count(rank) >= size for rank in PLAIN_RANKS)


def bare(hand):
    return [card[1] for card in hand]


def holdings(hands, seats=range(4)):
    return "".join(f"{SEATS[seat]} holds {' '.join(hands[seat])}\n" for seat in seats)


@pytest.fixture
def imported(tmp_path):
    numbers = itertools.count()

    def make(game, content, ending="paipu"):
        name = tmp_path / f"hands-{next(numbers)}"
        file = name.with_suffix(f".{ending}")
        if ending == "xlsx":
            book = Workbook()
            for row in content:
                book.active.append(row)
            book.save(file)
        elif ending == "csv":
            file.write_text("".join(",".join(map(str, row)) + "\n" for row in content), encoding="utf-8")
        else:
            file.write_text(
                "".join(f"[deal {n}] {text}\n" for n, text in enumerate(content, 1)), encoding="utf-8"
            )
        found = simulator.import_records(file, name, game=game)
        assert found.ok, found.faults[:2]
        return name

    return make


def fairness(folder):
    return analytics.study("fairness", folder)


def most_off(found):
    assert not found["verdict"]["fair"][0]
    return found["tests"]["test"][0]


def row_of(found, test):
    [row] = found["tests"][found["tests"]["test"] == test].to_dict("records")
    return row


@guandan_is_slow
def test_fair_matches_get_every_kind_of_test_and_the_figures_of_sql(tmp_path, game, capsys):
    folder = simulator.simulate(game, matches=40, bots="greedy,random", seed=3, out=tmp_path / "run")
    found = fairness(folder)
    assert found["verdict"]["fair"][0]
    assert set(found["tests"]["kind"]) == {"all", "seat", "team", "player", "results", "last hand"}
    assert found["tests"]["test"].is_unique
    with analytics.open(folder) as run:
        for test, count, where in [
            ("all hands: natural bombs", "natural_bombs", "true"),
            ("North: cards of rank 10", "rank_count(cards, 'T')", "seat = 2"),
            ("East-West: jokers held", "small_jokers + big_jokers", "team = 1"),
            ("player random: natural bombs", "natural_bombs", "player = 'random'"),
            (
                "after a loss: natural bombs",
                "natural_bombs",
                "(deal_id - 1, seat) in (select deal_id, seat from seats where not won)",
            ),
        ]:
            query = f"select avg({count}), count(*) from hands join seats using (deal_id, seat) where {where}"
            row = row_of(found, test)
            assert (row["estimate"], row["n"]) == pytest.approx(run.sql(query).fetchall()[0]), test
    assert "no evidence" in str(found) and "could go unseen" in str(found)
    assert paipu(["study", "fairness", str(folder), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["verdict"][0]["fair"] is True


@slow
def test_wilds_and_high_cards_follow_the_level_and_hands_are_those_before_tribute(tmp_path):
    folder = simulator.simulate("guandan", matches=60, bots="greedy", seed=4, out=tmp_path / "run")
    found = fairness(folder)
    high = "rank_count(cards, hands.level) + rank_count(cards, if(hands.level = 'A', 'K', 'A'))"
    behind = "if(seat % 2 = 0, level_before_0 < level_before_1, level_before_1 < level_before_0)"
    with analytics.open(folder) as run:
        for test, count, where in [
            ("West: wilds held", "wilds", "seat = 3"),
            ("West: high cards", high, "seat = 3"),
            ("West: hands with a natural straight flush", "natural_straight_flush::int", "seat = 3"),
        ]:
            query = f"select avg({count}), count(*) from hands where {where}"
            row = row_of(found, test)
            assert (row["estimate"], row["n"]) == pytest.approx(run.sql(query).fetchall()[0]), test
        # Levels stop at A, while the lead goes on counting what was won.
        [(hands,)] = run.sql(
            f"select count(*) from seats join deals using (deal_id) where {behind}"
        ).fetchall()
    assert row_of(found, "behind in the match: jokers held")["n"] == pytest.approx(hands, rel=0.1)
    assert found["verdict"]["fair"][0]


@slow
def test_the_tests_do_not_depend_on_how_the_deals_are_cut_into_shards(tmp_path, monkeypatch):
    whole = fairness(simulator.deal("paoyao", 300, tmp_path / "whole"))
    monkeypatch.setattr("simulator.runs.runner.shard_units", lambda job, count: 70)
    cut = fairness(simulator.deal("paoyao", 300, tmp_path / "cut"))
    assert len(list((tmp_path / "cut" / "hands").iterdir())) == 5
    assert cut["tests"].equals(whole["tests"])


@guandan_is_slow
def test_a_seat_with_more_jokers_is_named_with_its_figures_in_both_languages(imported, game):
    rng = random.Random(1)
    deals = [best_of(4, lambda hands: jokers(hands[3]), rng) for _ in range(60)]
    found = fairness(imported(game, ["\n" + holdings(hands) for hands in deals]))
    assert most_off(found) == "West: jokers held"
    mean = sum(jokers(hands[3]) for hands in deals) / 60
    assert f"For jokers held (West), the mean is {mean:.2f} a hand where a fair shuffle gives 1.00" in str(
        found
    )
    with speaking("zh"):
        assert "有证据表明发牌不公平" in str(found) and "西家" in str(found)


@slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_extra_bombs_are_caught_and_the_study_of_bombs_and_the_report_point_to_it(imported, game, tmp_path):
    rng = random.Random(2)
    size = {"guandan": 4, "paoyao": 3}[game]
    deals = [best_of(2, lambda hands: sum(bombs(hand, size) for hand in hands), rng) for _ in range(200)]
    rigged, fair = (
        imported(game, ["\n" + holdings(hands) for hands in own]) for own in (deals, fair_deals(200))
    )
    assert most_off(fairness(rigged)) == "all hands: natural bombs"
    assert ["study fairness" in str(analytics.study("bombs", folder)) for folder in (rigged, fair)] == [
        True,
        False,
    ]
    assert "fairness" in analytics.report(rigged, tmp_path / "report.html")
    assert "There is evidence of an unfair dealer" in (tmp_path / "report.html").read_text(encoding="utf-8")


@slow
def test_the_report_has_the_section_for_a_poor_shuffle_and_not_for_a_perfect_one(tmp_path):
    reports = []
    for name, rules in (("poor", {"riffles": 1}), ("perfect", {})):
        folder = simulator.simulate("paoyao", matches=40, bots="greedy", rules=rules, out=tmp_path / name)
        reports.append(analytics.report(folder, tmp_path / f"{name}.html", sample=100))
    assert not reports[0]["fairness"]["verdict"]["fair"][0]
    assert "fairness" not in reports[1]


@slow
def test_a_favoured_player_is_found_among_many_in_whatever_seat(imported):
    rng = random.Random(3)
    records = []
    for number in range(600):
        names = [f"guest {guest}" for guest in rng.sample(range(1000), 4)]
        hands = shuffled(rng)
        if number % 10 == 0:
            seat = rng.randrange(4)
            names[seat] = "王芳"
            hands = best_of(6, lambda hands, seat=seat: jokers(hands[seat]), rng)
        tags = " ".join(f"[{seat} {name}]" for seat, name in zip(SEATS, names, strict=True))
        records.append(f"{tags}\n{holdings(hands)}")
    folder = imported("paoyao", records)
    found = fairness(folder)
    assert most_off(found) == "player 王芳: jokers held"
    query = """select 'player ' || player || ': natural bombs', avg(natural_bombs)
        from hands join seats using (deal_id, seat) group by player"""
    with analytics.open(folder) as run:
        means = dict(run.sql(query).fetchall())
    assert found["tests"].set_index("test")["estimate"][list(means)].to_dict() == pytest.approx(means)


@slow
def test_a_dealer_who_helps_the_losers_is_caught(imported):
    rng = random.Random(4)
    records, losers = [], 0
    for _ in range(300):
        hands = best_of(2, lambda hands, team=losers: jokers(hands[team] + hands[team + 2]), rng)
        losers = rng.randrange(2)
        records.append(f"[winner {1 - losers}] [gain 1]\n{holdings(hands)}")
    assert most_off(fairness(imported("guandan", records))) in (
        "after a loss: jokers held",
        "after a win: jokers held",
    )


@slow
@pytest.mark.parametrize(
    ("write", "measure"), [(list, "last hand had too"), (bare, "last hand's long ranks")]
)
def test_cards_that_stay_from_one_deal_to_the_next_are_caught_in_one_players_hands(imported, write, measure):
    rng = random.Random(5)
    hands = [shuffled(rng)[0]]
    for _ in range(300):
        kept = rng.sample(hands[-1], 6)
        rest = list(DECK * 2)
        for card in kept:
            rest.remove(card)
        hands.append(kept + rng.sample(rest, 21))
    rows = [(number, "South", " ".join(write(hand))) for number, hand in enumerate(hands, 1)]
    assert measure in most_off(fairness(imported("guandan", [("deal", "seat", "cards"), *rows], "csv")))


@slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_each_layout_of_a_sheet_gives_the_same_tests(imported, game):
    deals = list(enumerate(([" ".join(hand) for hand in hands] for hands in fair_deals(20)), 1))

    def a_hand_a_row(seats):
        return [(n, seat, hand) for n, hands in deals for seat, hand in zip(seats, hands, strict=True)]

    sheets = [
        ([("deal", "seat", "cards"), *a_hand_a_row(SEATS)], "csv"),
        ([("副", "座位", "手牌"), *a_hand_a_row("南东北西")], "xlsx"),
        ([("deal", *SEATS), *((n, *hands) for n, hands in deals)], "csv"),
        ([("副", *"南东北西"), *((n, *hands) for n, hands in deals)], "xlsx"),
    ]
    first, *others = (fairness(imported(game, *sheet))["tests"] for sheet in sheets)
    assert first["n"].max() == 80 and first["test"].str.contains("hearts").any()
    assert all(other.equals(first) for other in others)


@slow
@pytest.mark.parametrize("game", ["guandan", "paoyao"])
def test_bare_ranks_get_just_the_tests_that_need_no_suits(imported, game):
    suited, unsuited = (
        [
            ("deal", *SEATS),
            *((n, *(" ".join(write(hand)) for hand in hands)) for n, hands in enumerate(fair_deals(150), 1)),
        ]
        for write in (list, bare)
    )
    folder = imported(game, unsuited, "csv")
    found = fairness(folder)
    every_test = fairness(imported(game, suited, "csv"))["tests"].set_index("test")
    wanted = every_test[~every_test.index.str.contains(NEEDS_SUITS)]
    assert found["tests"].set_index("test")["p"].to_dict() == wanted["p"].to_dict()
    assert found["verdict"]["fair"][0] and "bare ranks" in str(found)
    assert "study fairness" not in str(analytics.study("bombs", folder))
    assert analytics.verify(folder).ok


@slow
def test_suits_that_an_older_import_picked_are_not_tested(imported, tmp_path):
    picked = imported("paoyao", ["\n" + holdings(list(map(bare, hands))) for hands in fair_deals(60)])
    with analytics.open(picked) as run:
        deals = run.sql(
            "select list(cards order by seat) from hands group by deal_id order by deal_id"
        ).fetchall()
    found = fairness(
        imported("paoyao", ["\n" + holdings([hand.split() for hand in hands]) for (hands,) in deals])
    )
    assert found["verdict"]["fair"][0]
    assert not found["tests"]["test"].str.contains(NEEDS_SUITS).any()


@slow
def test_one_two_or_three_known_hands_all_count_and_so_do_unfinished_deals(imported):
    records = [
        f"{'[leader South]' * (number % 2)}\n{holdings(hands, range(1 + number % 4))}"
        for number, hands in enumerate(fair_deals(120))
    ]
    found = fairness(imported("paoyao", records))
    assert found["verdict"].loc[0, ["fair", "hands"]].tolist() == [True, 300]
    assert [row_of(found, f"{seat}: jokers held")["n"] for seat in ("East", "North", "West")] == [90, 60, 30]


@slow
def test_repeated_cards_count_once_in_whatever_seats_but_within_a_match_are_the_dealers_doing(
    imported, tmp_path
):
    deals = fair_deals(40)
    once = fairness(imported("paoyao", ["\n" + holdings(hands) for hands in deals]))
    turned = [hands[turn:] + hands[:turn] for hands in deals for turn in (0, 0, 1, 2)]
    found = fairness(imported("paoyao", ["\n" + holdings(hands) for hands in turned]))
    assert found["tests"][:-1].equals(once["tests"]) and "left out: 120" in str(found)

    result = "[winner 0] [win_by points] [snow none] [score 1]"
    match = "[match 1]\n" + "".join(f"[deal {n}] {result}\n{holdings(deals[n // 3])}" for n in range(1, 8))
    (tmp_path / "match.paipu").write_text(match, encoding="utf-8")
    assert simulator.import_records(tmp_path / "match.paipu", tmp_path / "match", game="paoyao").ok
    assert "last hand had too" in most_off(fairness(tmp_path / "match"))


@slow
def test_an_arenas_pairs_count_once(tmp_path):
    analytics.arena("paoyao", ["greedy", "random"], pairs=50, out=tmp_path / "arena")
    [manifest] = (tmp_path / "arena").rglob("manifest.json")
    verdict = fairness(manifest.parent)["verdict"]
    assert verdict.loc[0, ["hands", "unexplained_repeats"]].tolist() == [200, 0]


def from_a_pool(size, deals):
    rng = random.Random(3)
    pool = fair_deals(size)
    return [rng.choice(pool) for _ in range(deals)]


def sheet_of(deals, seats=range(4), player=lambda number, seat: ""):
    rows = [
        (number, SEATS[seat], player(number, seat), " ".join(hands[seat]))
        for number, hands in enumerate(deals, 1)
        for seat in seats
    ]
    return [("deal", "seat", "player", "cards"), *rows]


def count_repeats(deals):
    return len(deals) - len(set(map(str, deals)))


POOLED = from_a_pool(15, 40)


@pytest.mark.parametrize(
    ("game", "sheet"),
    [
        ("paoyao", sheet_of(POOLED, [0])),
        pytest.param("guandan", [("cards",), *([" ".join(hands[0])] for hands in POOLED)], marks=slow),
        pytest.param("paoyao", sheet_of([list(map(bare, hands)) for hands in POOLED], [2]), marks=slow),
        pytest.param("guandan", sheet_of(POOLED, player=lambda _, seat: f"Li {seat}"), marks=slow),
    ],
)
def test_a_dealer_that_gives_a_player_the_same_hands_again_is_unfair(imported, game, sheet):
    found = fairness(imported(game, sheet, "csv"))
    assert found["verdict"].loc[0, ["fair", "unexplained_repeats"]].tolist() == [False, 0]
    row = found["tests"].iloc[0]
    assert (row["kind"], row["estimate"], row["n"]) == ("repeats", count_repeats(POOLED) / 40, 40)
    assert row["p_adjusted"] == found["verdict"]["p"][0] < 0.001
    assert f"The dealer reuses deals: {count_repeats(POOLED)} of 40" in found.sentences("tests")[0]


@slow
def test_reused_hands_are_found_across_files_though_a_copy_of_a_file_is_left_out(tmp_path):
    pool = fair_deals(10)
    orders = {"one": range(10), "two": [7, 3, 0, 9, 1], "copy": range(10)}
    for name, order in orders.items():
        rows = sheet_of([pool[place] for place in order], [0])
        (tmp_path / f"{name}.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    files = [tmp_path / f"{name}.csv" for name in orders]
    assert simulator.import_records(files, tmp_path / "hands", game="paoyao").repeats == 10
    assert "The dealer reuses deals: 5 of 15" in fairness(tmp_path / "hands").findings["tests"]


@slow
@pytest.mark.parametrize(
    ("sheet", "repeats"),
    [
        (sheet_of(POOLED), count_repeats(POOLED)),
        (sheet_of(POOLED, player=lambda number, seat: f"Li {number} {seat}"), count_repeats(POOLED)),
        (sheet_of(POOLED, player=lambda _, seat: f"bot {seat % 2}"), count_repeats(POOLED)),
        (sheet_of([*fair_deals(30), *fair_deals(30)[5:15], *fair_deals(30)[:3]], [0]), 13),
    ],
    ids=["unnamed", "other players", "bots", "pasted twice"],
)
def test_repeats_that_may_be_innocent_come_first_in_the_answer(imported, sheet, repeats):
    found = fairness(imported("paoyao", sheet, "csv"))
    assert found["verdict"].loc[0, ["fair", "unexplained_repeats"]].tolist() == [True, repeats]
    assert str(found).startswith("These deals cannot tell whether the dealer is fair.")
    assert f"an earlier one: {repeats} of" in found.sentences("tests")[0]
    with speaking("zh"):
        assert str(found).startswith("凭这些牌无法判断发牌是否公平")


@slow
def test_bare_ranks_that_match_by_chance_are_no_sign_of_anything(imported):
    hands = [[bare(deal[0])] for deal in fair_deals(1500)]
    found = fairness(imported("paoyao", sheet_of([*hands, hands[7]], [0]), "csv"))
    assert found["verdict"].loc[0, ["fair", "unexplained_repeats", "hands"]].tolist() == [True, 0, 1500]


def test_the_chance_that_two_hands_have_the_same_ranks():
    """It is the mean, over hands, of the chance of that very hand."""

    def chance_of(hand):
        held = Counter(bare(hand))
        ways = math.prod(math.comb(2 if rank in "BR" else 8, count) for rank, count in held.items())
        return ways / math.comb(108, 27)

    chances = [chance_of(hand) for hands in fair_deals(2000) for hand in hands]
    assert float(same_ranks()) == pytest.approx(sum(chances) / len(chances), rel=0.1)


@slow
def test_a_team_is_tested_though_a_seat_of_the_other_has_as_many_hands(imported):
    records = [holdings(hands, [1, 2 * (number % 2)]) for number, hands in enumerate(fair_deals(20))]
    tests = fairness(imported("paoyao", ["\n" + record for record in records]))["tests"]
    assert set(tests.query("kind == 'team'")["group"]) == {"South-North"}


@slow
def test_hands_that_are_known_because_they_went_out_get_no_verdict(imported):
    rng = random.Random(6)

    def picked(hands):
        order = sorted(range(4), key=lambda seat: -bombs(hands[seat]) - jokers(hands[seat]) - rng.random())
        out = order[:2] if order[0] % 2 == order[1] % 2 else order[:3]
        return f"[finish_order {' '.join(SEATS[seat] for seat in out)}]\n", out

    deals = [(hands, *picked(hands)) for hands in fair_deals(300)]
    with pytest.raises(NoAnswer, match="in 300 deals the known hands are only those that went out"):
        fairness(imported("guandan", [result + holdings(hands, out) for hands, result, out in deals]))
    with pytest.raises(NoAnswer, match="no fair sample"):
        fairness(
            imported(
                "guandan",
                [result + holdings(hands, {0, *out}) for hands, result, out in deals if len(out) == 2],
            )
        )
    own = fairness(imported("guandan", [result + holdings(hands, [0]) for hands, result, _ in deals]))
    assert own["verdict"].loc[0, ["fair", "hands"]].tolist() == [True, 300]
    a_few = [
        result + holdings(hands, range(4) if n >= 25 else out) for n, (hands, result, out) in enumerate(deals)
    ]
    assert "picked by the result are left out: 25" in str(fairness(imported("guandan", a_few)))


def test_a_single_hand_and_no_hands_get_plain_answers(imported):
    assert "too few to show" in str(fairness(imported("paoyao", ["\n" + holdings(fair_deals(1)[0], [1])])))
    with pytest.raises(NoAnswer, match="has no hands; import a sheet"):
        fairness(imported("guandan", ["[winner 0] [gain 1]"]))


@pytest.mark.parametrize("seat", [[], ["东"]])
def test_a_players_own_wins_and_losses_show_a_dealer_who_helps_losers(imported, seat):
    rng = random.Random(1)
    results = [rng.choice("胜负") for _ in range(80)]
    hands = [
        best_of(4 if last == "负" else 1, lambda deal: jokers(deal[0]), rng)[0]
        for last in ["", *results[:-1]]
    ]
    rows = [[*seat, " ".join(bare(hand)), result] for hand, result in zip(hands, results, strict=True)]
    found = fairness(imported("paoyao", [[*["座位"] * len(seat), "手牌", "结果"], *rows], "csv"))
    after_losses = [jokers(hand) for hand, last in zip(hands[1:], results, strict=False) if last == "负"]
    row = row_of(found, "after a loss: jokers held")
    assert (row["n"], row["estimate"]) == (len(after_losses), pytest.approx(sum(after_losses) / row["n"]))
    assert row["p_adjusted"] < 0.05


def test_own_hands_that_all_lost_get_no_verdict(imported):
    rows = [[" ".join(hands[0]), "负"] for hands in fair_deals(25)]
    with pytest.raises(NoAnswer, match="no fair sample"):
        fairness(imported("paoyao", [["手牌", "结果"], *rows], "csv"))


@slow
def test_the_report_of_hands_alone_has_no_standings_and_no_advice_to_deal(imported, tmp_path):
    rows = [[" ".join(hand) for hand in hands] for hands in fair_deals(40)]
    analytics.report(imported("guandan", [SEATS, *rows], "csv"), tmp_path / "hands.html")
    page = (tmp_path / "hands.html").read_text("utf-8")
    assert "no evidence of an unfair dealer" in page
    assert "standings" not in page and "paipu deal" not in page


@slow
def test_bare_ranks_that_bots_play_again_are_not_tested_for_their_suits(imported, tmp_path):
    rows = [[" ".join(bare(hand)) for hand in hands] for hands in fair_deals(60)]
    hands = imported("paoyao", [SEATS, *rows], "csv")
    found = fairness(simulator.simulate("paoyao", hands=hands, bots="greedy", out=tmp_path / "again"))
    assert found["verdict"]["fair"][0]
    assert not found["tests"]["test"].str.contains(NEEDS_SUITS).any()


@slow
def test_sorting_a_sheet_by_result_does_not_change_the_tests(imported):
    hands = [deal[0] for deal in fair_deals(120)]
    rows = [(no, " ".join(hand), "W" if jokers(hand) else "L") for no, hand in enumerate(hands, 1)]
    as_dealt, by_result = (
        fairness(imported("guandan", [("deal", "cards", "result"), *own], "csv"))
        for own in (rows, sorted(rows, key=lambda row: row[2]))
    )
    assert "after a loss" in set(as_dealt["tests"]["group"])
    assert by_result["tests"].equals(as_dealt["tests"])


@slow
def test_a_hand_without_its_level_gets_no_test_of_wilds(imported):
    hands = [deal[0] for deal in fair_deals(30)]
    rows = [("7" if no < 20 else "", " ".join(hand)) for no, hand in enumerate(hands)]
    folder = imported("guandan", [("level", "cards"), *rows], "csv")
    found = fairness(folder)
    tests = found["tests"].query("kind == 'all'").set_index("measure")
    assert tests.loc[["wilds held", "high cards", "jokers held"], "n"].tolist() == [20, 20, 30]
    assert tests.loc["wilds held", "estimate"] == sum(hand.count("H7") for hand in hands[:20]) / 20
    assert "no tests of wilds and high cards: 10" in str(found)
    assert "No hand is known to follow a loss" in str(found)
    assert str(analytics.study("bombs", folder)).startswith("A hand is dealt")


@slow
def test_four_hands_without_seats_are_not_called_too_few(imported):
    rows = [(no, " ".join(hand)) for no, deal in enumerate(fair_deals(100)) for hand in deal]
    found = fairness(imported("guandan", [("deal", "cards"), *rows], "csv"))
    least = found["tests"].set_index("test").loc["all hands: natural bombs", "detectable"]
    assert f"would show {least:.1%} more bombs, but" in " ".join(found.sentences("tests"))
