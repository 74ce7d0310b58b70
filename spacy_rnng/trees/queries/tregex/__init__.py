"""Tregex's language of tree patterns (Levy and Andrew 2006), with the notation of nltk's tgrep."""
