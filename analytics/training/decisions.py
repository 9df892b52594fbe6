"""A dataset's decisions as arrays, for people who train models of their own."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from analytics.batches import DealBatch, batches_of
from analytics.dataset import Dataset, one_dataset
from simulator.cards import SEATS
from simulator.dataset.folder import Location
from simulator.errors import InputError, checked_seed, whole_number
from simulator.games import Game, game_named
from simulator.kernels.layouts import STAGES
from simulator.kernels.records import Array
from simulator.language import Message
from simulator.positions.decision_rows import decision_rows
from simulator.runs.job import Job


@dataclass(frozen=True)
class Decisions:
    """Some decisions, and the legal moves of each.

    For each decision:

    deal_id, turn, seat, player, stage: where it was made. The stage is `play`, `tribute` or `return`.
    hand: 54 counts, of S2 H2 C2 D2 S3 ... DA SB HR.
    inputs: what `expert` is told of the position, from the mover's view alone.
    first_move, chosen: decision i has the moves from `first_move[i]` up to `first_move[i + 1]`, and `chosen` counts
        from the first.
    won, score: the result for the mover's team. The score has its sign.
    hidden_hands: the other three hands, from the next seat on. The mover cannot see them.

    For each legal move, in the order of `view.moves`:

    move_kind, move_rank: as `simulator.compiled` gives them. A tribute's kind is 12, and a return's 13.
    move_cards: 54 counts: the very cards for the move that was made, and one choice of suits for each other.
    move_inputs: what `expert` is told of the move and of the hand that it leaves.

    Inputs are bytes. `input_units` and `move_input_units` map each column's name, in order, to what a step of 1
    stands for. A later release may add columns, so keep the names with your model.

    >>> run = simulator.simulate("paoyao", deals=2, out="run", progress=False)
    >>> batch = next(analytics.decisions(run))
    >>> played = batch.move_cards[batch.first_move[:-1] + batch.chosen]
    >>> played.shape == batch.hand.shape
    True
    """

    deal_id: Array
    turn: Array
    seat: Array
    player: Array
    stage: Array
    hand: Array
    hidden_hands: Array
    inputs: Array
    first_move: Array
    chosen: Array
    won: Array
    score: Array
    move_kind: Array
    move_rank: Array
    move_cards: Array
    move_inputs: Array
    input_units: dict[str, float]
    move_input_units: dict[str, float]

    def __len__(self) -> int:
        return len(self.chosen)

    def __repr__(self) -> str:
        return f"<{len(self):,} decisions among {len(self.move_cards):,} moves>"


def decisions(
    run: Dataset | Location,
    *,
    batch_size: int = 4096,
    forced: bool = False,
    move_inputs: bool = True,
    seed: int | None = None,
) -> Iterator[Decisions]:
    """Every choice made in a dataset's finished deals, in batches: the inputs, the legal moves, and the result.

    The choice to snow is left out, since a dataset does not say which winner made it.

    run: a dataset with turns, simulated or imported, or its folder.
    batch_size: the most decisions in a batch.
    forced: include the turns with only one legal move.
    move_inputs: without them that array has no columns, and batches come several times as fast.
    seed: read stretches of a few thousand deals in a drawn order. Within one, decisions stay in order of play.

    >>> run = simulator.simulate("paoyao", deals=20, out="run", progress=False)
    >>> batches = list(analytics.decisions(run, batch_size=500, forced=True))
    >>> sum(map(len, batches)) == analytics.open(run).sql("select count(*) from plays").fetchall()[0][0]
    True
    """
    size = whole_number(Message("the size of a batch"), batch_size, 1, 1_000_000)
    chance = None if seed is None else np.random.default_rng(checked_seed(seed))
    with one_dataset(run) as dataset:
        if "plays" not in dataset.tables:
            raise InputError(
                Message("decisions need the turns; make a dataset with paipu simulate, without --no-plays")
            )

    def batches() -> Iterator[Decisions]:
        with ExitStack() as exits:
            dataset = run if isinstance(run, Dataset) else exits.enter_context(Dataset([run]))
            for deals in batches_of(dataset, chance):
                yield from _of_deals(deals, size, bool(forced), bool(move_inputs))

    return batches()


def _of_deals(deals: DealBatch, size: int, forced: bool, move_inputs: bool) -> Iterator[Decisions]:
    game, state = game_named(deals.run.game), Job(deals.run.source.recipe).new_state(0, 0)
    with one_dataset(deals.run) as run:
        seats = run.sql(
            f"""select deal_id, coalesce(player, '') as player, seat % 2 = winner as won, {game.score_column} as stake
            from {deals.view("deals")} cross join range({SEATS}) as seats(seat)
            left join {deals.view("seats")} using (deal_id, seat) where winner is not null order by deal_id, seat"""
        ).fetchnumpy()
        if not len(ids := seats["deal_id"][::SEATS]):
            return
        stored = deals.stored_deals(ids, state)
    for rows, moves, inputs in decision_rows(stored, size, forced, move_inputs):
        at = SEATS * rows["deal"] + rows["seat"]
        yield Decisions(
            deal_id=ids[rows["deal"]],
            turn=rows["turn"].copy(),
            seat=rows["seat"].copy(),
            player=seats["player"][at],
            stage=np.array(STAGES)[rows["stage"]],
            hand=rows["hands"][:, 0],
            hidden_hands=rows["hands"][:, 1:],
            inputs=rows["inputs"],
            first_move=np.concatenate([[0], np.cumsum(rows["n_moves"])]),
            chosen=rows["chosen"].copy(),
            won=seats["won"][at],
            score=np.where(seats["won"][at], 1, -1) * seats["stake"][at],
            move_kind=moves["kind"],
            move_rank=moves["rank"],
            move_cards=moves["cards"],
            move_inputs=inputs,
            **_units(game),
        )


@cache
def _units(game: Game) -> dict[str, Any]:
    blocks, first_of_move = game.expert.player_inputs, game.expert.position_inputs.size
    names = [f"{b.name}[{index}]" if b.size > 1 else b.name for b in blocks for index in range(b.size)]
    units = list(zip(names, blocks.units().tolist(), strict=True))
    return {"input_units": dict(units[:first_of_move]), "move_input_units": dict(units[first_of_move:])}
