-- The deals in which partners went out first and second.
select deal_id from deals where gain = 3
union select deal_id from sides where unit = 'deal' and score = 3
