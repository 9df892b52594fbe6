-- Which rungs of the ladder can a hand play with every card at face value? A row for each hand.
select
    deal_id,
    longest >= 4 as "bomb of 4",
    longest >= 5 as "bomb of 5",
    natural_straight_flush as "straight flush",
    longest >= 6 as "bomb of 6",
    longest >= 7 as "bomb of 7",
    longest >= 8 as "bomb of 8",
    small_jokers + big_jokers = 4 as "four jokers"
from hands
