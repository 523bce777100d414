"""What is remembered of each writer's earlier texts. Knows nothing of Kafka or files."""
