"""What Paoyao adds to the views and macros of a dataset."""
