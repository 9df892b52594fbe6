"""What decides the advice, for `analytics.advise` and for the bot `coach` alike."""
