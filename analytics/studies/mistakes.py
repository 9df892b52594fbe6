"""The study of mistakes, which rests on the view `prices`.

players: what one seat of each `player` loses a deal against the model's moves. `n` counts seats in deals.
situations: the same within each `situation`, worst first, with its `times_a_deal`, its SQL `condition`, the
    `deal_id` and `turn` of an example, and the `command` that checks it. They are found on a sample of one half
    of the deals, and priced on the other half.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from analytics.pricing.commands import check_command, command_line
from analytics.pricing.players import NAME_OR_SEAT_SQL, names_meant, some_names
from analytics.pricing.situations import DECISIONS_SQL, Situation
from analytics.stats.observations import ESTIMATE_COLUMNS, observe
from analytics.stats.samples import drawn
from analytics.stats.units import unit_sql
from analytics.studies.context import Part, StudyContext, Unanswerable
from analytics.studies.frames import TablesByName
from analytics.studies.queries import with_steps
from simulator.dataset.prices import NoPrices, Prices
from simulator.errors import unknown
from simulator.games import GAMES
from simulator.language import Message
from simulator.schema.literals import literal

_SITUATION_COLUMNS = [
    *("player", "situation", *ESTIMATE_COLUMNS),
    *("times_a_deal", "deal_id", "turn", "condition", "command"),
]

_LOSSES_SQL = """\
select deal_id, player, situation, coalesce(round(sum(loss), 4), 0) as loss, count(loss) as times
from dealt_in join situations using (player) left join slips using (deal_id, seat, situation)
group by deal_id, seat, player, situation"""

_EXAMPLES_SQL = """\
select mover as player, situation, deal_id, turn from slips where situation is not null and loss > 0
qualify row_number() over (partition by mover, situation order by loss, deal_id, turn)
    = ceil(0.75 * count(*) over (partition by mover, situation))"""
"""A turn of each situation, at the upper quartile of its losses. The costliest would be the unluckiest."""

SituationsByPlayer = Mapping[str, Sequence[Situation]]


class _Players(NamedTuple):
    """Who is studied, as SQL on the view `players`."""

    name: str
    """The expression for a seat's player."""
    wanted: str

    def is_named(self, name: str) -> str:
        return f"{self.name} = {literal(name)}"


def _mistakes(context: StudyContext) -> TablesByName:
    # Imported here so that the other studies never load the compiler.
    from analytics.pricing.annotation import with_prices
    from analytics.pricing.search import costly_situations

    context.need("deals", "hands", "plays")
    run = context.run
    players = _players(context)
    is_annotated = run.source.prices is not None
    try:
        prices = context.scratch.enter_context(with_prices(run, None, context.workers, context.progress))
    except NoPrices as error:
        raise Unanswerable(error.args[0]) from None
    context.priced_by = prices.listed.model
    if not is_annotated:
        context.note(
            Message(
                "The prices were worked out for this study alone. paipu annotate keeps them with the dataset"
            )
        )

    unit = unit_sql(context.recipe.duplicate)
    first_half = f"""select deal_id from deals where {unit} % 2 = 0
        and deal_id in (select deal_id from players where {players.wanted}) {drawn(context.sample, context.seed)}"""
    found = costly_situations(run, players.name, f"{players.wanted} and deal_id in ({first_half})")
    situations = _situations_table(context, players, found, f"{unit} % 2 <> 0")
    folder = run.source.folder.shown
    # Two commands get a line each, since no way of joining them works in every shell.
    first_step = "" if is_annotated else command_line("annotate", folder) + "\n"
    model = _model_as_typed(context, prices)
    situations["command"] = [
        first_step + check_command(folder, situation, _in_a_what_if(context, players.is_named(name)), model)
        for name, situation in zip(situations["player"], situations.pop("found"), strict=True)
    ]
    return {"players": _players_table(context, players), "situations": situations[_SITUATION_COLUMNS]}


def _players(context: StudyContext) -> _Players:
    """Everybody, or the player that the user named."""
    has_unnamed = context.run.sql("from players where nullif(player, '') is null limit 1").fetchall()
    everybody = _Players(NAME_OR_SEAT_SQL if has_unnamed else "player", "true")
    if context.player is None:
        return everybody
    names = names_meant(context.run, context.player, everybody.name)
    if not names:
        raise unknown(Message("player"), context.player, some_names(context.run, everybody.name))
    return everybody._replace(wanted=f"{everybody.name} in {literal(names)}")


