-- What does tribute do? A row for each deal that follows another.
select
    deal_id,
    match_id,
    won as previous_winners_win,
    not resisted and (select tribute from datasets) as tribute_paid,
    resisted as tribute_resisted
from tribute_cases
