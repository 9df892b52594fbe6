"""What there is to show of a deal, as plain data that the text and the page both draw."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from analytics.viewer import words
from simulator.cards import RANKS, SEATS, SUITS
from simulator.cards.names import TEAM
from simulator.language import language, say
from simulator.records.formats.writing import written_rules
from simulator.referee.tricks import TrickReferee
from simulator.referee.written import Fault, Step


@dataclass
class Line:
    """One move in a comment's table."""

    move: str
    figures: list[str]
    reasons: str
    was_played: bool


@dataclass
class Comment:
    """What a bot or the coach says of one seat's move."""

    seat: int
    verdict: str
    columns: list[str] = field(default_factory=list)
    """The headings of the lines' figures."""
    lines: list[Line] = field(default_factory=list)
    """The best move first."""
    note: str = ""
    """How to read the lines, where their figures would puzzle."""
    better: list[str] = field(default_factory=list)
    """The cards of the best move, if another was played."""
    is_marked: bool = False
    """Whether the move stands out as a mistake."""


@dataclass
class Moment:
    """One step of a deal: a turn, a card of tribute, a choice of snow or a quit."""

    seat: int | None
    """None for a choice of snow that both winners made."""
    who: str
    action: str
    """In words, without the seat and the cards: "pair 9", "pays West"."""
    cards: list[str]
    stands_for: list[str]
    """What each wild among `cards` stands for."""
    to: int | None
    """The seat that is given the card."""
    turn: int | None
    trick: int | None
    points: tuple[int, ...] | None
    """Each team's points afterwards."""
    notes: list[str]
    scores: bool
    """Whether points were scored here."""
    comments: list[Comment] = field(default_factory=list)
    """One for each judged seat that made this choice."""


@dataclass
class Curve:
    """One team's chance of winning, as one seat saw it."""

    seat: int
    team: int
    chances: list[tuple[int, float]]
    """At each of the seat's decisions: how many moments have happened with it, and the chance."""


@dataclass
class Scene:
    """A whole deal, in the words of one language."""

    title: str
    setting: list[str]
    """What it was played under, in short phrases."""
    players: list[str | None]
    hands: list[list[str]] | None
    """From the highest card down. A hand that is not known is empty."""
    card_order: str
    """The ranks from low to high in this deal."""
    wild: str | None
    moments: list[Moment]
    result: str
    remarks: list[str]
    language: str = "en"
    summary: str = ""
    """What the comments amount to."""
    assumptions: str = ""
    """The level, rules and stake that a review assumed."""
    curves: list[Curve] = field(default_factory=list)


def scene_of(referee: TrickReferee, fault: Fault | None) -> Scene:
    """The scene of a deal that the referee has run, to its end or to `fault`."""
    record, combinations = referee.record, referee.combinations
    order = "".join(sorted(RANKS, key=lambda rank: combinations.rank_value(rank, referee.level or "2")))
    hands = [highest_first(referee.known_hands.get(seat, ()), order) for seat in range(SEATS)]
    wild = combinations.wild_card(referee.level, referee.rules) if referee.level else None

    setting = list(words.setting(referee.opening()))
    if record.match and record.match.label:
        setting.insert(0, say("match {label}", label=record.match.label))
    if wild:
        setting.append(say("{card} is wild", card=words.face(wild)))
    setting += written_rules(referee.rules).split()

    moments = [_moment(referee, step) for step in referee.steps]
    if referee.has_turns and referee.deal and referee.deal.get("points_0") is not None:
        _score_cards_in_hand(moments[-1], (referee.deal["points_0"], referee.deal["points_1"]))
    lacks_turns = referee.deal and not (referee.has_turns or referee.unfinished)
    return Scene(
        title=words.title(record.game.name, record.label),
        setting=setting,
        players=list(record.players),
        hands=hands if any(hands) else None,
        card_order=order,
        wild=wild,
        moments=moments,
        result=_result(referee, fault),
        remarks=[say("The dataset holds no turns of this deal.")] if lacks_turns else [],
        language=language(),
    )


def highest_first(cards: Iterable[str], order: str) -> list[str]:
    """Sort cards as a player holds them. `order` has the ranks from low to high."""
    return sorted(cards, key=lambda card: (-order.index(card[1]), SUITS.index(card[0])))


def _score_cards_in_hand(last: Moment, final: tuple[int, int]) -> None:
    """Add to the last moment the points that no trick held, which the option `cards_in_hand` gives."""
    for team, (taken, total) in enumerate(zip(last.points or final, final, strict=True)):
        if total != taken:
            last.notes.append(
                say("{team} score the {points} points left in hand", team=TEAM[team], points=total - taken)
            )
            last.points = final
            last.scores = True


def _result(referee: TrickReferee, fault: Fault | None) -> str:
    """How the deal ended, or why it has no end."""
    if fault:
        return say("The deal breaks a rule: {fault}", fault=fault.message())
    if referee.deal is None:
        return say("This deal was dealt and not played.")
    if referee.unfinished:
        return say("The record stops here, before the deal is over.")
    return " ".join(words.result(referee.deal))


def _moment(referee: TrickReferee, step: Step) -> Moment:
    stands_for = []
    if step.to is None and step.play.cards:
        stands_for = referee.combinations.stand_ins(step.play, referee.level, referee.rules)
    return Moment(
        seat=step.seat,
        who=say("The winners") if step.seat is None else words.seat_name(step.seat),
        action=words.action(step),
        cards=list(step.play.cards),
        stands_for=[say("any rank") if card == "any" else words.face(card) for card in stands_for],
        to=step.to,
        turn=step.turn,
        trick=step.trick,
        points=step.points,
        notes=list(words.notes(step)),
        scores=step.taken is not None,
    )
