"""The study of players: how strong each person or bot is, by any results.

ratings: what each `player` adds to a team's score a deal, where 0 is the mean of all, best first. `n` counts results.
    `best_chance` is the chance of being the strongest, and `best_rank` to `worst_rank` is the 95% interval of the
    rank. No result links one `group` to another. `always_with` names a partner who never played apart. Where the
    dataset has prices, `loss`, `loss_low` and `loss_high` are as in the study of mistakes.
top_place: the likeliest best `player`, whether that `is_clear`, and how many more deals would make the top place so.
record: each player's plain counts and total `score`, the highest first. `matches` counts the finished ones.
partnerships, form: the counts of each two partners, and of each player on each `date`. Their estimate is the team's
    score a deal, less what the ratings expect.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.ratings import model, records, top_place
from analytics.ratings.evidence import Scale, evidence_of, independent
from analytics.ratings.results import MOST_RESULTS, Results, read_results
from analytics.stats.group_sums import GroupSums
from analytics.studies.context import Part, StudyContext, Unanswerable
from analytics.studies.frames import TablesByName
from analytics.views import label_of
from simulator.cards.names import both, first_few, listed, with_semicolons
from simulator.games import GAMES
from simulator.intervals import TAIL
from simulator.language import Message

TYPICAL_SCORE = {"guandan": 2.3, "paoyao": 1.3}
"""The root mean square of a deal's score, in the bots' play."""
_LEAST_SHARE_WITH_HANDS = 0.9
_MOST_NAMED = 6
_BOUNDS = [TAIL, 1 - TAIL]


def _players(context: StudyContext) -> TablesByName:
    try:
        return _tables(context)
    except model.TooLarge as error:
        raise Unanswerable(error.args[0]) from None


def _tables(context: StudyContext) -> TablesByName:
    contexts = [context, *context.others]
    sources = [one.run.source for one in contexts]
    for one in contexts:
        if "deals" not in one.run.tables:
            one.need("deals")
    labels = [label_of(source, sources) for source in sources]
    found = read_results([one.run for one in contexts], labels, context.sql("double_wins"))
    results = found.results
    if results.empty:
        raise Unanswerable(Message("no deal has a result"))
    if found.players.empty:
        raise Unanswerable(Message("the records name no players"))
    results["is_duplicate"] = np.array([source.recipe.duplicate for source in sources])[results["dataset"]]
    results["same_cards"] = _same_cards(contexts)[results["dataset"]]
    results["cards"] = np.nan
    scale = Scale(TYPICAL_SCORE[context.game.name], context.run.source.rules.typical_match_length())
    sides = evidence_of(found, scale).sides
    rated = np.flatnonzero(abs(sides).sum(axis=0))
    if len(set(model.inseparable_sets(sides)[rated])) < 2:
        raise Unanswerable(Message("no result sets one named player against another"))
    model.check_size(sides[:, rated])

    for number, one in enumerate(contexts):
        own = results["dataset"] == number
        results.loc[own, "cards"] = _card_values(one, results[own])
    evidence = evidence_of(found, scale)
    evidence = evidence._replace(sides=evidence.sides[:, rated])
    strengths = model.fit(independent(evidence, results), context.seed)
    results["surprise"], results["precision"] = model.surprises(evidence, strengths)

    names = found.players["name"].to_numpy(object)
    teams = records.team_results(found)
    counts = teams.groupby("player")["n"].sum().to_numpy()
    ratings = _ratings_table(strengths, evidence.sides, names[rated], counts[rated])
    ratings = ratings.join(_losses(contexts, found).reindex(rated).reset_index(drop=True))
    ratings = ratings.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)
    deals = round(evidence.deals[results["precision"] > 0].sum())

    _note_who_cannot_be_compared(context, ratings)
    _note_how_results_count(context, found)
    _note_limits_of_datasets(contexts)
    return {
        "ratings": ratings,
        "top_place": _top_place_table(strengths, ratings, deals),
        "record": records.record_table(teams, names),
        "partnerships": records.partnerships_table(teams, names),
        "form": records.form_table(teams, names),
    }


def _same_cards(contexts: Sequence[StudyContext]) -> np.ndarray:
    """For each dataset, the first in which the same seed deals to bots of the same names in the same seats."""
    recipes = [one.recipe for one in contexts]
    keys = [
        number
        if recipe.seed is None
        else (recipe.seed, recipe.kind, recipe.duplicate, [bot["name"] for bot in recipe.bots])
        for number, recipe in enumerate(recipes)
    ]
    return np.array([keys.index(key) for key in keys])


def _card_values(context: StudyContext, results: pd.DataFrame) -> np.ndarray:
    """What the cards promised in each of one dataset's results. It is NaN where their luck must stay in.

    People write down the hands that strike them. To take only a player's good luck out would leave the bad in, so
    hands count only where a match has nearly all of them. Recorded deals outside matches are taken together.
    """
    if context.recipe.duplicate or context.has_only_lone_hands or not context.rows("hands"):
        return np.full(len(results), np.nan)
    # Imported here so that score sheets never load the compiler.
    from analytics.ratings.cards import card_values

    cards = results["deal_id"].map(card_values(context.run))
    if context.recipe.kind != "imported":
        return cards.to_numpy(float)
    with_hands = context.run.sql("select distinct deal_id from hands").df()["deal_id"]
    is_whole = results["deal_id"].isin(with_hands) | results["is_penalty"]
    share_known = is_whole.groupby(results["match_id"], dropna=False).transform("mean")
    unused = cards.notna() & (share_known < _LEAST_SHARE_WITH_HANDS)
    if unused.any():
        context.note(
            Message(
                "Hands that were written down for only some deals may have been picked for their luck, so the"
                " ratings do not use them (deals: {count:,})",
                count=int(unused.sum()),
            )
        )
    return cards.mask(unused).to_numpy(float)


def _ratings_table(
    strengths: model.Strengths, sides: sparse.csr_array, names: np.ndarray, counts: np.ndarray
) -> pd.DataFrame:
    ranks = 1 + (-strengths.draws).argsort(axis=0).argsort(axis=0)
    low, high = np.quantile(strengths.draws, _BOUNDS, axis=1)
    best_rank, worst_rank = np.quantile(ranks, _BOUNDS, axis=1, method="inverted_cdf")
    table = pd.DataFrame(
        {
            "player": names,
            "estimate": strengths.means,
            "low": low,
            "high": high,
            "n": counts,
            "best_chance": top_place.best_chances(strengths),
            "best_rank": best_rank,
            "worst_rank": worst_rank,
            "group": strengths.groups + 1,
        }
    )
    # Partners who never play apart differ only by the chance of the draws.
    alike = table.groupby(model.inseparable_sets(sides))
    shared = ["estimate", "low", "high", "best_chance"]
    table[shared] = alike[shared].transform("mean")
    table["best_rank"] = alike["best_rank"].transform("min")
    table["worst_rank"] = alike["worst_rank"].transform("max")
    table["always_with"] = alike["player"].shift(1).fillna(alike["player"].shift(-1))
    return table


def _losses(contexts: Sequence[StudyContext], found: Results) -> pd.DataFrame:
    """What a seat of each player loses a deal, by the player's number. Without prices it has no columns."""
    prices = [one.run.source.prices for one in contexts if one.run.source.prices]
    if len({own.listed.digest for own in prices}) > 1:
        contexts[0].note(Message("Losses are not shown, since different models priced these datasets"))
        return pd.DataFrame()
    parts = found.parts.dropna(subset="loss")
    if parts.empty:
        return pd.DataFrame()
    contexts[0].priced_by = prices[0].listed.model
    units = found.results.groupby(["dataset", "independent_unit"]).ngroup().to_numpy()
    sums = GroupSums(["player"])
    sums.add(parts.assign(unit=units[parts["result"]]), ["loss"])
    table = sums.table({"loss": (-np.inf, np.inf)}).set_index("player")
    return table[["estimate", "low", "high"]].set_axis(["loss", "loss_low", "loss_high"], axis=1)


