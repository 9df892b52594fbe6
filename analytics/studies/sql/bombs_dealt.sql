-- How many bombs are dealt? A row for each hand, each team and each table whose cards are known.
select deal_id, 'hand'::enum('hand', 'team', 'table') as per, columns('^(natural|max)_bombs$')
from hands
union all
select deal_id, 'team'::enum('hand', 'team', 'table'), sum(columns('^(natural|max)_bombs$'))::integer
from hands group by deal_id, seat % 2 having count(*) = 2
union all
select deal_id, 'table'::enum('hand', 'team', 'table'), sum(columns('^(natural|max)_bombs$'))::integer
from hands group by deal_id having count(*) = 4
