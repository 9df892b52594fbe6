"""What a situation is made of: a slip, such as a bomb where a pass is better, and the circumstances of its turn.

Each has its words, and an SQL condition on the rows of `DECISIONS_SQL`. All are things that the mover knew or did,
since the model's move too comes from the mover's view. So no situation is picked by hindsight.
"""

from typing import NamedTuple

from simulator.cards.names import both, kind_name
from simulator.games import Game
from simulator.language import Message
from simulator.schema.literals import literal
from simulator.schema.tables import has_points

DECISIONS_SQL = """prices join deals using (deal_id) join players using (deal_id, seat)
left join plays using (deal_id, turn, seat) left join positions using (deal_id, turn, seat)"""
"""Each decision with its price, to stand after `from`."""

_LEADS = "holder is null"
_ANSWERS = "holder is not null"
_RETURN = "best_kind = 'return'"


class Slip(NamedTuple):
    """One way of differing from the model. No decision shows two."""

    words: Message
    made: str
    """The condition on the move that was made. It reads `plays`, or else `deals`."""
    better: str
    """The condition on the model's move. It reads `prices` and `plays`."""
    when: str = ""
    """For a turn, the condition on `positions` that tells a lead from an answer."""

    @property
    def occasion(self) -> str:
        """The condition for all decisions at which such a move was made, rightly or not."""
        return all_of(self.when, self.made)

    @property
    def is_return(self) -> bool:
        return self.better == _RETURN


class Circumstance(NamedTuple):
    """Something that the mover could see. Its condition reads `positions`."""

    words: Message
    sql: str


class Situation(NamedTuple):
    """A slip, in some circumstances or in all."""

    slip: Slip
    circumstances: tuple[Circumstance, ...] = ()

    @property
    def words(self) -> Message:
        if not self.circumstances:
            return self.slip.words
        one, *others = (circumstance.words for circumstance in self.circumstances)
        if not others:
            return Message("{slip}, while {one}", slip=self.slip.words, one=one)
        return Message("{slip}, while {one} and {other}", slip=self.slip.words, one=one, other=both(others))

    @property
    def position_sql(self) -> str:
        """The part of its condition that reads `positions`."""
        return all_of(self.slip.when, *(circumstance.sql for circumstance in self.circumstances))

    @property
    def move_sql(self) -> str:
        """The rest of its condition."""
        return all_of(self.slip.made, self.slip.better)

    @property
    def sql(self) -> str:
        return all_of(self.move_sql, self.position_sql)


def all_of(*conditions: str) -> str:
    """Join conditions that have no `or` outside brackets. Empty ones are left out."""
    return " and ".join(filter(None, conditions))


def slips_of(game: Game) -> list[Slip]:
    """Every way in which a decision can differ from the model's."""
    slips = [*_slips_in_answers(game), *_slips_in_leads(game)]
    if game.has_tribute:
        slips.append(Slip(Message("returns a poor card for tribute"), "", _RETURN))
    if game.has_snow:
        slips += [
            Slip(Message("snows where declining is better"), "snow <> 'declined'", "best_kind = 'decline'"),
            Slip(Message("declines where snowing is better"), "snow = 'declined'", "best_kind = 'snow'"),
        ]
    return slips


def _slips_in_answers(game: Game) -> list[Slip]:
    bombs = ", ".join(map(literal, game.sql.BOMBS))
    passes = "kind = 'pass'"
    bombs_it = f"kind in ({bombs})"
    beats = f"kind not in ('pass', {bombs})"
    should_pass = "best_kind = 'pass'"
    should_bomb = f"best_kind in ({bombs})"
    should_beat = f"best_kind not in ('pass', {bombs})"
    slips = [
        (Message("passes where a bomb is better"), passes, should_bomb),
        (Message("passes where an ordinary play is better"), passes, should_beat),
        (Message("bombs where passing is better"), bombs_it, should_pass),
        (Message("bombs where an ordinary play is better"), bombs_it, should_beat),
        (Message("bombs where another bomb is better"), bombs_it, f"{should_bomb} and cards <> best_cards"),
        (Message("beats a play where passing is better"), beats, should_pass),
        (Message("makes an ordinary play where a bomb is better"), beats, should_bomb),
        (
            Message("beats a play with too high a rank"),
            beats,
            f"{should_beat} and play_rank_no > best_rank_no",
        ),
        (
            Message("beats a play with too low a rank"),
            beats,
            f"{should_beat} and play_rank_no < best_rank_no",
        ),
        (
            Message("beats a play with the right rank but the wrong cards"),
            beats,
            f"{should_beat} and play_rank_no = best_rank_no and cards <> best_cards",
        ),
    ]
    return [Slip(*slip, when=_ANSWERS) for slip in slips]


