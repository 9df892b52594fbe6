-- What is owed, and how do the previous deal's winners fare? A row for each deal that follows another.
with debts as (
    select
        *,
        previous_order[1] % 2 as creditors,
        case
            when len(previous_order) = 2 then 'double'
            when previous_order[3] % 2 = creditors then 'single'
            else 'partner'
        end as owed
    from deals
    where len(previous_order) >= 2 and winner is not null
), top_cards as (
    -- From the hands rather than the payments, so that it is known where nothing is paid too.
    select
        deal_id,
        max(case
            when big_jokers > 0 then 'big joker'
            when small_jokers > 0 then 'small joker'
            when rank_counts[level_no - 1] > wilds then 'level card'
            else 'ace or lower'
        end::enum('ace or lower', 'level card', 'small joker', 'big joker')) as card
    from debts join hands using (deal_id)
    where not list_contains(previous_order, seat)
    group by deal_id
)
select
    deal_id,
    match_id,
    owed::enum('single', 'partner', 'double') as owed,
    card,
    tribute = 'resisted' as resisted,
    winner = creditors as won,
    if(won, gain, -gain) as score,
    won = (owed = 'partner') as debtors_won,
    if(debtors_won, gain, -gain) as debtors_score
from debts left join top_cards using (deal_id)
