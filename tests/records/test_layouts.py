"""The layouts of score sheets, a late start and a penalty."""

import pytest

import analytics
from tests.records.helpers import stored, tables, tags_of, workbook
from tests.records.test_workbooks import merged

NAMES = ["王芳", "李伟", "陈静", "赵强"]
FOUR = ",".join(NAMES)
OTHERS = "孙一,周二,吴三,郑四"
LATE = "场次,级牌,胜方,升级,备注\n1,3,南北,2,东西迟到4分钟 南北从3打起\n1,5,东西,1,\n1,3,南北,3,"
PENALTY = "场次,胜方,升级,进贡,备注\n1,南北,3,,东家贡错牌后已出牌 按双下记分\n1,东西,1,无,罚后不贡牌\n1,南北,2,单贡,"


@pytest.fixture
def clean(imported):
    """Imports a sheet that must have no faults, and gives its folder."""

    def import_it(sheet, game="guandan", **options):
        report, folder = imported(sheet, game=game, **options)
        assert report.faults == []
        return folder

    return import_it


@pytest.mark.parametrize(
    "sheet",
    [
        "场次,南北,东西,胜方,升级\n1,王芳/陈静,李伟/赵强,王芳/陈静,3\n1,王芳/陈静,李伟/赵强,李伟/赵强,2",
        "场次,东西方,南北方,胜方,升级\n1,李伟、赵强,王芳、陈静,南北,3\n,,,赵强 李伟,2",
        "Match,NS,EW,Winner,Gain\n1,王芳 & 陈静,李伟+赵强,NS,3\n1,王芳 陈静,李伟和赵强,ew,2",
        "场次,南北,,东西,,结果\n1,王芳,陈静,李伟,赵强,南北双上\n1,王芳,陈静,李伟,赵强,东西 升2级",
        "场次,南北,东西,南北升级,东西升级\n1,王芳/陈静,李伟/赵强,3,\n1,王芳/陈静,李伟/赵强,0,2",
        f"场次,南,东,北,西,胜方,负方,升级\n1,{FOUR},王 芳,东西,3\n1,,,,,东西,南北,2",
    ],
)
def test_teams_in_a_column(clean, sheet):
    folder = clean(sheet)
    assert stored(folder, "deals", "level", "winner", "gain") == [("2", 0, 3), ("5", 1, 2)]
    assert stored(folder, "seats", "player") == NAMES * 2


@pytest.mark.parametrize(
    "sheet",
    [
        "副,南,东,北,西\n1,1,3,2,4\n2,头游,二游,三游,末游",
        "南,东,北,西\n头游,双下,二游,双下\n头游,二游,三游,末游",
        "deal,West,North,East,South\n1,4,2,4,1\n2,4th,3rd,2nd,1st",
        "副,南名次,东名次,北名次,西名次\n1,1,,2,\n2,1,2,3,",
        "副,名次,,,\n1,南,北,东,西\n2,南,东,北,西",
        "副,名次1,名次2,名次3,名次4\n1,南,北,,\n2,南,东,北,西",
        "副,名次,名次,名次,名次\n1,南,北,东,西\n2,南,东,北,西",
        "副,名次,,,\n,南,东,北,西\n1,1,3,2,4\n2,1,2,3,4",
        "副,名次,,,\n,1,2,3,4\n1,南,北,东,西\n2,南,东,北,西",
        "副,名次,,,\n,头游,二游,三游,末游\n1,南,北,东,西\n2,南,东,北,西",
    ],
)
def test_places_under_seats_or_in_four_cells(clean, sheet):
    assert stored(clean(sheet), "deals", "finish_order", "gain") == [([0, 2], 3), ([0, 1, 2], 2)]


@pytest.mark.parametrize(
    "sheet",
    [
        f"副,南,东,北,西\n,{FOUR}\n1,2,1,4,3",
        "副,南(王芳),东（李伟）,北 (陈静),西(赵强)\n1,2,1,4,3",
        "南,名次,东,名次,北,名次,西,名次\n王芳,2,李伟,1,陈静,4,赵强,3",
        f"副,南,东,北,西,南,东,北,西\n1,{FOUR},2,1,4,3",
        f"副,选手,,,,名次,,,\n,南,东,北,西,南,东,北,西\n1,{FOUR},2,1,4,3",
        "副,南,,东,,北,,西,\n,姓名,名次,姓名,名次,姓名,名次,姓名,名次\n1,王芳,2,李伟,1,陈静,4,赵强,3",
        f"副,南,东,北,西,名次,,,\n1,{FOUR},李伟,王芳,赵强,陈静",
    ],
)
def test_names_beside_places(clean, sheet):
    assert stored(clean(sheet), "seats", "player", "place") == [*zip(NAMES, [2, 1, None, 3], strict=True)]


