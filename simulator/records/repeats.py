"""Finding the deals that an import has met before, so that none counts twice.

Cards identify a deal, in whatever format it comes. A bare result does not, since equal results are common:
it is a repeat only as part of a sheet that agrees, deal for deal, with an earlier one. The two must be
the same throughout, or share four or more deals, or be dated.
"""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simulator.games import Game
from simulator.language import Message
from simulator.records.formats.dates import AS_TYPED
from simulator.records.formats.items import TypedDeal
from simulator.records.formats.notes import Notes
from simulator.records.formats.remarks import TITLE
from simulator.records.formats.values import without_layout
from simulator.referee.written import Fault, Match

_DEALS_COMPARED_AT_ONCE = 2000
_EQUAL_RESULTS_FOR_A_COPY = 4
"""Two evenings agree in so many deals once in 1,300 times, if a deal has six equally likely results."""
_EQUAL_RESULTS_PER_CORRECTION = 7


def card_fingerprints(game: Game, tables: dict[str, pa.Table]) -> dict[int, bytes]:
    """A hash of the hands, turns, players and result of each deal that has any cards, by `deal_id`."""
    deals = tables["deals"]
    outcome = [name for name in game.deal_referee.outcome if name != "finish_order"]
    texts = [
        _text_by_deal(tables["hands"], tables["hands"].column_names[1:]),
        _text_by_deal(tables["plays"], ["seat", "cards"]),
    ]
    with_cards = texts[0].keys() | texts[1].keys()
    if with_cards:
        texts += [_text_by_deal(tables["seats"], ["player"]), _text_by_deal(deals, outcome)]
    return {
        deal_id: hashlib.blake2b(
            repr([text.get(deal_id) for text in texts]).encode(), digest_size=12
        ).digest()
        for deal_id in with_cards
    }


def _text_by_deal(table: pa.Table, columns: list[str]) -> dict[int, str]:
    """Some columns of each deal's rows, joined into one text. The table is in order of `deal_id`."""
    if not table.num_rows:
        return {}
    cells = [table[name].cast(pa.string()).fill_null("") for name in columns]
    rows = pc.binary_join_element_wise(*cells, ",").combine_chunks()
    deal_ids, starts = np.unique(table["deal_id"].to_numpy(), return_index=True)
    by_deal = pa.ListArray.from_arrays(np.append(starts, table.num_rows), rows)
    return dict(zip(deal_ids.tolist(), pc.binary_join(by_deal, ";").to_pylist(), strict=True))


class SeenCards:
    """The fingerprints of the deals so far."""

    def __init__(self) -> None:
        self._in_earlier_documents: set[bytes] = set()
        self._document = -1
        self._in_this_document: set[tuple[bytes, str | None]] = set()
        self._place = 0

    def is_repeat(self, fingerprint: bytes, document: int, label: str | None, *, is_played: bool) -> bool:
        """Whether the deal has come before. It is remembered if not.

        Within a document, another label marks another deal: bots given the same cards do play alike.
        Hands alone are a repeat only under the same label, or in the same place if they have none. Others may have
        been dealt again, which the study of fairness must see.
        """
        if document != self._document:
            self._in_earlier_documents.update(seen for seen, _ in self._in_this_document)
            self._in_this_document = set()
            self._document = document
            self._place = 0
        self._place += 1
        if not is_played:
            fingerprint += repr(label or self._place).encode()
        if fingerprint in self._in_earlier_documents or (fingerprint, label) in self._in_this_document:
            return True
        self._in_this_document.add((fingerprint, label))
        return False


@dataclass
class _Overlap:
    """How a document compares with an earlier one, on the deals that both seem to record."""

    equal: int = 0
    different: int = 0


