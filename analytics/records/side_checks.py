"""Checking an import's `sides` and `tags` for `verify`. They hold nothing that a referee could replay."""

from collections.abc import Iterator

from analytics.records.stored import DealReader
from simulator.language import Message
from simulator.referee.written import FAULTS_KEPT, Fault
from simulator.schema.imported import SIDES

_NOT_TWO_SIDES = """
    select deal_id from sides group by deal_id
    having list_sort(list(distinct side)) <> [0, 1] or count(distinct unit) <> 1
        or greatest(count(*) filter (side = 0), count(*) filter (side = 1)) > 2
        or not (count(won) = 0
            or (count(won) = count(*) and count(distinct won) = 2 and count(distinct (side, won)) = 2))"""
_LOSERS_AHEAD = """
    select deal_id from sides group by deal_id
    having max(final_level_no) filter (won) < max(final_level_no) filter (not won)
        or max(score) filter (won) < max(score) filter (not won)"""
_UNLIKE_THE_DEAL = """
    select distinct deal_id from sides left join (select deal_id, winner, {score} as margin from deals) using (deal_id)
    where (unit = 'deal') <> (winner is not null)
        or (unit = 'deal' and (won, score) is distinct from (side = winner, if(side = winner, margin, -margin)))"""
_TAGS_OF_NOTHING = (
    "select distinct deal_id from tags anti join {ids} using (deal_id) anti join sides using (deal_id)"
)


def side_faults(stored: DealReader) -> Iterator[Fault]:
    """The results whose sides contradict each other or their deal, and the tags that belong to nothing."""
    if SIDES.name not in stored.recipe.tables:
        return
    checks = {
        _NOT_TWO_SIDES: Message("the rows of sides are not two teams, with a winner and a loser or a draw"),
        _LOSERS_AHEAD: Message("in sides, the losers have the higher level or score"),
        _UNLIKE_THE_DEAL: Message("the rows of sides do not agree with that of deals"),
        _TAGS_OF_NOTHING: Message("there are tags, but no deal or result"),
    }
    for query, reason in checks.items():
        filled = query.format(score=stored.game.score_column, ids=stored.ids_sql)
        for row in stored.select(f"from ({filled}) order by deal_id limit {FAULTS_KEPT}"):
            yield Fault(reason, deal=row["deal_id"])