@pytest.mark.parametrize(("row", "words"), [("1,1,2,3", "two players"), ("1,2,5,3", "a place is 1 to 4")])
def test_places_that_cannot_be(imported, row, words):
    (fault,) = imported(f"副,南,东,北,西\n1,1,2,3,4\n2,{row}", game="guandan")[0].faults
    assert words in fault.reason


def test_paoyao_with_teams_and_with_scores_under_them(clean):
    sheet = "副,南北,东西,南北得分,东西得分\n1,王芳/陈静,李伟/赵强,2,-2\n2,,,,4"
    assert stored(clean(sheet, "paoyao"), "deals", "winner", "score") == [(0, 2), (1, 4)]
    sheet = "南北,东西,结果\n王芳/陈静,李伟/赵强,东西双飞"
    assert stored(clean(sheet, "paoyao"), "deals", "winner", "win_by") == [(1, "double_out")]


def test_numbers_under_the_seats_are_places_if_they_follow_the_winner(clean):
    sheet = "南,东,北,西,胜方,得分\n1,3,2,4,南北,1\n2,1,4,3,{},1"
    assert stored(clean(sheet.format("东西"), "paoyao"), "deals", "finish_order") == [[0, 2], [1, 0, 3]]
    assert stored(clean(sheet.format("南北"), "paoyao"), "seats", "player") == [*"13242143"]


def test_a_header_of_two_rows_below_a_title(clean):
    rows = [
        ["三月掼蛋记分表"],
        ["场次", "选手", None, None, None, "名次"],
        [None, "南", "东", "北", "西"],
        [1, *NAMES, "王芳 陈静"],
        [None, None, None, None, None, "李伟 王芳 赵强"],
    ]
    for book in (merged(rows, "A1:F1", "A2:A3", "B2:E2", "F2:F3", "A4:A5"), workbook(a=rows)):
        assert stored(clean(book), "deals", "finish_order", "level") == [([0, 2], "2"), ([1, 0, 3], "5")]


@pytest.mark.parametrize(
    ("header", "first", "between", "second"),
    [
        ("场次,南,东,北,西,名次", f"1,{FOUR}", ",,,,,\n第二桌,,,,,\n{header}", f"1,{OTHERS}"),
        ("场次,南,东,北,西,名次", f"1,{FOUR}", "{header}", f"1,{OTHERS}"),
        ("场次,南,东,北,西,名次", f"1,{FOUR}", "第2桌", f"1,{OTHERS}"),
        ("场次,南,东,北,西,名次", f"1,{FOUR}", "2024年3月8日\n{header}", f"1,{FOUR}"),
        ("场次,南,东,北,西,名次", f"1,{FOUR}", ",,决赛,,,\n{header}", f"1,{OTHERS}"),
        ("南,东,北,西,场次,名次", f"{FOUR},1", "Table 2\n{header}", f"{OTHERS},1"),
        ("南,东,北,西,场次,名次", f"{FOUR},1", "场次,南,东,北,西,名次", f"1,{OTHERS}"),
        ("场次,选手,,,,名次\n,南,东,北,西,", f"1,{FOUR}", "B桌\n{header}", f"1,{OTHERS}"),
        ("第一场\n南,东,北,西,名次", FOUR, "第二场\n南,东,北,西,名次", FOUR),
    ],
)
def test_tables_stacked_on_one_sheet(clean, header, first, between, second):
    rows = [
        f"{first},南 北",
        f"{first},东 南 西",
        between.format(header=header),
        f"{second},东 西",
        f"{second},南 北",
    ]
    folder = clean("\n".join([header, *rows]))
    assert stored(folder, "deals", "deal_no", "level") == [(0, "2"), (1, "5"), (0, "2"), (1, "5")]


def test_the_header_of_a_new_page_does_not_end_a_match(imported, clean):
    header = "场次,南,东,北,西,名次"
    sheet = f"{header}\n1,{FOUR},南 北\n休息十分钟\n1,,,,,南 北\n{{}}{header}\n1,{FOUR},南 北"
    assert stored(clean(sheet.format("")), "deals", "level") == ["2", "5", "8"]
    (fault,) = imported(sheet.format("续表\n"), game="guandan")[0].faults
    assert "the title changes within match '1'" in fault.reason


