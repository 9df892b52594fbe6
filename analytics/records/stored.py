"""Reading a dataset deal by deal: as the rows of its views, and as records for the referee."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import pairwise

import pyarrow as pa

from analytics.dataset import Dataset, one_dataset
from simulator.cards import SEATS
from simulator.cards.notation import parse_seat, read_cards, without_suits
from simulator.dataset.folder import Location
from simulator.dataset.manifest import Recipe
from simulator.errors import InputError, cause_of, whole_number
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.records.formats import facts
from simulator.records.formats.remarks import SUITS_TAG, UNKNOWN
from simulator.referee.written import SEAT_COUNTS, TURN, Breach, Match, Move, Row, Rows, WrittenDeal
from simulator.runs.progress import Progress
from simulator.schema.imported import IMPORTED_TABLES, SIDES
from simulator.schema.options import Rules

DatasetLike = Dataset | Location

DEALS_PER_QUERY = 500
_LARGEST_ID = 2**63 - 1


@dataclass(frozen=True)
class StoredDeal:
    """One deal's rows in each view, and the row of its match."""

    deal_id: int
    rows: Rows

    @property
    def deal(self) -> Row:
        """The row of `deals`; empty for a deal that was dealt and not played."""
        return next(iter(self.rows["deals"]), {})

    @property
    def match_id(self) -> int | None:
        return self.deal.get("match_id")

    def lacks(self, tag: str) -> bool:
        """Whether its record did not show the seats, or the suits."""
        return any((row["name"], row["value"]) == (tag, UNKNOWN) for row in self.rows.get("tags", ()))


