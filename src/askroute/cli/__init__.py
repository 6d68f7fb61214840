"""The command line: a thin layer on `Archive` and `evaluation`. Each command loads only when it is run."""

import atexit
import errno
import gc
import io
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from askroute.cli.output import progress_bars, without_passwords
from askroute.errors import AskrouteError
from askroute.text.display import printable

# The module `askroute.cli.MODULE` defines the click command of that name.
COMMANDS = {
    "demo": "demo",
    "build": "build",
    "ask": "ask",
    "info": "info",
    "list": "listing",
    "add": "editing",
    "edit": "editing",
    "remove": "editing",
    "sync": "editing",
    "refit": "build",
    "export": "transfer",
    "copy": "transfer",
    "eval": "evaluate",
    "audit": "audit",
    "compare": "compare",
    "serve": "serve",
    "mcp": "mcp",
}
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            if ctx.resilient_parsing:  # shell completion
                return None
            guesses = get_close_matches(name, COMMANDS, 1)
            ctx.fail(f"No such command {name!r}." + "".join(f" Did you mean {guess!r}?" for guess in guesses))
        members = vars(import_module(f"askroute.cli.{COMMANDS[name]}")).values()
        return next(item for item in members if isinstance(item, click.Command) and item.name == name)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and turn whatever the user can mend into one message."""
        try:
            with progress_bars():
                return super().invoke(ctx)
        except AskrouteError as error:
            message = str(error)
        except OSError as error:
            if error.errno == errno.EPIPE:  # the reader has gone, as `head` does; click exits quietly
                raise
            message = (
                f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."
            )
        except MemoryError:
            message = "There is not enough memory. Close other programs, or use a larger machine."
        except (KeyboardInterrupt, click.Abort):
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except click.UsageError as error:
            # It may quote a misplaced URL.
            raise click.UsageError(_safe(error.format_message()), error.ctx) from error
        raise click.ClickException(_safe(message))


def _safe(message: str) -> str:
    return printable(without_passwords(message))


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="askroute", prog_name="askroute")
def cli() -> None:
    """Route a question to its category and its best stored answers, or say that none fits.

    \b
    Examples:
      askroute demo
      askroute build faq.csv -o faq.askroute
      askroute ask faq.askroute "my card never came"
    """


def main() -> None:
    # Imports and entries make many objects and few cycles, and at exit nothing needs collecting.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a narrow locale must not stop a Korean answer
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper):  # nor a stray byte the prompt
        sys.stdin.reconfigure(errors="replace")
    cli(prog_name="askroute")
