"""What the view `matches` adds to the stored table: how far the winner came from behind."""

from dataclasses import replace

from simulator.schema.columns import Column, Table
from simulator.schema.contract import Contents, GameSql


def matches_table(stored: Table, game: GameSql) -> Table:
    """The view's description, given that of the stored table."""
    deficit = "case winner when 0 then greatest(-least_lead, 0) when 1 then greatest(most_lead, 0) end"
    column = Column("largest_deficit", "INTEGER", game.DEFICIT_DOC, sql=deficit)
    return replace(stored, columns=(*stored.columns, column))


def match_rows_sql(contents: Contents) -> str:
    """The rows that the view selects from. The join would lose their order."""
    return f"""(
        from stored_matches left join (
            select match_id, min(team_0_lead) as least_lead, max(team_0_lead) as most_lead
            from ({contents.game.LEADS_SQL}) group by match_id
        ) as leads using (match_id)
        order by match_id)"""
