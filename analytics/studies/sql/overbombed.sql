-- How often is a bomb beaten? A row for each play from the ladder, in a deal that has a winner.
select deal_id, rung, beaten as overbombed
from bombs join deals using (deal_id)
where winner is not null
