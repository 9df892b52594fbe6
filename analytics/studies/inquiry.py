"""What the parts of a study work with: the dataset, its questions and its replays."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

import analytics
import simulator
from analytics.database import MEMORY_LIMIT
from analytics.dataset import Dataset, one_dataset
from analytics.stats.observations import Observations, observe, observe_arms
from analytics.stats.samples import DEFAULT_SAMPLE
from analytics.stats.shard_sums import ShardSums
from analytics.studies.sayings import SayingsLike
from analytics.studies.sql_files import question_sql
from simulator.cards import SEATS
from simulator.cards.names import listed
from simulator.dataset.folder import Location
from simulator.dataset.manifest import Recipe
from simulator.errors import InputError, checked_seed, whole_number
from simulator.games import Game, game_named
from simulator.language import Message

if TYPE_CHECKING:
    from simulator.bots.kinds import Bot, BotsLike

ALL = "all"
"""The key of the row that takes all groups together."""

_LACKS = {
    "hands": Message("the dataset has no hands"),
    "deals": Message("the dataset has no played deals"),
    "plays": Message("the dataset has no record of the turns"),
}

Tables = dict[str, pd.DataFrame]
Part = Callable[["Inquiry"], Tables]


class Unanswerable(Exception):
    """The dataset cannot answer a part of a study. The message says what to run instead."""


@dataclass
class Inquiry:
    run: Dataset
    sample: int
    seed: int
    bots: "BotsLike"
    """The bots for replays; None for the dataset's own."""
    workers: int | None
    notes: list[str] = field(default_factory=list)
    scratch: ExitStack = field(default_factory=ExitStack)
    """Holds a part's replays, and deletes them when the part is done."""
    replay_basis: str | None = None
    sayings: SayingsLike = None
    progress: bool = False
    shard_sums: ShardSums | None = None
    """What one pass over the dataset has gathered for several parts."""

    @cached_property
    def game(self) -> Game:
        return game_named(self.run.game)

    @property
    def recipe(self) -> Recipe:
        return self.run.source.recipe

    @cached_property
    def rules(self) -> dict[str, Any]:
        return self.game.rules.of(self.recipe.rules).as_dict()

    @property
    def arranged_seats(self) -> list[int]:
        """The seats whose hands were held or dealt to order."""
        return sorted(map(int, {*self.recipe.hold, *self.recipe.where}))

    def shows_exact_odds(self) -> bool:
        """Whether the deals are uniform, as exact odds assume. If not, a note says so."""
        if self.arranged_seats:
            self.note(
                Message("Exact odds are not shown: they are for uniform deals, and these were dealt to order")
            )
        elif self.recipe.kind == "replayed":
            self.note(
                Message(
                    "Exact odds are not shown: they are for uniform deals, and a replay's may have been picked"
                )
            )
        else:
            return True
        return False

    def rows(self, table: str) -> int:
        return self.run.row_count(table)

    def need(self, *tables: str) -> None:
        for table in tables:
            if not self.rows(table):
                raise self.cannot(_LACKS.get(table) or Message("the dataset has no {view}", view=table))

    def advice(self, count: str = "--deals 100000") -> str:
        return Message("run paipu simulate {game} {count} --out DIR", game=self.game.name, count=count)

    def cannot(self, reason: str, count: str = "--deals 100000") -> Unanswerable:
        return Unanswerable(Message("{reason}; {advice}", reason=reason, advice=self.advice(count)))

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def leave_out(self, subjects: Iterable[str], reason: str) -> None:
        self.note(Message("Left out ({subjects}): {reason}", subjects=listed(subjects), reason=reason))

    def knows(self, seen: Observations, column: str, what: str, lost: str) -> bool:
        """Whether every row has the column. If not, a note says which tables are `lost`, and why.

        What a record leaves out often depends on how the deal went, so the other rows are no fair sample.
        """
        if unknown := seen.unknown(column):
            reason = Message("the records do not say {what} (missing: {count:,})", what=what, count=unknown)
            self.leave_out(lost.split(", "), reason)
        return not unknown

    def sql(self, question: str) -> str:
        return question_sql(self.game, question)

    def ask(self, question: str, run: Dataset | None = None) -> AbstractContextManager[Observations]:
        return observe(run or self.run, self.sql(question))

    def ask_arms(self, question: str, arms: Mapping[str, Dataset]) -> AbstractContextManager[Observations]:
        return observe_arms(arms, self.sql(question))

    def count(self, where: str) -> int:
        [(deals,)] = self.run.sql(f"select count(*) from deals where {where}").fetchall()
        return deals

    def replay(self, bots: "BotsLike" = None, **changes: Any) -> Dataset:
        """A sample of the deals played again. The same `where` gives the same sample."""
        self.need("deals", "hands")
        bots = bots or self.seated()
        if not self.run.source.has_same_engine:
            self.note(
                Message(
                    "Another version of the engine made this dataset, so its replays may play out differently"
                )
            )
        again = analytics.replay(
            self.run, bots=bots, sample=self.sample, seed=self.seed, workers=self.workers, **changes
        )
        return self.scratch.enter_context(again)

    def new_matches(self, count: int, rules: Mapping[str, Any]) -> Dataset:
        """Fresh matches with the dataset's held cards and rules, and `rules` laid over those."""
        if self.recipe.where:
            raise self.cannot(Message("whole matches cannot be dealt to order"), "--matches 10000")
        folder = self.scratch.enter_context(TemporaryDirectory(prefix="paipu-"))
        simulator.simulate(
            self.game.name,
            matches=count,
            out=folder,
            bots=self.seated(),
            seed=self.seed,
            rules={**self.recipe.rules, **rules},
            hold=self.recipe.hold,
            plays=False,
            workers=self.workers,
            progress=False,
        )
        return self.scratch.enter_context(Dataset([folder], workers=self.workers))

    def seated(self) -> "tuple[Bot, ...]":
        """The bots of the replays, by seat."""
        # Imported here so that a study without replays never loads the compiler.
        from simulator.bots.kinds import rebuilt, seated

        if self.bots is not None:
            bots = seated(self.game, self.bots)
        else:
            try:
                bots = seated(
                    self.game, [rebuilt(self.game, bot, self.run.source.folder) for bot in self.recipe.bots]
                )
            except InputError:
                raise Unanswerable(
                    Message(
                        "the dataset's players cannot be rebuilt; name the bots to play its deals again, as in"
                        " --bots heuristic"
                    )
                ) from None
        names = ", ".join(dict.fromkeys(bot.name for bot in bots))
        self.replay_basis = Message(
            "samples of up to {sample:,} deals with seed {seed}, played by {names}",
            sample=self.sample,
            seed=self.seed,
            names=names,
        )
        return bots


