"""Word-synchronous beam search, and what it measures at each word."""
