"""The studies that fit a dataset, as one page that needs nothing else."""

import base64
import io
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import jinja2

from analytics.dataset import Dataset, one_dataset
from analytics.presentation.labels import GAMES
from analytics.presentation.passages import paragraph, rows_of
from analytics.presentation.result import Result
from analytics.presentation.tables import basis_table
from analytics.reports.html_tables import html_columns
from analytics.stats.samples import DEFAULT_SAMPLE
from analytics.studies.answers import headlines, tables_without_words, whole_table
from analytics.studies.api import NoAnswer, studies_of, study
from analytics.studies.registry import STUDIES
from simulator.dataset.folder import Location
from simulator.errors import InputError
from simulator.files.atomic import text_draft_of
from simulator.files.safe_text import printable
from simulator.language import Message, language, said, say

if TYPE_CHECKING:
    from simulator.bots.kinds import BotsLike

HEADLINES_OF_A_STUDY = 2


def report(
    run: Dataset | Location,
    out: str | os.PathLike[str],
    *,
    sample: int = DEFAULT_SAMPLE,
    bots: "BotsLike" = None,
    seed: int = 0,
    workers: int | None = None,
) -> dict[str, Result]:
    """Write the studies that fit the dataset `run` to the page `out`, and return them by name.

    An earlier report at `out` is replaced; any other file is left alone. `sample`, `bots`, `seed` and `workers`
    are as in `study`.

    >>> list(analytics.report(simulator.deal("paoyao", 50, "dealt", progress=False), "dealt.html"))
    ['bombs']
    """
    with one_dataset(run, workers) as dataset:
        names = [name for name in studies_of(dataset.game) if STUDIES[name].in_report]
        return write_report(dataset, out, names, sample=sample, bots=bots, seed=seed, workers=workers)


def write_report(
    dataset: Dataset, out: str | os.PathLike[str], names: Sequence[str], **options: Any
) -> dict[str, Result]:
    """Write the studies `names` to the page `out`, with the `options` of `study`, and return them by name."""
    studies: dict[str, Result] = {}
    left_out = []
    with text_draft_of(out, Message("a report"), ending=".html") as page:
        for name in names:
            try:
                studies[name] = study(name, dataset, **options)
            except NoAnswer as reason:
                left_out.append(reason.args[0])
        if not studies:
            raise InputError(left_out[0])
        folder = os.path.basename(dataset.source.folder.root)
        page.write(
            _template().render(
                language=language(),
                title=say("{item}: {fact}", item=GAMES[dataset.game], fact=folder),
                basis=_shared_facts(list(studies.values())),
                has_stand_ins=any(found.setting.stand_ins for found in studies.values()),
                chapters=[_chapter(found) for found in studies.values()],
                left_out=[said(reason) for reason in left_out],
            )
        )
    return studies


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analytics.reports", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    return environment.get_template("report.html", globals={"say": say})


def _shared_facts(studies: list[Result]) -> list[tuple[str, ...]]:
    """The rows of `basis` that are the dataset's. Each chapter says what bots played for it."""
    basis = studies[0]["basis"]
    return rows_of(basis_table(basis[basis["item"] != "replays"]))


def _chapter(found: Result) -> dict[str, Any]:
    """What the template shows of a study."""
    answered, unanswered = [], []
    defined: set[str] = set()
    for table, section in found.sections.items():
        entry = _table_entry(found, table) | {"question": said(section.question)}
        sentences = found.sentences(table)
        if not sentences:
            unanswered.append(entry)
            continue
        definitions = section.definitions(found.setting)
        entry |= {
            "answer": sentences[0],
            "more": paragraph(sentences[1:]),
            "terms": paragraph(text for text in definitions if text not in defined and text not in sentences),
            "image": _image(found, table),
            "caption": said(section.chart.title),
        }
        answered.append(entry)
        defined.update(definitions)
    basis = found["basis"]
    return {
        "name": found.name,
        "title": said(STUDIES[found.name].title),
        "headlines": dict(list(headlines(found).items())[:HEADLINES_OF_A_STUDY]),
        "replays": rows_of(basis_table(basis[basis["item"] == "replays"])),
        "notes": [said(note) for note in found.notes],
        "sections": answered,
        "unanswered": unanswered,
        "others": [_table_entry(found, table) for table in tables_without_words(found)],
    }


def _table_entry(found: Result, table: str) -> dict[str, Any]:
    """What the template shows of any table: its cells, its query, and who played if not the players."""
    return {
        "name": table,
        "columns": html_columns(whole_table(found, table)),
        "query": found.queries.get(table, "").splitlines(),
        "more": found.setting.caveat(table),
    }


def _image(found: Result, table: str) -> str:
    """A table's chart as a PNG in base 64."""
    image = io.BytesIO()
    found.plot(table).savefig(image, format="png", dpi=180, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()
