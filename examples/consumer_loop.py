"""kakite in your own consumer: `python examples/consumer_loop.py HOST:PORT TOPIC`."""

import json
import sys
from pathlib import Path

from kafka import KafkaConsumer

from kakite import Enricher

servers, topic = sys.argv[1:]
saved = Path("prior.state")
enricher = Enricher(state=saved.read_bytes() if saved.exists() else None)
options = {"group_id": "my-app", "auto_offset_reset": "earliest", "enable_auto_commit": False}
with KafkaConsumer(topic, bootstrap_servers=servers, **options) as consumer:
    while True:
        if messages := [each for batch in consumer.poll(1000).values() for each in batch]:
            records = [json.loads(each.value) for each in messages if each.value is not None]
            for record in enricher.enrich_many(records):
                print(json.dumps(record), flush=True)
            saved.write_bytes(enricher.save())
            consumer.commit()
