"""From phrases to dependencies."""
