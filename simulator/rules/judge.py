"""The public functions that say what some cards are, and whether they beat others."""

from dataclasses import dataclass
from itertools import product

from simulator.cards import SUITS, Play
from simulator.cards.names import either, kind_name, reading_name
from simulator.cards.notation import CardsLike, read_cards, read_play, with_suits
from simulator.errors import InputError
from simulator.games import Game, game_named
from simulator.language import Message
from simulator.referee.written import cited
from simulator.rules.settings import LevelLike, level_of, rules_of
from simulator.schema.options import Rules, RulesLike


@dataclass(frozen=True)
class Verdict:
    """One reading of some cards, and how it fares against one reading of the cards to beat."""

    play: Play
    over: Play | None = None
    beats: bool | None = None
    reason: str | None = None
    """Why it does not beat, with the clause."""


def readings(game: str, cards: CardsLike, level: LevelLike = None, rules: RulesLike = None) -> list[Play]:
    """Every combination of `game` that `cards` can be declared as, from low to high; [] if there is none.

    `level` is Guandan's, 2 unless given. `rules` are options by name, a preset or a rules file.

    >>> [(play.kind, play.rank) for play in simulator.readings("guandan", "S7 C7 S8 D8 H2 H2")]
    [('tube', '6'), ('tube', '7'), ('plate', '7')]
    """
    known = game_named(game)
    return _readings(known, cards, level_of(known, level), rules_of(known, rules))


def beats(game: str, a: Play | CardsLike, b: Play | CardsLike, level: LevelLike = None) -> bool:
    """Whether `a` may be played on `b` in `game`, at Guandan's `level`.

    Each is one of `readings`, or cards that have only one.

    >>> simulator.beats("guandan", "S5 C5", "SA DA", level=5)
    True
    """
    known = game_named(game)
    rank = level_of(known, level)
    return known.combinations.beats(_one_play(known, a, rank), _one_play(known, b, rank), rank)


def judge(
    game: str,
    cards: CardsLike,
    over: CardsLike | None = None,
    level: LevelLike = None,
    rules: RulesLike = None,
) -> list[Verdict]:
    """A verdict for each reading of `cards`, against each reading of `over`; [] if they make nothing.

    `game`, `level` and `rules` are as in `readings`.

    >>> simulator.judge("paoyao", "777", over="445566")[0].reason
    'a double run needs a bomb of 4 or better (P4)'
    """
    known = game_named(game)
    rank = level_of(known, level)
    options = rules_of(known, rules)
    plays = _readings(known, cards, rank, options)
    if over is None:
        return [Verdict(play) for play in plays]
    referee = known.combinations
    others = _readings(known, over, rank, options)
    if not others:
        raise InputError(cited(Message("the cards to beat are no combination"), referee.COMBINATION_CLAUSE))
    verdicts = []
    for play, other in product(plays, others):
        if objection := referee.objection(play, other, rank):
            clause, reason = objection
            verdicts.append(Verdict(play, other, beats=False, reason=cited(reason, clause)))
        else:
            verdicts.append(Verdict(play, other, beats=True))
    return verdicts


def _readings(game: Game, typed: Play | CardsLike, level: str | None, rules: Rules) -> list[Play]:
    """The combinations that the typed cards can be.

    Bare ranks are tried with their suits mixed, and with each suit favoured. All the outcomes must agree.
    """
    referee = game.combinations
    if isinstance(typed, Play):
        return [play for play in referee.readings(read_cards(typed.cards), level, rules) if play == typed]
    cards, kinds = read_play(typed, referee.wild_card(level, rules))
    by_rank = sorted(cards, key=lambda card: (card[1], card[0]))
    outcomes = [referee.readings(with_suits([by_rank], suit)[0], level, rules) for suit in ("", *SUITS)]
    if kinds and any(outcomes):
        # A name such as 同花顺 rules out the suits that would make something else.
        fitting = [[play for play in plays if play.kind in kinds] for plays in outcomes]
        if not any(fitting):
            kinds_of_game = [kind for kind in kinds if kind in game.kinds]
            declared = either(map(kind_name, kinds_of_game or kinds))
            raise InputError(
                Message(
                    "these cards are {can_be}, not {declared}",
                    can_be=_reading_names(outcomes),
                    declared=declared,
                )
            )
        outcomes = list(filter(None, fitting))
    if len({tuple((play.kind, play.rank) for play in plays) for plays in outcomes}) > 1:
        raise InputError(
            Message(
                "give the suits: without them, a wild or a flush leaves open whether this is {can_be}",
                can_be=_reading_names(outcomes),
            )
        )
    return outcomes[0]


def _reading_names(outcomes: list[list[Play]]) -> str:
    return either(dict.fromkeys(reading_name(play.kind, play.rank) for plays in outcomes for play in plays))


def _one_play(game: Game, given: Play | CardsLike, level: str | None) -> Play:
    """The only reading of `given`. It is bad input if there is none, or several."""
    plays = _readings(game, given, level, game.rules())
    if len(plays) == 1:
        return plays[0]
    if not isinstance(given, Play):
        reason = Message(
            "{cards} has {count} readings; to be compared, it needs exactly one",
            cards=repr(given),
            count=len(plays),
        )
    elif level:
        reason = Message(
            "{play} is no combination of {game} at level {level}", play=given, game=game.name, level=level
        )
    else:
        reason = Message("{play} is no combination of {game}", play=given, game=game.name)
    raise InputError(reason)
