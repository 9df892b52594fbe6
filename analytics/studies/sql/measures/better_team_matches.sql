-- How often does the better team win a match? A row for each match that has a winner.
select match_id, matches.winner = better_team as better_team_wins_match
from matches join deals using (match_id) join better_teams using (deal_id)
where deal_no = 0 and matches.winner is not null
