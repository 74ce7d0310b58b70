"""Trees as the sentiment model reads them."""
