-- What came of a snow? A row for each offer that was taken.
select
    deal_id,
    match_id,
    if(turns = decided_turn + 1, 'over', 'live')::enum('live', 'over') as play,
    loser_points_at_win as loser_points,
    snow = 'big' as big,
    snow = 'small' as small,
    snow = 'escaped' as escaped,
    not escaped as snowed,
    -- Declining always scores 1.
    score - 1 as gain,
    if(escaped, 0, gain) as gain_if_snowed
from deals
where snow in ('escaped', 'small', 'big')
