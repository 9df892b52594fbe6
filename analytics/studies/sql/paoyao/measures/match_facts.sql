-- Each match with its minutes, and the gap between the teams' totals at its end.
select
    match_id,
    deals,
    winner,
    largest_deficit,
    (turns * seconds_per_turn + (deals - 1) * seconds_between_deals) / 60 as minutes,
    abs(score_0 - score_1) as winning_margin
from assumed_clock, matches
left join (
    select match_id, if(count(turns) = count(*), sum(turns), null) as turns from deals group by match_id
) using (match_id)
