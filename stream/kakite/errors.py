"""The error that users are meant to read."""


class KakiteError(Exception):
    """A problem that the user can fix. The message names the cause and holds no one's text."""
