"""Importance sampling: one model proposes trees, and the other rescores them."""