class DealReader:
    """Reads the deals of one dataset, a batch at a time. `ids_sql` is a subquery for all their ids."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.name = str(dataset.source.folder)
        self.recipe: Recipe = dataset.source.recipe
        self.game: Game = game_named(dataset.game)
        self.rules: Rules = self.game.rules.of(self.recipe.rules)
        self._views = [view for view in self.recipe.tables if view != "matches"]
        self._count: int | None = None
        sources = [f"select deal_id from {view}" for view in ("hands", "deals") if view in self._views]
        self.ids_sql = f"(select distinct deal_id from ({' union all '.join(sources)}))"

    def select(self, query: str) -> list[Row]:
        """The rows of a query, as dicts."""
        return self.dataset.sql(query).to_arrow_table().to_pylist()

    def count(self) -> int:
        """The number of deals, played or not."""
        if self._count is None:
            self._count = self.select(f"select count(*) as n from {self.ids_sql}")[0]["n"]
        return self._count

    def count_results(self) -> int:
        """The number of results that are not known to be deals. Only `sides` has them."""
        return self.select("select count(distinct deal_id) as n from sides where unit <> 'deal'")[0]["n"]

    def ranges(self, deals: int) -> list[str]:
        """SQL conditions that cut the dataset into ranges of so many deals.

        They leave no gap between them, so a row that belongs to no deal is read too.
        """
        is_last_of_range = f"row_number() over (order by deal_id) % {deals} = 0"
        cuts = self.dataset.sql(
            f"select deal_id from {self.ids_sql} qualify {is_last_of_range} order by 1"
        ).fetchall()
        bounds = pairwise([-_LARGEST_ID, *(cut for (cut,) in cuts if cut is not None), _LARGEST_ID])
        return [f"deal_id > {low} and deal_id <= {high}" for low, high in bounds]

    def views(self, condition: str) -> dict[str, pa.Table]:
        """The rows of the deals that meet the condition, and of their matches, in order."""
        queries = {view: f"{self._select(view)} where {condition} order by 1, 2" for view in self._views}
        if "matches" in self.dataset.tables:
            queries["matches"] = (
                f"{self._select('matches')} where match_id in (select match_id from deals where {condition})"
            )
        return {view: self.dataset.sql(query).to_arrow_table() for view, query in queries.items()}

    def _select(self, view: str) -> str:
        """The start of a query for a view's rows without their numeric twins, which no record states."""
        names = ", ".join(f'"{column.name}"' for column in self.recipe.tables[view].shown)
        return f"select {names} from {self.own_rows(view)}"

    def own_rows(self, view: str) -> str:
        """The SQL for a view without the rows that it takes from `sides`, to stand after `from`."""
        if view in ("seats", "matches") and SIDES.name in self.recipe.tables:
            return f"(select {self.recipe.tables[view].select_list()} from stored_{view})"
        return view

    def all_deals(self) -> Iterator[StoredDeal]:
        """Every deal in order of id, with a progress bar."""
        return self._batches(self.ranges(DEALS_PER_QUERY), self.count())

    def some_deals(self, ids: Sequence[int], *, shown: bool = True) -> Iterator[StoredDeal]:
        """The deals with these ids, with a progress bar if `shown`."""
        batches = (ids[at : at + DEALS_PER_QUERY] for at in range(0, len(ids), DEALS_PER_QUERY))
        conditions = (f"deal_id in ({', '.join(map(str, batch))})" for batch in batches)
        return self._batches(conditions, len(ids), shown)

    def _batches(self, conditions: Iterable[str], total: int, shown: bool = True) -> Iterator[StoredDeal]:
        with closing(Progress(total, "deals", shown=shown)) as progress:
            for condition in conditions:
                progress.refresh()
                yield from self._deals(condition)
                progress.advance(DEALS_PER_QUERY)

    def one_deal(self, deal_id: int) -> StoredDeal:
        """The deal with the id that a user gave, or an error that says which ids there are."""
        for found in self.some_deals([whole_number(Message("the id of the deal"), deal_id, 0, _LARGEST_ID)]):
            return found
        if self.select(f"from sides where deal_id = {int(deal_id)}"):
            raise InputError(
                Message(
                    "{name} has only a result under the id {deal_id}, and no deal",
                    name=self.name,
                    deal_id=deal_id,
                )
            )
        ((low, high),) = self.dataset.sql(f"select min(deal_id), max(deal_id) from {self.ids_sql}").fetchall()
        if low is None:
            raise InputError(
                Message("{name} has no deal {deal_id}; it is empty", name=self.name, deal_id=deal_id)
            )
        missing = Message(
            "{name} has no deal {deal_id}; its ids run from {low} to {high}",
            name=self.name,
            deal_id=deal_id,
            low=low,
            high=high,
        )
        if self.recipe.kind == "matches":
            missing = Message("{missing}, as match_id * 10000 + deal_no", missing=missing)
        raise InputError(missing)

    def _deals(self, condition: str) -> Iterator[StoredDeal]:
        """Read the deals that meet a condition, and group their rows by deal."""
        found: dict[int, Rows] = defaultdict(lambda: defaultdict(list))
        by_match: dict[int | None, list[Row]] = defaultdict(list)
        for view, rows in self.views(condition).items():
            for row in rows.to_pylist():
                if view == "matches":
                    by_match[row["match_id"]].append(row)
                else:
                    found[row["deal_id"]][view].append(row)
        for deal_id in sorted(found):
            if found[deal_id].keys() <= IMPORTED_TABLES.keys():
                continue
            stored = StoredDeal(deal_id, found[deal_id])
            stored.rows["matches"] = by_match[stored.match_id]
            yield stored

    def match_of(self, stored: StoredDeal) -> Match | None:
        """The deal's match as a record would state it, or None for an independent deal."""
        if stored.match_id is None:
            return None
        # Only people stop by a clock of their own. A simulated match must end by its rules.
        if self.recipe.kind == "imported":
            for row in stored.rows["matches"]:
                if row.get("ended_by") in ("deals", "time"):
                    return Match(str(stored.match_id), row["ended_by"])
        return Match(str(stored.match_id), None)

    def record(self, stored: StoredDeal, match: Match | None) -> WrittenDeal:
        """The record that the rows amount to. Values that no record could state are a `Breach`."""
        record = WrittenDeal(self.game, match=match, label=str(stored.deal_id))
        record.may_be_partial = self.recipe.kind == "imported"
        try:
            for row in stored.rows["seats"]:
                record.players[parse_seat(row["seat"])] = row["player"]
            record.hands = {parse_seat(row["seat"]): read_cards(row["cards"]) for row in stored.rows["hands"]}
            record.moves = [*_transfers(stored.rows["tributes"]), *map(_turn, stored.rows["plays"])]
            record.facts = self._facts(stored, match)
            if stored.lacks(SUITS_TAG) and not record.moves:
                record.hands = {seat: without_suits(cards) for seat, cards in record.hands.items()}
        except Breach:
            raise
        except InputError as error:
            raise Breach("C1", cause_of(error)) from None
        return record

    def _facts(self, stored: StoredDeal, match: Match | None) -> Row:
        """What a record states of a deal besides its cards and moves, such as its level and its result."""
        source = stored.deal or next(iter(stored.rows["hands"]), {})
        values = {name: source.get(name) for name in facts.fact_columns(self.game)}
        if not stored.rows["plays"] and len(stored.rows["seats"]) == SEATS:
            counts = {name: [row[name] for row in stored.rows["seats"]] for name in SEAT_COUNTS}
            values |= {name: each for name, each in counts.items() if None not in each}
        if match is None:
            values["deal_no"] = None
        return {name: facts.read_fact(self.game, name, v) for name, v in values.items() if v is not None}


@contextmanager
def opened(dataset: DatasetLike, workers: int | None = None) -> Iterator[DealReader]:
    """Yield a reader of a dataset that is open, or of one at a location, which is closed afterwards."""
    with one_dataset(dataset, workers) as one:
        yield DealReader(one)


def _transfers(rows: list[Row]) -> list[Move]:
    """The moves of the rows of `tributes`: the payments, then the returns.

    A record may stop before a card is returned, or before it shows who receives one.
    """
    payments, returns = [], []
    for row in rows:
        payer = parse_seat(row["payer"])
        receiver = None if row["receiver"] is None else parse_seat(row["receiver"])
        payments.append(Move("tribute", payer, read_cards(row["paid"]), to=receiver))
        if row["returned"] is not None:
            returns.append(Move("return", receiver, read_cards(row["returned"]), to=payer))
    return payments + returns


def _turn(row: Row) -> Move:
    """The move of a row of `plays`."""
    try:
        seat = parse_seat(row["seat"])
        cards = read_cards(row["cards"] or "")
    except InputError as error:
        raise Breach("C1", cause_of(error), turn=row["turn"]) from None
    return Move(TURN, seat, cards, (str(row["kind"]),), row["play_rank"], turn=row["turn"])
