"""A study's answer in words: its headlines, and its tables as people read them."""

from analytics.presentation import figures
from analytics.presentation.passages import Passage, TextTable, rows_of
from analytics.presentation.result import Result
from analytics.presentation.tables import basis_table, text_table
from analytics.studies.registry import STUDIES
from simulator.language import said, say

MOST_HEADLINES = 4


def study_answer(found: Result, everything: bool) -> list[Passage]:
    """The headlines, the table of the first, and what they rest on. With `everything`, each table follows."""
    answers = headlines(found)
    passages = [Passage("", list(answers.values()) or [say("There are too few deals to say.")])]
    if first := next(iter(answers or found.sections), None):
        passages.append(charted_rows(found, first))
    facts = rows_of(whole_table(found, "basis"))
    passages.append(Passage("", [say("{item}: {fact}", item=item, fact=fact) for item, fact in facts]))
    if everything:
        for table, finding in found.findings.items():
            section = found.sections[table]
            sentences = [finding, *section.definitions(found.setting)]
            passages.append(
                Passage(f"{said(section.question)} [{table}]", sentences, whole_table(found, table))
            )
        for table in tables_without_words(found):
            caveat = found.setting.caveat(table)
            passages.append(Passage(f"[{table}]", [caveat] if caveat else [], whole_table(found, table)))
    return passages


def headlines(found: Result) -> dict[str, str]:
    """The main answers, a sentence each, by table."""
    answers = {}
    for table in STUDIES[found.name].headlines:
        if table in found and (sentences := found.sentences(table)):
            answers[table] = sentences[0]
        if len(answers) == MOST_HEADLINES:
            break
    return answers


def tables_without_words(found: Result) -> list[str]:
    """The tables that have no question, finding or chart of their own."""
    return [table for table in found if table not in found.sections and table != "basis"]


def whole_table(found: Result, table: str) -> TextTable:
    """One of a study's tables as text."""
    if table == "basis":
        return basis_table(found[table])
    if layout := STUDIES[found.name].layouts.get(table):
        return layout(found[table], found.game)
    unit = found.sections[table].unit if table in found.sections else figures.by_measure
    return text_table(found[table], unit, game=found.game, rules=found.setting.rules)


def charted_rows(found: Result, table: str) -> Passage:
    """The rows that a table's chart draws, under the chart's title."""
    section = found.sections[table]
    chart = section.chart
    title = " ".join(filter(None, [said(chart.title), found.setting.caveat(table)]))
    if table in STUDIES[found.name].layouts:
        return Passage(title, (), whole_table(found, table))
    same_in_all = [
        column
        for column, wanted in chart.only.items()
        if column != "measure" and not isinstance(wanted, tuple)
    ]
    rows = chart.chosen(found[table]).drop(columns=same_in_all)
    headings = {"estimate": chart.value_label} if chart.percent and not chart.points else {}
    text = text_table(rows, section.unit, game=found.game, rules=found.setting.rules, headings=headings)
    return Passage(title, (), text)
