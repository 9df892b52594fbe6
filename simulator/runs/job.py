"""All that a worker needs to know to play any part of a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from simulator.bots.naming import Bot
from simulator.cards import CARD_BITS, DECK, RANKS, SEATS, to_masks
from simulator.dataset.manifest import Kind, Recipe
from simulator.errors import InputError, checked_seed
from simulator.games import Game, game_named
from simulator.judging import level_of
from simulator.kernels.layouts import new_record
from simulator.kernels.moves import DECLINE, SNOW
from simulator.notation import CardsLike, parse_hold
from simulator.options import Rules, RulesLike, plain_name
from simulator.settings import rules_of

HoldLike = Mapping[Any, CardsLike] | None

ANY_LEVEL = "any"


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    bots: tuple[Bot, ...] = ()

    @property
    def game(self) -> Game:
        return game_named(self.recipe.game)

    @property
    def rules(self) -> Rules:
        return self.game.rules.of(self.recipe.rules)

    @property
    def is_compiled(self) -> bool:
        return all(bot.is_compiled for bot in self.bots)

    @property
    def deals_per_unit(self) -> int:
        """A rough figure, to size shards by."""
        return self.rules.typical_match_length() if self.recipe.kind == "matches" else 1

    @property
    def forced_snow(self) -> int:
        """The move that answers every offer of snow, or 0 where the bots choose."""
        return {None: 0, "always": SNOW, "never": DECLINE}[self.recipe.forced_snow]

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys(bot.name for bot in self.bots))

    def new_table(self, start: int, stop: int) -> Any:
        """The kernels' record, ready to play the units from `start` up to `stop`."""
        recipe, rules, table = self.recipe, self.rules, new_record(self.game.part("state").TABLE)
        for name, value in rules.as_dict().items():
            table["public"]["rules"][name] = rules.code(name, value)
        run = table["run"]
        run["seed"], run["unit"], run["stop"] = recipe.seed or 0, start, stop
        run["in_matches"], run["with_plays"] = recipe.kind == "matches", recipe.plays
        run["duplicate"], run["drawn_tribute"] = recipe.duplicate, recipe.drawn_tribute
        run["level"] = RANKS.index(recipe.level) if recipe.level else -1
        run["forced_snow"] = self.forced_snow
        run["players"][: len(self.bots)] = [self.players.index(bot.name) for bot in self.bots]
        free = [card for card in DECK for _ in range(2)]
        for seat in range(SEATS):
            held = recipe.hold.get(str(seat), "").split()
            run["held_once"][seat], run["held_twice"][seat] = to_masks(held)
            for card in held:
                free.remove(card)
        run["n_free"] = len(free)
        run["free_cards"][: len(free)] = [CARD_BITS[card] for card in free]
        return table


def new_job(
    game: Game,
    kind: Kind,
    bots: tuple[Bot, ...],
    *,
    seed: object,
    level: object,
    rules: RulesLike,
    hold: HoldLike,
    plays: bool = False,
    duplicate: bool = False,
    drawn_tribute: bool = False,
) -> Job:
    """Check what a user asked for."""
    is_drawn = game.has_levels and (level is None or plain_name(level) == ANY_LEVEL)
    rank = None if is_drawn else level_of(game, level)
    if kind == "matches" and level is not None and rank != "2":
        raise InputError("a match starts at level 2 (G6); a level goes with independent deals")
    held = parse_hold(hold or {}, suits_matter=game.has_levels)
    recipe = Recipe(
        game.name,
        kind,
        rules_of(game, rules).as_dict(),
        engine_version=game.engine_version,
        seed=checked_seed(seed),
        level=None if kind == "matches" else rank,
        bots=[bot.described() for bot in bots],
        hold={str(seat): " ".join(cards) for seat, cards in sorted(held.items()) if cards},
        plays=bool(plays),
        duplicate=duplicate,
        drawn_tribute=drawn_tribute,
    )
    return Job(recipe, bots)
