"""Fitted models on disk: a folder of immutable plain files each, named by the hash of its contents."""

import hashlib
import os
import shutil
import sqlite3
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from askroute.store.locks import FileLock, try_lock
from askroute.store.sql import to_json

_LEASE = ".lease"
_STAGING = "staging-"
_QUICK_HASH_BYTES = 32 * 2**20

Files = dict[str, list]
"""Each file's path within the model, with its SHA-256 and its size."""


@dataclass(frozen=True)
class Generation:
    """One fitted model. It has no files if a purge left nothing to fit."""

    number: int
    files: Files
    revision: int
    """That of the entries it was fitted to. Later edits are laid over it."""
    build: str
    """Names the build that it descends from. The change log starts there."""
    oldest_kept: int
    """Generations numbered below this hold purged text, and are deleted even while in use."""
    fitted_at: str

    @property
    def name(self) -> str:
        return f"{self.number}-{hashlib.sha256(to_json(self.files).encode()).hexdigest()[:16]}"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _sync(path: Path) -> None:
    # Windows cannot open a folder, nor flush a file that is open only for reading.
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def list_files(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != _LEASE)
    return {path.relative_to(folder).as_posix(): [_sha256(path), path.stat().st_size] for path in paths}


class Shelf:
    """The folder that holds a store's generations."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def folder(self, generation: Generation) -> Path:
        return self.root / generation.name

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A new folder to write a model in. It is deleted unless `place` has taken it."""
        folder = self.root / f"{_STAGING}{uuid.uuid4().hex}"
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def place(self, staged: Path, generation: Generation) -> None:
        """Give a staged model its name, once all of it would survive a power cut."""
        (staged / _LEASE).touch()
        for path in (*staged.rglob("*"), staged):
            _sync(path)
        target = self.folder(generation)
        try:
            staged.rename(target)
        except OSError:
            if not target.is_dir():  # else another process has just fetched the same files
                raise
        _sync(self.root)
        _sync(self.root.parent)

    def damage(self, generation: Generation, *, thorough: bool) -> str | None:
        """What is wrong with a generation's files, if anything.

        The quick check compares sizes, and hashes only small files written to since the last check.
        """
        folder = self.folder(generation)
        lease = folder / _LEASE
        checked_at = lease.stat().st_mtime_ns if lease.exists() else 0
        hashed = False
        for name, (digest, size) in generation.files.items():
            try:
                status = (folder / name).stat()
                suspect = status.st_mtime_ns > checked_at and size <= _QUICK_HASH_BYTES
                hashed |= suspect
                if status.st_size != size or ((thorough or suspect) and _sha256(folder / name) != digest):
                    return f"{name} has changed"
            except OSError as error:
                return f"{name} cannot be read: {error.strerror}"
        if hashed:
            with suppress(OSError):  # a read-only copy is checked each time
                lease.touch()
        return None

    def lease(self, generation: Generation) -> FileLock | None:
        """Keep `tidy` from deleting files that a model has yet to open."""
        try:
            return try_lock(self.folder(generation) / _LEASE, shared=True, seconds=1)
        except sqlite3.Error:
            return None

    def tidy(self, current: Generation | None, *, sole_writer: bool) -> None:
        """Delete the generations before `current` that no process uses.

        Anything else may be a model on its way in, so it goes only when stale or if `sole_writer`.
        """
        for folder in self.root.glob("*"):
            number = folder.name.partition("-")[0]
            if current and folder.name == current.name:
                continue
            with suppress(OSError, sqlite3.Error):
                if current and number.isdecimal() and int(number) < current.number:
                    unwanted = int(number) < current.oldest_kept or try_lock(folder / _LEASE) is not None
                else:
                    ours = number.isdecimal() or folder.name.startswith(_STAGING)
                    unwanted = ours and (sole_writer or folder.stat().st_ctime < time.time() - 86_400)
                if unwanted:
                    shutil.rmtree(folder)
