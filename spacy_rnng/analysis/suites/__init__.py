"""Test suites: SyntaxGym and minimal pairs."""
