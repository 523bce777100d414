"""Which of Kafka's errors pass with time, and what to tell the operator about the others."""

from collections.abc import Iterator
from contextlib import contextmanager

from kafka import errors

from kakite.errors import KakiteError
from kakite.kafka.settings import ConnectionSettings

# A fresh start from the committed offsets would only meet these again.
LASTING = (
    errors.AuthorizationError,
    errors.CorruptRecordError,
    errors.GroupMaxSizeReachedError,
    errors.InconsistentGroupProtocolError,
    errors.InvalidSessionTimeoutError,
    errors.InvalidTransactionTimeoutError,
    errors.KafkaConfigurationError,
    errors.SaslAuthenticationFailedError,
    errors.UnsupportedSaslMechanismError,
    errors.UnsupportedVersionError,
)


@contextmanager
def explained(settings: ConnectionSettings) -> Iterator[None]:
    """Turn the Kafka errors that leave the block into messages that name the cause."""
    try:
        yield
    except errors.KafkaError as error:
        raise KakiteError(explain(error, settings)) from None


def explain(error: errors.KafkaError, settings: ConnectionSettings) -> str:
    login = f"the login of {settings.sasl_username}: check the user, password and --sasl-mechanism"
    match error:
        case errors.SaslAuthenticationFailedError():
            return f"Kafka refused {login}"
        # A broker hangs up as it refuses a login, and the library then drops its answer.
        case errors.KafkaConnectionError(args=["socket disconnected"]) if settings.sasl_username:
            return f"Kafka hung up on {login}, and --security-protocol"
        case errors.UnsupportedSaslMechanismError():
            return f"the brokers do not offer --sasl-mechanism {settings.sasl_mechanism}"
        case errors.GroupAuthorizationFailedError():
            return "missing permission: Read on the consumer group (--group-id)"
        case errors.TransactionalIdAuthorizationFailedError():
            return "missing permission: Write on transactional ids prefixed with the group's name"
        case errors.AuthorizationError():
            return f"missing permission: {error}"
        case errors.InconsistentGroupProtocolError():
            return (
                "the consumer group is in use by another application, or by a deployment with "
                "another output topic: give this one its own --group-id, or leave that unset"
            )
        case errors.CorruptRecordError():  # its own message may quote the record
            return "Kafka served a record batch that is corrupt, or has a header name not in UTF-8"
        case errors.KafkaConnectionError() | errors.KafkaTimeoutError():
            return (
                f"cannot reach Kafka at {settings.bootstrap_servers} over "
                f"{settings.security_protocol} ({error}): check --bootstrap-servers, "
                "--security-protocol, any certificates, and the brokers' advertised listeners"
            )
    return f"Kafka refused: {error}"
