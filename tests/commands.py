"""Running askroute's commands, in this process or as a real one."""

import csv
import json
import os
import subprocess
import sys

from click.testing import CliRunner

from askroute.cli import cli

ASKROUTE = [sys.executable, "-m", "askroute"]


def run(*arguments, status=0, stdin=None):
    """A traceback fails the test, and so does any other exit status."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def run_process(*arguments, stdin=b"", **environment):
    command = [*ASKROUTE, *map(str, arguments)]
    return subprocess.run(
        command, input=stdin, capture_output=True, env=os.environ | environment, check=False
    )


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
