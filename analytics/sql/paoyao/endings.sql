-- How is a deal won, and what comes of the snow? A row for each deal that nobody quit.
select
    deal_id,
    match_id,
    win_by::enum('all_points', 'flag', 'points', 'double_out') as win_by,
    snow <> 'none' as offered,
    case
        when not offered or offered is null or decided_turn is null then null
        when turns = decided_turn + 1 and (finish_order @> [0, 2] or finish_order @> [1, 3]) then 'over'
        else 'live'
    end::enum('live', 'over') as play,
    nullif(snow, 'none')::enum('declined', 'escaped', 'small', 'big') as outcome,
    -- A score sheet does not say when the deal was decided.
    if(decided_turn is null, null, play is not distinct from 'live') as offered_live,
    if(decided_turn is null, null, play is not distinct from 'over') as offered_over,
    snow = 'big' as big,
    snow = 'small' as small,
    score
from deals
where winner is not null
