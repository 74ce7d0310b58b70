"""Reading treebanks: brackets, cleaning, presets and splits."""
