"""Which deal each tag of a text record belongs to. People type them below `[deal]`, beside it and above it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from simulator.cards.notation import seat_named
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats.deal_builder import RESULTS, DealBuilder
from simulator.records.formats.headings import FACT_COLUMNS, PLAYER_COLUMNS, name_of
from simulator.records.formats.notes import Note
from simulator.records.formats.remarks import OWN, REMARKS
from simulator.records.formats.values import plain_word

_STRUCTURE = ("paipu", "game", "rules", "match", "ended_by", "deal")
"""The tags that are no part of one deal, in the order in which those of one line take effect."""
_OPENING = (
    *(*PLAYER_COLUMNS, "deal_no", "leader", "level", "level_no", "level_team"),
    *("tribute", "previous_order", "level_before_0", "level_before_1"),
)
"""What is known before a deal is played."""

TAGS = frozenset((*_STRUCTURE, *PLAYER_COLUMNS, *FACT_COLUMNS, *REMARKS, OWN))


class _Tag(NamedTuple):
    line: int
    name: str
    value: str


class _HeldLine(NamedTuple):
    gap: int
    """The number of empty lines above it."""
    tags: list[_Tag]


@lru_cache(maxsize=1000)
def tag_name(typed: str) -> str:
    """A tag's name in paipu's own words. An unknown one is only made plain."""
    word = plain_word(typed)
    seat = seat_named(word)
    if seat is not None:
        return PLAYER_COLUMNS[seat]
    name = name_of(word).removesuffix("_id")
    return name if name in TAGS and not word.endswith("_id") else word


class TagPlacer:
    """Passes each tag on to its deal.

    Lines of tags that follow a deal's play or result may end that deal or open the next. They are held back
    until it is clear what comes after them.
    """

    def __init__(self, builder: DealBuilder, note: Note) -> None:
        self._builder = builder
        self._note = note
        self._held: list[_HeldLine] = []
        self._gap = 0
        """The number of empty lines since the last line that said something."""
        self._stated: set[str] = set()
        """The tags of the open deal."""
        self._typed_above: set[str] = set()
        """The tags that this file has had above a `[deal]`."""
        self._ends_in_tags = False
        """Whether the open deal's last line was one of tags alone, other than that of its `[deal]`."""
        self._doubtful_line: int | None = None

    def take_empty_line(self) -> None:
        self._gap += 1

    def take_line(self, line: int, tags: list[tuple[str, str]], *, has_items: bool) -> None:
        """Take the names and values of a line's tags, before its hands and moves are read."""
        if not tags and not self._held:
            self._gap = 0
            self._ends_in_tags = False
            return
        *earlier, last = _split_by_deal([_Tag(line, name, value) for name, value in tags])
        for group in earlier:
            self._take_tags(group, has_items=False)
        self._take_tags(last, has_items=has_items)

    def flush(self, more: Iterable[_Tag] = ()) -> None:
        """Give what is held, and `more`, to the open deal. Names go first, since a result may use them."""
        tags = [*self._held_tags(), *more]
        self._held = []
        for tag in sorted(tags, key=lambda tag: tag.name not in PLAYER_COLUMNS):
            with self._builder.at(tag.line):
                if tag.name in RESULTS and tag.name in self._stated:
                    raise InputError(
                        Message("{name} is given twice; is the start of a deal missing?", name=tag.name)
                    )
                self._stated.add(tag.name)
                self._builder.take_tag(tag.name, tag.value)

    def _held_tags(self) -> list[_Tag]:
        return [tag for line in self._held for tag in line.tags]

    def _take_tags(self, tags: list[_Tag], *, has_items: bool) -> None:
        """Take tags that stand on one line, and concern one deal."""
        gap, self._gap = self._gap, 0
        names = {tag.name for tag in tags}
        structure = [tag for tag in tags if tag.name in _STRUCTURE]
        of_the_deal = [tag for tag in tags if tag.name not in _STRUCTURE]
        if "paipu" in names:
            self.flush()
        elif names & {"match", "deal"} and self._held and self._builder.open_deal:
            self._divide_held(gap)
        for tag in sorted(structure, key=lambda tag: _STRUCTURE.index(tag.name)):
            with self._builder.at(tag.line):
                self._builder.take_tag(tag.name, tag.value)
        if names & {"paipu", "match", "deal"}:
            self._stated = set()
        if "deal" in names:
            self._typed_above |= {tag.name for tag in self._held_tags()}
            self._spoil_deal_if_in_doubt()
            self._doubtful_line = None
        elif not has_items and all(map(self._may_be_for_next_deal, of_the_deal)):
            if of_the_deal:
                self._held.append(_HeldLine(gap, of_the_deal))
            return
        self.flush(of_the_deal)
        self._ends_in_tags = not has_items and "deal" not in names

    def _may_be_for_next_deal(self, tag: _Tag) -> bool:
        deal = self._builder.open_deal
        if deal is None or deal.has_cards:
            return tag.name in (*_OPENING, *REMARKS, OWN)
        return self._builder.has_result and tag.name in TAGS

    def _divide_held(self, last_gap: int) -> None:
        """As a new deal starts, give the open one those of the held lines that end it, and keep the rest."""
        gaps = [line.gap for line in self._held] + [last_gap]
        tags = [tag for tag in self._held_tags() if self._changes_something(tag)]
        opening = [tag for tag in tags if tag.name in _OPENING]
        if gaps.count(max(gaps)) == 1:
            # The widest gap divides the deals, unless a line above it repeats a tag of the open one.
            repeating = {tag.line for tag in tags if tag.name in self._stated}
            repeating_at = [at for at, line in enumerate(self._held) if line.tags[0].line in repeating]
            cut = min([gaps.index(max(gaps)), *repeating_at])
        elif any(tag.name in self._stated | self._typed_above for tag in tags):
            cut = 0
        elif opening and not self._ends_in_tags:
            cut = 0
            self._doubtful_line = opening[0].line
            self._spoil_deal_if_in_doubt()
        else:
            cut = len(self._held)
            for tag in opening:
                self._note(Message("tags between two deals are taken to belong to the one above"), tag.line)
        self._held, for_next_deal = self._held[:cut], self._held[cut:]
        self.flush()
        self._held = for_next_deal

    def _changes_something(self, tag: _Tag) -> bool:
        """Whether it matters which deal gets the tag."""
        if tag.name in PLAYER_COLUMNS:
            return tag.value != self._builder.players[PLAYER_COLUMNS.index(tag.name)]
        return True

    def _spoil_deal_if_in_doubt(self) -> None:
        if self._doubtful_line is not None:
            with self._builder.at(self._doubtful_line):
                raise InputError(
                    Message(
                        "these tags may belong to the deal above or to the one below; put them on the line of their"
                        " [deal]"
                    )
                )


def _split_by_deal(tags: list[_Tag]) -> Iterator[list[_Tag]]:
    """The tags of a line, cut where it goes on to a further deal."""
    group: list[_Tag] = []
    for tag in tags:
        if tag.name in ("paipu", "match", "deal") and _ends_deal(tag.name, {other.name for other in group}):
            yield group
            group = []
        group.append(tag)
    yield group


def _ends_deal(name: str, earlier: set[str]) -> bool:
    """Whether a `[paipu]`, `[match]` or `[deal]` ends the deal of the `earlier` tags on its line."""
    has_result = not earlier.isdisjoint(("match", "deal")) and not earlier.isdisjoint(RESULTS)
    if name == "match":
        return has_result  # Between a deal's tag and its result, it is that deal's own match.
    if name == "deal":
        return "deal" in earlier
    return has_result or "deal" in earlier
