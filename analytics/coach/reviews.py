"""`review`: the mistakes in played deals, and what each player lost by them."""

import heapq
import logging
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from functools import cache, partial
from typing import NamedTuple

import pandas as pd

from analytics.coach.advice import checked_samples
from analytics.coach.assumptions import assumptions_in_words, assumptions_table
from analytics.coach.moves import MadeMove, MovePricer, made_moves, seat_results
from analytics.coach.players import PlayerTotals
from analytics.coach.priced_deals import PricedDecision, costliest_decisions, priced_deals
from analytics.coach.review_answer import Mistake, Scope, review_answer
from analytics.coach.selection import Selection
from analytics.presentation.result import Result
from analytics.pricing.annotation import with_prices
from analytics.records.stored import DatasetLike, DealReader, StoredDeal, opened
from analytics.stored_deals import stored_standing
from analytics.viewer.comments import CoachWording, add_judgements
from analytics.viewer.scene import scene_of
from analytics.viewer.shown import ShownDeal, refereed
from simulator.bots.kinds import BotLike, coach_entries
from simulator.coach.prices import Method
from simulator.coach.stakes import Stake, stake_of
from simulator.cores import thread_pool
from simulator.dataset.prices import NoPrices
from simulator.errors import InputError, checked_seed, whole_number
from simulator.expert.model import Model
from simulator.games import Game
from simulator.kernels.compiler import compile_together
from simulator.language import Message, said, say
from simulator.positions.value import model_named
from simulator.runs.progress import Progress
from simulator.schema.options import Rules

log = logging.getLogger("paipu")

DEFAULT_SAMPLES = 400
MOST_THOROUGH_DEALS = 20
"""An evening's deals. More get the quick review, unless the user says otherwise."""
CANDIDATES_PER_LISTED_MISTAKE = 5
"""Many of the moves that cost most in hindsight were only unlucky."""
_NOTHING = Message("there is nothing to review: that needs a deal's turns, and the hand of a player")


def review(
    dataset: DatasetLike,
    *,
    deal: int | None = None,
    player: str | None = None,
    top: int = 10,
    samples: int | None = None,
    quick: bool | None = None,
    seed: int = 0,
    model: BotLike = "expert",
    workers: int | None = None,
    progress: bool = True,
) -> Result:
    """Judge each move by what its seat knew.

    Returns the tables `mistakes`, `players`, `totals` and `assumptions`, and has a `.replay`.
    A mistake has the `better` move, its `loss` and the `reasons`. `totals` splits each player's loss into
    `listed_loss` and `other_loss`. `players` has the `loss_per_deal` and the `score`, which is split into `cards`,
    what was to be expected of the hands as dealt, and `play`, the rest.

    deal: one `deal_id`, and by default every deal.
    player: a name from `seats`, or a seat. By default all whose hands are known.
    top: how many mistakes to list.
    samples, seed: how many ways the hidden hands are drawn for a move (400), and which.
    quick: add up the prices of `annotate`, and price only the worst moves in full. It is the default for more
        than 20 deals. A dataset that has not been annotated is priced in a temporary folder.
    model, workers, progress: as in `advise` and `simulator.simulate`.

    >>> run = simulator.simulate("paoyao", deals=1, bots="random", out="run", progress=False)
    >>> found = analytics.review(run, player="South", samples=50, progress=False)
    >>> found["players"]["measure"].tolist()
    ['loss_per_deal', 'score', 'cards', 'play']
    """
    top = whole_number(Message("the number of mistakes"), top, 1, 1000)
    seed = checked_seed(seed)
    thorough = Method(DEFAULT_SAMPLES if samples is None else checked_samples(samples))
    with opened(dataset) as stored, thread_pool(workers) as pool, ExitStack() as exits:
        if "plays" not in stored.dataset.tables:
            raise InputError(_NOTHING)
        judge = model_named(stored.game, model)
        selection = Selection(stored, deal, player)
        compile_together(coach_entries(stored.game), workers)
        wants_quick = len(selection.ids) > MOST_THOROUGH_DEALS if quick is None else bool(quick)
        # One deal is priced in full in any case, for its replay.
        is_quick = (
            wants_quick and len(selection.ids) > 1 and _has_prices(exits, stored, model, workers, progress)
        )
        reviewer = _Reviewer(stored, judge, selection, pool, progress)
        pricer = MovePricer(judge, thorough, seed)
        found = reviewer.review_quickly(pricer, top) if is_quick else reviewer.review_thoroughly(pricer, top)
        referee, fault = refereed(stored, stored.one_deal(found.worst_deal[0].deal_id))

    def replay() -> ShownDeal:
        """Show the prices that the list has. The curves also need those of the moves that were in no doubt."""
        with thread_pool(workers) as pool:
            judgements = [move.judgement() for move in pool.map(pricer.priced_in_any_case, found.worst_deal)]
        scene = scene_of(referee, fault)
        add_judgements(scene, referee, judgements, CoachWording(stored.game.name))
        scene.assumptions = assumptions_in_words([stake_of(found.worst_deal[0].decision.view)])
        return ShownDeal(scene)

    mistakes = [_mistake(move) for move in found.mistakes]
    players = reviewer.totals.table()
    stakes = list(reviewer.stakes.values())
    tables = {
        "mistakes": _mistakes_table(mistakes, thorough.samples),
        "players": players,
        "totals": _totals_table(players, reviewer.totals, mistakes),
        "assumptions": assumptions_table(stakes),
    }
    scope = Scope(stakes, selection.n_deals - len(stakes), found.n_unlisted, is_quick)
    answer = partial(review_answer, mistakes, scope)
    result = Result("review", stored.game.name, tables, [], answer=answer, replay=replay)
    if selection.n_deals == 1 and not is_quick:
        # A notebook shows a replay that has been made, and one deal's belongs under its answer.
        _ = result.replay
    return result


