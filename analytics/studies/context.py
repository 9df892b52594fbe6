"""What the parts of a study work with: the dataset, its queries, and the notes for the reader."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from analytics.database import MEMORY_LIMIT
from analytics.dataset import Dataset
from analytics.source import Source
from analytics.stats.observations import Observations, observe
from analytics.stats.samples import DEFAULT_SAMPLE
from analytics.studies.frames import TablesByName
from analytics.studies.queries import estimate_call, explained, question_sql
from analytics.sweep_folder import datasets_in
from analytics.what_ifs.sayings import SayingsLike
from simulator.cards import SEATS
from simulator.cards.names import listed
from simulator.dataset.folder import Location
from simulator.dataset.manifest import Recipe
from simulator.errors import checked_seed, whole_number
from simulator.games import Game
from simulator.language import Message

if TYPE_CHECKING:
    from simulator.bots.kinds import Bot, BotsLike

_DEALS = "--deals 100000"
_LACKS = {
    "hands": Message("the dataset has no hands"),
    "deals": Message("the dataset has no played deals"),
    "plays": Message("the dataset has no record of the turns"),
}

Part = Callable[["StudyContext"], TablesByName]
"""A function that gives some of a study's tables."""


class Unanswerable(Exception):
    """The dataset cannot answer a part of a study. The message says why, and what to run instead."""


@dataclass
class StudyContext:
    """One run of a study: its dataset and options, and what its parts have to say beside their tables."""

    run: Dataset
    sample: int
    seed: int
    bots: "BotsLike"
    """The bots for replays; None for the dataset's own."""
    workers: int | None
    sayings: SayingsLike = None
    player: str | None = None
    progress: bool = False
    is_about_players: bool = False
    """Whether the study judges those who played, so that no simulation can stand in for people's records."""
    others: "list[StudyContext]" = field(default_factory=list)
    """Those of the other datasets, for a study that takes several."""

    notes: list[str] = field(default_factory=list)
    technical_notes: list[str] = field(default_factory=list)
    """Those of the notes that name tables or advise a run."""
    queries: dict[str, str] = field(default_factory=dict)
    """The SQL that each table shows."""
    replays: list[str] = field(default_factory=list)
    """What bots have played for the study, in words."""
    priced_by: str | None = None
    """The model whose prices the study rests on."""
    part_bots: "list[Bot]" = field(default_factory=list)
    """The bots that have played for the part at work."""
    scratch: ExitStack = field(default_factory=ExitStack)
    """Holds a part's replays, and deletes them when the part is done."""
    has_only_lone_hands: bool = False
    """Some hands are known, but never all four of a deal."""

    @property
    def game(self) -> Game:
        return self.run.source.game

    @property
    def recipe(self) -> Recipe:
        return self.run.source.recipe

    @cached_property
    def rules(self) -> dict[str, Any]:
        """Every rule option of the dataset, by name."""
        return self.run.source.rules.as_dict()

    @property
    def arranged_seats(self) -> list[int]:
        """The seats whose hands were held or dealt to order."""
        return sorted(map(int, {*self.recipe.hold, *self.recipe.where}))

    # What the dataset can answer

    def rows(self, table: str) -> int:
        """How many rows a stored table has."""
        return self.run.row_count(table)

    def count(self, where: str) -> int:
        """How many deals meet an SQL condition."""
        [(deals,)] = self.run.sql(f"select count(*) from deals where {where}").fetchall()
        return deals

    def need(self, *tables: str, count: str = _DEALS) -> None:
        """Give up the part unless each of these tables has rows, and advise a run of `count`.

        Of `hands`, it takes all four of some deal.
        """
        if "hands" in tables and self.has_only_lone_hands:
            raise self.cannot(Message("no deal of the dataset has all four hands"), count)
        for table in tables:
            if self.run.source.manifest.rows(table) and not self.rows(table):
                raise self.cannot(Message("the deals that would show it are all unfinished"), count)
            if not self.rows(table):
                raise self.cannot(
                    _LACKS.get(table) or Message("the dataset has no {view}", view=table), count
                )

    def need_some_hands(self) -> None:
        """Give up the part unless hands are known. One of a deal will do."""
        if not self.has_only_lone_hands:
            self.need("hands")
            return
        self.note(
            Message(
                "No deal has all four hands, so these figures are of the hands that were written down."
                " If those were picked for being good or bad, so are the figures"
            )
        )

    def cannot(self, reason: str, count: str = _DEALS) -> Unanswerable:
        """The exception that gives up a part, and advises a run of `count` where that would answer it."""
        if self.is_about_players and self.recipe.kind == "imported":
            return Unanswerable(reason)
        advice = Message("run paipu simulate {game} {count} --out DIR", game=self.game.name, count=count)
        return Unanswerable(Message("{reason}; {advice}", reason=reason, advice=advice))

    def shows_exact_odds(self) -> bool:
        """Whether the deals are uniform, as exact odds assume. If not, a note says so."""
        if self.arranged_seats:
            note = Message(
                "Exact odds are not shown: they are for uniform deals, and these were dealt to order"
            )
        elif self.recipe.is_shuffled_by_hand:
            note = Message(
                "Exact odds are not shown: they are for a perfect shuffle, and these cards were riffled by hand"
            )
        elif self.recipe.hands_from is not None:
            note = Message(
                "Exact odds are not shown: they are for uniform deals, and these hands were taken from {name}",
                name=self.recipe.hands_from,
            )
        elif self.recipe.kind == "replayed":
            note = Message(
                "Exact odds are not shown: they are for uniform deals, and a replay's may have been picked"
            )
        else:
            return True
        self.note(note)
        return False

    def knows(self, seen: Observations, column: str, what: str, lost: Sequence[str]) -> bool:
        """Whether every row has the column. If not, a note says which tables are `lost`, and why.

        What a record leaves out often depends on how the deal went, so the other rows are no fair sample.
        """
        if unknown := seen.unknown(column):
            reason = Message("the records do not say {what} (missing: {count:,})", what=what, count=unknown)
            self.leave_out(lost, reason)
        return not unknown

    def note(self, text: str, *, is_technical: bool = False) -> None:
        """Tell the reader something, once."""
        if text not in self.notes:
            self.notes.append(text)
            if is_technical:
                self.technical_notes.append(text)

    def leave_out(self, subjects: Iterable[str], reason: str) -> None:
        """Note that some tables or subjects are left out."""
        note = Message("Left out ({subjects}): {reason}", subjects=listed(subjects), reason=reason)
        self.note(note, is_technical=True)

    # Queries

    def sql(self, question: str) -> str:
        """The text of a question in the folder `sql`."""
        return question_sql(self.game, question)

    def ask(self, question: str, run: Dataset | None = None) -> AbstractContextManager[Observations]:
        """The rows of a question in the folder `sql`, on the dataset or on a replay of it."""
        return observe(run or self.run, self.sql(question))

    def show_query(self, table: str, query: str, by: Sequence[str] = (), remark: str = "") -> None:
        """Let a table show the query whose columns it estimates on the dataset, in the groups `by`.

        `remark` says what else it takes to get the table from those estimates.
        """
        opening = f"A row for each case behind the table {table}. {remark} In Python:"
        self.queries[table] = explained(query, " ".join(opening.split()), [estimate_call("run", by)])

    def show_query_of_replays(self, table: str, query: str, python: Sequence[str], remark: str = "") -> None:
        """Let a table show the query that it asks of other play than the dataset's, which `python` makes."""
        opening = (
            f"The table {table} rests on play that is not in the dataset. On the dataset, this query gives the"
            f" cases as they were played, and not the table. {remark} In Python:"
        )
        self.queries[table] = explained(query, " ".join(opening.split()), python)


