"""Completing imported deals of Guandan whose records leave out the finish order of the deal before."""

PREVIOUS_ORDERS_SQL = """\
-- The view deals, for records that leave out the finish order of the deal before. In the place of a missing
-- previous_order stands one that leads to the same kind of tribute, if the record shows which kind that is.
with payments as (
    select
        deal_id,
        case
            when count(*) = 2 then 'double'
            when bool_or(payer % 2 = receiver % 2) then 'partner'
            else 'single'
        end as paid_as,
        arg_max(receiver, payer = leader) as first_paid
    from tributes join main.deals using (deal_id)
    group by deal_id
), resisting_partners as (
    select deal_id, 'partner' as resisted_as
    from hands join main.deals using (deal_id)
    where tribute = 'resisted' and big_jokers = 2 and seat % 2 = level_team
), gains_before as (
    select match_id, deal_no + 1 as deal_no, ['partner', 'single', 'double'][gain] as won_as
    from main.deals
), clues as (
    select
        deal_id,
        coalesce(paid_as, resisted_as, won_as, if(tribute = 'double', 'double', null)) as owed,
        if(tribute = 'resisted', leader, first_paid) as first_out,
        coalesce(first_out, level_team) as creditor,
        case
            when creditor is null then null
            when owed = 'single' then [creditor, (creditor + 1) % 4, (creditor + 2) % 4]
            when owed = 'partner' then [creditor, (creditor + 1) % 4, (creditor + 3) % 4]
            when owed = 'double' then [creditor, (creditor + 2) % 4]
        end as stand_in
    from main.deals
    left join payments using (deal_id)
    left join resisting_partners using (deal_id)
    left join gains_before using (match_id, deal_no)
)
select
    recorded.* replace (coalesce(previous_order, stand_in) as previous_order),
    -- Either opponent may have owed a single tribute.
    previous_order is not null or (first_out is not null and owed <> 'single') is true as knows_who_pays_whom
from main.deals as recorded join clues using (deal_id)
"""
