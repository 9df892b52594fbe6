"""The study of fairness in words and a chart."""

import math

import pandas as pd

from analytics.presentation import figures, terms
from analytics.presentation.charts import Chart
from analytics.presentation.passages import Passage, TextColumn, TextTable, paragraph
from analytics.presentation.result import Result
from analytics.presentation.section import Section, Sentences
from analytics.presentation.setting import Setting
from analytics.presentation.tables import basis_passage
from analytics.stats.holm import FALSE_ALARM_RATE
from simulator.cards.names import SEAT
from simulator.language import Message, said, say

# The measures and groups that people ask about first, as the table `tests` names them.
_BOMBS = Message("natural bombs")
_JOKERS = Message("jokers held")
_ALL_HANDS = Message("all hands")
_AFTER_A_LOSS = Message("after a loss")
_REPEATS = "repeats"
"""The kind of the row that counts deals, not cards. Only the sentences give it."""

_MOST_NAMED = 3
_MOST_DRAWN = 8
"""Of the tests that are off."""
_MOST_LISTED = 250
_SMALLEST_P_SHOWN = 0.001
_LARGE_BIAS = 1.0
"""Twice as many as a fair shuffle gives."""
_EXCESS = figures.Unit(is_share=True, is_signed=True, decimals=1)

_METHOD = Message(
    "Each test sets a count against the exact odds of a perfect shuffle. A fair dealer looks so odd in some"
    " test with a chance of at most p, and 0.05 or less counts as evidence. Each interval holds for its own row,"
    " so about one in twenty misses by chance."
)


class _TestsSection(Section):
    """The tests are exact, so the verdict is given on however few deals."""

    def drawn_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return _as_excess(_leading(table))


def fairness_answer(found: Result, everything: bool) -> list[Passage]:
    """The verdict, and the tests that are off or that people ask about first. With `everything`, all the tests."""
    tests = found["tests"]
    definitions = found.sections["tests"].definitions(found.setting) if everything else [said(_METHOD)]
    return [
        Passage("", found.sentences("tests"), _tests_table(tests if everything else _leading(tests))),
        Passage("", definitions),
        basis_passage(found["basis"]),
    ]


def _verdict(tests: pd.DataFrame, setting: Setting) -> Sentences:
    """The verdict with what is most off, or with the least that would have shown, and then the details."""
    off = _off(tests)
    is_unexplained = tests["p_adjusted"].isna()
    figure = {"p": _p_equals(tests["p_adjusted"].min()), "count": int((~is_unexplained).sum())}
    doubts = list(map(_doubt, tests[is_unexplained].to_dict("records")))
    if off.empty and doubts:
        yield paragraph([say("These deals cannot tell whether the dealer is fair."), *doubts])
        verdict = say(
            "Repeats aside, there is no evidence of an unfair dealer ({p}, over all {count:,} tests).",
            **figure,
        )
        yield paragraph([verdict, *_detectable(tests)])
        return
    if off.empty:
        verdict = say("There is no evidence of an unfair dealer ({p}, over all {count:,} tests).", **figure)
        yield paragraph([verdict, *_detectable(tests)])
        return
    verdict = say("There is evidence of an unfair dealer ({p}, over all {count:,} tests).", **figure)
    # A seat's bias shows in its team's test too, so each measure is told by the kind of group that is most off.
    telling = off[off["kind"] == off.groupby("measure")["kind"].transform("first")]
    first, *others = map(_bias, telling.head(_MOST_NAMED).to_dict("records"))
    yield paragraph([verdict, first])
    yield from others
    yield from doubts
    if len(off) > 1:
        yield say(
            "In all, {count:,} tests are off. They overlap, so one bias can show in several.",
            count=len(off),
        )


def _doubt(repeats: figures.Row) -> str:
    return say(
        "Deals with the same cards as an earlier one: {count:,} of {deals:,}, which is no coincidence. Unless they"
        " were duplicate play or were written down twice, the dealer reuses deals and is unfair.",
        count=round(repeats["estimate"] * repeats["n"]),
        deals=repeats["n"],
    )


def _bias(test: figures.Row) -> str:
    if test["kind"] == _REPEATS:
        return say(
            "The dealer reuses deals: {count:,} of {deals:,} give the same player, or the same match, cards that it"
            " had before. Neither chance nor duplicate play does that, and they are too scattered to be a few"
            " pasted copies.",
            count=round(test["estimate"] * test["n"]),
            deals=test["n"],
        )
    return say(
        "For {measure} ({group}), the mean is {observed} a hand where a fair shuffle gives {expected}: {excess}.",
        measure=test["measure"],
        group=test["group"],
        observed=figures.amount(test["estimate"], test, figures.NUMBER),
        expected=figures.amount(test["expected"], test, figures.NUMBER),
        excess=figures.figure(_as_excess(pd.DataFrame([test])).iloc[0], _EXCESS),
    )


