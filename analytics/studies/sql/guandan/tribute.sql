-- What is owed, and how do the previous deal's winners fare? A row for each deal that follows another.
select
    deal_id,
    match_id,
    coalesce(previous_order[1] % 2, level_team) as previous_winners,
    case
        when len(previous_order) = 2 then 'double'
        when previous_order[3] % 2 = previous_winners then 'single'
        when previous_order[3] % 2 <> previous_winners then 'partner'
    end::enum('single', 'partner', 'double') as owed,
    tribute = 'resisted' as resisted,
    winner = previous_winners as won,
    case won when true then gain when false then -gain end as score
from deals
-- Where a record does not say whether tribute was owed, the deal counts unless it opens a match or follows a gap.
where coalesce(tribute <> 'none', level_team is not null or match_id is null) and winner is not null
