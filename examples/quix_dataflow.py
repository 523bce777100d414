"""kakite in Quix Streams: `python examples/quix_dataflow.py HOST:PORT INPUT OUTPUT`."""

import sys

from quixstreams import Application

from kakite import Enricher

servers, source, sink = sys.argv[1:]
app = Application(servers, consumer_group="my-dataflow", auto_offset_reset="earliest")
enricher = Enricher()
reviews = app.dataframe(app.topic(source)).filter(lambda review: review is not None)
reviews.apply(enricher.enrich).to_topic(app.topic(sink))
app.run()
