-- Which team is the better one? A row for each deal: the team of the two players who win more deals in all.
with teams as (
    select deal_id, team, min(player) as one, max(player) as other, bool_or(won) as won
    from seats group by deal_id, team
), better as (
    select one, other from teams group by one, other order by avg(won::integer) desc, one, other limit 1
)
select deal_id, min(team) as better_team
from teams join better using (one, other)
group by deal_id
-- Two teams of the same players have no better one.
having count(*) = 1