class SeenResults:
    """The deals without cards in each document so far.

    A deal has a *slot*: its players, remarks, match and place in it. Two documents are compared on the slots
    that they share. Slots and results are kept as hashes.
    """

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self._documents: list[tuple[str, dict[int, int]]] = []
        """The name of each, and its results by slot."""

    def marked(self, name: str, records: Iterable[TypedDeal | Fault]) -> Iterator[TypedDeal | Fault]:
        """Pass on a document's records, with `is_repeat` set on those that an earlier document has."""
        results: dict[int, int] = {}
        overlaps = [_Overlap() for _ in self._documents]
        slotted = _with_slots(records)
        # Records are held back only if there is something to compare them with.
        while window := list(islice(slotted, _DEALS_COMPARED_AT_ONCE if self._documents else 1)):
            deals = {slot: deal for deal, slot in window if slot is not None and isinstance(deal, TypedDeal)}
            results |= {slot: _result_hash(deal) for slot, deal in deals.items()}
            for (earlier_name, earlier), overlap in zip(self._documents, overlaps, strict=True):
                shared = deals.keys() & earlier.keys()
                equal = {slot for slot in shared if results[slot] == earlier[slot]}
                overlap.equal += len(equal)
                overlap.different += len(shared - equal)
                is_dated = any(_is_dated(deals[slot]) for slot in equal)
                if _is_copy(overlap, is_certain=is_dated or results == earlier):
                    for slot in shared:
                        _mark(deals[slot], earlier_name, is_equal=slot in equal)
                    if equal:
                        self._notes.add(name, _copy_note(earlier_name))
                elif overlap.equal > 1 and not overlap.different:
                    self._notes.add(name, _doubt(overlap.equal, earlier_name))
            yield from (record for record, _ in window)
        if results:
            self._documents.append((name, results))


def _with_slots(records: Iterable[TypedDeal | Fault]) -> Iterator[tuple[TypedDeal | Fault, int | None]]:
    """Each record with the hash of its slot; None for a fault, and for a deal that is unreadable or has cards."""
    occurrences: Counter[int] = Counter()
    for record in records:
        if isinstance(record, Fault) or record.has_cards:
            yield record, None
            continue
        # A note may be added to a copy, and a title need not tell dated deals apart.
        ignored = ("note", TITLE) if _is_dated(record) else ("note",)
        remarks = frozenset(
            (name, without_layout(text))
            for name, text in record.remarks.items()
            if text and name not in ignored
        )
        match = record.match or Match()
        labels = hash((match.label, record.label, *record.players, remarks))
        occurrences[labels] += 1
        yield record, None if record.unreadable else hash((labels, occurrences[labels]))


def _is_dated(deal: TypedDeal) -> bool:
    """Whether its slot is that of one deal in the world: these players on this day."""
    return not deal.remarks.keys().isdisjoint(("date", "month_day", f"date{AS_TYPED}")) and all(deal.players)


def _result_hash(deal: TypedDeal) -> int:
    return hash(repr(sorted(deal.facts.items())))


def _is_copy(overlap: _Overlap, *, is_certain: bool) -> bool:
    """Whether two documents record the same deals, perhaps with a few corrections."""
    if overlap.different:
        return overlap.equal >= _EQUAL_RESULTS_PER_CORRECTION * overlap.different
    return is_certain or overlap.equal >= _EQUAL_RESULTS_FOR_A_COPY


def _mark(deal: TypedDeal, earlier_name: str, *, is_equal: bool) -> None:
    if is_equal:
        deal.is_repeat = True
    else:
        reason = Message(
            "this seems to be a copy of {earlier}, which gives the deal another result; import only the one that"
            " is right",
            earlier=earlier_name,
        )
        deal.spoil(reason, deal.line)


def _copy_note(earlier_name: str) -> Message:
    return Message(
        "deals that repeat those of {earlier} are left out; if they are others, give each its date (日期)",
        earlier=earlier_name,
    )


def _doubt(count: int, earlier_name: str) -> Message:
    return Message(
        "{count} deals agree with those of {earlier}, which may be chance or a copy; they are imported as further"
        " deals, so leave a copy out",
        count=count,
        earlier=earlier_name,
    )
