"""Remembered writers on Kafka: their topic, restoring and tidying it, and forgetting."""
