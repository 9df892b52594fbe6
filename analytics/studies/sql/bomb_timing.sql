-- When are bombs played? A row for each play from the ladder, in a deal that has a winner.
select deal_id, 1 + 5 * turn // turns as fifth_of_deal
from bombs join deals using (deal_id)
where winner is not null
