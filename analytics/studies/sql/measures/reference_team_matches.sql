-- How often does the reference team win a match? A row for each match that has a winner.
select match_id, matches.winner = reference_team as reference_team_wins_match
from matches join deals using (match_id) join reference_seats using (deal_id)
where deal_no = 0 and matches.winner is not null
