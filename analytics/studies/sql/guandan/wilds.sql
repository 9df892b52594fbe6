-- What do wilds add? A row for each hand.
select
    deal_id,
    wilds,
    max_bombs,
    bombs_with_wilds - natural_bombs as bombs_added,
    straight_flush and not natural_straight_flush as straight_flush_added
from hands
