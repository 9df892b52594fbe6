"""The level, rules and stake that an answer of the coach assumed, in words and as a table."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from simulator.cards import PLAIN_RANKS
from simulator.cards.names import in_turn, listed, rank_name
from simulator.coach.stakes import Stake
from simulator.language import Message, language, said, say
from simulator.schema.options import Rules

_KINDS = {
    "deal": Message("the deal alone"),
    "match": Message("the match"),
    "own_a": Message("the match, with a team at its own A"),
    "last_deal": Message("the last deal of a match"),
    "passing_a": Message("passing A, with no match given"),
}


def assumptions_in_words(stakes: Sequence[Stake]) -> str:
    """A paragraph in the current language, from one stake for each deal that was judged."""
    sentences = _of_one_deal(stakes[0]) if len(stakes) == 1 else _of_several_deals(stakes)
    return ("" if language() == "zh" else " ").join(map(said, sentences))


def chance_in_words(stake: Stake, chance: float) -> str:
    """The sentence for the advised move's chance of winning a stake that is more than the deal."""
    if stake.kind == "passing_a":
        return say(
            "With this advice, the chance of passing, or of stopping the pass, is about {chance:.0%}.",
            chance=chance,
        )
    return say("With this advice, the chance of winning the match is about {chance:.0%}.", chance=chance)


def assumptions_table(stakes: Sequence[Stake]) -> pd.DataFrame:
    """A row for each `level` and kind of `stake`, with its number of `deals`. `rules` has the changed options."""
    groups: dict[tuple[str | None, str], list[Stake]] = {}
    for stake in stakes:
        groups.setdefault((stake.level, stake.kind), []).append(stake)
    rows = []
    for (level, kind), group in groups.items():
        standing = " ".join(group[0].match.facts) if len(group) == 1 and group[0].match else None
        rows.append((level, " ".join(group[0].rules.settings()) or "default", kind, len(group), standing))
    return pd.DataFrame(rows, columns=["level", "rules", "stake", "deals", "standing"])


def _of_one_deal(stake: Stake) -> list[str]:
    sentences: list[str] = []
    if stake.level is not None:
        sentences.append(Message("The level is {level}.", level=rank_name(stake.level)))
    sentences.append(_rules_sentence(stake.rules))
    if stake.match is None:
        return [*sentences, Message("At stake is this deal alone, and no match.")]
    if stake.kind == "passing_a":
        unit = Message("Costs count the chance of passing: a cost of 6 is a sure pass thrown away.")
        return [
            *sentences,
            Message("No match is given, so at stake is passing A in this deal."),
            *stake.match.facts,
            unit,
        ]
    worst, best = stake.chance_range
    unit = Message(
        "Costs count the chance of winning the match: a cost of 1 is {share:.2%} of it.",
        share=(best - worst) / (2 * stake.best_worth),
    )
    return [*sentences, Message("At stake is the match."), *stake.match.facts, unit]


def _of_several_deals(stakes: Sequence[Stake]) -> list[str]:
    sentences: list[str] = []
    levels = [rank_name(rank) for rank in PLAIN_RANKS if any(stake.level == rank for stake in stakes)]
    if levels:
        sentences.append(Message("Each deal is judged at its own level: {levels}.", levels=listed(levels)))
    sentences.append(_rules_sentence(stakes[0].rules))
    counts = Counter(stake.kind for stake in stakes)
    if counts.keys() == {"deal"}:
        return [*sentences, Message("At stake is each deal alone, and no match.")]
    parts = [
        Message("{stake} in {n:,}", stake=name, n=counts[kind])
        for kind, name in _KINDS.items()
        if counts[kind]
    ]
    unit = Message(
        "In a match, costs count the chance of winning it, scaled so that each deal's results run from −{n} to +{n}.",
        n=stakes[0].best_worth,
    )
    return [*sentences, Message("At stake, by number of deals: {stakes}.", stakes=in_turn(parts)), unit]


def _rules_sentence(rules: Rules) -> Message:
    if rules.riffles is not None:
        return Message(
            "The rules are the defaults, except {changes}. Unseen cards are still taken to be perfectly shuffled.",
            changes=listed(rules.settings()),
        )
    if changes := rules.settings():
        return Message("The rules are the defaults, except {changes}.", changes=listed(changes))
    return Message("The rules are the defaults.")
