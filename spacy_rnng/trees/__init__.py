"""Trees, treebanks, transition systems and scoring. No torch and no spaCy."""
