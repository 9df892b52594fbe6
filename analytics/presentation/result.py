"""What every analysis returns: named tables, and what they say in words and charts."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from analytics.presentation.passages import Passage, as_html, as_text, paragraph
from analytics.presentation.section import Section
from analytics.presentation.setting import Setting
from simulator.errors import unknown
from simulator.language import Message, said, say

if TYPE_CHECKING:
    from IPython.lib.pretty import RepresentationPrinter
    from matplotlib.figure import Figure

Answer = Callable[["Result", bool], list[Passage]]
"""Puts a result into words, in the current language. The flag asks for every table."""


class Result(dict[str, pd.DataFrame]):
    """A dict of DataFrames by name. Printed, or as a notebook cell's value, it is the answer in words.

    Paipu's functions make it, with its `name`, its `game`, its `tables` and its `notes`. `answer` words it,
    `sections` give single tables their findings and charts under a `setting`, `queries` are the SQL behind the
    tables, and `replay` makes the replay of a review. Some notes are `technical_notes`.

    >>> found = analytics.study("bombs", simulator.deal("paoyao", 50, "dealt", progress=False))
    >>> list(found.findings)
    ['dealt', 'number_dealt', 'ladder']
    """

    def __init__(
        self,
        name: str,
        game: str,
        tables: Mapping[str, pd.DataFrame],
        notes: Iterable[str],
        *,
        answer: Answer | None = None,
        sections: Mapping[str, Section] | None = None,
        setting: Setting | None = None,
        queries: Mapping[str, str] | None = None,
        replay: Callable[[], Any] | None = None,
        technical_notes: Iterable[str] = (),
    ) -> None:
        super().__init__(tables)
        self.name = name
        self.game = game
        self.notes = list(notes)
        """What was left out and what to run for it, and anything else to bear in mind."""
        self.technical_notes = list(technical_notes)
        """Those of the notes that name tables or advise a run, which a club's report does without."""
        self.queries = {table: query for table, query in (queries or {}).items() if table in tables}
        """The SQL behind each table that has some. Its opening comment says how the table follows from it."""
        self.sections = {table: section for table, section in (sections or {}).items() if table in tables}
        self.setting = setting or Setting(game)
        self._answer = answer
        self._replay = replay

    def answer(self, everything: bool = False) -> list[Passage]:
        """The answer as the command prints it. With `everything`, every table follows."""
        return self._answer(self, everything) if self._answer else []

    @property
    def findings(self) -> dict[str, str]:
        """What each table of a study shows, in words."""
        too_few = say("There are too few deals to say.")
        return {table: paragraph(self.sentences(table)) or too_few for table in self.sections}

    def sentences(self, table: str) -> list[str]:
        """A table's finding, sentence by sentence. The first makes sense alone. Too few deals give none."""
        sentences = self.sections[table].sentences(self[table], self.setting)
        if sentences and (caveat := self.setting.caveat(table)):
            sentences[0] = paragraph([sentences[0], caveat])
        return sentences

    def plot(self, table: str) -> "Figure":
        """The chart of a study's table. It shows itself in a notebook, and has `.savefig(path)`."""
        from analytics.presentation.drawing import draw_section

        if table not in list(self.sections):
            raise unknown(Message("chart"), table, self.sections)
        return draw_section(self.sections[table], self[table], self.setting, self.setting.caveat(table))

    @cached_property
    def replay(self) -> Any:
        """A review's replay, as `analytics.show` gives one: of the deal with the worst mistake, or the first.

        Other results have None.
        """
        return self._replay() if self._replay else None

    def __missing__(self, table: str) -> pd.DataFrame:
        raise KeyError(" ".join([f"{unknown(Message('table'), table, self)}.", *self.notes]))

    def __repr__(self) -> str:
        kind = f"{self.name} study" if self.sections else self.name
        return f"<{kind} of {self.game} with the tables {', '.join(self)}>"

    def __str__(self) -> str:
        return as_text(self._answer_with_notes()) or repr(self)

    def _repr_pretty_(self, printer: "RepresentationPrinter", cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str | None:
        html = as_html(self._answer_with_notes())
        # A replay that has been made costs nothing more to show.
        if vars(self).get("replay"):
            html += self.replay._repr_html_()
        return html or None

    def _answer_with_notes(self) -> list[Passage]:
        return [*self.answer(), Passage("", [said(note) for note in self.notes])]


Study = Result
"""The name under which the manual knows a study's result."""