def test_the_usual_words_for_gains(clean):
    words = "双上 单上 单下 1游3游 1游末游 T3 T4 1-2 1-3 1-4 一三游 头游末游 +2 升三级 (1,4) 1st&3rd"
    folder = clean("胜方;升级\n" + "\n".join(f"南北;{word}" for word in words.split()))
    assert stored(folder, "deals", "gain") == [3, 2, 1, 2, 1, 2, 1, 3, 2, 1, 2, 1, 2, 3, 1, 2]


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ("南北,2-3", "a gain is 1, 2 or 3"),
        ("南北,东西升2级", "do not agree"),
        (",东西双下", "winners or the losers"),
    ],
)
def test_gains_that_are_refused(imported, cells, words):
    (fault,) = imported(f"胜方,升级\n南北,3\n{cells}", game="guandan")[0].faults
    assert words in fault.reason


@pytest.mark.parametrize(
    ("flag", "tribute"), [("是", "resisted"), ("√", "resisted"), ("否", None), ("", None)]
)
def test_a_column_for_resisted_tribute(clean, flag, tribute):
    header = "场次,南,东,北,西,头游,二游,三游,末游,抗贡"
    sheet = f"{header}\n1,阿甲,阿乙,阿丙,阿丁,阿甲,阿丙,阿乙,阿丁,\n1,,,,,阿乙,阿甲,阿丁,阿丙,{flag}"
    assert stored(clean(sheet), "deals", "tribute") == ["none", tribute]


@pytest.mark.parametrize(
    ("sheet", "levels"),
    [
        (LATE, [("3", "3", "2"), ("5", "5", "2"), ("3", "5", "3")]),
        (
            "场次,级牌,胜方,升级\n1,4,南北,1\n1,3,东西,1\n1,,东西,1",
            [("4", "2", "4"), ("3", "3", "4"), ("5", "3", "5")],
        ),
        ("场次,级牌,胜方,升级\n1,4,南北,1\n1,,东西,1", [("4", None, None), (None, None, None)]),
    ],
)
def test_a_late_start_gives_the_level_to_the_team_that_the_later_deals_show(imported, sheet, levels):
    report, folder = imported(sheet, game="guandan")
    assert (report.faults, stored(folder, "deals", "level", "level_before_0", "level_before_1")) == (
        [],
        levels,
    )
    assert "line 2: the match starts at level" in report.notes[0]


@pytest.mark.parametrize("first", ["1,1,5", "1,2,3"])
def test_no_other_first_level_is_a_late_start(imported, first):
    (fault,) = imported(f"场次,副,级牌,名次\n{first},南 北", game="guandan")[0].faults
    assert "by the match so far it is 2" in fault.reason


@pytest.mark.parametrize(
    "sheet", [PENALTY, "场次,胜方,升级,进贡,判罚\n1,南北,,,是\n1,东西,1,,警告\n1,南北,2,单贡,否"]
)
def test_no_tribute_follows_a_penalty(clean, sheet):
    folder = clean(sheet)
    assert stored(folder, "deals", "level", "tribute") == [("2", "none"), ("5", "none"), ("3", "single")]
    assert [tags.get("penalty") for tags in tags_of(folder)] == ["yes", None]


def test_only_a_double_win_can_be_a_penalty(imported):
    (fault,) = imported("场次,胜方,升级,进贡\n1,南北,2,\n1,东西,1,无", game="guandan")[0].faults
    assert (fault.line, "after a penalty" in fault.reason) == (3, True)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["paipu", "csv"])
@pytest.mark.parametrize(
    "sheet", [LATE + "\n1,8,南北,3,\n1,J,南北,3,\n1,A,南北,3,", PENALTY], ids=["late", "penalty"]
)
def test_rulings_verify_and_come_back_from_an_export(clean, tmp_path, sheet, ending):
    folder = clean(sheet)
    assert (analytics.verify(folder).faults, analytics.verify(folder, sample=9).faults) == ([], [])
    analytics.export(folder, out := tmp_path / f"out.{ending}")
    again = clean(out.read_bytes())
    assert (tables(again), tags_of(again)) == (tables(folder), tags_of(folder))
