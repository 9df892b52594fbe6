"""Pricing one piece of a dataset. This is what runs on a worker, whether it is a thread or a machine."""

from typing import NamedTuple

import pyarrow.compute as pc

from analytics.batches import DealBatch
from analytics.dataset import Dataset
from simulator.bots.kinds import Bot
from simulator.cards import SEATS
from simulator.dataset.arrow import arrow_schema
from simulator.dataset.folder import Folder
from simulator.dataset.manifest import Manifest, Recipe
from simulator.dataset.prices import Piece
from simulator.dataset.shards import encoded
from simulator.kernels.records import Words
from simulator.positions.price_rows import price_rows
from simulator.runs.job import Job
from simulator.runs.tasks import check_worker_sees
from simulator.schema.prices import prices_table


class PricedPiece(NamedTuple):
    """The content of a piece's file, and how many rows and deals it holds."""

    piece: Piece
    content: bytes
    rows: int
    deals: int


def price_piece(folder: Folder, recipe: Recipe, judge: Bot, piece: Piece) -> PricedPiece:
    """Price those of a piece's deals that have all four hands and their turns."""
    check_worker_sees(folder)
    location = folder.root if folder.is_local else folder.shown
    with Dataset([location], [Manifest(recipe, None, [piece.shard])], workers=1) as run, run.querying():
        source = run.source
        table = prices_table(source.game.tables["plays"])
        own = f"select deal_id from deals order by deal_id limit {piece.deals} offset {piece.first}"
        [(first_id, last_id)] = run.sql(f"select min(deal_id), max(deal_id) from ({own})").fetchall()
        condition = f"deal_id between {first_id} and {last_id}"
        deal_ids = _with_hands_and_turns(run, condition)
        rows = arrow_schema(table).empty_table()
        if len(deal_ids):
            stored = DealBatch(run, source, condition).stored_deals(deal_ids, Job(recipe).new_state(0, 0))
            rows = price_rows(stored, judge.loaded_model(source.game), source.rules)
    deals = pc.count_distinct(rows["deal_id"]).as_py()
    return PricedPiece(piece, bytes(encoded(table, rows)), rows.num_rows, deals)


def _with_hands_and_turns(run: Dataset, condition: str) -> Words:
    """The ids of those deals meeting a condition whose four hands, level and turns are known."""
    has_level = "true" if run.source.game.first_level is None else "level is not null"
    query = f"""select deal_id from deals where {condition} and leader is not null and {has_level}
        and deal_id in (select deal_id from hands where {condition} group by all having count(*) = {SEATS})
        and deal_id in (select deal_id from plays where {condition} and turn = 0)
        order by deal_id"""
    return run.sql(query).fetchnumpy()["deal_id"]
