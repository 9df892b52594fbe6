"""Scripted deals: a few lines of the text record, put before the referee."""

from collections import Counter

import pytest

from simulator.cards import DECK, HAND_SIZE
from simulator.cards.notation import SEAT_NAMES, parse_cards
from simulator.games import game_named
from simulator.records.formats import text_record
from simulator.referee.match import MatchFollower, deal_referee, view_rows
from simulator.referee.written import Breach


def records(game, script):
    found = list(text_record.read(enumerate(script.splitlines(), start=1), game_named(game)))
    assert [record.unreadable for record in found] == [None] * len(found)
    return found


def played(game, script, **options):
    """The rows of the one deal in `script`, which must be whole."""
    (record,) = records(game, script)
    record.may_be_partial = False
    referee = deal_referee(record, record.game.rules.of(options))
    referee.run()
    return view_rows(referee, 0, None, 0)


def result(game, script, **options):
    return played(game, script, **options)["deals"][0]


def refusal(game, script, **options):
    with pytest.raises(Breach) as caught:
        played(game, script, **options)
    return caught.value


def match(game, deals, **options):
    """The `deals` rows and the `matches` row of a match, from the tags of each deal."""
    known = game_named(game)
    follower = MatchFollower(known, known.rules.of(options))
    script = "\n".join(["[match]", *(f"[deal] {tags}" for tags in deals)])
    rows = [follower.take(record, no).deal for no, record in enumerate(records(game, script))]
    return rows, follower.row(None)


def hands(south="", east="", north="", west=""):
    """Four `holds` lines. The cards not named are dealt from low to high to East, West, North and South."""
    held = [list(parse_cards(cards)) for cards in (south, east, north, west)]
    rest = list((Counter(DECK * 2) - Counter(card for hand in held for card in hand)).elements())
    for seat in (1, 3, 2, 0):
        wanted = HAND_SIZE - len(held[seat])
        held[seat] += rest[:wanted]
        del rest[:wanted]
    return "".join(f"{name} holds {' '.join(hand)}\n" for name, hand in zip(SEAT_NAMES, held, strict=True))


def unopposed(*plays, passes=3):
    """One trick for each play, which the others let pass."""
    return "".join(f"{play}{' / pass' * passes}\n" for play in plays)
