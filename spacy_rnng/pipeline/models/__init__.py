"""The Thinc layers around the networks, their training step and their weights."""
