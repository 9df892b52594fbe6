-- How many bombs is a hand dealt? A row for each hand.
select deal_id, columns('^(natural|max)_bombs$')
-- The view `hands` has the same columns, and many derived ones that take long to plan.
from stored_hands