class _Findings(NamedTuple):
    mistakes: list[MadeMove]
    """The worst, and of those the worst first."""
    n_unlisted: int
    """How many more were found."""
    worst_deal: list[MadeMove]
    """Every move of the deal with the worst mistake, or else of the first deal, priced in full."""


class _Reviewer:
    """Goes through the selected deals once, and adds up each player's results on the way."""

    def __init__(
        self, stored: DealReader, model: Model, selection: Selection, pool: Executor, shows_progress: bool
    ) -> None:
        self._stored = stored
        self._model = model
        self._selection = selection
        self._pool = pool
        self._shows_progress = shows_progress
        self.totals = PlayerTotals(stored.rules.largest_score())
        self.stakes: dict[int, Stake] = {}
        """What was at stake in each deal that was reviewed, by its id."""

    def review_thoroughly(self, pricer: MovePricer, top: int) -> _Findings:
        """Price every move in full. The threads share the moves of each deal."""
        found = self._review_in_full(self._selection.ids, pricer, top)
        self._check_has_deals()
        return found

    def review_quickly(self, pricer: MovePricer, top: int) -> _Findings:
        """Add up the view `prices`, and price in full its costliest moves and the deal of the very worst.

        Deals that have no prices, for lack of some hand, are priced in full too.
        """
        dataset = self._stored.dataset
        seats = self._selection.seats_sql
        for deal in priced_deals(dataset, seats):
            self.totals.add(deal.seats)
            self.stakes[deal.deal_id] = _deal_alone(self._stored.game, self._stored.rules, deal.level)
        unpriced = [deal_id for deal_id in self._selection.ids if deal_id not in self.stakes]
        others = self._review_in_full(unpriced, pricer, top)
        self._check_has_deals()

        candidates = self._moves_at(costliest_decisions(dataset, seats, top * CANDIDATES_PER_LISTED_MISTAKE))
        mistakes = [move for move in self._pool.map(pricer.priced_if_in_doubt, candidates) if move.is_mistake]
        mistakes += others.mistakes
        n_unlisted = others.n_unlisted

        # The replay shows one deal with all its mistakes, so the list must know of them too.
        shown_id = _worst(mistakes, 1)[0].deal_id if mistakes else min(self.stakes)
        if others.worst_deal and others.worst_deal[0].deal_id == shown_id:
            worst_deal = others.worst_deal
        else:
            worst_deal = self._price_in_full(self._stored.one_deal(shown_id), pricer)
            mistakes = [move for move in mistakes if move.deal_id != shown_id]
            mistakes += [move for move in worst_deal if move.is_mistake]
        listed = _worst(mistakes, top)
        self.stakes |= {move.deal_id: stake_of(move.decision.view) for move in listed}
        return _Findings(listed, n_unlisted + len(mistakes) - len(listed), worst_deal)

    def _review_in_full(self, deal_ids: Sequence[int], pricer: MovePricer, top: int) -> _Findings:
        """Price every move of some deals, and add each deal to the totals."""
        listed: list[MadeMove] = []
        worst_deal: list[MadeMove] = []
        n_mistakes = 0
        with closing(Progress(len(deal_ids), "deals", shown=self._shows_progress)) as progress:
            for deal in self._stored.some_deals(deal_ids, shown=False):
                moves = self._price_in_full(deal, pricer)
                progress.advance(1)
                progress.refresh()
                if not moves:
                    continue
                self.totals.add(seat_results(self._model, deal, self._stored.game.score_column, moves))
                self.stakes[deal.deal_id] = stake_of(moves[0].decision.view)
                mistakes = [move for move in moves if move.is_mistake]
                n_mistakes += len(mistakes)
                for mistake in mistakes:
                    self.totals.add_mistake(mistake.player, mistake.loss)
                listed = _worst(listed + mistakes, top)
                if not worst_deal or (listed and listed[0].deal_id == deal.deal_id):
                    worst_deal = moves
        return _Findings(listed, n_mistakes - len(listed), worst_deal)

    def _check_has_deals(self) -> None:
        if not self.stakes:
            raise InputError(_NOTHING)

    def _moves(self, deal: StoredDeal) -> list[MadeMove]:
        dataset = self._stored.dataset
        standing = stored_standing(dataset.source, dataset.connection, deal.deal)
        return made_moves(self._stored, deal, standing, self._selection.players(deal))

    def _moves_at(self, decisions: Sequence[PricedDecision]) -> list[MadeMove]:
        """The moves that some rows of `prices` stand for."""
        deal_ids = sorted({decision.deal_id for decision in decisions})
        moves = []
        for deal in self._stored.some_deals(deal_ids, shown=False):
            own = [decision for decision in decisions if decision.deal_id == deal.deal_id]
            moves += [move for move in self._moves(deal) if any(decision.is_move(move) for decision in own)]
        return moves

    def _price_in_full(self, deal: StoredDeal, pricer: MovePricer) -> list[MadeMove]:
        return list(self._pool.map(pricer.priced_if_in_doubt, self._moves(deal)))


