"""Clients that play over a network.

A client keeps its position throughout: where the arena swaps the teams, the seats turn around it. Notices of other
seats' moves reach it with its next request, at the end of the deal, or when another client takes more than 0.2 s.
Four jokers are sent as `["Bomb", "JOKER", ...]`, which is what the competition's clients know.

A client that fails is told why as its connection closes. The arena lists that in `faults`, not among the losses. The
deals of a broken match go to a dataset of their own, in the subfolder `broken-match-N`.
"""
