-- How does each seat fare? A row for each seat in each finished deal.
with stakes as (
    select deal_id, columns('^(gain|score)$') as stake, finish_order from deals
)
select
    deal_id,
    seat,
    won,
    if(won, stake, -stake) as score,
    if(finish_order is null, null, place is not distinct from 1) as first_out
from seats join stakes using (deal_id)
where won is not null and seat is not null
