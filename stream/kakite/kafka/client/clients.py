"""kafka-python's clients, with none of the defaults that lose data or leak text.

They are given a network client of ours, since the library's own creates topics whatever it is told,
and outlives a failure to connect. Why a connection failed is only in the library's log.
"""

import logging
from contextlib import ExitStack
from typing import Any

from kafka import KafkaAdminClient, KafkaProducer
from kafka.errors import (
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    SaslAuthenticationFailedError,
    UnsupportedSaslMechanismError,
)
from kafka.net.compat import KafkaNetClient

from kakite.kafka.client import tls
from kakite.kafka.client.changelog import ChangelogConsumer
from kakite.kafka.client.consumer import Consumer
from kakite.kafka.client.login.mechanisms import log_in
from kakite.kafka.client.settings import ConnectionSettings
from kakite.kafka.client.topics import SAFE_MESSAGE_BYTES

log = logging.getLogger(__name__)

# A new transaction is refused until the last one's markers are written, so retries are routine.
PRODUCER_RETRY_BACKOFF_MS = 10
# Event Hubs wants over 20 s. Nothing waits that long: starting and committing have deadlines.
PRODUCER_REQUEST_TIMEOUT_MS = 30_000
SAFE = {"isolation_level": "read_committed", "enable_auto_commit": False}
FAILURES_TO_CONNECT = (
    KafkaConnectionError,
    SaslAuthenticationFailedError,
    UnsupportedSaslMechanismError,
)


class _LibraryLog(logging.Handler):
    """Takes kafka-python's warnings. Its lower levels print record values and passwords."""

    first_error: KafkaError | None = None

    def emit(self, record: logging.LogRecord) -> None:
        log.debug("kafka client", extra={"detail": record.getMessage()})
        for argument in record.args or ():
            if isinstance(argument, FAILURES_TO_CONNECT):
                # Later attempts are cut short by the deadline, and say less.
                self.first_error = self.first_error or argument


_library_log = _LibraryLog()
logging.getLogger("kafka").setLevel(logging.WARNING)
logging.getLogger("kafka").addHandler(_library_log)
logging.getLogger("kafka").propagate = False


def open_admin(settings: ConnectionSettings) -> KafkaAdminClient:
    return _open(KafkaAdminClient, settings)


def open_consumer(settings: ConnectionSettings, **config: object) -> Consumer:
    """A consumer that sees only committed records, and neither commits nor skips by itself."""
    opened: Consumer = _open(Consumer, settings, **{"auto_offset_reset": "none", **config, **SAFE})
    return opened


def open_changelog(settings: ConnectionSettings) -> ChangelogConsumer:
    opened: ChangelogConsumer = _open(
        ChangelogConsumer, settings, auto_offset_reset="earliest", **SAFE
    )
    return opened


def open_producer(settings: ConnectionSettings, transactional_id: str | None) -> KafkaProducer:
    tuning = settings.tuning
    chosen = "request_timeout_ms" in tuning.model_fields_set
    request_timeout_ms = tuning.request_timeout_ms if chosen else PRODUCER_REQUEST_TIMEOUT_MS
    return _open(
        KafkaProducer,
        settings,
        transactional_id=transactional_id,
        retry_backoff_ms=tuning.retry_backoff_ms or PRODUCER_RETRY_BACKOFF_MS,
        max_block_ms=tuning.request_timeout_ms,
        request_timeout_ms=request_timeout_ms,
        delivery_timeout_ms=2 * request_timeout_ms,
        max_request_size=SAFE_MESSAGE_BYTES,  # a larger record still goes, alone
    )


def _open(client: Any, settings: ConnectionSettings, **config: object) -> Any:
    shared = {
        "bootstrap_servers": settings.bootstrap_servers,
        "metrics_enabled": False,
        **settings.tuning.model_dump(exclude_none=True),
        **_security(settings),
    }
    known = {name: value for name, value in shared.items() if name in client.DEFAULT_CONFIG}
    _library_log.first_error = None
    # A client that fails to connect would leave its thread and sockets behind.
    with ExitStack() as on_failure:

        def network(**options: object) -> KafkaNetClient:
            made = KafkaNetClient(**options)
            on_failure.callback(made.close)
            made.cluster.config["allow_auto_create_topics"] = False
            return made

        try:
            opened = client(**known | config, kafka_client=network)
        except KafkaTimeoutError as timeout:
            # The library reports a refused connection or certificate only in its log.
            raise _library_log.first_error or timeout from None
        on_failure.pop_all()
    return opened


def _security(settings: ConnectionSettings) -> dict[str, object]:
    config: dict[str, object] = {"security_protocol": settings.security_protocol}
    if "SSL" in settings.security_protocol:
        config["ssl_context"] = tls.for_brokers(settings)
    return config | log_in(settings) if settings.logs_in else config
