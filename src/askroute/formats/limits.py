"""The limits on what is read. Each lies well above real use, and is listed in docs/formats.md."""

MAX_CELL_LENGTH = 1_000_000
MAX_LINE_LENGTH = 10_000_000
MAX_COLUMNS = 2_000
MAX_UNPACKED_BYTES = 1_000_000_000

MAX_SHEET_CELLS = 50_000_000
"""Of the rectangle from A1 to the last filled cell, which is held in memory whole."""

MAX_NESTING = 32
"""Of lists and objects, in JSON and YAML."""

MAX_ALIASED_VALUES = 100_000
"""What a YAML file's aliases may stand for, all together."""
