"""One self-contained HTML page from tables and charts: no script, and nothing fetched."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from askroute.errors import InputError, require_extra
from askroute.evaluation.blocks import Block, Chart, cell_text
from askroute.text.display import printable

REPORT_ROWS = 500
"""The most rows of a list that a page shows."""


def check_report(path: Path) -> None:
    """Fail now, before the long work, if the page could not be made."""
    require_extra("report", "jinja2", "matplotlib", purpose="--report")
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"--report writes a web page, but {path} is not named as one. End its name with .html."
        )
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Make it, or give --report another path.")


def write_report(path: Path, title: str, blocks: Sequence[Block], *, subtitle: str = "") -> None:
    check_report(path)
    import jinja2

    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(cell=cell_text, printable=printable)
    environment.tests.update(chart=lambda block: isinstance(block, Chart))
    template = environment.from_string(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    path.write_text(template.render(title=title, subtitle=subtitle, blocks=blocks), encoding="utf-8")
