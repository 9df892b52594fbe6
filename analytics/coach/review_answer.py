"""The answer of `review` in words."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from analytics.coach.assumptions import assumptions_in_words
from analytics.presentation import figures
from analytics.presentation.passages import Passage, TextColumn, TextTable
from analytics.presentation.result import Result
from analytics.viewer import words
from analytics.viewer.judgements import PricedMove
from simulator.bots.view import View
from simulator.cards.names import SEAT, listed
from simulator.coach.stakes import Stake
from simulator.games import game_named
from simulator.language import say, say_count


class Mistake(NamedTuple):
    """A move in a review's list, and where it was made."""

    deal_id: int
    player: str
    view: View
    played: PricedMove
    better: PricedMove


class Scope(NamedTuple):
    """How far a review went."""

    stakes: Sequence[Stake]
    """One for each deal that was reviewed."""
    deals_left_out: int
    mistakes_unlisted: int
    is_quick: bool


def review_answer(
    mistakes: Sequence[Mistake], scope: Scope, result: Result, everything: bool
) -> list[Passage]:
    """The worst mistakes, each player's totals and means, and how to read them."""
    if mistakes:
        sentences = _mistake_sentences(result.game, mistakes[0], scope.mistakes_unlisted)
        worst = Passage("", sentences, _mistakes_table(result.game, mistakes))
    else:
        worst = Passage("", [say("No move was clearly a mistake.")])
    if game_named(result.game).scores_in_levels:
        totals_title, means_title = say("Levels lost in all"), say("Each player, in levels a deal")
    else:
        totals_title, means_title = say("Score lost in all"), say("Each player, in score a deal")
    return [
        worst,
        Passage(totals_title, _shortfall_sentences(result["totals"]), _totals_table(result["totals"])),
        Passage(means_title, (), _means_table(result["players"])),
        Passage("", _closing_sentences(scope)),
        Passage("", [assumptions_in_words(scope.stakes)]),
    ]


def _mistake_sentences(game: str, worst: Mistake, n_unlisted: int) -> list[str]:
    sentences = [
        say(
            "The worst mistake is in deal {deal}: {player} chose {played} where {better} was better, "
            "at a cost of {loss}.",
            deal=worst.deal_id,
            player=_who(worst),
            played=words.move_words(worst.played.play),
            better=words.move_words(worst.better.play),
            loss=figures.in_score_unit(words.loss(worst.played), game),
        )
    ]
    if n_unlisted:
        sentences.append(
            say_count(
                "{n:,} smaller mistake was found too, which a larger --top lists.",
                "{n:,} smaller mistakes were found too, which a larger --top lists.",
                n_unlisted,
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
            "For {players}, the total is below the listed mistakes. It adds up prices against the "
            "model's own move, while the list has full prices against the best move found.",
            players=listed(short),
        )
    ]


def _closing_sentences(scope: Scope) -> list[str]:
    """What the columns mean, and how far the review went."""
    sentences = [
        say("The loss is what a player's moves cost against the advice, judged by what that player knew."),
        say("The result is split into what the cards promised, and the rest: everyone's play, and chance."),
        say_count("{n:,} deal was reviewed.", "{n:,} deals were reviewed.", len(scope.stakes)),
    ]
    if scope.deals_left_out:
        sentences.append(say("Deals left out, for lack of turns or hands: {n:,}.", n=scope.deals_left_out))
    if scope.is_quick:
        sentences.append(
            say(
                "The totals add up the prices of paipu annotate, which see all four hands and count no match, "
                "so they are fair only over many deals."
            )
        )
        sentences.append(
            say(
                "This quick review takes the model's own move as the best, and may miss mistakes. "
                "Review one deal, or add --thorough, for more."
            )
        )
    return sentences


def _mistakes_table(game: str, mistakes: Sequence[Mistake]) -> TextTable:
    played = [words.short_move_words(mistake.played.play, mistake.view.wild) for mistake in mistakes]
    better = [words.short_move_words(mistake.better.play, mistake.view.wild) for mistake in mistakes]
    losses = [words.loss(mistake.played) for mistake in mistakes]
    return [
        TextColumn(say("deal"), [str(mistake.deal_id) for mistake in mistakes], is_number=True),
        TextColumn(say("turn"), [_when(mistake.view) for mistake in mistakes], is_number=True),
        TextColumn(say("player"), [_who(mistake) for mistake in mistakes]),
        TextColumn(say("played"), played),
        TextColumn(say("better move"), better),
        TextColumn(words.loss_heading(game), losses, is_number=True),
        TextColumn(say("why"), [words.reasons(mistake.played) for mistake in mistakes]),
    ]


def _totals_table(totals: pd.DataFrame) -> TextTable:
    def column(heading: str, name: str) -> TextColumn:
        return TextColumn(heading, [words.hundredths(loss) for loss in totals[name]], is_number=True)

    return [
        TextColumn(say("player"), list(totals["player"])),
        TextColumn(say("deals"), [figures.whole(deals) for deals in totals["deals"]], is_number=True),
        column(say("in all"), "loss"),
        column(say("listed above"), "listed_loss"),
        column(say("other moves"), "other_loss"),
    ]


def _means_table(players: pd.DataFrame) -> TextTable:
    def column(heading: str, measure: str, unit: figures.Unit) -> TextColumn:
        rows = players[players["measure"] == measure].to_dict("records")
        return TextColumn(heading, [figures.cell(row, unit) for row in rows], is_number=True)

    return [
        TextColumn(say("player"), list(players["player"].unique())),
        column(say("loss"), "loss_per_deal", figures.HUNDREDTHS),
        column(say("result"), "score", figures.SIGNED_HUNDREDTHS),
        column(say("from the cards"), "cards", figures.SIGNED_HUNDREDTHS),
        column(say("the rest"), "play", figures.SIGNED_HUNDREDTHS),
    ]


def _when(view: View) -> str:
    """The turn's number, or the name of a choice that is no turn."""
    choices = {"return": say("return"), "tribute": say("tribute"), "snow": say("snow?")}
    return choices.get(view.stage, str(view.turn))


def _who(mistake: Mistake) -> str:
    """The player's name and seat, or the seat alone for one who has no name."""
    seat = mistake.view.seat
    if mistake.player == SEAT[seat]:
        return words.seat_name(seat)
    return say("{player} ({seat})", player=mistake.player, seat=SEAT[seat])
