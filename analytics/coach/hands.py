"""`hand`: what a dealt hand is worth."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from analytics.coach.advice import checked_samples, moves_table, shown_method
from analytics.coach.answers import hand_answer
from analytics.coach.arrangement import Arranger
from analytics.coach.assumptions import assumptions_table
from analytics.coach.prices import SCORE, WIN, Pricer
from analytics.coach.reasons import with_reasons
from analytics.coach.shares import mean, share
from analytics.coach.stakes import stake_of
from analytics.presentation.result import Result
from analytics.stats.intervals import Interval
from simulator.bots.kinds import BotLike
from simulator.bots.view import View
from simulator.cards import CARD_BITS, DECK, HAND_SIZE, SEATS, to_masks
from simulator.cards.notation import CardsLike, parse_hold, parse_seat, read_cards
from simulator.errors import checked_seed
from simulator.games import game_named
from simulator.kernels.hidden_cards import hand_out
from simulator.kernels.layouts import MOST_TURNS
from simulator.kernels.loop import NO_MOVE
from simulator.kernels.records import Array, Words
from simulator.positions.foresight import Foresight
from simulator.positions.value import model_named
from simulator.referee.standing import INDEPENDENT
from simulator.rules.fewest import fewest_plays
from simulator.rules.settings import LevelLike, level_of, rules_of
from simulator.runs.cores import worker_count
from simulator.schema.options import RulesLike
from simulator.state import State

DEFAULT_SAMPLES = 2000
_OTHER_HANDS, _SAMPLES_A_LEAD = 4000, 4


def hand(
    game: str,
    cards: CardsLike,
    *,
    level: LevelLike = None,
    leader: int | str | None = None,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
    rules: RulesLike = None,
    model: BotLike = "expert",
) -> Result:
    """Judge South's hand, in a deal without tribute that the model plays at all four seats.

    Returns the tables `hand`, `arrangement`, `worth`, `leads` and `assumptions`. Of part of a hand the rest is
    drawn, and there are no leads. The `percentile`, from 0 to 1, is the share of hands that win less often when each
    has the lead.

    level: Guandan's, 2 unless given.
    leader: the seat that leads. By default each does equally often.
    samples, seed: how many deals are played, and which.
    rules, model: as in `advise`.

    >>> found = analytics.hand("guandan", "S3 C4 D5 S6 C7 SK CK DK HK", samples=100)
    >>> found["arrangement"]["kind"].tolist()
    ['bomb', 'straight']
    """
    known, samples, seed = game_named(game), checked_samples(samples), checked_seed(seed)
    level, first = level_of(known, level), None if leader is None else parse_seat(leader)
    typed = read_cards(cards, known.combinations.wild_card(level, rules_of(known, rules)))
    held = parse_hold({0: typed}, suits_matter=known.suits_matter)[0]
    views = [
        State(game, hands=[held, (), (), ()], level=level, rules=rules, leader=s).view for s in range(SEATS)
    ]
    for view in views:
        view._standing = INDEPENDENT
    stake = stake_of(views[0])
    judge, threads = model_named(known, model), worker_count(None)
    worth = _worth(Foresight(judge, threads), views, held, first, samples, seed)
    lead_samples, leads = max(samples // _SAMPLES_A_LEAD, 2), []
    if len(held) == HAND_SIZE:
        pricer = Pricer(judge, shown_method(lead_samples), seed, threads)
        leads = with_reasons(views[0], pricer.prices(views[0]), pricer.hands)

    plays = Arranger(views[0]).arrange(to_masks(held))
    facts = {"cards": " ".join(held), "level": level, "leader": first, "cards_drawn": HAND_SIZE - len(held)}
    tables = {
        "hand": pd.DataFrame([facts | {"fewest_plays": fewest_plays(game, held, level, rules)}]),
        "arrangement": pd.DataFrame(
            {"kind": p.kind, "rank": p.rank, "cards": " ".join(p.cards)} for p in plays
        ),
        "worth": worth,
        "leads": moves_table(leads, lead_samples),
        "assumptions": assumptions_table([stake]),
    }
    return Result("hand", known.name, tables, [], answer=partial(hand_answer, views[0], plays, leads))


def _worth(
    foresight: Foresight, views: list[View], held: tuple[str, ...], first: int | None, samples: int, seed: int
) -> pd.DataFrame:
    """`views` has the opening view for each seat that may lead."""
    random = np.random.default_rng(seed)
    leaders = random.integers(SEATS, size=samples) if first is None else np.full(samples, first)
    played = [
        _play(foresight, view, _dealt(held, n, random))
        for view, n in zip(views, np.bincount(leaders, minlength=SEATS), strict=True)
    ]
    outcomes = np.concatenate(played)
    leading = played[0] if first == 0 else _play(foresight, views[0], _dealt(held, samples // 2 + 1, random))
    others = foresight.win_chances(views[0], _dealt((), _OTHER_HANDS, random)[:, 0])
    most = views[0]._rules.largest_score()
    rows = [
        ("win_rate", *share(outcomes[:, WIN]), samples),
        ("score", *mean(outcomes[:, SCORE]).within(-most, most), samples),
        ("percentile", *_percentile(share(leading[:, WIN]), others), len(leading)),
    ]
    return pd.DataFrame(rows, columns=["measure", "estimate", "low", "high", "n"])


def _dealt(held: tuple[str, ...], deals: int, random: np.random.Generator) -> Words:
    """The four hands' masks, with `held` in South's."""
    rest = np.array([CARD_BITS[card] for card in (Counter(DECK * 2) - Counter(held)).elements()])
    seats = np.repeat(np.arange(SEATS, dtype=np.int8), HAND_SIZE)[len(held) :]
    hands = np.zeros((deals, SEATS, 2), np.int64)
    hands[:, 0] = to_masks(held)
    hand_out(rest, random.permuted(np.tile(seats, (deals, 1)), axis=1), hands)
    return hands


def _play(foresight: Foresight, view: View, hands: Words) -> Array:
    """Whether South's team won each deal, and its score."""
    outcomes = foresight.values(view, hands, [(NO_MOVE, 0, 0)], [MOST_TURNS])[:, 0, 0]
    return (1, 0) - outcomes if view.seat % 2 else outcomes


def _percentile(win_rate: Interval, others: Array) -> Interval:
    """The interval allows for the sample of other hands too."""
    estimate, low, high = (share(others < rate) for rate in win_rate)
    return Interval(estimate.estimate, low.low, high.high)
