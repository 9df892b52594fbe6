"""The words for cards, moves, results and prices, in the current language."""

from collections.abc import Iterable, Iterator, Sequence
from math import nan
from typing import TYPE_CHECKING

from analytics.presentation import figures
from analytics.viewer.judgements import PricedMove
from simulator.cards import Play, names
from simulator.cards.names import JOKER, SEAT, TEAM
from simulator.games import game_named
from simulator.language import Message, said, say, say_count
from simulator.referee.written import Row, Step, Win

if TYPE_CHECKING:
    from simulator.rules.judge import Verdict

_SETTLED = 0.05
"""A deal whose winner is in less doubt than this is all but over."""
_SYMBOLS = {"S": "♠", "H": "♥", "C": "♣", "D": "♦"}
_GAMES = {"guandan": Message("Guandan"), "paoyao": Message("Paoyao")}
_JOINT_ACTIONS = {"snow": Message("choose snow"), "decline": Message("decline snow")}
_MOVES_WITHOUT_CARDS = {
    "pass": Message("passing"),
    "snow": Message("choosing snow"),
    "decline": Message("declining snow"),
}
_ACTIONS = {"snow": Message("chooses snow"), "decline": Message("declines snow"), "quit": Message("quits")}
_TRIBUTES = {
    "none": Message("no tribute"),
    "single": Message("single tribute"),
    "double": Message("double tribute"),
    "resisted": Message("tribute resisted"),
}
_SNOWS = {
    "declined": Message("snow declined"),
    "escaped": Message("snow escaped"),
    "small": Message("small snow"),
    "big": Message("big snow"),
}


def seat_name(seat: int) -> str:
    return said(SEAT[seat])


def kind_name(kind: str) -> str:
    return said(names.kind_name(kind))


def face(card: str) -> str:
    """A card, or a bare rank, with its suit as a symbol."""
    return said(JOKER[card]) if card in JOKER else _SYMBOLS.get(card[:-1], "") + card[-1].replace("T", "10")


def faces(cards: Iterable[str]) -> str:
    return " ".join(map(face, cards))


def in_turn(parts: Iterable[str]) -> str:
    """The parts with the language's commas between them."""
    some = list(parts)
    return said(names.in_turn(some)) if some else ""


def move_words(play: Play) -> str:
    """The cards, with their reading where they do not speak for themselves."""
    if not play.cards:
        return said(_MOVES_WITHOUT_CARDS[play.kind])
    if len({card[1] for card in play.cards}) == 1 or JOKER.keys() >= set(play.cards):
        return faces(play.cards)
    return say("{reason} ({clause})", reason=faces(play.cards), clause=_reading(play))


def short_move_words(play: Play, wild: str | None) -> str:
    """The cards alone, for a narrow table, unless a wild among them leaves their reading open."""
    return faces(play.cards) if play.cards and wild not in play.cards else move_words(play)


def hundredths(estimate: float, low: float = nan, high: float = nan) -> str:
    """A figure with any interval, such as `0.24 (0.02 to 0.46)`."""
    return figures.cell({"estimate": estimate, "low": low, "high": high}, figures.HUNDREDTHS)


def loss(move: PricedMove) -> str:
    return hundredths(move.loss, move.low, move.high)


def loss_heading(game: str) -> str:
    return say("cost in levels") if game_named(game).scores_in_levels else say("cost in score")


def reasons(move: PricedMove) -> str:
    return in_turn(map(said, move.reasons))


def margin_note(moves: Sequence[PricedMove]) -> str:
    """Explain how a move can clearly cost something while it wins as often as the advised one, which is first."""
    advised, *others = moves
    if not any(move.is_clearly_worse and move.wins_as_often_as(advised) for move in others):
        return ""
    if all(move.win_chance < _SETTLED for move in moves):
        return say("The deal is all but lost either way: the cost is the size of the defeat.")
    if all(move.win_chance > 1 - _SETTLED for move in moves):
        return say("The deal is all but won either way: the cost is the size of the win.")
    return say("Where the chance of winning is no lower, the cost is the size of the win or the defeat.")


def _reading(play: Play) -> str:
    """Such as `pair 8`."""
    return names.reading_name(play.kind, play.rank)


