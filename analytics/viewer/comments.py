"""Writes a judge's opinions into a scene: a comment on each move, a summary, and the curves of a review."""

import math
from collections.abc import Sequence
from typing import Protocol

from analytics.presentation import figures
from analytics.viewer import words
from analytics.viewer.judgements import Judgement, PricedMove
from analytics.viewer.scene import Comment, Curve, Line, Scene, highest_first
from simulator.cards.names import SEAT, TEAM
from simulator.language import say, say_count
from simulator.referee.tricks import TrickReferee

MOVES_SHOWN = 3
"""How many of the best moves a comment lists, besides the one that was played."""


class Wording(Protocol):
    """The sentences that differ from one judge to another."""

    def loss_heading(self) -> str: ...
    def verdict(self, judgement: Judgement) -> str: ...
    def summary(self, judgements: Sequence[Judgement]) -> str: ...


class CoachWording:
    """The coach speaks of mistakes, and of their cost in the game's unit."""

    def __init__(self, game: str) -> None:
        self._game = game

    def loss_heading(self) -> str:
        return words.loss_heading(self._game)

    def verdict(self, judgement: Judgement) -> str:
        if judgement.advised.was_played:
            return say("The advised move.")
        move = words.move_words(judgement.advised.play)
        if not judgement.is_mistake:
            return say("The advice was {move}, but this is no clear mistake.", move=move)
        cost = figures.in_score_unit(words.loss(judgement.played), self._game)
        return say("A mistake that costs {cost}. Better was {move}.", cost=cost, move=move)

    def summary(self, judgements: Sequence[Judgement]) -> str:
        mistakes = sum(judgement.is_mistake for judgement in judgements)
        if not mistakes:
            return say("The review finds no clear mistake in this deal.")
        return say_count(
            "The review finds {n} mistake in this deal.",
            "The review finds {n} mistakes in this deal.",
            mistakes,
        )


class HeuristicWording:
    """`heuristic` is no authority, so it only says what it would have played."""

    def loss_heading(self) -> str:
        return say("behind by")

    def verdict(self, judgement: Judgement) -> str:
        if judgement.advised.was_played:
            return say("heuristic agrees.")
        if not judgement.is_mistake:
            return say("heuristic rates this as high as its own move.")
        return say("heuristic prefers {move}.", move=words.move_words(judgement.advised.play))

    def summary(self, judgements: Sequence[Judgement]) -> str:
        return say(
            "heuristic would have played otherwise at {count} of the {total} moves that had a choice.",
            count=sum(judgement.is_mistake for judgement in judgements),
            total=sum(judgement.had_choice for judgement in judgements),
        )


def add_judgements(
    scene: Scene, referee: TrickReferee, judgements: Sequence[Judgement], wording: Wording
) -> None:
    """Comment on each judged move, and draw a curve for each seat whose chances of winning are given."""
    scene.summary = wording.summary(judgements)
    for judgement in judgements:
        moment = scene.moments[judgement.index]
        comment = _comment(judgement, wording)
        if moment.seat is None:
            # Both winners made this choice of snow, and each is judged.
            comment.verdict = say("{seat}: {verdict}", seat=SEAT[judgement.seat], verdict=comment.verdict)
        moment.comments.append(comment)
    scene.curves = _curves([judgement for judgement in judgements if _has_chances(judgement)])
    for seat in {judgement.seat for judgement in judgements} - referee.known_hands.keys():
        # The record does not give this hand, but shows every card of it.
        scene.hands = scene.hands or [[] for _ in scene.players]
        scene.hands[seat] = highest_first(referee.checked_hands().completed()[seat], scene.card_order)


def _has_chances(judgement: Judgement) -> bool:
    return not math.isnan(judgement.advised.win_chance)


def _curves(judgements: Sequence[Judgement]) -> list[Curve]:
    """A curve for each seat. All are of the same team's chance, so that they can be compared."""
    seats = sorted({judgement.seat for judgement in judgements})
    team = min((seat % 2 for seat in seats), default=0)
    curves = {seat: Curve(seat, team, []) for seat in seats}
    for judgement in sorted(judgements, key=lambda judgement: judgement.index):
        own_chance = judgement.advised.win_chance
        chance = own_chance if judgement.seat % 2 == team else 1 - own_chance
        curves[judgement.seat].chances.append((judgement.index + 1, chance))
    return list(curves.values())


def _comment(judgement: Judgement, wording: Wording) -> Comment:
    if not judgement.had_choice:
        return Comment(judgement.seat, say("The only move."))
    advised, played = judgement.advised, judgement.played
    comment = Comment(judgement.seat, wording.verdict(judgement), is_marked=judgement.is_mistake)
    if len(judgement.moves) == 1:
        return comment

    # On a phone the later lines need scrolling, so the move played comes second.
    shown = [advised] if played is advised else [advised, played]
    shown += [move for move in judgement.moves[1:MOVES_SHOWN] if move is not played]
    comment.lines = [_line(move, is_advised=move is advised) for move in shown]
    comment.columns = [wording.loss_heading()]
    if _has_chances(judgement):
        comment.columns.insert(0, say("{team} to win", team=TEAM[judgement.seat % 2]))
        # Under a mistake, a note about some other move would only mislead.
        comment.note = words.margin_note([advised, played] if judgement.is_mistake else shown)
    if played is not advised:
        comment.better = list(advised.play.cards)
    return comment


def _line(move: PricedMove, is_advised: bool) -> Line:
    cells = ["" if is_advised else words.loss(move)]
    if not math.isnan(move.win_chance):
        cells.insert(0, figures.rough_chance(move.win_chance))
    return Line(words.move_words(move.play), cells, words.reasons(move), move.was_played)
