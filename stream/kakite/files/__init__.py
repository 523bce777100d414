"""Users' JSON Lines, CSV and text files as records."""
