"""Records of deals: what they hold, how the referee replays them, and the formats they come and go in."""
