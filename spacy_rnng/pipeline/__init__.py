"""The spaCy component, its Thinc models, its storage on the Doc and its training."""