def _detectable(tests: pd.DataFrame) -> Sentences:
    """The smallest rise in bombs, and in one seat's or player's jokers, that so many deals would have shown."""
    bombs = tests[(tests["measure"] == _BOMBS) & (tests["kind"] == "all")]["detectable"].min()
    jokers = tests[tests["measure"] == _JOKERS]
    of_a_seat = jokers[jokers["kind"] == "seat"]["detectable"].max()
    of_all = jokers[jokers["kind"] == "all"]["detectable"].max()
    says_nothing_of_jokers = math.isnan(of_a_seat) and math.isnan(of_all)
    if math.isnan(bombs) or (says_nothing_of_jokers and bombs > _LARGE_BIAS):
        yield say("But these deals are too few to show even a large bias.")
    elif says_nothing_of_jokers:
        yield say(
            "About 9 times in 10, so many deals would show {bombs} more bombs, but a smaller bias could go unseen.",
            bombs=figures.chance(bombs),
        )
    elif math.isnan(of_a_seat):
        yield say(
            "About 9 times in 10, so many hands would show {bombs} more bombs or {jokers} more jokers, but a"
            " smaller bias could go unseen.",
            bombs=figures.chance(bombs),
            jokers=figures.chance(of_all),
        )
    else:
        yield say(
            "About 9 times in 10, so many deals would show {bombs} more bombs, or a seat that gets {jokers} more"
            " jokers, but a smaller bias could go unseen.",
            bombs=figures.chance(bombs),
            jokers=figures.chance(of_a_seat),
        )


def _off(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["p_adjusted"] <= FALSE_ALARM_RATE]


def _leading(tests: pd.DataFrame) -> pd.DataFrame:
    """The tests that are most off, and then bombs and jokers in all hands, by seat and after a loss."""
    off = _off(tests[tests["kind"] != _REPEATS]).head(_MOST_DRAWN)
    is_first_suspect = tests["kind"].isin(["all", "seat"]) | (tests["group"] == _AFTER_A_LOSS)
    usual = tests[is_first_suspect & tests["measure"].isin([_BOMBS, _JOKERS])].drop(
        off.index, errors="ignore"
    )
    places = {group: place for place, group in enumerate([_ALL_HANDS, *SEAT, _AFTER_A_LOSS, _BOMBS, _JOKERS])}
    return pd.concat([off, usual.sort_values(["measure", "group"], key=lambda names: names.map(places))])


def _as_excess(tests: pd.DataFrame) -> pd.DataFrame:
    """The estimates as shares above what is expected."""
    return tests.assign(**{name: tests[name] / tests["expected"] - 1 for name in ("estimate", "low", "high")})


def _p_equals(p: float) -> str:
    return f"p < {_SMALLEST_P_SHOWN}" if p < _SMALLEST_P_SHOWN else f"p = {_p(p)}"


def _p(p: float) -> str:
    if p < _SMALLEST_P_SHOWN:
        return f"<{_SMALLEST_P_SHOWN}"
    return f"{p:.3f}" if p < 2 * FALSE_ALARM_RATE else f"{p:.2f}"


def _tests_table(tests: pd.DataFrame) -> TextTable:
    rows = tests[tests["kind"] != _REPEATS].to_dict("records")
    observed = [figures.amount(row["estimate"], row, figures.NUMBER) for row in rows]
    expected = [figures.amount(row["expected"], row, figures.NUMBER) for row in rows]
    intervals = [figures.interval(row, figures.NUMBER) or say("too few") for row in rows]
    return [
        TextColumn(say("test"), [said(row["test"]) for row in rows]),
        TextColumn(say("in a hand"), observed, is_number=True),
        TextColumn(say("95% interval"), intervals, is_interval=True),
        TextColumn(say("if fair"), expected, is_number=True),
        TextColumn(say("hands"), [figures.whole(row["n"]) for row in rows], is_number=True),
        TextColumn(say("p over all tests"), [_p(row["p_adjusted"]) for row in rows], is_number=True),
    ]


def _verdict_table(verdict: pd.DataFrame, game: str) -> TextTable:
    [row] = verdict.to_dict("records")
    none_found = say("cannot tell") if row["unexplained_repeats"] else say("no")
    return [
        TextColumn(say("evidence of an unfair dealer"), [none_found if row["fair"] else say("yes")]),
        TextColumn(say("p over all tests"), [_p(row["p"])], is_number=True),
        TextColumn(say("hands"), [figures.whole(row["hands"])], is_number=True),
    ]


SECTIONS: dict[str, Section] = {
    "tests": _TestsSection(
        Message("Is the dealer fair?"),
        _verdict,
        Chart(
            Message("The hands against a fair shuffle"), "test", Message("more than expected"), reference=0
        ),
        _EXCESS,
        terms=(
            _METHOD,
            terms.NATURAL_BOMB,
            Message(
                "High cards are the two ranks next below the jokers, and a long rank is one held 3 times or more."
            ),
        ),
    )
}
HEADLINES = ("tests",)
LAYOUTS = {"tests": lambda tests, game: _tests_table(tests.head(_MOST_LISTED)), "verdict": _verdict_table}
