"""Fairness: could these hands have come from a perfect shuffle? Hands count as dealt, before tribute.

verdict: `fair` is false only on evidence, which is a `p` of 0.05 or less. That `p` allows for all the `tests`.
    `unexplained_repeats` counts deals with an earlier one's cards that may be duplicate play, or the dealer's doing.
tests: a row for each `measure` in each `group` of `n` hands, the most doubtful first. `estimate` is the mean in a
    hand, and `expected` that of a perfect shuffle. `p` is the test's own, exact and two-sided, and never given as
    less than 1e-9. `p_adjusted` allows for all the tests. `detectable` is about how much more than `expected`, as a
    share of it, the verdict would show 9 times in 10.

The `kind` of a group is `all`, `seat`, `team` or `player`; `results` for hands that follow a loss or a win, or whose
team is behind or ahead; `last hand` for those that follow a strong or a weak hand; and `first` for the first hand
of a deal without seats. A row of the kind `repeats` gives the share of `n` deals that have an earlier one's cards.
Its `p_adjusted` is null where they are unexplained.
"""

import pandas as pd

from analytics.fairness import selection
from analytics.fairness.groups import BY_RESULTS
from analytics.fairness.hands import dealt_hands, named_players
from analytics.fairness.repeats import IN_OTHER_MATCHES, Repeats, repeats_in
from analytics.fairness.tallies import tallies_of
from analytics.fairness.verdict import tests_of, tests_table, verdict_on
from analytics.studies.context import Part, StudyContext, Unanswerable
from analytics.studies.frames import TablesByName
from simulator.language import Message

MOST_PLAYERS = 10_000
MOST_PICKED = 0.1
"""If more of the deals than this have hands that were picked by result, the rest are no fair sample either."""


def fairness(context: StudyContext) -> TablesByName:
    """Every test that the dataset's hands allow, and the verdict on them all."""
    run = context.run
    if not context.rows("hands"):
        raise Unanswerable(
            Message("the dataset has no hands; import a sheet with the columns deal, seat and cards")
        )
    repeats = _leave_out_repeats(context)
    if context.recipe.kind == "imported":
        _leave_out_picked_hands(context)
        _note_assumed_level(context)
    # Hands that are played again keep the suits that an import picked, but not its tags.
    trusts_suits = context.recipe.kind not in ("imported", "replayed") or _check_suits(context)
    _note_how_dealt(context)

    names = named_players(run, MOST_PLAYERS)
    if len(names) == MOST_PLAYERS:
        context.note(
            Message("Only the {count:,} players with most deals are tested by name", count=MOST_PLAYERS)
        )
    batches = dealt_hands(run, trusts_suits=trusts_suits)
    tallies = tallies_of(batches, context.game, context.rules.get("wilds", False), len(names))
    tests = tests_of(tallies, names)
    if context.recipe.kind == "imported" and not any(test.tally.kind is BY_RESULTS for test in tests):
        context.note(
            Message(
                "No hand is known to follow a loss or a win, so those are not tested; give each hand's result in a"
                " column result (结果), as W or L"
            )
        )
    return {"verdict": pd.DataFrame([verdict_on(tests, repeats)]), "tests": tests_table(tests, repeats)}


def _leave_out_repeats(context: StudyContext) -> Repeats | None:
    """Count the same cards once, where a dataset may hold them twice. Returns the repeats, unless paipu made them."""
    recipe = context.recipe
    repeats = (
        repeats_in(context.run) if recipe.kind in ("imported", "replayed") and not recipe.duplicate else None
    )
    if repeats or recipe.duplicate:
        views = [view for view in context.run.tables if view != "matches"]
        if count := context.run.leave_out(views, IN_OTHER_MATCHES):
            context.note(
                Message("Deals that repeat an earlier deal's cards are left out: {count:,}", count=count)
            )
    return repeats


def _leave_out_picked_hands(context: StudyContext) -> None:
    """Hands that are known because of how they fared are stronger or weaker than those dealt."""
    run = context.run
    if not selection.are_picked_by_result(run):
        return
    [(deals,)] = run.sql("select count(distinct deal_id) from hands").fetchall()
    count = run.leave_out(["hands"], selection.PARTLY_KNOWN)
    if count > MOST_PICKED * deals:
        raise Unanswerable(
            Message(
                "in {count:,} deals the known hands are only those that went out, won or lost, and so no fair"
                " sample; record all four hands, or one player's in every deal",
                count=count,
            )
        )
    context.note(
        Message("Deals whose known hands were picked by the result are left out: {count:,}", count=count)
    )


def _check_suits(context: StudyContext) -> bool:
    """Note any deals without suits, and return whether the suits of the untagged ones can be trusted."""
    run = context.run
    if not context.game.suits_matter and selection.has_untagged_bare_ranks(run):
        context.note(Message("Some hands were written as bare ranks, so nothing that needs suits is tested"))
        return False
    query = f"select count(distinct deal_id) from hands where deal_id in ({selection.WITHOUT_SUITS})"
    [(count,)] = run.sql(query).fetchall()
    if count:
        context.note(
            Message(
                "Deals written as bare ranks get only the tests that need no suits: {count:,}", count=count
            )
        )
    return True


def _note_how_dealt(context: StudyContext) -> None:
    """Say why, apart from the dealer, these hands may differ from a perfect shuffle's."""
    recipe = context.recipe
    if context.arranged_seats:
        context.note(Message("These hands were dealt to order, so they are not meant to be fair"))
    elif recipe.kind in ("imported", "replayed"):
        context.note(
            Message(
                "The verdict is on the hands that were kept. If those were picked for being good, bad or played"
                " to the end, or are not as they were first dealt, it says nothing of the dealer"
            )
        )
    if recipe.hands_from is not None:
        context.note(
            Message(
                "The dealer never saw these bots, nor their wins and losses. To learn whether it favours a player,"
                " winners or losers, study {name} itself",
                name=recipe.hands_from,
            )
        )


def _note_assumed_level(context: StudyContext) -> None:
    level = context.game.first_level
    [(count,)] = context.run.sql(f"select count(*) from ({selection.WITHOUT_LEVEL})").fetchall()
    if count:
        context.note(
            Message("Deals without a level get no tests of wilds and high cards: {count:,}", count=count)
        )
    elif level and context.run.sql("select distinct level from hands").fetchall() == [(level,)]:
        context.note(
            Message(
                "Wilds and high cards are those of level {level}, which is assumed where a record gives no level",
                level=level,
            )
        )


PARTS: dict[str, dict[str, Part]] = {
    game: {Message("the dealer"): fairness} for game in ("guandan", "paoyao")
}
