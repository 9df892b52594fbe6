"""What-ifs: playing stored turns on under two choices, for a question of the user or for a saying."""
