"""What the view `matches` adds to the stored table: how far the winner came from behind."""

from dataclasses import replace

from simulator.schema.columns import Column, Table
from simulator.schema.contract import Contents, GameSql
from simulator.schema.imported import SIDES, with_match_results_sql


def matches_table(stored: Table, game: GameSql) -> Table:
    """The view's description, given that of the stored table."""
    deficit = """case when deals is null then null
        when winner = 0 then greatest(-least_lead, 0) when winner = 1 then greatest(most_lead, 0) end"""
    column = Column("largest_deficit", "INTEGER", game.DEFICIT_DOC, sql=deficit)
    return replace(stored, columns=(*stored.columns, column))


def match_rows_sql(contents: Contents) -> str:
    """The rows that the view selects from. The join would lose their order."""
    is_import = SIDES.name in contents.tables
    matches = with_match_results_sql(contents.tables["matches"]) if is_import else "stored_matches"
    return f"""(
        from {matches} left join (
            select match_id, min(team_0_lead) as least_lead, max(team_0_lead) as most_lead
            from ({contents.game.LEADS_SQL}) group by match_id
        ) as leads using (match_id)
        order by match_id)"""