def _slips_in_leads(game: Game) -> list[Slip]:
    bombs = ", ".join(map(literal, game.sql.BOMBS))
    slips = [
        (Message("leads a bomb where another lead is better"), f"kind in ({bombs})", "cards <> best_cards")
    ]
    for kind in game.kinds:
        if kind in ("pass", *game.sql.BOMBS):
            continue
        name = kind_name(kind)
        leads_it = f"kind = {literal(kind)}"
        is_best = f"best_kind = {literal(kind)}"
        slips += [
            (
                Message("leads a {kind} where another kind of play is better", kind=name),
                leads_it,
                f"best_kind <> {literal(kind)}",
            ),
            (
                Message("leads too high a {kind}", kind=name),
                leads_it,
                f"{is_best} and play_rank_no > best_rank_no",
            ),
            (
                Message("leads too low a {kind}", kind=name),
                leads_it,
                f"{is_best} and play_rank_no < best_rank_no",
            ),
            (
                Message("leads a {kind} of the right rank but with the wrong cards", kind=name),
                leads_it,
                f"{is_best} and play_rank_no = best_rank_no and cards <> best_cards",
            ),
        ]
    return [Slip(*slip, when=_LEADS) for slip in slips]


def circumstances_of(game: Game) -> list[Circumstance]:
    """What may narrow a slip down. The conditions have no `%`, which a Windows shell may replace."""
    bombs = ", ".join(map(literal, game.sql.BOMBS))
    circumstances = [
        (Message("the partner holds the trick"), "abs(holder - seat) = 2"),
        (Message("an opponent holds the trick"), "abs(holder - seat) <> 2"),
        (Message("the play to beat is a single"), "to_beat_kind = 'single'"),
        (Message("the play to beat is a pair"), "to_beat_kind = 'pair'"),
        (Message("the play to beat is a bomb"), f"to_beat_kind in ({bombs})"),
        (Message("the play to beat is no bomb"), f"to_beat_kind not in ({bombs})"),
        (Message("the play to beat ranks as an ace or higher"), "to_beat_rank_no >= 14"),
        (Message("the play to beat ranks below an ace"), "to_beat_rank_no < 14"),
        (Message("the partner is out"), "partner_left = 0"),
        (Message("the partner has {n} cards or fewer", n=10), "partner_left between 1 and 10"),
        (Message("the partner has over {n} cards", n=10), "partner_left > 10"),
        (Message("the hand has no natural bomb"), "bomb_count(hand) = 0"),
        (Message("the hand has one natural bomb at most"), "bomb_count(hand) <= 1"),
        (Message("the hand has two natural bombs or more"), "bomb_count(hand) >= 2"),
        (Message("the hand has three lone cards or more"), "set_count(hand, 1) >= 3"),
        (Message("the hand has two lone cards at most"), "set_count(hand, 1) <= 2"),
        (Message("the hand has a joker"), "rank_count(hand, 'B') + rank_count(hand, 'R') > 0"),
        (Message("the hand has no joker"), "rank_count(hand, 'B') + rank_count(hand, 'R') = 0"),
    ]
    for n in (5, 10, 15, 20):
        circumstances += [
            (Message("the holder has {n} cards or fewer", n=n), f"holder_left <= {n}"),
            (Message("the holder has over {n} cards", n=n), f"holder_left > {n}"),
            (Message("the hand has {n} cards or fewer", n=n), f"own_left <= {n}"),
            (Message("the hand has over {n} cards", n=n), f"own_left > {n}"),
        ]
    for n in (5, 10):
        is_close = f"(next_left between 1 and {n} or previous_left between 1 and {n})"
        circumstances += [
            (Message("an opponent is within {n} cards of going out", n=n), is_close),
            (Message("no opponent is within {n} cards of going out", n=n), f"not {is_close}"),
        ]
    if has_points(game.tables["plays"]):
        circumstances += [
            (Message("the trick holds no points"), "trick_points = 0"),
            (Message("the trick holds under {n} points", n=20), "trick_points < 20"),
            (Message("the trick holds {n} points or more", n=10), "trick_points >= 10"),
            (Message("the trick holds {n} points or more", n=20), "trick_points >= 20"),
        ]
    return [Circumstance(*circumstance) for circumstance in circumstances]
