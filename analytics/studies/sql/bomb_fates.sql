-- What becomes of a bomb that is dealt? A row for each natural bomb whose deal has its turns.
select
    deal_id,
    size,
    fate = 'played' as played,
    fate = 'broken up' as "broken up",
    fate = 'died in hand' as "died in hand"
from dealt_bombs
where fate is not null
