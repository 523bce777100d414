"""The service: records from Kafka through the pipeline and back, exactly once."""
