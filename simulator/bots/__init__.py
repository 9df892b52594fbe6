"""Who sits at the table: built-in bots, users' own, and remote clients."""
