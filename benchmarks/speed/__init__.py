"""Speed, beside the peers and through every interface."""
