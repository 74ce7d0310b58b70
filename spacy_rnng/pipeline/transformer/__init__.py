"""A pretrained encoder, for the `transformer` component of spacy-transformers."""
