"""Dates, tables, events and a sheet's own columns are kept in `tags`."""

import datetime
from pathlib import Path

import pytest

import analytics
from tests.records.helpers import query, sample, tags_of, workbook

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"


def dated(*cells, heading="日期"):
    return "\n".join([f"{heading};名次", *(f"{cell};南 北" for cell in cells)])


def test_dates_have_one_form(imported):
    typed = [
        *("2024-03-21", "2024/3/21", "2024.3.21", "2024年3月21日", "24年3月21号", "20240321", "45372"),
        *(
            "二〇二四年三月二十一日",
            "２０２４－０３－２１",
            "21 Mar 2024",
            "March 21st, 2024",
            "21/03/2024",
            "2024-03-21 周四",
        ),
    ]
    assert tags_of(imported(dated(*typed), game="guandan")[1]) == [{"date": "2024-03-21"}] * len(typed)


@pytest.mark.parametrize("heading", ["日期", "时间"])
def test_a_time_is_kept_apart(imported, heading):
    typed = [
        "2024-03-21 20:30",
        "2024-03-21T20:30:00+08:00",
        "3/21/2024 8:30 PM",
        "2024/3/21 下午8:30",
        "45372.8541667",
    ]
    found = tags_of(imported(dated(*typed, heading=heading), game="guandan")[1])
    assert found == [{"date": "2024-03-21", "time": "20:30:00"}] * len(typed)


def test_dates_and_times_as_excel_stores_them(imported):
    rows = [["date", "time", "名次"], [datetime.date(2024, 3, 1), datetime.time(9, 5), "南 北"]]
    assert tags_of(imported(workbook(a=rows), game="guandan")[1]) == [
        {"date": "2024-03-01", "time": "09:05:00"}
    ]


@pytest.mark.parametrize(("later", "first"), [("13/4/2024", "2024-04-03"), ("4/13/2024", "2024-03-04")])
def test_a_later_date_shows_whether_the_day_comes_first(imported, later, first):
    assert tags_of(imported(dated("3/4/2024", later), game="guandan")[1]) == [
        {"date": first},
        {"date": "2024-04-13"},
    ]


@pytest.mark.parametrize("typed", ["3/4/2024", "3/4", "3.1", "2月30日", "2024年3月", "2024-02-30", "周五"])
def test_a_date_in_doubt_is_kept_as_typed(imported, typed):
    report, folder = imported(dated(typed), game="guandan")
    assert (tags_of(folder), "write it like 2024-03-01" in report.notes[0]) == (
        [{"date_as_typed": typed}],
        True,
    )


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        (["3月1日", "三月一号", "03月01日(周五)", "1-Mar", "2月29日"], [*["03-01"] * 4, "02-29"]),
        (["3/1", "3/15"], ["03-01", "03-15"]),
        (["3-1", "15-1"], ["01-03", "01-15"]),
    ],
)
def test_a_date_without_a_year(imported, typed, days):
    report, folder = imported(dated(*typed), game="guandan")
    assert (tags_of(folder), report.notes) == ([{"month_day": day} for day in days], [])


def test_the_user_may_give_the_order_without_a_year(imported):
    _, folder = imported(dated("3/4 20:30"), game="guandan", columns="日期=date_dmy")
    assert tags_of(folder) == [{"month_day": "04-03", "time": "20:30:00"}]


def test_parts_of_the_day(imported):
    times = {"中午1:30": "13:30", "中午11:30": "11:30", "晚间8:30": "20:30", "夜里11:30": "23:30"}
    times |= {
        "晚上12:30": "00:30",
        "7:30 p.m.": "19:30",
        "8pm": "20:00",
        "晚上8点": "20:00",
        "下午3点半": "15:30",
    }
    _, folder = imported(dated(*(f"2024-03-01 {time}" for time in times)), game="guandan")
    assert tags_of(folder) == [{"date": "2024-03-01", "time": f"{time}:00"} for time in times.values()]


def test_the_user_may_give_the_order(imported):
    sheet = dated("3/4/24 20:30", heading="时间")
    assert tags_of(imported(sheet, game="guandan")[1])[0]["date_as_typed"] == "3/4/24 20:30"
    _, folder = imported(sheet, game="guandan", columns="时间=date_mdy")
    assert tags_of(folder) == [{"date": "2024-03-04", "time": "20:30:00"}]


def test_where_and_when_hold_for_later_rows_and_other_remarks_do_not(imported):
    sheet = "日期,桌号,赛事,场次,名次,备注,茶水,\n2024/3/1,2.0,春季赛,决赛,南 北,好牌,龙井,x\n,,,,南 北,-,,"
    lasting = {"date": "2024-03-01", "table": "2", "event": "春季赛", "match_name": "决赛"}
    own = {"note": "好牌", "茶水": "龙井", "column 8": "x"}
    assert tags_of(imported(sheet, game="guandan")[1]) == [lasting | own, lasting]


def test_what_a_title_names(imported):
    sheet = "2024年3月1日 第一桌\n场次,名次\n1,南 北\n第二桌\n场次,名次\n1,南 北\n加赛\n场次,名次\n2,南 北"
    assert tags_of(imported(sheet, game="guandan")[1]) == [
        {"date": "2024-03-01", "table": "1", "title": "2024年3月1日 第一桌"},
        {"date": "2024-03-01", "table": "2", "title": "第二桌"},
        {"title": "加赛"},
    ]


def test_the_remarks_of_a_text_record(imported):
    text = (
        "[game guandan] [date 2024/3/1]\n[deal 1] [finish_order 0 2] [note one] [tag tea=green]\n"
        "[deal 2] [finish_order 0 2]\n[date 2024/3/8]\n[deal 3] [finish_order 0 2] [桌号 4]"
    )
    assert tags_of(imported(text)[1]) == [
        {"date": "2024-03-01", "note": "one", "tea": "green"},
        {"date": "2024-03-01"},
        {"date": "2024-03-08", "table": "4"},
    ]


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["paipu", "csv", "xlsx"])
def test_tags_survive_an_export(imported, tmp_path, ending):
    rows = [
        ["日期", "地点", "场次", "名次", "备注", "a=b, [c]", "tag:level", "tag:date"],
        ["2024/3/1 20:00", "007", 1, "南 北", "合计", "+1", 'say "hi"] # x\ny', "周五"],
        [None, None, 1, "南 北"],
    ]
    turns = sample("guandan-evening.paipu").replace("[deal 2]", "[deal 2] [tag 天气=晴]")
    _, folder = imported(
        "副,名次,日期\n1,南 北,周五", workbook(a=rows), "副,名次\n1,东 西", turns, game="guandan"
    )
    assert tags_of(folder)[1].items() >= {"site": "007", "a_b, [c]": "+1", "level": 'say "hi"] # x y'}.items()
    analytics.export(folder, out := tmp_path / f"out.{ending}")
    report, again = imported(out.read_bytes())
    assert (report.faults, report.notes[1:], query(again, "from tags")) == (
        [],
        [],
        query(folder, "from tags"),
    )


@pytest.mark.slow
def test_older_and_simulated_datasets_have_no_tags(runs):
    for folder in (runs["paoyao"], FIXTURES / "imported-guandan"):
        assert query(folder, "select deal_id, name, value from tags") == []
