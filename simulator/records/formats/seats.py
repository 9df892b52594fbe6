"""Seats and teams as a record names them: by number, by direction, or by the names of their players."""

import re
from collections.abc import Sequence
from functools import lru_cache

from simulator.cards.names import SEAT, TEAM, listed
from simulator.cards.notation import SEAT_WORDS, excerpt, parse_seat, seat_named
from simulator.errors import InputError
from simulator.language import Message
from simulator.records.formats.values import name_key, plain_number, plain_word

Players = Sequence[str | None]
"""The name at each seat, where it is known."""

_BETWEEN_SEATS = ",、;/>&+→[]()家方队胜和与_-"
_SEAT_WORD = re.compile(r"[a-z]{4,}|[本自上下对對]家|\S")
_NUMBERED_PLAYER = re.compile(r"(?:#|no\.? ?)?0*([0-9]+) ?(?:号(?:选手)?)?")


def has_numbered_players(players: Players) -> bool:
    """Whether any player goes by a number, such as 3, 03 or 3号."""
    return any(player and _NUMBERED_PLAYER.fullmatch(name_key(player)) for player in players)


def read_mover(typed: str, players: Players) -> int:
    """The seat that makes a move. A seat's own name or number comes before a player's name."""
    seat = SEAT_WORDS.get(typed.lower())
    return read_seat(typed, players) if seat is None else seat


def read_seat(typed: object, players: Players) -> int:
    """One seat, by its own name or by its player's."""
    word = plain_number(typed)
    seats = _seats_meant(plain_word(word), players)
    return seats[0] if seats and len(seats) == 1 else parse_seat(word)


def read_seats(name: str, word: str, players: Players) -> list[int]:
    """The different seats that the fact `name` lists."""
    seats = _seats_meant(word, players)
    if seats is None:
        raise InputError(
            Message(
                "{name} takes different seats, 0 to 3 or South East North West, or the players' names; not"
                " {word}",
                name=name,
                word=excerpt(word),
            )
        )
    return seats


def read_team(name: str, word: str, players: Players) -> int:
    """The team that the fact `name` gives: by its number, or by any of its seats or players."""
    # Digits are never seats here: a 2 may well be somebody's second team.
    has_digits = any(map(str.isdigit, word))
    seats = (
        _as_players(word, players, digits_may_be_seats=False) if has_digits else _seats_meant(word, players)
    )
    teams = {seat % 2 for seat in seats or []}
    if word in ("0", "1"):
        if teams - {int(word)}:
            raise InputError(
                Message(
                    "{word} may be team {word} ({team}) or the player of that number ({other});"
                    " write South-North or East-West",
                    word=word,
                    team=TEAM[int(word)],
                    other=TEAM[1 - int(word)],
                )
            )
        return int(word)
    if len(teams) != 1:
        raise InputError(
            Message(
                "{name} is a team: 0 or South-North, 1 or East-West, or its players; not {word}",
                name=name,
                word=excerpt(word),
            )
        )
    return teams.pop()


def read_players(word: str, players: Players) -> list[int] | None:
    """The seats of the players whom a list names; None if it has anything else, such as the name of a seat."""
    seats = _as_players(word, players, digits_may_be_seats=False, may_name_seats=False)
    return seats or None


def seat_names(seats: Sequence[int]) -> str:
    return listed(SEAT[seat] for seat in seats)


def _seats_meant(word: str, players: Players) -> list[int] | None:
    """The seats that a list means; None if it lists something else. It must not have two meanings."""
    own_seats = as_seats(word)
    if not any(players):
        return own_seats
    as_players = _as_players(word, players, digits_may_be_seats=not has_numbered_players(players))
    if own_seats and as_players and own_seats != as_players:
        raise InputError(
            Message(
                "{word} may mean seats ({as_seats}) or the players of those names (who sit {as_players});"
                " write the seats as South, East, North, West",
                word=excerpt(word),
                as_seats=seat_names(own_seats),
                as_players=seat_names(as_players),
            )
        )
    return as_players if own_seats is None else own_seats


def as_seats(word: str) -> list[int] | None:
    """Read a list as the seats' own names and numbers. Digits are all run together, or all apart."""
    numbers = re.findall("[0-9]+", word)
    if len(numbers) > 1 and max(map(len, numbers)) > 1:
        return None
    return _split_list(word, {}, digits_may_be_seats=True)


def _as_players(
    word: str, players: Players, *, digits_may_be_seats: bool, may_name_seats: bool = True
) -> list[int] | None:
    """Read a list as players' names, among which the names of seats may stand."""
    seat_of = _seats_of_names(tuple(players))
    if word.isdigit() and word not in seat_of:
        word = " ".join(word)
    return _split_list(word, seat_of, digits_may_be_seats=digits_may_be_seats, may_name_seats=may_name_seats)


@lru_cache(maxsize=16)
def _seats_of_names(players: tuple[str | None, ...]) -> dict[str, int | None]:
    """The seat of each name without its spaces, the longest name first. One that two players share has None."""
    seat_of: dict[str, int | None] = {}
    for seat, player in enumerate(players):
        name = name_key(player or "")
        number = _NUMBERED_PLAYER.fullmatch(name)
        for spelling in {name, number[1] if number else name} - {""}:
            seat_of[spelling] = None if spelling in seat_of else seat
    return {name: seat_of[name] for name in sorted(seat_of, key=len, reverse=True)}


def _split_list(
    word: str, seat_of: dict[str, int | None], *, digits_may_be_seats: bool, may_name_seats: bool = True
) -> list[int] | None:
    """The seats of a list's entries; None unless all are known and differ. `seat_of` has the players' names."""
    seats: list[int] = []
    at = 0
    while at < len(word):
        name = next((name for name in seat_of if name[0] == word[at] and _end_of_name(word, at, name)), None)
        if name:
            seat = seat_of[name]
            end = _end_of_name(word, at, name)
        elif word[at].isspace() or word[at] in _BETWEEN_SEATS:
            at += 1
            continue
        else:
            other = _SEAT_WORD.match(word, at)
            assert other
            end = other.end()
            may_be_seat = may_name_seats and (digits_may_be_seats or not other[0].isdigit())
            seat = seat_named(other[0]) if may_be_seat else None
        if seat is None or seat in seats:
            return None
        seats.append(seat)
        at = end
    return seats


def _end_of_name(word: str, start: int, name: str) -> int:
    """Where a name ends that begins at `start`, perhaps with spaces in it; 0 if it does not stand there."""
    end = start
    for letter in name:
        while word[end : end + 1] == " ":
            end += 1
        if word[end : end + 1] != letter:
            return 0
        end += 1
    neighbours = word[max(start - 1, 0) : start] + word[end : end + 1]
    is_within_a_word = name.isascii() and any(other.isascii() and other.isalnum() for other in neighbours)
    return 0 if is_within_a_word else end
