"""The functions that ask a parsed Doc about its phrases and verbs."""
