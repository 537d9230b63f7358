"""The user's files that an experiment's Python imports or reads, and so depends on."""

import hashlib
import inspect
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

ENTRY = "evalkit_agent_"
"""Begins the module name of a file that the experiment names. That file is hashed by itself."""

_LIBRARIES = (Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[1])
_INSTALLED = {"site-packages", "dist-packages", "__pycache__"}

_own = threading.local()
"""`reading` is set while a thread opens a file only to hash it."""
_watchers: list["UserFiles"] = []
_imported: set[str] = set()
"""The user's modules that experiments in this process have imported."""


class UserFiles:
    """Notes each such file as Python opens it. Paths are given from `folder`, which may move."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._hashes: dict[Path, str] = {}
        self._read: set[Path] = set()
        self._written: set[Path] = set()
        self._checked: set[str] = {"__main__"}
        while _imported:  # in a notebook, an edit would otherwise have no effect
            sys.modules.pop(_imported.pop(), None)
        self._before = set(sys.modules)
        _listen()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note what any thread opens meanwhile, and the modules that there are afterwards."""
        _watchers.append(self)
        try:
            yield
        finally:
            _watchers.remove(self)
            for name in set(sys.modules) - self._checked:
                self._checked.add(name)
                source = inspect.getattr_static(sys.modules.get(name), "__file__", None)
                is_own = source and not name.startswith(ENTRY) and self.note(source)
                if is_own and name not in self._before and source.endswith(".py"):
                    _imported.add(name)

    def note(self, name: str, writes: bool = False) -> bool:
        """Note a file, and say whether it is the user's."""
        path = _whole(name)
        if not self._is_the_users(path):
            return False
        (self._written if writes else self._read).add(path)
        if not writes:
            self._hash(path)
        return True

    def used(self) -> dict[str, str]:
        """The files so far, each with a hash. One that the code writes is its log or its cache."""
        paths = sorted(self._read - self._written)
        return {os.path.relpath(path, self._folder): self._hash(path) for path in paths}

    def are_unchanged(self, used: Mapping[str, str]) -> bool:
        """Whether the files that `used` gave in an earlier run are still the same."""
        paths = {_whole(self._folder / name): was for name, was in used.items()}
        return all(self._hash(path) == was for path, was in paths.items())

    def _is_the_users(self, path: Path) -> bool:
        """It is in the working folder or where Python imports from, and is not installed."""
        if _INSTALLED.intersection(path.parts) or any(map(path.is_relative_to, _LIBRARIES)):
            return False
        roots = [self._folder, *map(_whole, ["", *sys.path])]
        return any(
            not any(part.startswith(".") for part in path.relative_to(root).parts[:-1])
            for root in roots
            if root != root.parent and path.is_relative_to(root)
        )

    def _hash(self, path: Path) -> str:
        """Of the file as it first was in this run. Empty for one that cannot be read."""
        if path not in self._hashes:
            _own.reading, found = True, ""
            try:
                with suppress(OSError):
                    if path.is_file():
                        with path.open("rb") as file:
                            found = hashlib.file_digest(file, "sha256").hexdigest()[:32]
            finally:
                _own.reading = False
            self._hashes[path] = found
        return self._hashes[path]


def _whole(path: str | Path) -> Path:
    """Links stay, so that a file counts where it is linked to from the user's folder."""
    return Path(os.path.normpath(Path(path).absolute()))


@cache
def _listen() -> None:
    """Python tells its audit hooks of each file that it opens. A hook cannot be removed."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _watchers or getattr(_own, "reading", False):
        return
    name, _, flags = arguments
    if not isinstance(name, int):
        for watcher in set(_watchers):
            watcher.note(os.fsdecode(name), writes=bool(flags & (os.O_WRONLY | os.O_CREAT)))
