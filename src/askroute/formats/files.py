"""Opening users' files: as lines of text, or as a zip of bounded size."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from askroute.errors import InputError
from askroute.formats.limits import MAX_LINE_LENGTH, MAX_UNPACKED_BYTES

_ENCODING_SAMPLE_BYTES = 16_000_000


def file_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """A file's lines, each ending as `\\n`. The file closes when they run out or are dropped."""
    try:
        with path.open("rb", buffering=0) as stream:
            yield from stream_lines(stream, str(path), encoding)
    except OSError as error:
        raise unreadable(path, error) from None


def stream_lines(stream: IO[bytes], name: str, encoding: str | None) -> Iterator[str]:
    buffered = io.BufferedReader(stream, _ENCODING_SAMPLE_BYTES)  # type: ignore[type-var]
    with io.TextIOWrapper(buffered, encoding or _encoding_of(buffered.peek())) as text:
        yield from text_lines(text, name)


def text_lines(text: io.TextIOWrapper, name: str) -> Iterator[str]:
    number = 0
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise InputError(
                    f"{name}, line {number}: the line is over the limit of {MAX_LINE_LENGTH:,} characters. "
                    "Put each row on a line of its own."
                )
            yield line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise _undecodable(name, text.encoding, error, lines_read=number) from None


def file_text(path: Path, encoding: str | None) -> str:
    """A whole file, however long its lines."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None
    encoding = encoding or _encoding_of(data)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except UnicodeError as error:
        raise _undecodable(str(path), encoding, error) from None


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """Python unpacks no more of a member than its stated size, so the sum of those is a true bound."""
    try:
        with zipfile.ZipFile(path) as packed:
            size = sum(member.file_size for member in packed.infolist())
            if size > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"{path} unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}. "
                    "Save it as CSV, which has no such limit."
                )
            yield packed
    except OSError as error:
        raise unreadable(path, error) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise damaged(path, error) from None


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path} cannot be read: {error.strerror or error}. Check the path and its permissions."
    )


def damaged(path: Path, error: Exception) -> InputError:
    return InputError(
        f"{path} cannot be opened as {path.suffix} ({error}). It may be damaged, locked with a password, "
        "or another format under this name. Open it and save it again as .xlsx or .csv."
    )


def _encoding_of(data: bytes) -> str:
    import chardet

    # Lines of plain ASCII say nothing, and would drown a few Korean ones. UTF-16 cannot be split as bytes.
    sample = data[:_ENCODING_SAMPLE_BYTES]
    if b"\0" not in sample:
        sample = b"\n".join(line for line in sample.splitlines() if not line.isascii())
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(sample) + 1)
    return found["encoding"] or "utf-8"


def _undecodable(name: str, encoding: str, error: UnicodeError, lines_read: int = 0) -> InputError:
    before = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
    line = lines_read + before.count(b"\n") + 1
    return InputError(
        f"{name}, line {line}: this is not {encoding} text. "
        "Name the file's encoding, such as --encoding cp949, or save it as UTF-8."
    )
