"""The coach's answers in words."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from analytics.presentation import figures
from analytics.presentation.answers import Passage
from analytics.presentation.tables import Column, Sheet
from analytics.viewer import words
from analytics.viewer.judgements import PricedMove
from simulator.bots.view import View
from simulator.cards import Play
from simulator.cards.names import SEAT, rank_name
from simulator.games import Game
from simulator.language import said, say, say_count

_MOST_LEADS = 3


class Mistake(NamedTuple):
    """A move in a review's list, and where it was made."""

    deal_id: int
    turn: int
    stage: str
    seat: int
    player: str
    played: PricedMove
    better: PricedMove


class Scope(NamedTuple):
    """How far a review went."""

    deals: int
    deals_left_out: int
    mistakes_unlisted: int
    is_quick: bool


def advice_answer(
    view: View, moves: Sequence[PricedMove], unseen: pd.DataFrame, samples: int
) -> list[Passage]:
    best = {
        "seat": SEAT[view.seat],
        "move": words.move_words(moves[0].play),
        "chance": words.chance(moves[0].win_chance),
    }
    if len(view.moves) == 1:
        sentences = [
            say("{seat} has only one move: {move}. The chance of winning is about {chance}.", **best)
        ]
    elif view.stage == "snow":
        sentences = [say("The advice for {seat}: {move}.", seat=best["seat"], move=best["move"])]
    elif view.stage == "play":
        sentences = [
            say("The advice for {seat}: {move}. The chance of winning is then about {chance}.", **best)
        ]
    else:
        sentences = [
            say("The advice for {seat}: give {move}. The chance of winning is then about {chance}.", **best)
        ]
    if ties := [words.move_words(move.play) for move in moves[1:] if not move.low > 0]:
        sentences.append(say("These cannot be told apart from it: {moves}.", moves=" / ".join(ties)))
    if note := words.margin_note(moves):
        sentences.append(note)
    basis = say(
        "This rests on {n:,} ways in which the hidden hands may lie, with strong play to follow.", n=samples
    )
    return [
        Passage("", sentences, _moves_sheet(view, moves) if len(moves) > 1 else None),
        Passage(
            say("The chance that each player holds the top unseen cards"), (), _unseen_sheet(view, unseen)
        )
        if len(unseen)
        else Passage(),
        Passage("", [basis]),
    ]


def hand_answer(
    view: View, tables: Mapping[str, pd.DataFrame], plays: Sequence[Play], leads: Sequence[PricedMove]
) -> list[Passage]:
    facts, worth = tables["hand"].iloc[0], tables["worth"].set_index("measure")
    chance, score = (
        figures.figure(worth.loc["win_rate"], figures.SHARE),
        _in_units(view._game, figures.figure(worth.loc["score"], figures.SIGNED)),
    )
    sentences = [
        say("This hand wins {chance} of deals, and can expect {score} a deal.", chance=chance, score=score),
        say(
            "It is better than {share} of hands.",
            share=figures.figure(worth.loc["percentile"], figures.SHARE),
        ),
    ]
    if facts["cards_drawn"]:
        drawn = int(facts["cards_drawn"])
        sentences.append(
            say_count(
                "It is part of a hand: {n} more card is drawn at random.",
                "It is part of a hand: {n} more cards are drawn at random.",
                drawn,
            )
        )
    setting = (
        []
        if view.level is None
        else [say("The level is {level}, with no tribute.", level=rank_name(view.level))]
    )
    if facts["leader"] is None:
        setting.append(say("You are South, any seat may lead, and all four play strongly."))
    else:
        setting.append(
            say("You are South, {seat} leads, and all four play strongly.", seat=SEAT[facts["leader"]])
        )

    by_kind: dict[str, list[str]] = {}
    for play in plays:
        by_kind.setdefault(words.kind_name(play.kind), []).append(words.faces(play.cards))
    arranged = [
        Column(say("combination"), list(by_kind)),
        Column(say("cards"), [" | ".join(one) for one in by_kind.values()]),
    ]
    count = say(
        "Plays as arranged: {n}. Fewest possible: {fewest}.", n=len(plays), fewest=facts["fewest_plays"]
    )
    return [
        Passage("", [*sentences, *setting]),
        Passage("", [count], arranged),
        Passage(say("The best leads"), (), _moves_sheet(view, leads[:_MOST_LEADS])) if leads else Passage(),
    ]


def review_answer(
    game: Game, mistakes: Sequence[Mistake], tables: Mapping[str, pd.DataFrame], scope: Scope
) -> list[Passage]:
    """The worst mistakes, each player's totals and means, and how to read them."""
    if mistakes:
        worst = Passage("", _mistake_sentences(game, mistakes, scope), _mistakes_sheet(game, mistakes))
    else:
        worst = Passage("", [say("No move was clearly a mistake.")])
    notes = [
        say("The loss is what a player's moves cost against the advice, judged by what that player knew."),
        say("The result is split into what the cards promised, and the rest: everyone's play, and chance."),
        say_count("{n:,} deal was reviewed.", "{n:,} deals were reviewed.", scope.deals),
    ]
    if scope.deals_left_out:
        notes.append(say("Deals left out, for lack of turns or hands: {n:,}.", n=scope.deals_left_out))
    if scope.is_quick:
        notes.append(
            say(
                "This quick review takes the model's own move as the best, and may miss mistakes. "
                "Review one deal, or add --thorough, for more."
            )
        )
    totals = tables["totals"]
    totals_heading = say("Levels lost in all") if game.scores_in_levels else say("Score lost in all")
    return [
        worst,
        Passage(totals_heading, _shortfall_sentences(totals), _totals_sheet(totals)),
        Passage(_in_units_heading(game), (), _players_sheet(tables["players"])),
        Passage("", notes),
    ]