def _top_place_table(strengths: model.Strengths, ratings: pd.DataFrame, deals: int) -> pd.DataFrame:
    """One row. Its estimate is the median of the deals still needed, and `n` the deals so far."""
    likeliest = ratings.nlargest(1, "best_chance")[["player", "best_chance"]].reset_index(drop=True)
    is_clear = likeliest["best_chance"].item() >= top_place.CLEAR and ratings["group"].max() == 1
    needed = np.zeros(3)
    if not is_clear:
        repeats = np.quantile(top_place.repeats_needed(strengths), [0.5, *_BOUNDS])
        needed = np.ceil(repeats * deals).clip(1)
    estimate, low, high = needed
    return likeliest.assign(is_clear=is_clear, estimate=estimate, low=low, high=high, n=deals)


def _note_who_cannot_be_compared(context: StudyContext, ratings: pd.DataFrame) -> None:
    partners = ratings.dropna(subset="always_with")
    pairs = [both(pair) for pair in partners[["player", "always_with"]].to_numpy() if pair[0] < pair[1]]
    if pairs:
        context.note(
            Message(
                "Partners who never play apart cannot be told apart, so they have the same rating: {pairs}",
                pairs=first_few(pairs, _MOST_NAMED, with_semicolons),
            )
        )
    if ratings["group"].max() > 1:
        groups = [first_few(list(names), _MOST_NAMED) for _, names in ratings.groupby("group")["player"]]
        context.note(
            Message(
                "Groups that never meet cannot be compared. Ranks across them only assume that they are about as"
                " strong: {groups}",
                groups=first_few(groups, _MOST_NAMED, with_semicolons),
            )
        )


