"""From a stimulus table to its measures."""
