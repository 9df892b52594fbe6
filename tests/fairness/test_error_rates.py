"""How often the verdict is wrong, and how often it catches a bias, through the study's own statistics."""

import dataclasses
import functools

import numpy as np
import pytest

import analytics
import simulator
from analytics.fairness.hands import DealtHands, dealt_hands, named_players
from analytics.fairness.tallies import tallies_of
from analytics.fairness.verdict import tests_of as make_tests
from analytics.fairness.verdict import verdict_on
from analytics.stats.holm import FALSE_ALARM_RATE
from simulator.cards import PLAIN_RANKS
from simulator.games import game_named

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("game", ["guandan", "paoyao"])]

POOL = 500_000
NAMES = [f"player {number}" for number in range(12)]
DEALS_IN_A_MATCH = 10
JOKERS = 0b1111_1111 << 52


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    """Gives perfectly shuffled deals of a game."""

    @functools.cache
    def deals_of(game):
        level = {"level": "any"} if game == "guandan" else {}
        with analytics.open(
            simulator.deal(game, POOL, tmp_path_factory.mktemp(game), seed=22, **level)
        ) as run:
            named_players(run, 0)
            batches = [vars(batch) for batch in dealt_hands(run)]
        return DealtHands(
            **{name: np.concatenate([one[name] for one in batches], axis=-1) for name in batches[0]}
        )

    return deals_of


def held(hands, mask):
    return np.bitwise_count(hands.once & mask).astype(int) + np.bitwise_count(hands.twice & mask)


def bombs(hands, game):
    size = game_named(game).sql.BOMB_SIZE
    return sum(held(hands, 0b1111 << (4 * rank)) >= size for rank in range(len(PLAIN_RANKS)))


def at_a_club(pool, chosen, game, rng):
    """Some deals in matches among named players. The stronger cards mostly win, as at a real table."""
    hands = DealtHands(**{name: values[..., chosen] for name, values in vars(pool).items()})
    strength = bombs(hands, game) + held(hands, JOKERS)
    margin = strength[0] - strength[1] + strength[2] - strength[3] + rng.normal(size=len(chosen))
    match_id = np.arange(len(chosen)) // DEALS_IN_A_MATCH
    tables = rng.permuted(np.tile(np.arange(len(NAMES), dtype=np.int16), (match_id[-1] + 1, 1)), axis=1)
    score = np.sign(margin).astype(int) * rng.integers(1, 4, len(chosen))
    return dataclasses.replace(hands, match_id=match_id, player=tables[match_id, :4].T, score=score)


def only_south(hands):
    known = np.array([[1], [0], [0], [0]])
    player = np.where(known, 0, -1).astype(np.int16).repeat(len(hands.score), axis=1)
    return dataclasses.replace(hands, once=hands.once * known, twice=hands.twice * known, player=player)


def judged(hands, game):
    return make_tests(tallies_of([hands], game_named(game), game == "guandan", len(NAMES)), NAMES)


def tilted(values, rise):
    """The chances of drawing each deal that raise the mean of its `values` by the share `rise`."""
    tilt = 0.0
    for _ in range(8):
        chances = np.exp(tilt * values) / np.exp(tilt * values).sum()
        tilt += ((1 + rise) * values.mean() - chances @ values) / values.var()
    assert chances @ values == pytest.approx((1 + rise) * values.mean(), rel=1e-4)
    return chances


@pytest.mark.parametrize("view", [lambda hands: hands, only_south], ids=["four hands", "one player's"])
@pytest.mark.parametrize(("deals", "trials"), [(30, 200), (300, 400), (5000, 100)])
def test_on_fair_deals_the_verdict_is_wrong_one_time_in_twenty_or_less(pool, game, view, deals, trials):
    rng = np.random.default_rng(deals)
    samples = np.arange(trials * deals).reshape(trials, deals)
    p = np.array(
        [verdict_on(judged(view(at_a_club(pool(game), chosen, game, rng)), game)).p for chosen in samples]
    )
    print(f"{game}, {deals} deals: {np.sum(p <= FALSE_ALARM_RATE)} false alarms in {trials}")
    assert np.mean(p <= FALSE_ALARM_RATE) <= 0.05
    # A verdict that could never be reached would pass that.
    assert np.mean(p <= 0.5) > 0.1


@pytest.mark.parametrize("bias", ["5% more bombs", "12% more jokers for North"])
def test_1250_deals_show_a_small_bias_nine_times_in_ten(pool, game, bias):
    rng = np.random.default_rng(1250)
    if bias == "5% more bombs":
        chances = tilted(bombs(pool(game), game).sum(axis=0), 0.05)
    else:
        chances = tilted(held(pool(game), JOKERS)[2], 0.12)
    samples = rng.choice(POOL, (200, 1250), p=chances)
    caught = [
        not verdict_on(judged(at_a_club(pool(game), chosen, game, rng), game)).fair for chosen in samples
    ]
    print(f"{game}, {bias}: caught {sum(caught)} times in {len(caught)}")
    assert np.mean(caught) >= 0.9
