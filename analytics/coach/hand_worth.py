"""`hand`: what a dealt hand is worth."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from analytics.coach.advice import checked_samples, moves_table
from analytics.coach.answers import hand_answer
from analytics.coach.assumptions import assumptions_table
from analytics.coach.reasons import with_reasons
from analytics.presentation.result import Result
from analytics.stats.intervals import Interval, Sums, mean_interval, proportion_interval
from simulator.bots.kinds import BotLike, coach_entries
from simulator.bots.view import View
from simulator.cards import CARD_BITS, DECK, HAND_SIZE, SEATS, to_masks
from simulator.cards.notation import CardsLike, parse_hold, parse_seat, read_cards
from simulator.coach.arrangement import Arranger
from simulator.coach.prices import Pricer, advice_method
from simulator.coach.stakes import stake_of
from simulator.cores import worker_count
from simulator.errors import checked_seed
from simulator.expert.appraisal import values, work_of
from simulator.expert.model import Model
from simulator.games import game_named
from simulator.kernels.compiler import compile_together
from simulator.kernels.hidden_cards import hand_out
from simulator.kernels.layouts import SCRATCH
from simulator.kernels.records import Array, Words, copied, new_record
from simulator.kernels.words import counts_of
from simulator.positions.model_play_outs import ModelPlayOuts, Values
from simulator.positions.value import model_named
from simulator.referee.standing import INDEPENDENT
from simulator.rules.fewest import fewest_plays
from simulator.rules.settings import LevelLike, level_of, rules_of
from simulator.schema.options import RulesLike
from simulator.state import State

DEFAULT_SAMPLES = 2000
_OTHER_HANDS = 4000
"""The percentile is the hand's place among this many."""
_DEALS_PER_SAMPLE_OF_LEADS = 4
_SOUTH = 0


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
    drawn, and there are no leads. The arrangement keeps bombs whole, so it may take more than the `fewest_plays`.
    `worth` has the `win_rate`, the `score` and the `percentile`, from 0 to 1, which is the share of hands that win
    less often when each has the lead.

    level: Guandan's, 2 unless given.
    leader: the seat that leads. By default each does equally often.
    samples, seed: how many deals are played, and which.
    rules, model: as in `advise`.

    >>> found = analytics.hand("guandan", "S3 C4 D5 S6 C7 SK CK DK HK", samples=100)
    >>> found["arrangement"]["kind"].tolist()
    ['bomb', 'straight']
    """
    known = game_named(game)
    samples = checked_samples(samples)
    seed = checked_seed(seed)
    level = level_of(known, level)
    leading_seat = None if leader is None else parse_seat(leader)
    typed = read_cards(cards, known.combinations.wild_card(level, rules_of(known, rules)))
    held = parse_hold({_SOUTH: typed}, suits_matter=known.suits_matter)[_SOUTH]
    judge = model_named(known, model)
    threads = worker_count(None)
    compile_together(coach_entries(known), threads)

    openings = []
    for seat in range(SEATS):
        state = State(game, hands=[held, (), (), ()], level=level, rules=rules, leader=seat)
        state._standing = INDEPENDENT
        openings.append(state.view)
    own_lead = openings[_SOUTH]
    worth = _worth(ModelPlayOuts(judge, threads), openings, held, leading_seat, samples, seed)
    plays = Arranger(own_lead).arrange(to_masks(held))

    lead_samples = max(samples // _DEALS_PER_SAMPLE_OF_LEADS, 2)
    leads = []
    if len(held) == HAND_SIZE:
        pricer = Pricer(judge, advice_method(lead_samples), seed, threads)
        leads = with_reasons(own_lead, pricer.prices(own_lead), pricer.hands)

    facts = {
        "cards": " ".join(held),
        "level": level,
        "leader": leading_seat,
        "cards_drawn": HAND_SIZE - len(held),
        "fewest_plays": fewest_plays(game, held, level, rules),
    }
    arrangement = [{"kind": play.kind, "rank": play.rank, "cards": " ".join(play.cards)} for play in plays]
    tables = {
        "hand": pd.DataFrame([facts]),
        "arrangement": pd.DataFrame(arrangement),
        "worth": worth,
        "leads": moves_table(leads, lead_samples),
        "assumptions": assumptions_table([stake_of(own_lead)]),
    }
    return Result("hand", known.name, tables, [], answer=partial(hand_answer, own_lead, plays, leads))


def _worth(
    play_outs: ModelPlayOuts,
    openings: list[View],
    held: tuple[str, ...],
    leader: int | None,
    samples: int,
    seed: int,
) -> pd.DataFrame:
    """The hand's win rate, mean score and percentile. `openings` has the first view of each seat that may lead."""
    random = np.random.default_rng(seed)
    leaders = random.integers(SEATS, size=samples) if leader is None else np.full(samples, leader)
    by_leader = [
        _souths_results(play_outs, opening, _deal_around(held, deals, random))
        for opening, deals in zip(openings, np.bincount(leaders, minlength=SEATS), strict=True)
    ]
    wins = np.concatenate([results.wins for results in by_leader])
    scores = np.concatenate([results.scores for results in by_leader])
    mean_score = mean_interval(samples, float(scores.sum()), float(scores @ scores))
    most = openings[_SOUTH]._rules.largest_score()

    with_lead = by_leader[_SOUTH]
    if leader != _SOUTH:
        with_lead = _souths_results(play_outs, openings[_SOUTH], _deal_around(held, samples // 2 + 1, random))
    other_hands = _deal_around((), _OTHER_HANDS, random)[:, _SOUTH]
    others_chances = _estimated_win_chances(play_outs.model, openings[_SOUTH], other_hands)

    rows = [
        ("win_rate", *_share(wins), samples),
        ("score", *mean_score.within(-most, most), samples),
        ("percentile", *_percentile(_share(with_lead.wins), others_chances), len(with_lead.wins)),
    ]
    return pd.DataFrame(rows, columns=["measure", "estimate", "low", "high", "n"])


def _deal_around(held: tuple[str, ...], deals: int, random: np.random.Generator) -> Words:
    """Deal the rest of the pack so many times, and return the four hands' masks, with `held` in South's."""
    rest = np.array([CARD_BITS[card] for card in (Counter(DECK * 2) - Counter(held)).elements()])
    seats = np.repeat(np.arange(SEATS, dtype=np.int8), HAND_SIZE)[len(held) :]
    hands = np.zeros((deals, SEATS, 2), np.int64)
    hands[:, _SOUTH] = to_masks(held)
    hand_out(rest, random.permuted(np.tile(seats, (deals, 1)), axis=1), hands)
    return hands


def _souths_results(play_outs: ModelPlayOuts, opening: View, hands: Words) -> Values:
    """Play each deal, and return whether South's team won it and its score."""
    wins, scores = (column.ravel() for column in play_outs.results(opening, hands))
    return Values(wins, scores) if opening.seat % 2 == _SOUTH else Values(1 - wins, -scores)


def _estimated_win_chances(model: Model, view: View, hands: Words) -> Array:
    """The model's own chance of winning in the view, with each of these hands in the place of its seat's."""
    record = copied(view._record)
    scratch = new_record(SCRATCH)
    model.seat(scratch)
    work = work_of(scratch)
    work["appraises"] = True
    decision = work["decision"]
    outputs = []
    for once, twice in hands.tolist():
        record["once"], record["twice"], record["counts"] = once, twice, counts_of(once, twice)
        model.expert.bot(record, scratch)
        outputs.append(decision["outputs"][decision["chosen"]].tolist())
    win_chances, _ = values(model, np.array(outputs))
    return win_chances


def _percentile(win_rate: Interval, others_chances: Array) -> Interval:
    """The share of other hands that win less often. The interval allows for the sample of those hands too."""
    estimate, low, high = (_share(others_chances < rate) for rate in win_rate)
    return Interval(estimate.estimate, low.low, high.high)


def _share(events: Array) -> Interval:
    return proportion_interval(Sums.of_independent(events))
