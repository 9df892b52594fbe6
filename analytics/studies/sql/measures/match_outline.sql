-- How long and how close is a match? A row for each match. A drawn one has no deficit and no comeback.
select
    match_id,
    deals as deals_a_match,
    minutes as minutes_a_match,
    winner is null as match_drawn,
    winning_margin,
    largest_deficit,
    largest_deficit >= 4 as comeback
from match_facts
