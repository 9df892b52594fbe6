"""A sweep in words: which options matter most, and the cells side by side."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

import pandas as pd

from analytics.presentation import figures, labels
from analytics.presentation.comparison import (
    capitalised,
    count_of_clear,
    measure_label,
    plain_mean,
    unit_of_change,
)
from analytics.presentation.figures import Row, Unit
from analytics.presentation.passages import Passage, TextColumn, TextTable, paragraph
from analytics.presentation.result import Result
from analytics.presentation.reversals import Change, reversals
from analytics.presentation.tables import text_table
from simulator.cards.names import listed
from simulator.errors import unknown
from simulator.games import game_named
from simulator.language import Message, said, say, say_count
from simulator.schema.options import setting_text, value_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MEASURES_SHOWN = 4
MOST_ROWS_SHOWN = 50
MOST_SENTENCES = 6
MOST_SENTENCES_AN_OPTION = 3
_TEAM_WINS = ("reference_team_wins",)
_PLOTTED_TABLES = ("results", "differences", "effects")

_Subject = tuple[Any, ...]
"""What a row is about: the values of any columns that the query was grouped by, and then the measure."""


class SweepResult(Result):
    """The tables of a sweep in which each cell played `count` of `unit`: `deals` or `matches`.

    `is_standard` is false for the measures of a user's query. `charted` are those that `plot` draws by default.
    `team` names the reference team, if there is one.
    """

    def __init__(
        self,
        game: str,
        tables: Mapping[str, pd.DataFrame],
        notes: Sequence[str],
        count: int,
        unit: str,
        *,
        is_standard: bool,
        charted: Sequence[str] = (),
        team: str = "",
    ) -> None:
        super().__init__("sweep", game, tables, notes)
        self._count = count
        self._unit = unit
        self._is_standard = is_standard
        self._charted = charted
        self._team = team
        self._options = list(self["cells"].columns.drop("dataset"))
        columns = list(self["results"].columns)
        self._subject_columns = columns[len(self._options) : columns.index("measure") + 1]

    def answer(self, everything: bool = False) -> list[Passage]:
        """What matters most, and the cells' results in those measures. With `everything`, in all of them."""
        subjects = self._subjects() if everything else self._main_subjects()
        passages = [
            Passage("", self._sentences()),
            Passage("", (), self._cells_table(subjects, everything)),
        ]
        if everything and len(self._options) > 1:
            passages.append(Passage(_effects_title(), (), self._effects_table()))
        return passages

    @property
    def findings(self) -> dict[str, str]:
        """What the table `effects` shows, in words."""
        return {"effects": paragraph(self._sentences())}

    def plot(self, table: str = "results", measures: str | Sequence[str] = ()) -> "Figure":
        """Draw `results`, `differences` or `effects`, for the `measures`, the sweep's `chart`, or those that move most.

        One option gives lines, and two give heat maps. For more, the effects are drawn.
        """
        from analytics.presentation import sweep_charts

        if table not in _PLOTTED_TABLES:
            raise unknown(Message("chart"), table, _PLOTTED_TABLES)
        table = "effects" if len(self._options) > 2 else table
        subjects = self._subjects_of(measures or self._charted)
        panels = {self._label(subject): self._rows(table, subject) for subject in subjects}
        if table == "effects":
            return sweep_charts.draw_effects(_effects_title(), panels)
        values = {option: self._as_typed(self["cells"])[option].unique().tolist() for option in self._options}
        draw = sweep_charts.draw_heat_maps
        if len(values) == 1:
            no_limit = value_text(game_named(self.game).rules.no_limit(self._options[0]))
            draw = partial(sweep_charts.draw_one_option, no_limit=no_limit)
        if table == "differences":
            return draw(say("Each cell less the first"), panels, values, is_change=True)
        title = say("{game}: {size}", game=said(labels.GAMES[self.game]), size=self._size())
        return draw(title, panels, values, is_change=False)

    # What matters most

    def _largest_effects(self) -> list[list[Row]]:
        """For each option that has clear effects, its largest on each subject. Both are in order of size.

        A share that rises from 0 or falls to it comes last: that mostly says again what the rule says.
        """

        def rank(row: Row) -> tuple[bool, float, float]:
            is_at_zero = row["is_share"] and not (row["before"] and row["after"])
            # A measure that never varies within a cell has only infinite sizes.
            return is_at_zero, -abs(row["standardised"]), -abs(row["estimate"])

        largest: dict[str, dict[_Subject, Row]] = {}
        for row in sorted(self._clear_rows("effects"), key=rank):
            largest.setdefault(row["option"], {}).setdefault(self._subject(row), row)
        return [list(by_subject.values()) for by_subject in largest.values()]

    def _clear_rows(self, table: str) -> list[Row]:
        """The clear rows, without those of `team_0_wins` where `reference_team_wins` says the same."""
        rows = self[table][self[table]["clear"].astype(bool)]
        if self._is_standard:
            merged = rows.replace({"measure": {"team_0_wins": "reference_team_wins"}})
            rows = rows[~merged.duplicated(keep="last")]
        return rows.to_dict("records")

    def _subjects(self) -> list[_Subject]:
        """All subjects. First come those on which the options, in turn, have their largest effects."""
        in_turn = filter(None, chain.from_iterable(zip_longest(*self._largest_effects())))
        rows = [*in_turn, *self._clear_rows("differences"), *self["results"].to_dict("records")]
        return list(dict.fromkeys(map(self._subject, rows)))

    def _main_subjects(self) -> list[_Subject]:
        """The first few subjects. Where bots are mixed, also how the reference team does."""
        subjects = self._subjects()
        count = min(max(MOST_ROWS_SHOWN // len(self["cells"]), 1), MOST_MEASURES_SHOWN)
        on_teams = [_TEAM_WINS] if self._is_standard and _TEAM_WINS in subjects else []
        return list(dict.fromkeys([*subjects[:count], *on_teams]))

    def _subjects_of(self, measures: str | Sequence[str]) -> list[_Subject]:
        """The subjects of the measures that a user names. Without any, those that move most."""
        subjects = self._subjects()
        known = dict.fromkeys(self["results"]["measure"])
        chosen = []
        for measure in [measures] if isinstance(measures, str) else measures:
            if measure not in known:
                raise unknown(Message("measure"), measure, known)
            chosen += [subject for subject in subjects if subject[-1] == measure]
        return chosen or self._main_subjects()

    def _subject(self, row: Row) -> _Subject:
        return tuple(row[column] for column in self._subject_columns)

    def _label(self, subject: _Subject) -> str:
        groups = map(setting_text, self._subject_columns[:-1], subject[:-1])
        return ", ".join([measure_label(subject[-1], self.game, self._is_standard, self._team), *groups])

    # Sentences

    def _sentences(self) -> list[str]:
        return [*self._opening(), *self._on_largest_effects(), *self._on_other_options()]

    def _size(self) -> str:
        cells = len(self["cells"])
        if self._unit == "matches":
            return say_count(
                "{cells} cells of {n:,} match", "{cells} cells of {n:,} matches", self._count, cells=cells
            )
        return say_count(
            "{cells} cells of {n:,} deal", "{cells} cells of {n:,} deals", self._count, cells=cells
        )

    def _opening(self) -> Iterator[str]:
        yield say("{size}, all from one seed.", size=self._size())
        # With one option, the effects are the differences.
        tested = [self["differences"], self["effects"]] if len(self._options) > 1 else [self["differences"]]
        yield count_of_clear(sum(int(table["clear"].sum()) for table in tested), sum(map(len, tested)))

    def _on_largest_effects(self) -> Iterator[str]:
        by_option = self._largest_effects()
        if by_option and len(self._options) > 1:
            option = by_option[0][0]["option"]
            yield say(
                "{option} has the largest effect. Each effect below is an average over the other options.",
                option=option,
            )
        for rows in by_option:
            each = min(max(MOST_SENTENCES // len(by_option), 1), MOST_SENTENCES_AN_OPTION)
            for row in rows[:each]:
                yield self._on_effect(row)

    def _on_effect(self, row: Row) -> str:
        sentence = say(
            "{measure}: {before} with {first} and {after} with {setting}, a change of {change}.",
            measure=self._label(self._subject(row)),
            before=plain_mean(row, "before"),
            first=setting_text(row["option"], row["against"]),
            after=plain_mean(row, "after"),
            setting=setting_text(row["option"], row["value"]),
            change=figures.figure(row, unit_of_change(row)),
        )
        return capitalised(sentence) if self._is_standard else sentence

    def _on_other_options(self) -> Iterator[str]:
        effects = self["effects"]
        for option in self._options:
            own = effects[effects["option"] == option]
            if reversal := self._on_reversal(option):
                yield reversal
            elif len(own) and (own[["estimate", "low", "high"]] == 0).all(axis=None):
                yield say(
                    "{option} changed none of these measures here. It may matter only with another option, or rarely.",
                    option=option,
                )
            elif not own["clear"].any():
                yield say("{option} has no clear effect; more play might show one.", option=option)
        if self["differences"]["clear"].any() and not effects["clear"].any():
            yield say("That is on average: some single cells do differ clearly from the first.")

    def _on_reversal(self, option: str) -> str | None:
        """A measure that the option raises in some cells and lowers in others, which an average would hide."""
        results = self._as_typed(self["results"])
        found = reversals(results, option, self._options, self._subject_columns)
        if not found:
            return None
        subjects = self._subjects()
        rise, fall = min(found, key=lambda both: subjects.index(self._subject(both[0].after)))
        return say(
            "The effect of {setting} goes both ways: {measure} rises {rise}, but falls {fall}.",
            setting=setting_text(option, rise.after[option]),
            measure=self._label(self._subject(rise.after)),
            rise=self._change_in_words(rise, option),
            fall=self._change_in_words(fall, option),
        )

    def _change_in_words(self, change: Change, option: str) -> str:
        others = [setting_text(other, change.after[other]) for other in self._options if other != option]
        return say(
            "from {before} to {after} with {others}",
            before=figures.cell(change.before, Unit(is_share=change.before["is_share"])),
            after=figures.cell(change.after, Unit(is_share=change.after["is_share"])),
            others=listed(others),
        )

    # Tables

    def _rows(self, table: str, subject: _Subject) -> pd.DataFrame:
        """A table's rows on one subject, with the options' values as text."""
        rows = self[table]
        for column, value in zip(self._subject_columns, subject, strict=True):
            rows = rows[rows[column] == value]
        return rows if table == "effects" else self._as_typed(rows)

    def _as_typed(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with each option's values as text."""
        values = table[self._options].to_dict("list")
        return table.assign(**{option: list(map(value_text, values[option])) for option in self._options})

    def _cells_table(self, subjects: Sequence[_Subject], with_counts: bool) -> TextTable:
        """For each subject, a row for each cell: its result, and its difference from the first cell's."""
        lines = []
        counts = []
        for subject in subjects:
            differences = self._rows("differences", subject).to_dict("records")
            changes = {tuple(row[option] for option in self._options): row for row in differences}
            for place, row in enumerate(self._rows("results", subject).to_dict("records")):
                values = tuple(row[option] for option in self._options)
                change = changes.get(values)
                line = [
                    "" if place else self._label(subject),
                    *values,
                    figures.cell(row, Unit(is_share=row["is_share"])),
                    _change_text(change) if change else "",
                    say("yes") if change and change["clear"] else "",
                ]
                lines.append(line)
                counts.append(figures.whole(row["n"]))
        headings = [say("measure"), *self._options, say("estimate"), say("less the first cell"), say("clear")]
        table = [
            TextColumn(heading, [line[place] for line in lines]) for place, heading in enumerate(headings)
        ]
        return [*table, TextColumn(say("cases"), counts, is_number=True)] if with_counts else table

    def _effects_table(self) -> TextTable:
        return text_table(
            self["effects"],
            unit_of_change,
            game=self.game,
            headings={"option": say("option"), "against": say("in the place of"), "clear": say("clear")},
            cells={"value": lambda row: row["value"]},
            hidden=["before", "after", "is_share", "standardised"],
        )


def _change_text(row: Row) -> str:
    """A difference in a column that mixes units, so that percentage points are named."""
    unit = unit_of_change(row)
    value = figures.amount(row["estimate"], row, unit)
    bounds = figures.interval(row, unit)
    return say("{value} ({bounds})", value=value, bounds=bounds) if bounds else value


def _effects_title() -> str:
    return say("Effects, on average over any other options")
