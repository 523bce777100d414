"""Making models from labelled text, and judging them."""
