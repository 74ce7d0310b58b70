"""The compiled engine: inference on a CPU, in C. It is optional, and knows only NumPy."""
