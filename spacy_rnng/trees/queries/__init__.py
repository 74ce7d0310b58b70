"""Questions about one tree: patterns, coordination and complexity."""
