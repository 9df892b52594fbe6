"""Users' SQL: reading it, keeping that from files within bounds, and making it compare ranks by strength."""
