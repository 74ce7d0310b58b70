"""Studies of a model: heads, phrase vectors and significance."""
