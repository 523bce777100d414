"""What an audience says: the terms of each text, and lists of those that set writers apart."""
