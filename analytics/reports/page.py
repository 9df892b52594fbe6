"""The studies that fit a dataset, as one page that needs nothing else."""

import base64
import io
import os
from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import jinja2

from analytics.dataset import Dataset, one_dataset
from analytics.presentation.labels import GAMES
from analytics.presentation.section import paragraph
from analytics.presentation.tables import Sheet, basis_for_people
from analytics.stats.samples import DEFAULT_SAMPLE
from analytics.studies.api import NoAnswer, studies_of, study
from analytics.studies.registry import STUDIES
from analytics.studies.result import Study, headlines, sheet
from simulator.dataset.folder import Location
from simulator.errors import InputError
from simulator.files.atomic import text_draft_of
from simulator.files.safe_text import printable
from simulator.language import language, said, say

if TYPE_CHECKING:
    from simulator.bots.kinds import BotsLike

HEADLINES_OF_A_STUDY = 2

_MARK = '<meta name="generator" content="paipu report">'


def report(
    run: Dataset | Location,
    out: str | os.PathLike[str],
    *,
    sample: int = DEFAULT_SAMPLE,
    bots: "BotsLike" = None,
    seed: int = 0,
    workers: int | None = None,
) -> dict[str, Study]:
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
) -> dict[str, Study]:
    """The same for the studies `names`, with the `options` of `study`."""
    studies: dict[str, Study] = {}
    left_out = []
    with text_draft_of(out, "a report", _MARK, ending=".html") as page:
        for name in names:
            try:
                studies[name] = study(name, dataset, **options)
            except NoAnswer as reason:
                left_out.append(reason.args[0])
        if not studies:
            raise InputError(left_out[0])
        folder = os.path.basename(dataset.source.folder.root)
        # That of a study with replays has a row more.
        basis = max((found["basis"] for found in studies.values()), key=len)
        page.write(
            _template().render(
                language=language(),
                title=say("{item}: {fact}", item=GAMES[dataset.game], fact=folder),
                basis=_rows(basis_for_people(basis)),
                chapters=list(map(_chapter, studies.values())),
                left_out=list(map(said, left_out)),
            )
        )
    return studies


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    text = (files("analytics.reports") / "report.html").read_text("utf-8")
    return environment.from_string(text, {"say": say, "rows": _rows})


def _chapter(found: Study) -> dict[str, Any]:
    sections, unanswered = [], []
    defined: set[str] = set()
    for table, section in found._sections.items():
        entry = {"name": table, "question": said(section.question), "table": sheet(found, table)}
        if sentences := section.sentences(found[table], found.game):
            terms = [said(term) for term in section.terms if term not in defined]
            defined.update(section.terms)
            entry |= {"answer": sentences[0], "more": paragraph(sentences[1:]), "terms": paragraph(terms)}
            sections.append(entry | {"image": _image(found, table), "caption": said(section.chart.title)})
        else:
            unanswered.append(entry)
    return {
        "name": found.name,
        "title": said(STUDIES[found.name].title),
        "headlines": dict(list(headlines(found).items())[:HEADLINES_OF_A_STUDY]),
        "notes": list(map(said, found.notes)),
        "sections": sections,
        "unanswered": unanswered,
        "others": {table: sheet(found, table) for table in found if table not in (*found._sections, "basis")},
    }


def _image(found: Study, table: str) -> str:
    image = io.BytesIO()
    found.plot(table).savefig(image, format="png", dpi=180, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()


def _rows(table: Sheet) -> list[tuple[str, ...]]:
    return list(zip(*(column.cells for column in table), strict=True))
