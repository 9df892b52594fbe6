-- How often is snow offered, taken and won? A row for each deal. Taken is of the offers, and won of those taken.
select
    deal_id,
    match_id,
    win_by = 'flag' as won_by_flag,
    offered as snow_offered,
    outcome <> 'declined' as snow_taken,
    if(snow_taken, small or big, null) as snow_won,
    small as small_snow,
    big as big_snow
from endings
