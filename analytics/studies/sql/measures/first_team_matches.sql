-- How often does the first team win a match? A row for each match that has a winner.
select match_id, matches.winner = first_team as first_team_wins_match
from matches join deals using (match_id) join first_teams using (deal_id)
where deal_no = 0 and matches.winner is not null
