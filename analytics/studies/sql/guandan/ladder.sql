-- Which rungs of the ladder can a hand play, wilds allowed? A row for each hand.
select
    deal_id,
    largest_set >= 4 as "bomb of 4",
    largest_set >= 5 as "bomb of 5",
    straight_flush as "straight flush",
    largest_set >= 6 as "bomb of 6",
    largest_set >= 7 as "bomb of 7",
    largest_set >= 8 as "bomb of 8",
    largest_set >= 9 as "bomb of 9",
    largest_set >= 10 as "bomb of 10",
    small_jokers + big_jokers = 4 as "four jokers"
from hands
