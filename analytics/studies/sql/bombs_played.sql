-- How many bombs is a seat dealt, and how many does it play? A row for each seat in a deal that has a winner.
select deal_id, columns('^(natural|max)_bombs$'), bombs_played
from hands join seats using (deal_id, seat)
where won is not null and bombs_played is not null
