"""The public functions `deal` and `simulate`, which make datasets."""

import os

from simulator.bots.kinds import BotsLike, seated
from simulator.dataset.folder import Folder, Location
from simulator.errors import InputError, whole_number
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.runs.job import HoldLike, kind_and_count, new_job
from simulator.runs.placement import DEFAULT_LISTEN, DEFAULT_TIME_LIMIT, Placement, SchedulerLike
from simulator.runs.runner import write_dataset
from simulator.schema.options import RulesLike
from simulator.sql.conditions import WhereLike


def deal(
    game: str,
    deals: int,
    out: Location,
    *,
    seed: int = 0,
    level: str | int | None = None,
    rules: RulesLike = None,
    hold: HoldLike = None,
    where: WhereLike = None,
    leader: int | str | None = None,
    workers: int | None = None,
    scheduler: SchedulerLike = None,
    progress: bool = True,
) -> str:
    """Deal four hands `deals` times into the dataset `out`, without play, and return its location.

    level: Guandan's level, 2 unless given; "any" draws one for each deal.
    game, seed, rules, hold, where, leader, workers, scheduler, progress: as in `simulate`.

    >>> simulator.deal("guandan", 10, "hands", hold={0: "HR HR"})
    'hands'
    """
    known = game_named(game)
    count = whole_number(Message("the number of deals"), deals)
    level = known.first_level if level is None else level
    job = new_job(
        known, "hands", (), seed=seed, level=level, rules=rules, hold=hold, where=where, leader=leader
    )
    write_dataset(job, count, Folder(out), Placement(workers, scheduler), progress)
    return os.fspath(out)


def simulate(
    game: str,
    *,
    out: Location,
    deals: int | None = None,
    matches: int | None = None,
    hands: Location | None = None,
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
    listen: str = DEFAULT_LISTEN,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: bool = True,
) -> str:
    """Play independent `deals` or whole `matches`, or given `hands`, into the dataset `out`, and return its location.

    The same call resumes an unfinished run and repairs a damaged one; a larger count extends it.

    game: `guandan` or `paoyao`.
    hands: the folder of a dataset. Each of its deals that has four hands is played by itself, or only the first
        `deals`. They keep their ids and rules, and their level, tribute and leader where those are known.
    bots: one for all, two for the teams or four for the seats. `heuristic` by default.
    seed: the same seed gives the same rows.
    level: of every independent Guandan deal. By default one is drawn for each.
    rules: options by name, or the path of a rules file.
    hold: cards that seats are sure to be dealt, such as {0: "HR HR SA"}.
    where: deal only hands that meet an SQL condition on the columns of `hands`, such as
        "0: natural_bombs >= 2". A list or a dict gives conditions for several seats.
    leader: the seat that leads every independent deal. By default one is drawn for each.
    plays: whether to write every turn.
    scheduler: the address of a Dask scheduler, or a client. Otherwise `workers` threads play.
    listen, time_limit: where `remote` waits for its clients, and the seconds that they have for a move.
    progress: whether to show progress on standard error.

    >>> simulator.simulate("paoyao", deals=10, bots="heuristic,greedy", out="run")
    'run'
    """
    known = game_named(game)
    placement = Placement(workers, scheduler, listen, time_limit)
    if hands is not None:
        _check_given_hands(hands, out, matches, hold, where)
        _play_given_hands(
            known,
            Folder(hands),
            Folder(out),
            deals,
            bots=bots,
            seed=seed,
            level=level,
            rules=rules,
            leader=leader,
            plays=plays,
            placement=placement,
            progress=progress,
        )
        return os.fspath(out)
    kind, count = kind_and_count(deals, matches)
    job = new_job(
        known,
        kind,
        seated(known, bots),
        seed=seed,
        level=level,
        rules=rules,
        hold=hold,
        where=where,
        leader=leader,
        plays=plays,
    )
    write_dataset(job, count, Folder(out), placement, progress)
    return os.fspath(out)


def _check_given_hands(
    hands: Location, out: Location, matches: int | None, hold: HoldLike, where: WhereLike
) -> None:
    """Refuse the arguments of `simulate` that do not go with `hands`."""
    if matches is not None:
        raise InputError(
            Message("given hands are played one deal at a time; leave out the number of matches")
        )
    if hold or where:
        raise InputError(Message("given hands cannot be dealt to order; leave out hold and where"))
    if Folder(hands).root == Folder(out).root:
        raise InputError(
            Message("the hands come from {folder}; name a new folder for their play", folder=os.fspath(out))
        )


def _play_given_hands(
    game: Game,
    hands: Folder,
    out: Folder,
    deals: int | None,
    *,
    bots: BotsLike,
    seed: int,
    level: str | int | None,
    rules: RulesLike,
    leader: int | str | None,
    plays: bool,
    placement: Placement,
    progress: bool,
) -> None:
    """Play the first `deals` of the dataset `hands`, or all of them, into `out`."""
    from simulator.runs.given_hands import job_for_hands  # No other run reads a dataset.

    count = None if deals is None else whole_number(Message("the number of deals"), deals)
    job, script = job_for_hands(
        game, hands, count, bots=bots, seed=seed, level=level, rules=rules, leader=leader, plays=plays
    )
    write_dataset(job, len(script), out, placement, progress, script)
