-- Where does the first team sit? A row for each deal. `named_teams` has the bots of each team that may be the first.
with teams as (
    select deal_id, team, min(player) as one, max(player) as other
    from seats group by deal_id, team
)
select deal_id, arg_min(team, precedence) as first_team
from teams join named_teams using (one, other)
group by deal_id
-- Two teams of the same bots have no first one.
having count(*) = count(distinct precedence)
