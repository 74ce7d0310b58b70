"""Who did what: each verb with its subject, objects, complements and modifiers."""
