"""Who writes a Japanese text: gender and age estimates that say when they cannot tell."""

from typing import TYPE_CHECKING

from kakite.errors import KakiteError

__all__ = ["Enricher", "KakiteError"]

if TYPE_CHECKING:
    from kakite.enricher import Enricher
else:

    def __getattr__(name):
        # The command line imports this package too, and `--help` must not wait for NumPy.
        if name != "Enricher":
            raise AttributeError(f"module 'kakite' has no attribute {name!r}")
        from kakite.enricher import Enricher

        return Enricher
