-- Does the level change what is dealt? A row for each hand.
select deal_id, level, natural_bombs, max_bombs, straight_flush
from hands
