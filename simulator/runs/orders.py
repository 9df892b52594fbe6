"""Dealing to order: only deals whose hands meet conditions, or with a given leader.

This is rejection sampling: candidates are dealt as in any run, and those that miss a condition are thrown away, so
the rest are uniform.
"""

import logging
from dataclasses import replace

import numpy as np

from simulator.cards import SEATS
from simulator.dataset.arrow import from_buffers, new_buffers
from simulator.errors import InputError
from simulator.intervals import clopper_pearson
from simulator.kernels.layouts import BATCH_DEALS
from simulator.kernels.records import Array, Records, Words
from simulator.language import Message, say
from simulator.runs.job import Job
from simulator.schema.views import macros_of
from simulator.sql.conditions import HandFilter

log = logging.getLogger("paipu")

BLOCK = 1000
"""Each block of so many deals has its own stream of candidates, so that a shard needs no earlier one."""

RAREST = 100_000
"""A condition must be met by about one deal in so many, or more."""

# The pilot, which measures how rare a condition is, stops at the first of these limits.
_PILOT_DEALS = 10 * RAREST
_PILOT_HITS = 1000

_MOST_BATCHES = 32
"""The most batches of candidates that are tested at once."""

Hands = dict[str, Array]
"""The stored columns of `hands`, indexed by deal and seat."""


class Dealer:
    """Hands out the deals of a job from the unit `start` on."""

    def __init__(self, job: Job, start: int) -> None:
        self._job = job
        self._unit = start
        self._copies = 2 if job.recipe.duplicate else 1
        self._sampler = _Sampler(job)
        self._setups: Records = np.empty(0, job.game.engine.layouts.SETUP)
        self._hands: Hands = {}
        self._first = -1
        """The number of the first deal in `_setups`. The halves of a pair have one number."""
        self._block_end = -1
        self._batches = 1

    def take(self, most: int) -> tuple[Records, Hands]:
        """The setups and hands of up to `most` next units. A search is kept short, so there may be none."""
        recipe = self._job.recipe
        number = self._unit // self._copies
        if number >= self._first + len(self._setups):
            self._search(number)
        end_of_found = self._copies * (self._first + len(self._setups))
        units = np.arange(self._unit, min(self._unit + most, end_of_found))
        found = units // self._copies - self._first
        setups = self._setups[found]
        hands = {name: rows[found] for name, rows in self._hands.items()}
        setups["deal_id"] = setups["unit"] = units
        hands["deal_id"] = np.repeat(units, SEATS)
        if recipe.leader is not None:
            setups["leader"] = recipe.leader
        self._unit += len(units)
        return setups, hands

    def _search(self, number: int) -> None:
        """Replace the deals in hand with the next ones found, on the way to the deal with this `number`."""
        seed = self._job.recipe.seed or 0
        block = number // BLOCK
        if not self._job.recipe.where:
            # The seed's own cards, so that runs with different leaders can be paired.
            self._sampler.restart(seed, number)
            self._first = number
            self._setups, self._hands = self._sampler.draw(1)
            return
        self._first += len(self._setups)
        if self._first == self._block_end:
            self._sampler.restart(_stream_seed(seed, block), 0)
            self._first = block * BLOCK
            self._block_end = self._first + BLOCK
        setups, self._hands = self._sampler.draw(self._batches)
        self._setups = setups[: self._block_end - self._first]
        if len(setups) < BLOCK // 4:
            self._batches = min(2 * self._batches, _MOST_BATCHES)


class _Sampler:
    """Draws candidates one after another, and keeps those that meet the conditions."""

    def __init__(self, job: Job) -> None:
        self._job = replace(job, recipe=replace(job.recipe, duplicate=False))
        self._engine = job.game.engine
        self._table = job.game.tables["hands"]
        self._state = self._job.new_state(0, 0)
        self._out = new_buffers(self._engine.layouts.OUTPUT)
        macros = macros_of(job.game, [job.game.rules.of(job.recipe.rules)])
        self._filter = HandFilter(job.recipe.where, self._table, macros) if job.recipe.where else None

    def restart(self, seed: int, first: int) -> None:
        """Go on with the candidates of `seed`, from the number `first`."""
        run = self._state["run"]
        run["seed"] = seed
        run["unit"] = first
        run["stop"] = np.iinfo(np.int64).max

    def draw(self, batches: int) -> tuple[Records, Hands]:
        """Deal so many batches of candidates, and return the setups and hands of those that are kept."""
        setups = np.empty((batches, BATCH_DEALS), self._engine.layouts.SETUP)
        buffers = self._out["hands"]
        first = int(self._state["run"]["unit"])
        hands = {
            c.name: np.empty((batches, SEATS * BATCH_DEALS), buffers[c.name].dtype)
            for c in self._table.stored
        }
        for batch in range(batches):
            buffers["rows"] = 0
            self._engine.deal_setups(self._state, self._out, setups[batch])
            for name, rows in hands.items():
                rows[batch] = buffers[name]
        kept = slice(None) if self._filter is None else self._meeting(hands, self._filter) - first
        return setups.ravel()[kept], {name: rows.reshape(-1, SEATS)[kept] for name, rows in hands.items()}

    def _meeting(self, hands: Hands, hand_filter: HandFilter) -> Words:
        """The numbers of the candidates in which every seat's hand meets its condition."""
        met = []
        for seat in self._job.recipe.where:
            own = {name: rows.ravel()[int(seat) :: SEATS].copy() for name, rows in hands.items()}
            stored = from_buffers(self._table, own | {"rows": len(own["seat"])}, ())
            met.append(hand_filter.meets(seat, stored))
        return hands["deal_id"].ravel()[::SEATS][np.all(met, axis=0)]


def _stream_seed(seed: int, block: int) -> int:
    """The seed of a block's candidates."""
    (bits,) = np.random.SeedSequence(seed, spawn_key=[block]).generate_state(1, np.uint64)
    return int(bits >> 1)  # A seed has 63 bits.


def report_rarity(job: Job) -> None:
    """Say how rare the job's deals are, or refuse them. The pilot is the same for every seed."""
    sampler = _Sampler(job)
    tried = met = 0
    batches = 1
    sampler.restart(0, 0)
    while met < _PILOT_HITS and tried < _PILOT_DEALS:
        found = sampler.draw(batches)[0]["unit"]
        if len(found) and not met:  # The first hits are drawn again, to see that they are the same.
            sampler.restart(0, tried)
            if not np.array_equal(found, sampler.draw(batches)[0]["unit"]):
                raise InputError(
                    Message("a condition must not depend on chance, or the run could not be repeated")
                )
        tried += batches * BATCH_DEALS
        met += len(found)
        batches = min(2 * batches, _MOST_BATCHES)
    if met < _PILOT_DEALS // RAREST:
        raise InputError(
            Message(
                "such deals are too rare: {met} of {tried:,} met the condition, and the limit is 1 in {rarest:,};"
                " loosen it, or give the rare cards with --hold",
                met=met,
                tried=tried,
                rarest=RAREST,
            )
        )
    low, high = clopper_pearson(met, tried - met)
    log.warning(
        "%s",
        say(
            "About 1 deal in {one_in} meets the condition: {share}% (95% interval {low} to {high}).",
            one_in=f"{float(f'{tried / met:.2g}'):,g}",
            share=f"{100 * met / tried:.3g}",
            low=f"{100 * low:.3g}",
            high=f"{100 * high:.3g}",
        ),
    )
