"""Two datasets side by side, for weighing one set of house rules against another."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from analytics.dataset import Dataset
from analytics.presentation.comparison import comparison_answer
from analytics.presentation.result import Result
from analytics.stats.observations import ARM, CONTRAST, P_VALUE, Observations, observe_pair, shared_cards
from analytics.stats.questions import check_comparable, check_keys, keys_of, measures_of
from analytics.studies.basis import basis
from analytics.studies.context import StudyContext, study_context
from analytics.studies.frames import concatenated
from analytics.studies.measures import (
    RECORDED_WITH,
    Team,
    are_clear,
    notes_on_measures,
    reference_team,
    standard_questions,
    teams_of,
)
from simulator.dataset.folder import Location
from simulator.dataset.manifest import Recipe
from simulator.errors import InputError
from simulator.language import Message

SIDES = ("first", "second")


def side_by_side(
    first: Dataset | Location,
    second: Dataset | Location,
    query: str | None = None,
    by: str | Sequence[str] = (),
    *,
    workers: int | None = None,
) -> Result:
    """The tables `basis`, `notes`, `sides` and `difference`, which is the dataset `first` less `second`.

    The measures are those of `sweep`, or the columns of `query`, which with `by` is as in
    `estimate`. Deals with the same cards are paired, whatever their ids. Queries run on `workers` threads.

    >>> usual = simulator.simulate("paoyao", deals=50, bots="greedy", out="usual", progress=False)
    >>> house = analytics.replay(usual, rules={"pass_locks_out": True})
    >>> analytics.side_by_side(house, usual)["difference"][["measure", "paired", "n"]].head(1)
      measure  paired   n
    0   turns    True  50
    """
    keys = keys_of(by)
    check_keys(keys, query, (*SIDES, "paired", "is_share", "clear", "dataset"))
    with study_context(first, workers=workers) as one, study_context(second, workers=workers) as other:
        check_comparable(one.run, other.run)
        units, deals = shared_cards(one.run, other.run)
        notes = [_note_on_pairing(deals, [one.recipe, other.recipe]), *_notes_on_starts(one, other)]
        notes += [Message("In the first dataset: {note}", note=note) for note in one.notes]
        notes += [Message("In the second dataset: {note}", note=note) for note in other.notes]
        team = _team_in_both([one.recipe, other.recipe])
        sides = []
        differences = []
        for question in _questions(one, other, team) if query is None else [query]:
            with observe_pair(dict(zip(SIDES, (one.run, other.run), strict=True)), question, units) as seen:
                measures = measures_of(seen, [*keys, ARM])
                if query is None:
                    measures = _fully_recorded(seen, measures, notes)
                sides.append(seen.means(measures, [*keys, ARM]).rename(columns={ARM: "dataset"}))
                change = seen.contrasts([{"first": 1, "second": -1}], measures, keys)
                shares = seen.shares_among(measures)
                differences.append(change.assign(is_share=change["measure"].isin(shares)))
        facts = [basis(context).set_index("item")["value"] for context in (one, other)]
    each = concatenated(sides)
    difference = concatenated(differences)
    difference = difference.assign(clear=are_clear(difference)).drop(columns=[CONTRAST, P_VALUE])
    if query is None:
        notes += notes_on_measures(set(each["measure"]), [one.rules, other.rules], team)
    for side in reversed(SIDES):
        means = each[each["dataset"] == side].set_index([*keys, "measure"])["estimate"]
        in_order = difference.join(means.rename(side), on=[*keys, "measure"])[side]
        difference.insert(len(keys) + 1, side, in_order)
    tables = {
        "basis": pd.concat(facts, axis=1, keys=SIDES).reset_index(),
        "sides": each,
        "difference": difference.assign(paired=deals > 0),
        "notes": pd.DataFrame({"note": notes}, dtype=object),
    }
    answer = partial(comparison_answer, is_standard=query is None, team=team.name if team else "")
    return Result("comparison", one.game.name, tables, notes, answer=answer)


def _questions(one: StudyContext, other: StudyContext, team: Team | None) -> list[str]:
    """The queries of the standard measures that both datasets can answer."""
    views = [view for view in ("deals", "matches", "hands") if one.rows(view) and other.rows(view)]
    if "deals" not in views and "hands" not in views:
        raise InputError(
            Message("one dataset has no played deals and the other no hands, so there is nothing to compare")
        )
    return standard_questions(one.game, views, team)


def _team_in_both(recipes: Sequence[Recipe]) -> Team | None:
    """The reference team, if it plays other bots in both datasets."""
    team = reference_team(recipes)
    return team if all(team in teams_of(recipe) for recipe in recipes) else None


def _fully_recorded(seen: Observations, measures: list[str], notes: list[str]) -> list[str]:
    """The measures that every row has. A note names the others.

    What a record leaves out often depends on how the deal went, so the other rows are no fair sample.
    """
    if missing := [measure for measure in measures if seen.unknown(RECORDED_WITH.get(measure, measure))]:
        notes.append(Message("Left out, as some records do not say them: {names}", names=", ".join(missing)))
    return [measure for measure in measures if measure not in missing]


def _notes_on_starts(one: StudyContext, other: StudyContext) -> Iterator[str]:
    """How Guandan's deals begin differently in the two, which is easily taken for an effect of the cards."""
    if not (one.game.has_tribute and one.rows("deals") and other.rows("deals")):
        return

    def differ_in(fact: str) -> bool:
        query = f"select {fact} from deals"
        return one.run.sql(query).fetchall() != other.run.sql(query).fetchall()

    if differ_in("coalesce(bool_or(len(previous_order) > 0), false)"):
        yield Message("Only one of the two has deals that follow another, so tribute and the lead differ too")
    if differ_in("count(distinct level) > 1"):
        yield Message("One of the two is all at one level and the other is not, so the levels differ too")


def _note_on_pairing(deals: int, recipes: Sequence[Recipe]) -> str:
    if deals == 1:
        return Message("The differences are paired: 1 deal has the same cards in both")
    if deals:
        return Message("The differences are paired: {deals:,} deals have the same cards in both", deals=deals)
    if any(recipe.kind == "imported" for recipe in recipes):
        return Message(
            "The differences are not paired: the two share no cards. To learn whether a dealer is fair, run paipu"
            " study fairness DIR"
        )
    return Message(
        "The differences are not paired: the two share no cards. One --seed for both narrows the intervals"
    )
