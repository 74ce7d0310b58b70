"""All that exists only for speed. No model is defined here."""
