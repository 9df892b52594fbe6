-- Which card is due as tribute? From the payers' hands, so that it is known where nothing is paid too.
select
    deal_id,
    max(case
        when big_jokers > 0 then 'big joker'
        when small_jokers > 0 then 'small joker'
        when rank_counts[deals.level_no - 1] > wilds then 'level card'
        else 'ace or lower'
    end::enum('ace or lower', 'level card', 'small joker', 'big joker')) as card
from deals join hands using (deal_id)
where len(previous_order) > 0 and not list_contains(previous_order, seat)
group by deal_id
