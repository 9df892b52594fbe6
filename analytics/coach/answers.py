"""The answers of `advise` and `hand` in words."""

from collections.abc import Sequence

import pandas as pd

from analytics.coach.assumptions import assumptions_in_words, chance_in_words
from analytics.presentation import figures
from analytics.presentation.passages import Passage, TextColumn, TextTable
from analytics.presentation.result import Result
from analytics.viewer import words
from analytics.viewer.judgements import PricedMove
from simulator.bots.view import View
from simulator.cards import Play
from simulator.cards.names import SEAT, rank_name
from simulator.coach.stakes import stake_of
from simulator.language import say, say_count

_LEADS_SHOWN = 3


def advice_answer(view: View, moves: Sequence[PricedMove], result: Result, everything: bool) -> list[Passage]:
    """The advised move and what the others cost, where the unseen cards are, and what all that rests on."""
    sentences = [_advice_sentence(view, moves[0])]
    if ties := [words.move_words(move.play) for move in moves[1:] if not move.is_clearly_worse]:
        sentences.append(say("These cannot be told apart from it: {moves}.", moves=" / ".join(ties)))
    if note := words.margin_note(moves):
        sentences.append(note)
    passages = [Passage("", sentences, _moves_table(view, moves) if len(moves) > 1 else None)]

    if len(result["unseen"]):
        title = say("The chance that each player holds the top unseen cards")
        passages.append(Passage(title, (), _unseen_table(view, result["unseen"])))

    advised, stake = result["moves"].iloc[0], stake_of(view)
    basis = say(
        "This rests on {n:,} ways in which the hidden hands may lie, with strong play to follow.",
        n=advised["n"],
    )
    assumed = [assumptions_in_words([stake])]
    if pd.notna(advised["stake_chance"]):
        assumed.append(chance_in_words(stake, advised["stake_chance"]))
    return [*passages, Passage("", [basis]), Passage("", assumed)]


def hand_answer(
    view: View, plays: Sequence[Play], leads: Sequence[PricedMove], result: Result, everything: bool
) -> list[Passage]:
    """What a hand is worth, the `plays` into which it is best arranged, and its best leads."""
    facts = result["hand"].iloc[0]
    count = say(
        "Plays as arranged: {n}. Fewest possible: {fewest}.", n=len(plays), fewest=facts["fewest_plays"]
    )
    passages = [
        Passage("", [*_worth_sentences(result), *_setting_sentences(view, facts)]),
        Passage("", [count], _arrangement_table(plays)),
    ]
    if leads:
        passages.append(Passage(say("The best leads"), (), _moves_table(view, leads[:_LEADS_SHOWN])))
    return [*passages, Passage("", [assumptions_in_words([stake_of(view)])])]


def _advice_sentence(view: View, advised: PricedMove) -> str:
    seat, move = SEAT[view.seat], words.move_words(advised.play)
    if view.stage == "snow":
        return say("The advice for {seat}: {move}.", seat=seat, move=move)
    blanks = {"seat": seat, "move": move, "chance": figures.rough_chance(advised.win_chance)}
    if len(view.moves) == 1:
        return say("{seat} has only one move: {move}. The chance of winning is about {chance}.", **blanks)
    if view.stage == "play":
        return say("The advice for {seat}: {move}. The chance of winning is then about {chance}.", **blanks)
    return say("The advice for {seat}: give {move}. The chance of winning is then about {chance}.", **blanks)


def _worth_sentences(result: Result) -> list[str]:
    worth = result["worth"].set_index("measure")
    return [
        say(
            "This hand wins {chance} of deals, and can expect {score} a deal.",
            chance=figures.figure(worth.loc["win_rate"], figures.SHARE),
            score=figures.score(worth.loc["score"], result.game),
        ),
        say(
            "It is better than {share} of hands.",
            share=figures.figure(worth.loc["percentile"], figures.SHARE),
        ),
    ]


def _setting_sentences(view: View, facts: pd.Series) -> list[str]:
    """What was supposed about the rest of the hand, the level and the lead."""
    sentences = []
    if drawn := int(facts["cards_drawn"]):
        sentences.append(
            say_count(
                "It is part of a hand: {n} more card is drawn at random.",
                "It is part of a hand: {n} more cards are drawn at random.",
                drawn,
            )
        )
    if view.level is not None:
        sentences.append(say("The level is {level}, with no tribute.", level=rank_name(view.level)))
    if facts["leader"] is None:
        sentences.append(say("You are South, any seat may lead, and all four play strongly."))
    else:
        leader = SEAT[facts["leader"]]
        sentences.append(say("You are South, {seat} leads, and all four play strongly.", seat=leader))
    return sentences


def _arrangement_table(plays: Sequence[Play]) -> TextTable:
    """A row for each kind of play."""
    by_kind: dict[str, list[str]] = {}
    for play in plays:
        by_kind.setdefault(words.kind_name(play.kind), []).append(words.faces(play.cards))
    return [
        TextColumn(say("combination"), list(by_kind)),
        TextColumn(say("cards"), [" | ".join(of_a_kind) for of_a_kind in by_kind.values()]),
    ]


def _moves_table(view: View, moves: Sequence[PricedMove]) -> TextTable:
    """A row for each move, the advised one first."""
    advised, *others = moves
    chances = [figures.rough_chance(move.win_chance) for move in moves]
    losses = [say("advised"), *map(words.loss, others)]
    reasons = [
        words.reasons(move) if move.is_clearly_worse else say("no clear difference") for move in others
    ]
    return [
        TextColumn(say("move"), [words.short_move_words(move.play, view.wild) for move in moves]),
        TextColumn(say("chance of winning"), chances, is_number=True),
        TextColumn(words.loss_heading(view.game), losses, is_number=True),
        TextColumn(say("why"), [words.reasons(advised), *reasons]),
    ]


def _unseen_table(view: View, unseen: pd.DataFrame) -> TextTable:
    """A row for each card, and a column for each seat that may hold it."""
    cards = unseen.drop_duplicates("card")
    names = [say("wild") if card == view.wild else words.face(card) for card in cards["card"]]
    table = [
        TextColumn(say("card"), names),
        TextColumn(say("unseen"), [str(count) for count in cards["unseen"]], is_number=True),
    ]
    for seat in unseen["seat"].unique():
        chances = [figures.rough_chance(chance) for chance in unseen["estimate"][unseen["seat"] == seat]]
        table.append(TextColumn(words.seat_name(seat), chances, is_number=True))
    return table
