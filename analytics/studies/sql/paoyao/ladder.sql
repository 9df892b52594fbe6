-- Which rungs of the ladder can a hand play? A row for each hand.
select
    deal_id,
    longest >= 3 as "bomb of 3",
    small_jokers >= 2 as "BB",
    longest >= 4 as "bomb of 4",
    small_jokers >= 1 and big_jokers >= 1 as "BR",
    yao >= 2 as "44A",
    longest >= 5 as "bomb of 5",
    big_jokers >= 2 as "RR",
    small_jokers >= 2 and big_jokers >= 1 as "BBR",
    longest >= 6 as "bomb of 6",
    yao >= 3 as "444A",
    small_jokers >= 1 and big_jokers >= 2 as "BRR",
    longest >= 7 as "bomb of 7",
    longest >= 8 as "bomb of 8",
    small_jokers >= 2 and big_jokers >= 2 as "BBRR",
    yao >= 4 as "4444A",
    yao >= 5 as "44444A",
    yao >= 6 as "444444A",
    yao >= 7 as "4444444A",
    yao >= 8 as "44444444A"
from hands
