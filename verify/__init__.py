"""Checks the mathematics in a paper's appendix."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from verify.api import check, hermite, prove, resilience, scan, theta, threshold, weight
    from verify.errors import InputError

__all__ = ["InputError", "check", "hermite", "prove", "resilience", "scan", "theta", "threshold", "weight"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line does not pay for the Python interface.
    if name not in __all__:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("verify.errors" if name == "InputError" else "verify.api"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
