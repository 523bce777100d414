"""A live page of the shares."""