def _note_how_results_count(context: StudyContext, found: Results) -> None:
    results = found.results
    if found.players["is_alias"].any():
        context.note(Message("P1 to P4 are a platform's aliases, so each counts only within its own match"))
    if count := int(results["cards"].notna().sum()):
        context.note(
            Message("The luck of the cards is taken out of the ratings (deals: {count:,})", count=count)
        )
    if count := int(results["is_penalty"].sum()):
        context.note(Message("Penalties count in the record, but not in the ratings: {count:,}", count=count))
    if count := int(results["is_match"].sum()):
        context.note(
            Message(
                "Results of whole matches count as so many deals as they usually take: {count:,}", count=count
            )
        )
    is_bare = results["score"].isna() & (results["risen_0"] + results["risen_1"]).isna()
    if count := int(is_bare.sum()):
        context.note(
            Message(
                "Results that do not show the game's own score are rated as wins of the usual size, and are no"
                " part of a net score: {count:,}",
                count=count,
            )
        )
    sizes = results["dataset"].value_counts()
    if sizes.max() == MOST_RESULTS:
        context.note(Message("Only the first {most:,} deals of a dataset are read", most=MOST_RESULTS))


def _note_limits_of_datasets(contexts: Sequence[StudyContext]) -> None:
    """Pass on the other datasets' notes, and name whatever makes the deals no fair and even test."""
    first = contexts[0]
    for one in contexts:
        for note in list(one.notes):
            first.note(note)
        if one.game.has_snow and (count := one.count("quitter is not null")):
            first.note(Message("Deals that a player quit are left out: {count:,}", count=count))
        if one.arranged_seats and not one.recipe.duplicate:
            first.note(Message("Some hands were dealt to order, so the ratings may reflect who got them"))
    if any(one.rules != first.rules for one in contexts):
        first.note(Message("The datasets have different rules, and the ratings are a blend of them"))
    apart = [contexts[number] for number in set(_same_cards(contexts))]
    seeds = [one.recipe.seed for one in apart if one.recipe.seed is not None]
    if len(set(seeds)) < len(seeds):
        first.note(
            Message("Datasets with one seed share their cards, but the intervals take them as independent")
        )
    bots = [bot for one in contexts for bot in one.recipe.bots]
    if names := sorted({a["name"] for a in bots for b in bots if a["name"] == b["name"] and a != b}):
        first.note(Message("Different bots of one name are rated as one: {names}", names=listed(names)))


PARTS: dict[str, dict[str, Part]] = {game.name: {Message("players"): _players} for game in GAMES}
