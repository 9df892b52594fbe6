"""The studies that fit a dataset, as one page that needs nothing else."""

import base64
import io
import os
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import jinja2

from analytics.dataset import Dataset, one_dataset
from analytics.presentation.labels import GAMES
from analytics.presentation.passages import paragraph, rows_of
from analytics.presentation.result import Result
from analytics.presentation.tables import basis_table
from analytics.reports.club import players_sections, who_played
from analytics.reports.html_tables import html_columns
from analytics.stats.samples import DEFAULT_SAMPLE
from analytics.studies.answers import headlines, tables_without_words, whole_table
from analytics.studies.api import NoAnswer, studies_of, study
from analytics.studies.basis import basis
from analytics.studies.context import study_context
from analytics.studies.registry import STUDIES
from simulator.dataset.folder import Location
from simulator.errors import InputError
from simulator.files.atomic import text_draft_of
from simulator.files.safe_text import printable
from simulator.language import Message, language, said, say

if TYPE_CHECKING:
    from simulator.bots.kinds import BotsLike

HEADLINES_OF_A_STUDY = 2
_PLAYERS = "players"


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

    For imported records it opens with the players. An earlier report at `out` is replaced; any other file is left
    alone. `sample`, `bots`, `seed` and `workers` are as in `study`.

    >>> list(analytics.report(simulator.deal("paoyao", 50, "dealt", progress=False), "dealt.html"))
    ['bombs']
    """
    with one_dataset(run, workers) as dataset:
        names = [name for name in studies_of(dataset.game) if STUDIES[name].in_report]
        if _has_doubtful_dealer(dataset):
            names.insert(0, "fairness")
        if is_clubs(dataset) and (dataset.row_count("deals") or dataset.row_count("sides")):
            names.insert(0, _PLAYERS)
        return write_report(dataset, out, names, sample=sample, bots=bots, seed=seed, workers=workers)


def write_report(
    dataset: Dataset, out: str | os.PathLike[str], names: Sequence[str], **options: Any
) -> dict[str, Result]:
    """Write the studies `names` to the page `out`, with the `options` of `study`, and return them by name."""
    studies: dict[str, Result] = {}
    left_out: dict[str, Message] = {}
    is_club = is_clubs(dataset)
    with text_draft_of(out, Message("a report"), ending=".html") as page:
        for name in names:
            try:
                studies[name] = study(name, dataset, **options)
            except NoAnswer as reason:
                left_out[name] = reason.args[0]
        if not studies and not is_club:
            raise InputError(next(iter(left_out.values())))
        chapters = [_chapter(found, is_club) for name, found in studies.items() if name != _PLAYERS]
        folder = os.path.basename(dataset.source.folder.root)
        page.write(
            _template().render(
                language=language(),
                title=say("{item}: {fact}", item=GAMES[dataset.game], fact=folder),
                club=_club_opening(studies, left_out) if is_club else None,
                basis=_shared_facts(dataset, names_players=_PLAYERS not in studies),
                has_stand_ins=any(found.setting.stand_ins for found in studies.values()),
                chapters=[chapter for chapter in chapters if chapter["sections"] or not is_club],
                left_out=[] if is_club else [said(reason) for reason in left_out.values()],
            )
        )
    return studies


def is_clubs(dataset: Dataset) -> bool:
    """Whether the report is for the people whose records these are, and not for somebody who runs simulations."""
    return dataset.source.recipe.kind == "imported"


def _has_doubtful_dealer(dataset: Dataset) -> bool:
    """Whether it has hands that somebody else dealt, or that were shuffled as by hand."""
    recipe = dataset.source.recipe
    return recipe.is_shuffled_by_hand or (recipe.kind == "imported" and dataset.row_count("hands") > 0)


def notes_for(found: Result, is_club: bool) -> list[str]:
    """A study's notes. A club gets none that are technical."""
    return [note for note in found.notes if not (is_club and note in found.technical_notes)]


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


def _club_opening(studies: dict[str, Result], left_out: dict[str, Message]) -> dict[str, Any]:
    """What the template shows before the findings."""
    if _PLAYERS in left_out:
        reasons = left_out[_PLAYERS].values["reasons"]
        return {"who": say("There are no standings: {reasons}.", reasons=reasons), "sections": []}
    if _PLAYERS not in studies:
        return {"who": "", "sections": []}
    players = studies[_PLAYERS]
    return {
        "who": paragraph(who_played(players)),
        "sections": players_sections(players),
        "image": _image(players, "ratings"),
        "caption": said(players.sections["ratings"].chart.title),
    }


def _shared_facts(dataset: Dataset, names_players: bool) -> list[tuple[str, ...]]:
    """What deals, players and rules the dataset has. Each chapter says what bots played for it."""
    with study_context(dataset) as context:
        facts = basis(context)
    return rows_of(basis_table(facts if names_players else facts[facts["item"] != "players"]))


def _chapter(found: Result, is_club: bool) -> dict[str, Any]:
    """What the template shows of a study. A club sees only the questions that have an answer."""
    answered, unanswered = [], []
    defined: set[str] = set()
    for table, section in found.sections.items():
        entry = _table_entry(found, table, is_club) | {"question": said(section.question)}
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
    facts = found["basis"]
    answers = headlines(found) or {entry["name"]: entry["answer"] for entry in answered}
    return {
        "name": found.name,
        "title": said(STUDIES[found.name].title),
        "headlines": dict(list(answers.items())[:HEADLINES_OF_A_STUDY]),
        "replays": rows_of(basis_table(facts[facts["item"] == "replays"])),
        "notes": [said(note) for note in notes_for(found, is_club)],
        "sections": answered,
        "unanswered": [] if is_club else unanswered,
        "others": []
        if is_club
        else [_table_entry(found, table, is_club) for table in tables_without_words(found)],
    }


def _table_entry(found: Result, table: str, is_club: bool) -> dict[str, Any]:
    """What the template shows of any table: its cells, its query, and who played if not the players."""
    return {
        "name": table,
        "columns": html_columns(whole_table(found, table)),
        "query": [] if is_club else found.queries.get(table, "").splitlines(),
        "more": found.setting.caveat(table),
    }


def _image(found: Result, table: str) -> str:
    """A table's chart as a PNG in base 64."""
    image = io.BytesIO()
    with warnings.catch_warnings():
        # No font has the emoji in some players' names. The table beside the chart shows them.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        found.plot(table).savefig(image, format="png", dpi=180, metadata={"Software": None})
    return base64.b64encode(image.getvalue()).decode()
