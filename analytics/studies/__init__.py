"""Each study is a module whose `parts` give tables. Its words and charts are in `analytics.presentation`."""