def _mistake_sentences(game: Game, mistakes: Sequence[Mistake], scope: Scope) -> list[str]:
    worst = mistakes[0]
    sentences = [
        say(
            "The worst mistake is in deal {deal}: {player} chose {played} where {better} was better, "
            "at a cost of {loss}.",
            deal=worst.deal_id,
            player=_who(worst),
            played=words.move_words(worst.played.play),
            better=words.move_words(worst.better.play),
            loss=_in_units(game, _loss(worst.played)),
        )
    ]
    if scope.mistakes_unlisted:
        sentences.append(
            say_count(
                "{n:,} smaller mistake was found too, which a larger --top lists.",
                "{n:,} smaller mistakes were found too, which a larger --top lists.",
                scope.mistakes_unlisted,
            )
        )
    return sentences


def _shortfall_sentences(totals: pd.DataFrame) -> list[str]:
    """Say why a player's total is below the mistakes that are listed, as it can be in a quick review."""
    short = totals["player"][(totals["other_loss"] < 0) & (totals["listed_loss"] > 0)]
    if short.empty:
        return []
    return [
        say(
            "For {players}, the total is below the listed mistakes. It adds up rough prices against the "
            "model's own move, while the list has full prices against the best move found.",
            players=words.listed(short),
        )
    ]


def _totals_sheet(totals: pd.DataFrame) -> Sheet:
    def column(heading: str, name: str) -> Column:
        return Column(heading, [_figure(loss, math.nan, math.nan) for loss in totals[name]], is_number=True)

    return [
        Column(say("player"), list(totals["player"])),
        Column(say("deals"), [f"{deals:,}" for deals in totals["deals"]], is_number=True),
        column(say("in all"), "loss"),
        column(say("listed above"), "listed_loss"),
        column(say("other moves"), "other_loss"),
    ]


def _moves_sheet(view: View, moves: Sequence[PricedMove]) -> Sheet:
    remarks = [_reasons(move) if move.low > 0 else say("no clear difference") for move in moves[1:]]
    return [
        Column(say("move"), [_briefly(move.play, view.wild) for move in moves]),
        Column(say("chance of winning"), [words.chance(move.win_chance) for move in moves], is_number=True),
        Column(_loss_heading(view._game), [say("advised"), *map(_loss, moves[1:])], is_number=True),
        Column(say("why"), [_reasons(moves[0]), *remarks]),
    ]


def _unseen_sheet(view: View, unseen: pd.DataFrame) -> Sheet:
    cards = unseen.drop_duplicates("card")
    names = [say("wild") if card == view.wild else words.face(card) for card in cards["card"]]
    return [
        Column(say("card"), names),
        Column(say("unseen"), [str(count) for count in cards["unseen"]], is_number=True),
        *(
            Column(
                words.seat_name(seat),
                list(map(words.chance, unseen["estimate"][unseen["seat"] == seat])),
                True,
            )
            for seat in unseen["seat"].unique()
        ),
    ]


def _mistakes_sheet(game: Game, mistakes: Sequence[Mistake]) -> Sheet:
    stages = {"return": say("return"), "tribute": say("tribute"), "snow": say("snow?")}
    return [
        Column(say("deal"), [str(one.deal_id) for one in mistakes], is_number=True),
        Column(say("turn"), [stages.get(one.stage, str(one.turn)) for one in mistakes], is_number=True),
        Column(say("player"), list(map(_who, mistakes))),
        Column(say("played"), [_briefly(one.played.play) for one in mistakes]),
        Column(say("better move"), [_briefly(one.better.play) for one in mistakes]),
        Column(_loss_heading(game), [_loss(one.played) for one in mistakes], is_number=True),
        Column(say("why"), [_reasons(one.played) for one in mistakes]),
    ]


def _players_sheet(players: pd.DataFrame) -> Sheet:
    def column(heading: str, measure: str, sign: str) -> Column:
        rows = players[players["measure"] == measure][["estimate", "low", "high"]].to_numpy()
        return Column(heading, [_figure(value, low, high, sign) for value, low, high in rows], is_number=True)

    return [
        Column(say("player"), list(players["player"].unique())),
        column(say("loss"), "loss_per_deal", ""),
        column(say("result"), "score", "+"),
        column(say("from the cards"), "cards", "+"),
        column(say("the rest"), "play", "+"),
    ]


def _who(mistake: Mistake) -> str:
    if mistake.player == SEAT[mistake.seat]:
        return words.seat_name(mistake.seat)
    return say("{player} ({seat})", player=mistake.player, seat=SEAT[mistake.seat])


def _briefly(play: Play, wild: str | None = None) -> str:
    """Only cards with a wild among them can be read in two ways."""
    return words.faces(play.cards) if play.cards and wild not in play.cards else words.move_words(play)


def _reasons(move: PricedMove) -> str:
    return words.listed(map(said, move.reasons))


def _loss(move: PricedMove) -> str:
    return _figure(move.loss, move.low, move.high)


def _figure(estimate: float, low: float, high: float, sign: str = "") -> str:
    value, least, most = (f"{number:{sign}z.2f}".replace("-", "−") for number in (estimate, low, high))
    if math.isnan(low):
        return "" if math.isnan(estimate) else value
    return say("{value} ({bounds})", value=value, bounds=say("{low} to {high}", low=least, high=most))


def _in_units(game: Game, figure: str) -> str:
    return (
        say("{figure} levels", figure=figure)
        if game.scores_in_levels
        else say("{figure} score points", figure=figure)
    )


def _loss_heading(game: Game) -> str:
    return say("cost in levels") if game.scores_in_levels else say("cost in score")


def _in_units_heading(game: Game) -> str:
    return (
        say("Each player, in levels a deal") if game.scores_in_levels else say("Each player, in score a deal")
    )
