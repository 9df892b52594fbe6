"""Putting records before their game's referees, and turning what they find into the rows of the views."""

from typing import Any

from simulator.cards import BIG_JOKER, PLAIN_RANKS, SEATS, SMALL_JOKER
from simulator.language import Message
from simulator.referee.contract import RefereedGame
from simulator.referee.tricks import TrickReferee
from simulator.referee.written import Breach, Row, Rows, WrittenDeal
from simulator.schema.columns import DEAL_IDS_PER_MATCH
from simulator.schema.options import Rules


def deal_referee(record: WrittenDeal, rules: Rules, known: Row | None = None) -> TrickReferee:
    """The referee of a record, which has not yet run.

    `known` is what follows from the deals before. A record that contradicts it raises `Breach`.
    """
    referee = record.game.deal_referee
    for name, value in (known or {}).items():
        stated: Any = record.facts.get(name, value)
        # A finish order may be stated with the players who never went out.
        compared = stated[: len(value)] if isinstance(value, list) and value else stated
        if compared != value:
            reason = Message(
                "{name} is given as {stated}, but by the match so far it is {value}",
                name=name,
                stated=stated,
                value=value,
            )
            raise Breach(referee.clauses[name], reason)
    return referee(record, rules, record.facts | (known or {}))


class MatchFollower:
    """Referees the deals of one match in turn. After a gap, a deal stands on what it states itself."""

    def __init__(self, game: RefereedGame, rules: Rules) -> None:
        self._game = game
        self._rules = rules
        self._referee = self._game.match_referee(rules, from_start=True)
        self._next_no = 0

    def take(self, record: WrittenDeal, deal_no: int) -> TrickReferee:
        """Referee the next deal, and return its referee. After a `Breach`, the standing is no longer known."""
        if not self._next_no <= deal_no < DEAL_IDS_PER_MATCH:
            self.lose_track()
            raise Breach(
                self._referee.ending_clause,
                Message("deal_no {number} is out of order or out of range", number=deal_no),
            )
        if deal_no > self._next_no:
            self.lose_track()
        self._next_no = deal_no + 1
        try:
            if self._referee.over:
                raise Breach(self._referee.ending_clause, Message("the match was over before this deal"))
            record.facts["deal_no"] = deal_no
            if record.may_be_partial:
                self._referee.take_ruling(record)
            referee = deal_referee(record, self._rules, self._referee.next_deal())
            referee.run()
        except Breach:
            self.lose_track()
            raise
        assert referee.deal is not None
        if referee.unfinished:
            self.lose_track()
        else:
            self._referee.add(referee.deal)
        return referee

    def lose_track(self) -> None:
        """Forget the standing, since a deal is missing or set aside."""
        # Whatever follows the end of a match casts no doubt on it.
        if not self._referee.over:
            self._referee = self._game.match_referee(self._rules, from_start=False)

    def row(self, stopped_by: str | None) -> Row | None:
        """The row of `matches`, if the match is whole and has ended. `stopped_by` is what its record says of that."""
        return self._referee.row(stopped_by)


def view_rows(referee: TrickReferee, deal_id: int, match_id: int | None, deal_no: int) -> Rows:
    """Every row that a refereed record fills, with each column of the views."""
    rows: Rows = {"hands": [_hand_row(referee, seat, cards) for seat, cards in referee.known_hands.items()]}
    if referee.deal is None and any(referee.record.players):
        rows["seats"] = _seat_rows(referee, {"finish_order": None, "winner": None})
    if referee.deal is not None:
        rows["seats"] = _seat_rows(referee, referee.deal)
        rows["deals"] = [referee.deal | {"match_id": match_id, "deal_no": deal_no}]
        rows["plays"] = _play_rows(referee)
        rows |= referee.own_rows()
    return {view: [{"deal_id": deal_id, **row} for row in own] for view, own in rows.items()}


def _hand_row(referee: TrickReferee, seat: int, cards: tuple[str, ...]) -> Row:
    counter = referee.record.game.hand_counter
    ranks = [card[1] for card in cards]
    counts = [ranks.count(rank) for rank in PLAIN_RANKS]
    own_columns = counter.hand_columns(cards, referee.level, referee.rules)
    if referee.lacks_suits:
        columns = referee.record.game.tables["hands"].columns
        own_columns |= {column.name: None for column in columns if column.optional}
    return {
        "seat": seat,
        "cards": " ".join(cards),
        "rank_counts": counts,
        "natural_bombs": sum(count >= counter.BOMB_SIZE for count in counts),
        "longest": max(counts),
        "small_jokers": cards.count(SMALL_JOKER),
        "big_jokers": cards.count(BIG_JOKER),
        **own_columns,
    }


def _seat_rows(referee: TrickReferee, deal: Row) -> list[Row]:
    order = deal["finish_order"] or []
    counts = referee.seat_counts()
    return [
        {
            "seat": seat,
            "team": seat % 2,
            "player": referee.record.players[seat],
            "place": order.index(seat) + 1 if seat in order else None,
            "won": None if deal["winner"] is None else deal["winner"] == seat % 2,
            **{name: each and each[seat] for name, each in counts.items()},
        }
        for seat in range(SEATS)
    ]


def _play_rows(referee: TrickReferee) -> list[Row]:
    return [
        {
            "turn": step.turn,
            "trick": step.trick,
            "seat": step.seat,
            "kind": step.play.kind,
            "play_rank": step.play.rank,
            "n_cards": step.play.size,
            "cards": " ".join(step.play.cards) or None,
            "cards_left": step.cards_left,
            **referee.play_columns(step),
        }
        for step in referee.turns
    ]
