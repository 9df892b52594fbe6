-- Does the team that has just won a deal go on to win the match? A row for each deal after a match's first.
with standings as (
    select
        match_id,
        if(level_team = 0, level_before_0, level_before_1) as own,
        if(level_team = 0, level_before_1, level_before_0) as other,
        (level_before_0_no - level_before_1_no) * if(level_team = 0, 1, -1) as lead,
        matches.winner = level_team as won_match
    from deals join matches using (match_id)
    where level_team is not null and matches.winner is not null
)
select
    match_id,
    own::enum('2', '3', '4', '5', '6', '7', '8', '9', 'T', 'J', 'Q', 'K', 'A') as own_level,
    other::enum('2', '3', '4', '5', '6', '7', '8', '9', 'T', 'J', 'Q', 'K', 'A') as other_level,
    lead,
    won_match
from standings
