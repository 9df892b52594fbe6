-- How does a deal go, in outline? A row for each deal that has a winner.
select
    deal_id,
    match_id,
    turns,
    columns('^(gain|score)$'),
    bombs_in_deal,
    len(finish_order) > 1 and finish_order[1] % 2 = finish_order[2] % 2 as first_and_second,
    winner = leader % 2 as leaders_win,
    -- Without seats, team 0 is only the one that was written first.
    if(deal_id in (select deal_id from tags where name = 'seats'), null, winner = 0) as team_0_wins
from deals
left join (select deal_id, sum(bombs_played) as bombs_in_deal from seats group by deal_id) using (deal_id)
where winner is not null
