-- How does a match run? A row for each match that has a winner.
with course as (
    select
        match_id,
        deal_no,
        deals.winner,
        deals.winner = matches.winner as won_by_victors,
        (level_before_0_no - level_before_1_no) * if(matches.winner = 0, 1, -1) as victors_lead,
        -- The same number for all the deals of one team's unbroken run of wins.
        deal_no - row_number() over (partition by match_id, deals.winner order by deal_no) as streak
    from deals join matches using (match_id)
    where matches.winner is not null
), streaks as (
    select *, count(*) over (partition by match_id, winner, streak) as streak_length from course
)
select
    match_id,
    count(*) as deals,
    max(streak_length) as longest_streak,
    min(victors_lead) <= -4 as comeback,
    arg_min(won_by_victors, deal_no) as first_winners_win
from streaks
group by match_id