def _has_prices(
    exits: ExitStack, stored: DealReader, model: BotLike, workers: int | None, shows_progress: bool
) -> bool:
    """Give the dataset the view `prices` until `exits` closes, or else tell the user that it can have none."""
    try:
        exits.enter_context(with_prices(stored.dataset, model, workers, shows_progress))
    except NoPrices as reason:
        log.warning(
            "%s",
            say(
                "Every move is priced in full, which is slow. A quick review cannot be made: {reason}",
                reason=said(reason),
            ),
        )
        return False
    return True


@cache
def _deal_alone(game: Game, rules: Rules, level: str | None) -> Stake:
    """The stake that the view `prices` assumes."""
    return Stake(game, rules, level, team=0, match=None)


def _worst(moves: Iterable[MadeMove], count: int) -> list[MadeMove]:
    return heapq.nlargest(count, moves, key=lambda move: move.loss)


def _mistake(move: MadeMove) -> Mistake:
    judgement = move.judgement()
    return Mistake(move.deal_id, move.player, move.decision.view, judgement.played, judgement.advised)


def _mistakes_table(mistakes: Iterable[Mistake], samples: int) -> pd.DataFrame:
    """A row for each mistake. A move is given as its cards, or else as `pass`, `snow` or `decline`."""
    rows = []
    for mistake in mistakes:
        view, played, better = mistake.view, mistake.played, mistake.better
        where = mistake.deal_id, view.turn, view.seat, mistake.player, view.stage
        moves = [" ".join(move.play.cards) or move.play.kind for move in (played, better)]
        rows.append(
            (*where, *moves, played.loss, played.low, played.high, samples, "; ".join(played.reasons))
        )
    columns = "deal_id turn seat player stage played better loss low high n reasons"
    return pd.DataFrame(rows, columns=columns.split())


def _totals_table(players: pd.DataFrame, totals: PlayerTotals, mistakes: list[Mistake]) -> pd.DataFrame:
    """Each player's whole loss, split into that of the listed mistakes and the rest."""
    rows = []
    for player, deals in players.query("measure == 'loss_per_deal'")[["player", "n"]].itertuples(index=False):
        listed = sum(mistake.played.loss for mistake in mistakes if mistake.player == player)
        loss = totals.loss(player)
        rows.append((player, deals, loss, float(listed), round(loss - listed, 9)))
    return pd.DataFrame(rows, columns=["player", "deals", "loss", "listed_loss", "other_loss"])
