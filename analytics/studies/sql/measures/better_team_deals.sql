-- How often does the better team win a deal? A row for each deal that has a winner.
select deal_id, match_id, winner = better_team as better_team_wins
from deals join better_teams using (deal_id)
where winner is not null
