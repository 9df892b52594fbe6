-- How often does the first team win a deal? A row for each deal that has a winner.
select deal_id, match_id, winner = first_team as first_team_wins
from deals join first_teams using (deal_id)
where winner is not null
