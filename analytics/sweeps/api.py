"""The public function `sweep`, which checks a grid, plays it and measures it."""

from collections.abc import Sequence
from functools import partial

from analytics.presentation.sweeps import SweepResult
from analytics.source import checked_source
from analytics.stats.questions import check_keys, keys_of
from analytics.studies.measures import notes_on_measures, reference_team, standard_questions
from analytics.sweeps.grid import VaryLike, cells_of
from analytics.sweeps.playing import play_cells, unfinished_cells
from analytics.sweeps.tables import OWN_COLUMNS, check_questions, sweep_tables
from simulator.bots.kinds import BotsLike
from simulator.dataset.folder import Folder, Location
from simulator.games import game_named
from simulator.runs.job import HoldLike, kind_and_count, new_job
from simulator.runs.placement import Placement, SchedulerLike
from simulator.schema.options import RulesLike
from simulator.sql.conditions import WhereLike


def sweep(
    game: str,
    vary: VaryLike,
    *,
    out: Location,
    deals: int | None = None,
    matches: int | None = None,
    query: str | None = None,
    by: str | Sequence[str] = (),
    chart: str | Sequence[str] = (),
    bots: BotsLike = None,
    seed: int = 0,
    level: str | int | None = None,
    rules: RulesLike = None,
    hold: HoldLike = None,
    where: WhereLike = None,
    leader: int | str | None = None,
    plays: bool = True,
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    progress: bool = True,
) -> SweepResult:
    """Play every combination of the values in `vary` from one seed, and compare these cells.

    Returns the tables `results`, `differences` (each other cell less the first), `effects` (each value less its
    option's first, on average over the other options) and `cells`. `.plot()` draws them. The same call resumes,
    and more values or a larger count extend the sweep.

    vary: the values of each rule option, or of `bots`, such as {"tribute": [True, False]}.
    out: the folder that gets a dataset for each cell. `analytics.open(out)` opens them together.
    deals, matches: how many each cell plays.
    query, by: your own measures, as in `estimate`, in the place of those in docs/sweeps.md.
    chart: the measures that `.plot()` draws, in the place of those that move most.
    rules: the options that all cells share. A varied one goes on top.
    game, bots, seed, level, hold, where, leader, plays, workers, scheduler, progress: as in `simulator.simulate`.

    >>> found = analytics.sweep("paoyao", {"deals_per_match": [2, 3]}, matches=40, bots="greedy", out="lengths")
    >>> found["differences"].query("measure == 'deals_a_match'")[["deals_per_match", "estimate", "clear"]]
        deals_per_match  estimate  clear
    ...               3       1.0   True
    """
    known = game_named(game)
    kind, count = kind_and_count(deals, matches)
    cells = cells_of(known, vary, rules, bots, in_matches=kind == "matches")
    keys = keys_of(by)
    check_keys(keys, query, (*cells[0].values, *OWN_COLUMNS))
    placement = Placement(workers, scheduler)
    job_of = partial(
        new_job, known, kind, seed=seed, level=level, hold=hold, where=where, leader=leader, plays=plays
    )
    jobs = {cell.name: job_of(cell.bots, rules=cell.rules) for cell in cells}
    recipes = [job.recipe for job in jobs.values()]
    team = reference_team(recipes)
    questions = standard_questions(known, {"hands", "deals", kind}, team) if query is None else [query]
    charted = [chart] if isinstance(chart, str) else list(chart)

    home = Folder(out)
    unfinished = unfinished_cells(home, jobs, count)
    if unfinished and (query is not None or charted):
        check_questions(questions, keys, charted, home, recipes)
    play_cells(home, jobs, count, unfinished, placement, progress)

    sources = [checked_source(home.subfolder(name).shown) for name in jobs]
    tables = sweep_tables(cells, sources, questions, keys, workers)
    measures = set(tables["results"]["measure"]) if query is None else set()
    notes = notes_on_measures(measures, [recipe.rules for recipe in recipes], team)
    return SweepResult(
        known.name,
        tables,
        notes,
        count,
        kind,
        is_standard=query is None,
        charted=charted,
        team=team.name if team else "",
    )
