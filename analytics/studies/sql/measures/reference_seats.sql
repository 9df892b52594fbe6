-- Where does the reference team sit? A row for each deal that it plays against other bots.
with teams as (
    select deal_id, team, min(player) as one, max(player) as other
    from seats group by deal_id, team
)
select deal_id, min(team) as reference_team
from teams join reference_bots using (one, other)
group by deal_id
having count(*) = 1
