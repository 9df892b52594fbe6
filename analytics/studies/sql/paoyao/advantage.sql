-- What are bombs worth? A row for each deal that has a winner, for the team that was dealt more of them.
with margins as (
    select deal_id, sum(if(seat % 2 = 0, natural_bombs, -natural_bombs)) as margin
    from hands group by deal_id having count(*) = 4
)
select
    deal_id,
    if(abs(margin) < 5, abs(margin)::varchar, '5+') as extra_bombs,
    (margin > 0) = (winner = 0) as won,
    if(won, deals.score, -deals.score) as score
from margins join deals using (deal_id)
where margin <> 0 and winner is not null
