-- How often does the reference team win a deal? A row for each deal that has a winner.
select deal_id, match_id, winner = reference_team as reference_team_wins
from deals join reference_seats using (deal_id)
where winner is not null
