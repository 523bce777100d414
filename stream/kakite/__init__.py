"""Who writes a Japanese text: gender and age estimates that say when they cannot tell."""