@contextmanager
def inquiry_into(
    run: Dataset | Location,
    sample: int = DEFAULT_SAMPLE,
    seed: int = 0,
    bots: "BotsLike" = None,
    workers: int | None = None,
    memory_limit: str = MEMORY_LIMIT,
) -> Iterator[Inquiry]:
    """The dataset is opened afresh, so that these settings and narrower views touch nobody else's."""
    sample, seed = whole_number("the sample", sample), checked_seed(seed)
    if isinstance(run, Dataset):
        with one_dataset(run) as given:
            workers = given.workers if workers is None else workers
            own = Dataset([given.source.location], [given.source.manifest], workers=workers)
    else:
        own = Dataset([run], workers=workers)
    with own, own.querying():
        own.sql(f"set memory_limit = '{memory_limit}'; set preserve_insertion_order = false")
        inquiry = Inquiry(own, sample, seed, bots, workers)
        if inquiry.recipe.kind == "imported":
            _leave_out_partial_records(inquiry)
        yield inquiry


def _leave_out_partial_records(inquiry: Inquiry) -> None:
    """Which deals get written down unfinished, and whose hand gets written down, depends on the cards."""
    run = inquiry.run
    nobody_quit = "and quitter is null" if inquiry.game.has_snow else ""
    views = [view for view in run.tables if view != "matches"]
    if count := run.leave_out(views, f"select deal_id from deals where winner is null {nobody_quit}"):
        inquiry.note(Message("Unfinished deals are left out: {count:,}", count=count))
    if count := run.leave_out(["hands"], f"select deal_id from hands group by all having count(*) < {SEATS}"):
        inquiry.note(
            Message(
                "Deals with only some hands known are left out of all that needs hands: {count:,}",
                count=count,
            )
        )


def stacked(key: str, frames: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    """The frames one above the other, with a first column that tells them apart."""
    filled = {label: frame for label, frame in frames.items() if len(frame)}
    if not filled:
        return pd.DataFrame()
    return pd.concat(filled, names=[key]).reset_index(key).reset_index(drop=True)


def with_all(key: str, table: Callable[[list[str]], pd.DataFrame], *, apart: bool = True) -> pd.DataFrame:
    """What `table` gives for all rows together, and then, if `apart`, for each value of `key`."""
    together = stacked(key, {ALL: table([])})
    each = table([key]) if apart else pd.DataFrame()
    return pd.concat([together, each.astype({key: str})], ignore_index=True) if len(each) else together