def _players_table(context: StudyContext, players: _Players) -> pd.DataFrame:
    """What a seat of each player loses a deal, the least first."""
    query = f"""select deal_id, {players.name} as player, coalesce(loss, 0) as loss
from players
left join (select deal_id, seat, round(sum(loss), 4) as loss from prices group by all) using (deal_id, seat)
where deal_id in (select deal_id from prices) and {players.wanted}"""
    context.show_query("players", query, by=["player"])
    with observe(context.run, query) as seen:
        table = seen.means(["loss"], ["player"]).drop(columns="measure")
    return table.sort_values(["estimate", "player"], ignore_index=True)


def _situations_table(
    context: StudyContext, players: _Players, found: SituationsByPlayer, half: str
) -> pd.DataFrame:
    """Price the situations on the deals that meet `half`, and keep those that surely cost something, worst first.

    The column `found` has each row's `Situation`.
    """
    by_words = {(name, str(one.words)): one for name, own in found.items() for one in own}
    if not by_words:
        return pd.DataFrame(columns=[*_SITUATION_COLUMNS, "found"])
    steps = _steps(players, found, half)
    remark = "Other deals found these situations. The table keeps those whose loss is surely above 0."
    keys = ["player", "situation"]
    context.show_query("situations", with_steps(steps, _LOSSES_SQL), by=keys, remark=remark)
    # Two queries read the slips, which are slow to find.
    context.run.sql(f"from ({steps['slips']}) where situation is not null").create("_slips")
    steps["slips"] = "from _slips"
    with observe(context.run, with_steps(steps, _LOSSES_SQL)) as seen:
        means = seen.means(["loss", "times"], keys)
    times = means[means["measure"] == "times"][[*keys, "estimate"]].rename(
        columns={"estimate": "times_a_deal"}
    )
    examples = with_steps(steps, _EXAMPLES_SQL)
    table = means[(means["measure"] == "loss") & (means["low"] > 0)].merge(times, on=keys)
    table = table.merge(context.run.sql(examples).df(), on=keys).astype({"turn": "Int32"})
    table = table.sort_values(["estimate", *keys], ascending=[False, True, True], ignore_index=True)
    situations = [by_words[key] for key in zip(table["player"], table["situation"], strict=True)]
    # As objects, or pandas would make plain text of what can be said in Chinese.
    table["situation"] = pd.Series([one.words for one in situations], dtype=object)
    table["found"] = pd.Series(situations, dtype=object)
    table["condition"] = [one.sql for one in situations]
    return table


def _steps(players: _Players, found: SituationsByPlayer, half: str) -> dict[str, str]:
    """The queries for the `situations`, for the seats that were `dealt_in`, and for the `slips` made there."""
    pairs = [(name, one) for name, own in found.items() for one in own]
    rows = ",\n".join(f"({literal(name)}, {literal(str(one.words))})" for name, one in pairs)
    cases = "\n".join(
        f"when {players.is_named(name)} and {one.sql}\n    then {literal(str(one.words))}"
        for name, one in pairs
    )
    return {
        "situations": f"from (values\n{textwrap.indent(rows, '    ')}\n) as found(player, situation)",
        "dealt_in": f"""select deal_id, seat, {players.name} as player from players join deals using (deal_id)
where {half} and deal_id in (select deal_id from prices)""",
        "slips": f"""select deal_id, seat, turn, {players.name} as mover, loss, case
{textwrap.indent(cases, "    ")}
end as situation
from {DECISIONS_SQL}
where {half}""",
    }


def _in_a_what_if(context: StudyContext, is_player: str) -> str:
    """A condition on `players` as one for a what-if, whose `player` is spelt as each record has it."""
    if context.recipe.kind != "imported":
        return is_player
    return f"(deal_id, seat) in (select deal_id, seat from players where {is_player})"


def _model_as_typed(context: StudyContext, prices: Prices) -> str:
    """How a command names the model of the prices: `expert`, or the dataset's copy of another."""
    from simulator.bots.models import model_file_name
    from simulator.positions.value import model_named

    if prices.listed.digest == model_named(context.game, "expert").digest:
        return "expert"
    return f"{prices.folder.shown.rstrip('/')}/{model_file_name(prices.listed.digest)}"


PARTS: dict[str, dict[str, Part]] = {game.name: {"mistakes": _mistakes} for game in GAMES}
