"""The view `players`, which is the one definition of who a player is."""

from simulator.cards import SEATS
from simulator.schema.columns import Column, Table
from simulator.schema.contract import Contents
from simulator.schema.literals import literal

PLAYERS = Table(
    "players",
    "A player's part in a result: a row of `seats` or `sides`, with one name for each person. Group by its `player`.",
    (
        Column("deal_id", "BIGINT", "The deal, or the result in `sides`."),
        Column("seat", "INTEGER", "As in `seats`; null for a result without seats."),
        Column("team", "INTEGER", "0 or 1: the team, or the `side`."),
        Column(
            "player",
            "VARCHAR",
            "The bot, person or named side, in its commonest spelling. Where aliases stand in several matches, each"
            " has its `match_id` added, as in `P1@44`.",
        ),
        Column(
            "player_key",
            "VARCHAR",
            "`player` without spaces, capitals or full-width letters. It is the same in every dataset.",
        ),
        Column(
            "is_alias",
            "BOOLEAN",
            "Whether the name holds only within its match: `P1` to `P4` in seat order, in a deal with turns.",
        ),
        Column("place", "INTEGER", "As in `seats`."),
        Column("won", "BOOLEAN", "Whether the player's team won; null if nobody did."),
    ),
)

_PRINTABLE_ASCII = range(ord("!"), ord("~") + 1)
_FULL_WIDTH_OFFSET = ord("Ａ") - ord("A")
_FULL_WIDTH = "".join(chr(code + _FULL_WIDTH_OFFSET) for code in _PRINTABLE_ASCII)
_HALF_WIDTH = "".join(map(chr, _PRINTABLE_ASCII))
_SPACES = r"[\s\pZ\p{Cf}]"
"""Invisible characters, such as the zero-width space, count too."""

_SEATS = "select deal_id, seat, team, player as typed, place, won from seats where seat is not null"
_SIDES = "select deal_id, null, side, coalesce(player, side_name), place, won from sides"

# KSCB names the players of every match so. A club's P1 to P4 change seats, and its sheet has no turns.
_ALIAS_SCOPES = f"""select deal_id, coalesce(match_id::varchar, 'deal' || deal_id) as scope
    from deals where turns > 0 and deal_id in (
        select deal_id from seats where player = 'P' || (seat + 1) group by deal_id having count(*) = {SEATS})"""


def name_key_sql(name: str) -> str:
    """The SQL for the `player_key` of the name that an expression gives."""
    half_width = f"translate({name}, {literal(_FULL_WIDTH)}, {literal(_HALF_WIDTH)})"
    return f"lower(regexp_replace({half_width}, {literal(_SPACES)}, '', 'g'))"


def player_rows_sql(contents: Contents) -> str:
    """The rows that the view selects from. Only people's records need their spellings merged."""
    if not contents.may_be_partial:
        return f"(select *, {name_key_sql('player')} as player_key, false as is_alias from seats)"
    return f"""(
        with alias_scopes as ({_ALIAS_SCOPES}),
        parts as (
            select * replace (
                    if(scope is not null and (select count(distinct scope) from alias_scopes) > 1,
                        typed || '@' || scope, typed) as typed),
                scope is not null as is_alias
            from ({_SEATS} union all {_SIDES}) left join alias_scopes using (deal_id)
        ), spellings as (
            select typed, {name_key_sql("typed")} as player_key, count(*) as uses, min(deal_id) as first_use
            from parts group by typed
        ), names as (
            select typed, player_key,
                first(typed) over (partition by player_key order by uses desc, first_use, typed) as player
            from spellings where player_key <> ''
        )
        from parts left join names using (typed))"""
