"""The spaCy component and the Thinc layers under it."""
