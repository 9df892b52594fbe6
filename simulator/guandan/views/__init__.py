"""What Guandan adds to the views and macros of a dataset."""
