"""Trees as sequences of actions: the systems, their oracles, and constraints."""
