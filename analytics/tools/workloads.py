"""What the benchmark times, and against what."""

import logging
import random
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import analytics
import simulator
from analytics.tools.remote_bench import play_remote
from simulator.games import GAMES
from simulator.language import say

log = logging.getLogger("paipu")

FEWEST_DEALS = 200
_FEWEST_IN_BULK = 500
"""Fewer deals than this would go through the referee one by one, and not through the engine."""
_RECORD = "deals.paipu"
BOMB_OR_NOT = "holder_left = 4 and holder % 2 <> seat % 2", "ladder", "not:ladder"
"""The what-if that is timed: its condition and its two choices."""
_SWEPT_RULES: dict[str, dict[str, list[object]]] = {
    "guandan": {"tribute": [True, False], "a_failures": [0, 3]},
    "paoyao": {"failed_snow_score": [1, -2], "pass_locks_out": [False, True]},
}
_DEALS_A_SWEPT_MATCH = {"guandan": 48, "paoyao": 32}
"""About how many deals one match takes in all four cells together."""


@dataclass
class Work:
    """Something to time. `do(deals, folder)` deals, plays or reads so many deals, and may write to the folder."""

    name: str
    do: Callable[[int, Path], object]
    clock: Callable[[], float] = time.process_time
    deals: int = 4000
    rates: list[float] = field(default_factory=list)
    bytes_per_deal: float = 0

    def measure(self) -> float:
        """Do the work once, and return its deals a second."""
        with tempfile.TemporaryDirectory(prefix="paipu-bench-") as folder:
            began = self.clock()
            self.do(self.deals, Path(folder))
            # Windows counts processor time in ticks, and a tiny trial may take none.
            rate = self.deals / max(self.clock() - began, 1e-3)
            self.bytes_per_deal = sum(f.stat().st_size for f in Path(folder).rglob("*.parquet")) / self.deals
        return rate


class Comparison(NamedTuple):
    """Some work, and what it is compared with. `target` is the most times the baseline's cost that we aim at."""

    work: Work
    baseline: Work | None = None
    target: float | None = None


def simulation_speeds() -> list[Comparison]:
    """Dealing and playing, against OpenSpiel, NumPy and each other. Their sizes are still to be fitted to the time."""
    comparisons = []
    open_spiel = _open_spiel()
    for bot in ("greedy", "heuristic"):
        for game in GAMES:
            baseline = Work("OpenSpiel dou_dizhu", open_spiel, deals=500) if open_spiel else None
            comparisons.append(Comparison(_playing(game.name, bot), baseline))
    for game in GAMES:
        comparisons.append(Comparison(_dealing(game.name), Work("NumPy permuted", _shuffle)))
    for bot in ("greedy", "heuristic"):
        two = Work(
            f"guandan {bot}, 2 workers by the clock", partial(_simulate, "guandan", bot, 2), time.perf_counter
        )
        one = Work(
            f"guandan {bot}, 1 worker by the clock", partial(_simulate, "guandan", bot, 1), time.perf_counter
        )
        comparisons.append(Comparison(two, one))
    for game in GAMES:
        comparisons.append(Comparison(_playing(game.name, "expert", 500), _playing(game.name, "heuristic")))
    return comparisons


def analysis_costs(home: Path, scale: float) -> list[Comparison]:
    """Reading Guandan datasets, against making them. Sizes are fixed, times `scale`. The datasets go in `home`."""

    def size(deals: int, least: int = FEWEST_DEALS) -> int:
        return max(round(deals * scale), least)

    def made_by(work: Work) -> Path:
        folder = home / f"{work.name} {work.deals}"
        if not folder.exists():
            work.do(work.deals, folder)
        return folder

    def reading(name: str, read: Callable[[Path], object], maker: Work) -> Work:
        dataset = made_by(maker)
        return Work(name, lambda deals, folder: read(dataset), deals=maker.deals)

    study_bombs = partial(analytics.study, "bombs", workers=1)
    playing = _playing("guandan", "greedy", size(50_000))
    playing_ten_times = _playing("guandan", "greedy", 10 * playing.deals)
    dealing = _dealing("guandan", size(400_000))
    study_played = reading("study bombs on played deals", study_bombs, playing)
    study_dealt = reading("study bombs on dealt hands", study_bombs, dealing)
    study_ten_times = reading("study bombs at ten times the size", study_bombs, playing_ten_times)
    dealing_many = _dealing("guandan", size(1_000_000))
    fairness = reading("study fairness", partial(analytics.study, "fairness", workers=1), dealing_many)

    playing_well = _playing("guandan", "heuristic", size(10_000))
    reading_hands = reading("hand at every turn", _read_hands, playing_well)
    hands_of_few = reading(
        "hand at every turn of greedy", _read_hands, _playing("guandan", "greedy", size(5_000))
    )
    hands_of_many = reading(
        "hand at ten times the size", _read_hands, _playing("guandan", "greedy", 10 * hands_of_few.deals)
    )
    one_deal = replace(reading("one deal's turns", _read_one_deal, playing_ten_times), deals=1)

    playing_to_verify = _playing("guandan", "greedy", size(20_000, _FEWEST_IN_BULK))
    verifying = reading("verify", partial(analytics.verify, workers=1), playing_to_verify)

    turns = size(10_000)
    # About one deal in three has a turn that the what-if picks.
    with_turns = made_by(_playing("guandan", "heuristic", 4 * turns))
    what_if = Work("what-if, by the turn", partial(_what_if, with_turns), deals=turns)

    playing_best = _playing("guandan", "expert", size(4_000))
    annotating = Work(
        "annotate",
        partial(_annotate, made_by(_playing("guandan", "heuristic", playing_best.deals))),
        deals=playing_best.deals,
    )

    records = size(5_000, _FEWEST_IN_BULK)
    to_export = made_by(_playing("guandan", "greedy", records))
    _export(to_export, records, home)
    return [
        Comparison(study_played, playing, target=1),
        Comparison(study_dealt, dealing, target=3),
        Comparison(study_ten_times, replace(study_played, rates=[]), target=11),
        Comparison(reading_hands, playing_well, target=1),
        Comparison(hands_of_many, hands_of_few, target=11),
        Comparison(one_deal),
        Comparison(verifying, playing_to_verify, target=10),
        Comparison(what_if, _playing("guandan", "heuristic", turns), target=3),
        Comparison(annotating, playing_best, target=2.5),
        Comparison(fairness, dealing_many, target=3),
        *(_sweeping(game, size(2000 * deals)) for game, deals in _DEALS_A_SWEPT_MATCH.items()),
        Comparison(Work("export", partial(_export, to_export), deals=records)),
        Comparison(Work("import", partial(_import, home / _RECORD), deals=records)),
        Comparison(Work("remote", _play_remote, deals=size(60, 2))),
    ]


