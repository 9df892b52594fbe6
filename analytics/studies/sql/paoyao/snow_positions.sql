-- How did the hands stand when the winners chose to snow? A row for each snow that has its turns.
with taken as (
    select * from deals where snow in ('escaped', 'small', 'big')
), spent as (
    select deal_id, seat, string_agg(cards, ' ') as played, sum(n_cards) as n_played, sum(points) as points_played
    from plays join taken using (deal_id)
    where turn <= decided_turn and kind <> 'pass'
    group by all
), holdings as (
    select
        deal_id,
        seat,
        seat % 2 = winner as is_winner,
        27 - coalesce(n_played, 0) as cards_left,
        points - coalesce(points_played, 0) as points_left,
        len(list_filter(
            rank_counts,
            lambda held, i: held - coalesce(len(string_split(played, '23456789TJQKA'[i])) - 1, 0) >= 3
        )) as bombs_left
    from taken semi join spent using (deal_id) join hands using (deal_id) left join spent using (deal_id, seat)
), at_the_offer as (
    select
        deal_id,
        sum(points_left) as unplayed,
        -- The chooser is the winner with more cards, who sees no hand but their own.
        first(bombs_left order by cards_left desc, seat) filter (is_winner) as chooser_bombs,
        sum(if(is_winner, bombs_left, -bombs_left)) as bomb_lead
    from holdings
    group by deal_id
)
select
    deal_id,
    ['0', '5-20', '25-40', '45-60', '65+'][1 + least((unplayed + 15) // 20, 4)::integer]
        ::enum('0', '5-20', '25-40', '45-60', '65+') as unplayed_points,
    ['0', '1', '2+'][1 + least(chooser_bombs, 2)] as chooser_bombs,
    ['-3 or less', '-2', '-1', '0', '1 or more'][4 + greatest(least(bomb_lead, 1), -3)::integer]
        ::enum('-3 or less', '-2', '-1', '0', '1 or more') as bomb_lead
from at_the_offer
