"""Records in, enriched records out. Knows nothing of Kafka or files."""
