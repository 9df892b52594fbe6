"""Playing a dataset's deals again from the start, with other rules or bots."""

from dataclasses import replace

import numpy as np

from simulator.bots.kinds import BotsLike, bot_from_manifest, seated
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import ForcedSnow, Recipe
from simulator.errors import InputError, unknown
from simulator.games import game_named
from simulator.language import Message
from simulator.rules.settings import options_of
from simulator.runs.job import Job
from simulator.runs.placement import Placement
from simulator.runs.runner import write_dataset
from simulator.schema.options import Rules, RulesLike

_SNOWS: dict[str, ForcedSnow] = {"always": "always", "never": "never", "bots": None}


def replay_job(
    source: Recipe, rules: RulesLike, bots: BotsLike, snow: str | None, plays: bool, folder: Folder
) -> Job:
    """The job that replays the dataset in `folder`. What is not given stays as in its recipe, `source`."""
    game = game_named(source.game)
    if snow is not None and snow not in _SNOWS:
        raise unknown(Message("answer to snow"), snow, _SNOWS)
    if bots is None and not source.bots:
        raise InputError(Message("no bots played these deals; name the bots to play them"))
    players = (
        tuple(bot_from_manifest(game, bot, folder) for bot in source.bots)
        if bots is None
        else seated(game, bots)
    )
    recipe = replace(
        source,
        kind="replayed",
        rules=rules_of_replay(source, rules).as_dict(),
        engine_version=game.engine_version,
        bots=[bot.described() for bot in players],
        plays=plays,
        forced_snow=source.forced_snow if snow is None else _SNOWS[snow],
        hands_digest=None,
    )
    return Job(recipe, players)


def rules_of_replay(source: Recipe, rules: RulesLike) -> Rules:
    """The rules of a dataset with `rules` laid over them. Another shuffle is refused, since the cards are kept."""
    game = game_named(source.game)
    before = game.rules.of(source.rules)
    after = game.rules.of(source.rules | options_of(game, rules))
    if (after.riffles, after.deal_packet) != (before.riffles, before.deal_packet):
        raise InputError(
            Message(
                "these cards are already dealt, so riffles and deal_packet cannot change;"
                " to shuffle otherwise, use paipu simulate --matches"
            )
        )
    return after


def play_again(job: Job, script: np.ndarray, folder: Folder, placement: Placement, shown: bool) -> None:
    """Play the deals of a script into a new dataset."""
    write_dataset(job, len(script), folder, placement, shown, script)
