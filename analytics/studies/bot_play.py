"""Play by bots for a study: replays of its deals and fresh matches, and the Python that repeats them."""

from collections.abc import Iterable, Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import simulator
from analytics.dataset import Dataset
from analytics.studies.context import StudyContext, Unanswerable
from simulator.errors import InputError
from simulator.language import Message

if TYPE_CHECKING:
    from simulator.bots.kinds import Bot


def replay_sample(context: StudyContext, bots: "Sequence[Bot] | None" = None, **changes: Any) -> Dataset:
    """Play a sample of the deals again, with `changes` as in `analytics.replay`. One `where` gives one sample."""
    # Imported here so that a study without replays never loads the compiler.
    from analytics.studies.replays import NothingToReplay, replay_noting

    context.need("deals", "hands")
    bots = bots or bots_by_seat(context)
    try:
        again = replay_noting(
            context.run,
            context.note,
            bots=bots,
            sample=context.sample,
            seed=context.seed,
            workers=context.workers,
            **changes,
        )
    except NothingToReplay as error:
        raise context.cannot(error.args[0]) from None
    played_by(
        context,
        bots,
        Message(
            "samples of the deals (at most {sample:,}) with seed {seed}, played by {names}",
            sample=context.sample,
            seed=context.seed,
            names=names_of(bots),
        ),
    )
    return context.scratch.enter_context(again)


def replay_calls(context: StudyContext, arms: Mapping[str, Mapping[str, Any]], **shared: Any) -> list[str]:
    """The lines of Python that make the replays `arms`, each under its name and with its own changes."""
    shared |= {"sample": context.sample, "seed": context.seed}
    if context.bots is not None:
        shared["bots"] = _bots_as_typed(context)
    lines = [f"same = dict({_arguments(shared)})"]
    for name, changes in arms.items():
        lines.append(f"{name} = analytics.replay(run, {_arguments(changes)}, **same)")
    return lines


def new_matches(context: StudyContext, count: int, rules: Mapping[str, Any]) -> Dataset:
    """Play fresh matches with the dataset's held cards and rules, and `rules` laid over those."""
    if context.recipe.where:
        raise context.cannot(Message("whole matches cannot be dealt to order"), "--matches 10000")
    bots = bots_by_seat(context)
    if name := context.recipe.hands_from:
        context.note(Message("Fresh matches are dealt by paipu, and not from the hands of {name}", name=name))
    folder = context.scratch.enter_context(TemporaryDirectory(prefix="paipu-"))
    simulator.simulate(
        context.game.name,
        matches=count,
        out=folder,
        bots=bots,
        seed=context.seed,
        rules={**context.recipe.rules, **rules},
        hold=context.recipe.hold,
        plays=False,
        workers=context.workers,
        progress=False,
    )
    played_by(
        context,
        bots,
        Message(
            "{count:,} pairs of fresh matches with seed {seed}, played by {names}",
            count=count,
            seed=context.seed,
            names=names_of(bots),
        ),
    )
    return context.scratch.enter_context(Dataset([folder], workers=context.workers))


def new_matches_calls(context: StudyContext, count: int, arms: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The lines of Python that play the fresh matches `arms`, each under its name and with its own rules."""
    shared: dict[str, Any] = {"matches": count, "bots": _bots_as_typed(context), "seed": context.seed}
    if context.recipe.hold:
        shared["hold"] = context.recipe.hold
    lines = [f"same = dict({_arguments(shared)})"]
    for name, rules in arms.items():
        own = _arguments({"rules": {**context.run.source.rules.changes(), **rules}, "out": name})
        lines.append(f"{name} = simulator.simulate({context.game.name!r}, {own}, **same)")
    return lines


def bots_by_seat(context: StudyContext) -> "tuple[Bot, ...]":
    """The bots that play for the study, by seat."""
    from simulator.bots.kinds import bot_from_manifest, seated

    if context.bots is not None:
        return seated(context.game, context.bots)
    if any(bot["type"] == "coach" for bot in context.recipe.bots):
        raise Unanswerable(
            Message("coach takes seconds a deal; name the bots to play for the study, as in --bots expert")
        )
    try:
        return seated(
            context.game,
            [bot_from_manifest(context.game, bot, context.run.source.folder) for bot in context.recipe.bots],
        )
    except InputError:
        raise Unanswerable(
            Message(
                "the dataset's players cannot be rebuilt; name the bots to play its deals again, as in"
                " --bots heuristic"
            )
        ) from None


def played_by(context: StudyContext, bots: "Sequence[Bot]", what: str) -> None:
    """Record that the part's tables rest on play by these bots. `what` describes it for the table `basis`."""
    context.part_bots += bots
    if what not in context.replays:
        context.replays.append(what)


def are_the_players_among(context: StudyContext, bots: "Sequence[Bot]") -> bool:
    """Whether bots played the dataset, and all of them are among these."""
    described = [bot.described() for bot in bots]
    return bool(context.recipe.bots) and all(own in described for own in context.recipe.bots)


def _bots_as_typed(context: StudyContext) -> str | list[str]:
    if isinstance(context.bots, str):
        return context.bots
    names = [bot.name for bot in bots_by_seat(context)]
    return names[0] if len(set(names)) == 1 else names


def names_of(bots: "Iterable[Bot]") -> str:
    """The names of some bots, each once."""
    return ", ".join(sorted({bot.name for bot in bots}))


def _arguments(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in values.items())
