"""The whole path at once: deal, play, study and plot both games."""

import logging
import math
import os
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import simulator
from analytics.dataset import Dataset
from analytics.presentation import labels, terms
from analytics.presentation.passages import Passage
from analytics.presentation.result import Result
from analytics.reports.page import write_report
from analytics.studies.answers import charted_rows
from analytics.studies.api import DEFAULT_SAMPLE, studies_of, study
from simulator.cards import SEATS
from simulator.cores import in_background, worker_count
from simulator.errors import InputError, whole_number
from simulator.files.atomic import draft_of, is_replaceable
from simulator.files.names import checked_path
from simulator.games import GAMES, Game
from simulator.kernels.compiler import compile_together
from simulator.language import Message, language, say, speaking

log = logging.getLogger("paipu")

HEADLINES = {
    "guandan-dealt": ("dealt", "ladder"),
    "guandan-bombs": ("advantage",),
    "guandan-tribute": ("effects", "streaks"),
    "paoyao-dealt": ("dealt", "ladder"),
    "paoyao-bombs": ("advantage",),
    "paoyao-snow": ("offers", "outcomes", "break_even"),
}
"""The first answers: for each study that the demo returns, the tables that it plots."""

_FIRST_ANSWERS = {
    "guandan": (("bombs", "advantage"), ("tribute", "effects")),
    "paoyao": (("bombs", "advantage"), ("snow", "offers"), ("snow", "gain")),
}
"""For each game, the studies and tables whose first sentence the command prints."""

_REPORTED = ("bombs", "tribute", "snow", "hands")
"""The studies in the reports. `luck` would compile and play the other bots too."""

_CHART = Message("a chart")

_DEALS_IN_A_MATCH = 8
"""So many in Paoyao, and more on average in Guandan."""
_HANDS_PER_PLAYED_DEAL = 10


def demo(
    out: str | os.PathLike[str] = "data/demo",
    *,
    deals: int = 100_000,
    workers: int | None = None,
    progress: bool = True,
) -> dict[str, Result]:
    """Play `deals` deals or more of each game, deal ten times as many hands, and study them all.

    The folder `out` gets the datasets, a report for each game and the first answers as pictures. Running it again
    reuses the datasets. `workers` and `progress` are as in `simulator.simulate`.

    >>> studies = analytics.demo("demo", deals=1000, progress=False)
    >>> "tribute" in studies["guandan-tribute"].findings["effects"].lower()
    True
    """
    if "://" in checked_path(Message("the demo's folder"), out):
        raise InputError(
            Message(
                "the demo writes to a folder on this machine, and {out} is none", out=repr(os.fspath(out))
            )
        )
    deals = whole_number(Message("the number of deals"), deals, least=1000)
    folder = Path(out).expanduser()
    if folder.is_file():
        raise InputError(Message("{folder} is a file; name a folder", folder=folder))
    _check_outputs(folder)
    first, *others = GAMES
    cores = worker_count(workers)
    cores_each = max(cores // len(GAMES), 1)
    # With no limit, a game may use the cores that the others leave idle.
    threads = None if workers is None else cores_each
    work = partial(_one_game, folder=folder, deals=deals, cores=cores_each, workers=threads, words=language())
    # Much of a study and all drawing keep only one core busy, so the games go side by side.
    with ExitStack() as stack:
        elsewhere = {
            game: stack.enter_context(in_background(partial(work, game, progress=False)))
            for game in others
            if cores >= len(GAMES)
        }
        studies = work(first, progress=progress)
        for game in others:
            if game in elsewhere and progress:
                _say_studying(game.name)
            found = elsewhere[game]() if game in elsewhere else None
            studies |= found or work(game, progress=progress)
    return studies


def _one_game(
    game: Game, *, folder: Path, deals: int, cores: int, workers: int | None, words: str, progress: bool
) -> dict[str, Result]:
    """Compile on `cores` cores, play, study and plot one game, in the language `words`. Return its studies."""
    with speaking(words):
        compile_together(
            [game.engine.deal_hands, game.engine.play, game.heuristic.bot, game.fewest_plays], cores
        )
        found = _play_and_study(game.name, folder, deals, workers, progress)
        studies = {f"{game.name}-{name}": result for name, result in found.items()}
        for name, result in studies.items():
            for table in HEADLINES.get(name, ()):
                with draft_of(_chart_file(folder, name, table), _CHART) as draft:
                    result.plot(table).savefig(draft, format="png")
    return studies


def _play_and_study(
    game: str, folder: Path, deals: int, workers: int | None, progress: bool
) -> dict[str, Result]:
    """Make one game's two datasets and its report, and return its studies by name."""
    dealt = folder / f"{game}-hands"
    played = folder / f"{game}-matches"
    hands = deals * _HANDS_PER_PLAYED_DEAL
    matches = math.ceil(deals / _DEALS_IN_A_MATCH)
    simulator.deal(game, deals=math.ceil(hands / SEATS), out=dealt, workers=workers, progress=progress)
    simulator.simulate(game, matches=matches, out=played, workers=workers, progress=progress)
    if progress:
        _say_studying(game)
    of_dealt_hands = study("bombs", dealt, workers=workers)
    sample = min(max(deals // 20, 200), DEFAULT_SAMPLE)
    names = [name for name in _REPORTED if name in studies_of(game)]
    with Dataset([played], workers=workers) as run:
        reported = write_report(run, folder / f"{game}.html", names, sample=sample, workers=workers)
    return {"dealt": of_dealt_hands, **reported}


def _say_studying(game: str) -> None:
    log.warning(
        say(
            "Studying {game}, which plays samples of the deals again under other rules",
            game=labels.GAMES[game],
        )
    )


def _chart_file(folder: Path, study_name: str, table: str) -> Path:
    return folder / "plots" / f"{study_name}-{table}.png"


def _check_outputs(folder: Path) -> None:
    """Refuse, before any work, a folder with reports or charts that the demo may not replace."""
    kinds = {folder / f"{game.name}.html": Message("a report") for game in GAMES}
    for name, tables in HEADLINES.items():
        kinds |= {_chart_file(folder, name, table): _CHART for table in tables}
    if changed := [path.name for path, kind in kinds.items() if not is_replaceable(path, kind)]:
        raise InputError(
            Message(
                "{folder} holds files that are not exactly as paipu wrote them here: {names};"
                " remove them, or name a new folder",
                folder=folder,
                names=", ".join(changed),
            )
        )


def demo_answer(studies: dict[str, Result], everything: bool) -> list[Passage]:
    """A few sentences on each game, and the table of what tribute causes. Or each study's answer."""
    passages = []
    if everything:
        for name, found in studies.items():
            passages += [Passage(f"[{name}]"), *found.answer(everything=True)]
        return passages
    for game, answers in _FIRST_ANSWERS.items():
        basis = dict(studies[f"{game}-bombs"]["basis"].to_numpy())
        title = say(
            "{game}: {dataset}, by {players}",
            game=labels.GAMES[game],
            dataset=basis["dataset"],
            players=basis["players"],
        )
        sentences = []
        for name, table in answers:
            found = studies[f"{game}-{name}"]
            sentences += [f"- {text}" for text in found.sentences(table)[:1]]
        passages.append(Passage(title, sentences))
    tribute, snow = studies["guandan-tribute"], studies["paoyao-snow"]
    meanings = [terms.tribute(tribute.setting), terms.snow(snow.setting), say("Brackets hold 95% intervals.")]
    return [*passages, charted_rows(tribute, "effects"), Passage("", meanings)]
