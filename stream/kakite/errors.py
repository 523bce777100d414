"""The error that users are meant to read."""


class KakiteError(Exception):
    """A problem that the user can fix. The message names the cause and holds no one's text."""


class SourceReplacedError(KakiteError):
    """What was read of a followed file or topic is no longer in it, or cannot be read on from."""

    def __init__(self) -> None:
        super().__init__("the input was replaced or cut short")
