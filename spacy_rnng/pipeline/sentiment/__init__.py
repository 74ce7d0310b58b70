"""The `rnng_sentiment` component."""