@contextmanager
def study_context(
    run: Dataset | Location,
    sample: int = DEFAULT_SAMPLE,
    seed: int = 0,
    bots: "BotsLike" = None,
    workers: int | None = None,
    memory_limit: str = MEMORY_LIMIT,
    takes_several: bool = False,
    takes_partial_records: bool = False,
) -> Iterator[StudyContext]:
    """Open a dataset for a study. It is opened afresh, so that its settings and narrower views are its own."""
    sample = whole_number(Message("the sample"), sample)
    seed = checked_seed(seed)
    with ExitStack() as exits:
        if isinstance(run, Dataset):
            workers = run.workers if workers is None else workers
            sources = run.sources if takes_several else [run.source]
            datasets = [exits.enter_context(_reopened(source, workers)) for source in sources]
        else:
            folders = datasets_in(run) if takes_several else [run]
            datasets = [exits.enter_context(Dataset([folder], workers=workers)) for folder in folders]
        contexts = []
        for own in datasets:
            exits.enter_context(own.querying())
            own.sql(f"set memory_limit = '{memory_limit}'; set preserve_insertion_order = false")
            context = StudyContext(own, sample, seed, bots, workers)
            if context.recipe.kind == "imported" and not takes_partial_records:
                _leave_out_partial_records(context)
            contexts.append(context)
        contexts[0].others = contexts[1:]
        yield contexts[0]


def _reopened(source: Source, workers: int | None) -> Dataset:
    dataset = Dataset([source.location], [source.manifest], workers=workers)
    dataset.use_prices(source.prices)
    return dataset


def _leave_out_partial_records(context: StudyContext) -> None:
    """Take unfinished deals and lone hands out of the views: which get written down depends on the cards."""
    run = context.run
    nobody_quit = "and quitter is null" if context.game.has_snow else ""
    views = [view for view in run.tables if view != "matches"]
    if count := run.leave_out(views, f"select deal_id from deals where winner is null {nobody_quit}"):
        context.note(Message("Unfinished deals are left out: {count:,}", count=count))
    if context.game.suits_matter:
        # Studies of play read the cards, whose suits are arbitrary there.
        played_without_suits = (
            "select deal_id from deals semi join (from hands where wilds is null) using (deal_id)"
        )
        if count := run.leave_out(["hands"], played_without_suits):
            context.note(
                Message(
                    "Played deals whose hands were written as bare ranks are left out of all that needs hands:"
                    " {count:,}",
                    count=count,
                )
            )
    hands_known = "select deal_id, count(*) as hands from hands group by deal_id"
    [(most_hands,)] = run.sql(f"select max(hands) from ({hands_known})").fetchall()
    if most_hands is not None and most_hands < SEATS:
        context.has_only_lone_hands = True
    elif count := run.leave_out(["hands"], f"select deal_id from ({hands_known}) where hands < {SEATS}"):
        context.note(
            Message(
                "Deals with only some hands known are left out of all that needs hands: {count:,}",
                count=count,
            )
        )
