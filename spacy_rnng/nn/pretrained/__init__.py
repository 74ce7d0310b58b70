"""Networks over a model from the Hugging Face hub, which is imported only when one is built."""
