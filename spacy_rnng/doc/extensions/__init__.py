"""The `._` extensions."""
