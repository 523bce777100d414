"""Who writes a Japanese text: gender and age estimates that say when they cannot tell."""

from importlib import import_module
from typing import TYPE_CHECKING

from kakite.errors import KakiteError

__all__ = [
    "AdaptResult",
    "Enricher",
    "EvaluateResult",
    "ExplainResult",
    "KakiteError",
    "SharesResult",
    "VoicesResult",
    "adapt",
    "evaluate",
    "explain",
    "shares",
    "voices",
]

if TYPE_CHECKING:
    from kakite.enricher import Enricher
    from kakite.library.adapt import AdaptResult, adapt
    from kakite.library.evaluate import EvaluateResult, evaluate
    from kakite.library.explain import ExplainResult, explain
    from kakite.library.shares import SharesResult, shares
    from kakite.library.voices import VoicesResult, voices
else:

    def __getattr__(name):
        # The command line imports this package too, and `--help` must not wait for NumPy.
        if name not in __all__:
            raise AttributeError(f"module 'kakite' has no attribute {name!r}")
        command = name.removesuffix("Result").lower()
        module = "enricher" if name == "Enricher" else f"library.{command}"
        return getattr(import_module(f"kakite.{module}"), name)

    def __dir__():
        return __all__
