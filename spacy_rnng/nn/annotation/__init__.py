"""Function tags and traces, which are predicted for a finished tree."""