def _playing(game: str, bot: str, deals: int = Work.deals) -> Work:
    return Work(f"{game} {bot}", partial(_simulate, game, bot, 1), deals=deals)


def _dealing(game: str, deals: int = Work.deals) -> Work:
    return Work(f"{game} deal", partial(_deal, game), deals=deals)


def _simulate(game: str, bot: str, workers: int, deals: int, folder: Path) -> None:
    simulator.simulate(game, deals=deals, bots=bot, out=folder, workers=workers, progress=False)


def _deal(game: str, deals: int, folder: Path) -> None:
    simulator.deal(game, deals, folder, workers=1, progress=False)


def _sweeping(game: str, deals: int) -> Comparison:
    return Comparison(
        Work(f"{game} sweep of four cells", partial(_sweep, game), deals=deals),
        Work("the four cells one by one", partial(_simulate_cells, game), deals=deals),
        target=1.2,
    )


def _sweep(game: str, deals: int, folder: Path) -> None:
    matches = deals // _DEALS_A_SWEPT_MATCH[game]
    analytics.sweep(game, _SWEPT_RULES[game], matches=matches, out=folder, workers=1, progress=False)


def _simulate_cells(game: str, deals: int, folder: Path) -> None:
    matches = deals // _DEALS_A_SWEPT_MATCH[game]
    for number, values in enumerate(product(*_SWEPT_RULES[game].values())):
        rules = dict(zip(_SWEPT_RULES[game], values, strict=True))
        out = folder / str(number)
        simulator.simulate(game, matches=matches, rules=rules, out=out, workers=1, progress=False)


def _read_hands(dataset: Path) -> None:
    with analytics.open(dataset, workers=1) as run:
        run.sql("select sum(strlen(hand)) from positions").fetchall()


def _read_one_deal(dataset: Path) -> None:
    with analytics.open(dataset, workers=1) as run:
        run.sql("from positions where deal_id = 100").fetchall()


def _what_if(dataset: Path, turns: int, folder: Path) -> None:
    found = analytics.what_if(dataset, *BOMB_OR_NOT, sample=turns, workers=1)
    assert found["difference"]["n"][0] == turns


def _annotate(dataset: Path, deals: int, folder: Path) -> None:
    # On a copy, since a second run would find nothing to do.
    copy = shutil.copytree(dataset, folder / dataset.name)
    analytics.annotate(copy, workers=1, progress=False)


def _export(dataset: Path, deals: int, folder: Path) -> None:
    analytics.export(dataset, folder / _RECORD, workers=1)


def _import(record: Path, deals: int, folder: Path) -> None:
    simulator.import_records(record, folder, workers=1)


def _play_remote(deals: int, folder: Path) -> None:
    level = log.level
    log.setLevel(logging.ERROR)  # The server announces every client.
    try:
        play_remote(deals, folder)
    finally:
        log.setLevel(level)


def _shuffle(deals: int, folder: Path) -> None:
    """Shuffle two packs for each deal with NumPy."""
    # In place, in the cache, and on 64-bit integers: the fastest that `permuted` gets.
    generator = np.random.default_rng(0)
    packs = np.tile(np.arange(108), (500, 1))
    for start in range(0, deals, len(packs)):
        generator.permuted(packs[: deals - start], axis=1, out=packs[: deals - start])


def _open_spiel() -> Callable[[int, Path], None] | None:
    """Random play of OpenSpiel's Dou Dizhu as a `Work.do`, or None if OpenSpiel is not installed."""
    try:
        import pyspiel
    except ImportError:
        log.warning(
            say("OpenSpiel is not installed, so its ratios are left out. paipu's extra `bench` installs it.")
        )
        return None
    game = pyspiel.load_game("dou_dizhu")
    choice = random.Random(0).choice

    def play(deals: int, folder: Path) -> None:
        for _ in range(deals):
            state = game.new_initial_state()
            while not state.is_terminal():
                state.apply_action(choice(state.legal_actions()))

    return play
