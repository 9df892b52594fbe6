"""All that a worker needs to know to play any part of a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real

import numpy as np

from simulator.bots.kinds import Bot
from simulator.cards.notation import CardsLike, parse_hold, parse_seat
from simulator.dataset.manifest import Kind, Recipe
from simulator.errors import InputError, checked_seed, whole_number
from simulator.games import Game, game_named
from simulator.kernels.moves import DECLINE, SNOW
from simulator.kernels.records import StateRecord
from simulator.language import Message
from simulator.referee.standing import Standing
from simulator.rules.settings import level_unless_drawn, rules_of, rules_of_independent_deals
from simulator.schema.options import Rules, RulesLike
from simulator.sql.conditions import WhereLike, seat_conditions

HoldLike = Mapping[int, CardsLike] | Mapping[str, CardsLike] | Mapping[int | str, CardsLike] | None


@dataclass(frozen=True)
class Job:
    """A recipe, with the bots that it describes: one for each seat, or none if the cards are only dealt."""

    recipe: Recipe
    bots: tuple[Bot, ...] = ()
    standings: Mapping[int, Standing] = field(default_factory=dict)
    """For a replay by the coach: by the id of each deal, how its match stood when it was first played."""

    @property
    def game(self) -> Game:
        return game_named(self.recipe.game)

    @cached_property
    def rules(self) -> Rules:
        return self.game.rules.of(self.recipe.rules)

    @property
    def is_compiled(self) -> bool:
        """Whether a kernel can play whole deals, without asking Python for a move."""
        return all(bot.kind.is_compiled for bot in self.bots)

    @property
    def is_for_threads(self) -> bool:
        """Whether the bots spend their time in kernels, so that several threads can play at once."""
        return all(bot.kind.is_compiled or bot.kind.is_coach for bot in self.bots)

    @property
    def remote_places(self) -> list[int]:
        """The seats of remote clients."""
        return [place for place, bot in enumerate(self.bots) if bot.kind.is_remote]

    @property
    def is_to_order(self) -> bool:
        """Whether deals must meet conditions or have a given leader.

        A replay's recipe repeats those of its source, but its deals are given.
        """
        return self.recipe.kind != "replayed" and (bool(self.recipe.where) or self.recipe.leader is not None)

    @property
    def deals_per_unit(self) -> int:
        """About how many deals a match has, or 1 for independent deals."""
        return self.rules.typical_match_length() if self.recipe.kind == "matches" else 1

    @property
    def forced_snow(self) -> int:
        """The move that answers every offer of snow, or 0 where the bots choose."""
        return {None: 0, "always": SNOW, "never": DECLINE}[self.recipe.forced_snow]

    @property
    def players(self) -> list[str]:
        """The bots' distinct names. Kernels write a player as an index into them."""
        return list(dict.fromkeys(bot.name for bot in self.bots))

    def new_state(self, start: int, stop: int) -> StateRecord:
        """The engine's state, ready to play the units from `start` up to `stop`."""
        recipe = self.recipe
        held = {int(seat): cards.split() for seat, cards in recipe.hold.items()}
        state = self.game.engine.new_state(
            self.rules, recipe.seed or 0, recipe.level, held, range(start, stop)
        )
        run = state["run"]
        run["in_matches"] = recipe.kind == "matches"
        run["with_plays"] = recipe.plays
        run["duplicate"] = recipe.duplicate
        run["drawn_tribute"] = recipe.drawn_tribute
        run["forced_snow"] = self.forced_snow
        run["players"][: len(self.bots)] = [self.players.index(bot.name) for bot in self.bots]
        return state


def new_job(
    game: Game,
    kind: Kind,
    bots: tuple[Bot, ...],
    *,
    seed: object,
    level: object,
    rules: RulesLike,
    hold: HoldLike,
    where: WhereLike = None,
    leader: int | str | None = None,
    plays: bool = False,
    duplicate: bool = False,
    drawn_tribute: bool = False,
) -> Job:
    """Check the arguments that a user gave, as to `simulate`, and make a job of them."""
    rank = level_unless_drawn(game, level)
    if kind == "matches" and level is not None and rank != game.first_level:
        raise InputError(Message("a match starts at level 2 (G6); a level goes with independent deals"))
    if not isinstance(hold, Mapping | None):
        raise InputError(
            Message("hold takes cards by seat, such as {{0: 'HR HR'}}, not {given}", given=repr(hold))
        )
    if not isinstance(plays, Real | np.bool_ | None):
        raise InputError(Message("plays must be True or False, not {given}", given=repr(plays)))
    held = parse_hold(hold or {}, suits_matter=game.suits_matter)
    conditions = seat_conditions(where, game.tables["hands"])
    if kind == "matches" and (conditions or leader is not None):
        raise InputError(Message("where and leader go with independent deals, not with matches"))
    house_rules = rules_of(game, rules) if kind == "matches" else rules_of_independent_deals(game, rules)
    recipe = Recipe(
        game.name,
        kind,
        house_rules.as_dict(),
        engine_version=game.engine_version,
        seed=checked_seed(seed),
        level=None if kind == "matches" else rank,
        bots=[bot.described() for bot in bots],
        hold={str(seat): " ".join(cards) for seat, cards in sorted(held.items()) if cards},
        plays=bool(plays),
        duplicate=duplicate,
        # A tribute would decide who leads.
        drawn_tribute=drawn_tribute and leader is None,
        where=conditions,
        leader=None if leader is None else parse_seat(leader),
    )
    if recipe.is_shuffled_by_hand:
        _check_shuffling_by_hand(recipe)
    return Job(recipe, bots)


def _check_shuffling_by_hand(recipe: Recipe) -> None:
    """Refuse matches whose cards must be other than the last deal leaves them."""
    if recipe.duplicate:
        raise InputError(
            Message(
                "with riffles the cards depend on the play, so both sides cannot be given the same ones;"
                " set riffles=none, or use paipu simulate --matches"
            )
        )
    if recipe.hold:
        raise InputError(
            Message("a pack that is riffled by hand holds no cards back; leave out hold or riffles")
        )


def kind_and_count(deals: object, matches: object) -> tuple[Kind, int]:
    """Check that just one of the two numbers is given, and return which, and its value."""
    if (deals is None) == (matches is None):
        raise InputError(Message("give either a number of deals or a number of matches"))
    if matches is None:
        return "deals", whole_number(Message("the number of deals"), deals)
    return "matches", whole_number(Message("the number of matches"), matches)
