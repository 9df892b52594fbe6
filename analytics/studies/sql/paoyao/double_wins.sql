-- The deals that were won by both partners going out.
select deal_id from deals where win_by = 'double_out'
