-- Each match with its minutes, and the lead in levels at its end.
select match_id, deals, winner, largest_deficit, minutes, abs(level_points_0 - level_points_1) // 2 as winning_margin
from matches
