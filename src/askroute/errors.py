"""Problems that the user can fix. A message says what was found, where, and what to do."""

import importlib.util


class AskrouteError(Exception):
    """The base of every error that askroute raises on purpose."""


class InputError(AskrouteError):
    """A file, row, question or option cannot be used as it is."""


class NotFoundError(InputError):
    """An answer, entry or category of that name does not exist."""


class ArchiveError(AskrouteError):
    """An archive is missing, damaged, too new, or would lose data."""


class UnavailableError(ArchiveError):
    """The store cannot be reached or written just now. The same call may work later."""


class ModelError(AskrouteError):
    """A pretrained model, or the package that runs it, cannot be loaded."""


def require_extra(extra: str, *modules: str, purpose: str) -> None:
    """Fail with the install command unless all the modules can be imported."""
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing:
        raise ModelError(
            f"{purpose} needs the '{extra}' extra ({', '.join(missing)} not found). "
            f"Install it with: pip install 'askroute[{extra}]'"
        )