def verdicts(found: "Sequence[Verdict]", *, has_rival: bool) -> Iterator[str]:
    """What `judge` says to people. `has_rival` is whether it was given a play to beat."""
    if not found and has_rival:
        yield say("These cards are no combination, so they beat nothing.")
    elif not found:
        yield say("These cards are no combination.")
    for verdict in found:
        own = {"cards": names.spelt(verdict.play.cards), "reading": _reading(verdict.play)}
        if verdict.over is None:
            yield say("{cards}: {reading}", **own)
            continue
        own |= {"other": names.spelt(verdict.over.cards), "its_reading": _reading(verdict.over)}
        if verdict.beats:
            yield say("{cards} ({reading}) beats {other} ({its_reading}).", **own)
        else:
            yield say(
                "{cards} ({reading}) does not beat {other} ({its_reading}): {why}.", why=verdict.reason, **own
            )


def title(game: str, label: str | None) -> str:
    return said(_GAMES[game]) if label is None else say("{game} deal {label}", game=_GAMES[game], label=label)


def setting(opening: Row) -> Iterator[str]:
    """What a deal was played under."""
    if opening.get("level"):
        level, team = names.rank_name(opening["level"]), opening["level_team"]
        if team is None:
            yield say("level {level}", level=level)
        else:
            yield say("level {level} ({team}'s)", level=level, team=TEAM[team])
    if opening.get("tribute"):
        yield said(_TRIBUTES[opening["tribute"]])


def action(step: Step) -> str:
    """What the step is, without its seat and its cards."""
    play = step.play
    if step.to is not None and play.kind == "tribute":
        return say("pays {seat}", seat=SEAT[step.to])
    if step.to is not None:
        return say("returns to {seat}", seat=SEAT[step.to])
    actions = _JOINT_ACTIONS if step.seat is None else _ACTIONS
    return said(actions.get(play.kind) or _reading(play))


def team_points(points: Sequence[int]) -> str:
    return say("South-North have {first} points, East-West {second}", first=points[0], second=points[1])


def notes(step: Step) -> Iterator[str]:
    """What a step brought about."""
    if step.place and step.seat is not None:
        yield _going_out(step.seat, step.place)
    if step.reports:
        yield say("reports {count} left", count=step.cards_left)
    if step.taken:
        yield say("{seat} takes {points} points", seat=SEAT[step.taken.seat], points=step.taken.points)
    if step.win:
        yield _win(step.win)


def _going_out(seat: int, place: int) -> str:
    if place == 1:
        return say("{seat} is out first", seat=SEAT[seat])
    if place == 2:
        return say("{seat} is out second", seat=SEAT[seat])
    return say("{seat} is out third", seat=SEAT[seat])


def _win(win: Win) -> str:
    """Who won a deal of Paoyao, and in which way."""
    team = TEAM[win.team]
    return {
        "all_points": say("{team} win with all 200 points", team=team),
        "flag": say("{team} win by carrying the flag", team=team),
        "points": say("{team} win on points", team=team),
        "double_out": say("{team} win by both going out", team=team),
    }.get(win.by) or say("{team} win", team=team)


def result(deal: Row) -> Iterator[str]:
    """The sentences that tell how a deal ended."""
    winner = deal["winner"]
    if deal["finish_order"]:
        yield say("Out: {seats}.", seats=names.listed(SEAT[seat] for seat in deal["finish_order"]))
    if "gain" in deal:
        yield say_count(
            "{team} win, and gain {n} level.",
            "{team} win, and gain {n} levels.",
            deal["gain"],
            team=TEAM[winner],
        )
    elif deal["quitter"] is not None:
        yield say("{seat} quits and loses 10. The deal is void for the others.", seat=SEAT[deal["quitter"]])
    else:
        how = [_win(Win(winner, deal["win_by"]))]
        won, lost = deal[f"points_{winner}"], deal[f"points_{1 - winner}"]
        if None not in (won, lost):
            how.append(say("{won} points to {lost}", won=won, lost=lost))
        if deal["snow"] in _SNOWS:
            how.append(_SNOWS[deal["snow"]])
        yield say("{how}. Each winner scores {score}.", how=in_turn(how), score=deal["score"])
