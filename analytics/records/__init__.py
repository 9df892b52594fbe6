"""Reading a dataset back as records: to verify it, and to export it."""
