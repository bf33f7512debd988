"""Record the files that a page reads, and detect when one has changed, appeared or vanished.

An audit hook sees opens and directory listings, an import finder sees where modules are looked
for, and wrappers see ``os.stat`` and its relatives, which raise no audit event.
"""

from __future__ import annotations

import functools
import hashlib
import os
import re
import stat
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, cast

type Access = Literal["content", "mention", "listing", "status", "untracked"]
type AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# The input of another process or host is invisible, so a page that uses one runs in every build.
UNTRACKED_EVENTS = {
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.system",
    "socket.connect",
    "subprocess.Popen",
}
# Their listings of sys.path would make a page depend on every file beside a module.
IMPORT_SYSTEM_MODULES = {"_frozen_importlib_external", "importlib.metadata"}
IGNORED_PATH_PATTERN = re.compile(r"^/(dev|proc|sys)/|__pycache__|\.nb[ic]$")
QUOTED_TEXT_PATTERN = re.compile(r"""(?=["']([^"'\n\0]+)["'])""")
INSTALLATION_PREFIXES = (sys.prefix + os.sep, sys.base_prefix + os.sep)

# Stands for the state of every untracked input, such as a process or a host.
_untracked_signature = uuid.uuid4().hex


class Dependency(NamedTuple):
    """One access to a path, and the signature that the path had at the time."""

    access: Access
    path: str
    signature: str


def create_dependency(access: Access, path: str | os.PathLike[str]) -> Dependency:
    """Return a dependency on the current state of ``path``."""
    return Dependency(access, os.fspath(path), _compute_signature(access, os.fspath(path)))


def is_up_to_date(dependencies: Iterable[Dependency]) -> bool:
    """Return whether every dependency still has its recorded signature."""
    for access, path, signature in dependencies:
        if _compute_signature(access, path) != signature:
            return False
    return True


def find_changes(dependencies: Iterable[Dependency]) -> set[Dependency]:
    """Return the dependencies that are out of date. A repeated one is examined once."""
    return {item for item in set(dependencies) if not is_up_to_date([item])}


def invalidate_untracked_inputs() -> None:
    """Make every page that started a process or opened a connection out of date."""
    global _untracked_signature
    _untracked_signature = uuid.uuid4().hex


def _compute_signature(access: Access, path: str) -> str:
    """Return a string that changes whenever the result of this access would."""
    if access == "untracked":
        return _untracked_signature
    try:
        if access == "listing":
            names = sorted(set(os.listdir(path)) - {"__pycache__"})
            return hashlib.sha256(ascii(names).encode()).hexdigest()
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            return f"type {stat.S_IFMT(status.st_mode)}"
        # Hashing the thousands of installed modules would cost more than running most pages.
        if access == "status" or path.startswith(INSTALLATION_PREFIXES):
            return f"{status.st_mode} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError) as error:
        return type(error).__name__


class DependencyRecorder:
    """Records the file accesses of this process, from :meth:`install` until it exits."""

    def __init__(self, temporary_directory: str) -> None:
        self._recorded: set[tuple[Access, str]] = set()
        self._pending: list[Dependency] = []
        self._created_paths = {os.path.realpath(temporary_directory)}
        self._thread_state = threading.local()

    def install(self) -> None:
        """Start recording. An audit hook cannot be removed, so call this only in a worker."""
        sys.addaudithook(self._handle_audit_event)
        sys.meta_path.insert(0, self)
        for name in ("stat", "lstat", "access"):
            setattr(os, name, self._wrap_status_function(getattr(os, name)))
        # On Windows these are written in C, and do not call os.stat.
        for name in ("exists", "lexists", "isfile", "isdir"):
            setattr(os.path, name, self._wrap_status_function(getattr(os.path, name)))

    def take_dependencies(self) -> list[Dependency]:
        """Return the dependencies recorded since the previous call."""
        dependencies = self._pending
        self._pending = []
        return dependencies

    def forget_local_accesses(self) -> None:
        """Record the next access to each file again, except to those of the installation."""
        self._recorded = {key for key in self._recorded if key[1].startswith(INSTALLATION_PREFIXES)}

    def record_quoted_paths(self, code: str) -> None:
        """Record the files named in ``code``, which a compiled library may open unobserved."""
        for text in QUOTED_TEXT_PATTERN.findall(code):
            if _compute_signature("status", os.path.expanduser(text))[0].isdigit():
                self.record("mention", os.path.expanduser(text))

    def record(self, access: Access, path: object) -> None:
        """Record the first access of this kind to ``path``, unless the page created it."""
        if not isinstance(path, str | bytes | os.PathLike):
            return
        if getattr(self._thread_state, "is_recording", False):
            return
        self._thread_state.is_recording = True  # computing a signature raises audit events too
        try:
            absolute_path = _make_absolute(path)
            key = (access, absolute_path)
            if key not in self._recorded and not self._is_ignored(absolute_path):
                self._recorded.add(key)
                self._pending.append(create_dependency(access, absolute_path))
        finally:
            self._thread_state.is_recording = False

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Record every location where the module could be, and leave the import to others."""
        basename = name.rpartition(".")[2]
        for directory in sys.path if path is None else path:
            self.record("content", os.path.join(directory, f"{basename}.py"))
            self.record("content", os.path.join(directory, basename, "__init__.py"))
            self.record("status", os.path.join(directory, basename))

    def _is_ignored(self, path: str) -> bool:
        """Return whether ``path`` is a cache, a device, or output of the page itself."""
        if IGNORED_PATH_PATTERN.search(path):
            return True
        while path not in self._created_paths:
            parent = os.path.dirname(path)
            if parent == path:
                return False
            path = parent
        return True

    def _handle_audit_event(self, event: str, arguments: tuple[object, ...]) -> None:
        """Record the access that an audit event announces."""
        if event == "open" and not isinstance(arguments[0], int):
            path, _, flags = cast(tuple[AnyPath, str, int], arguments)
            if flags & os.O_TRUNC or (flags & os.O_EXCL and not os.access(path, os.F_OK)):
                self._created_paths.add(_make_absolute(path))
            else:
                self.record("content", path)
        elif event in ("os.listdir", "os.scandir"):
            if sys._getframemodulename(1) not in IMPORT_SYSTEM_MODULES:
                self.record("listing", arguments[0] or os.curdir)
        elif event in ("tempfile.mkdtemp", "tempfile.mkstemp"):
            self._created_paths.add(_make_absolute(cast(AnyPath, arguments[0])))
        elif event in ("sqlite3.connect", "os.rename", "os.link"):
            self.record("content", arguments[0])
        elif event == "import":
            self.record("content", arguments[1])  # the file of a compiled module, or None
        elif event in UNTRACKED_EVENTS:
            self._pending.append(Dependency("untracked", event, ""))

    def _wrap_status_function(self, function: Callable[..., object]) -> Callable[..., object]:
        """Return a version of ``function`` that records the path in its first argument."""

        @functools.wraps(function)
        def record_and_call(*arguments: object, **options: object) -> object:
            if options.get("dir_fd") is None:
                self.record("status", arguments[0] if arguments else options.get("path"))
            return function(*arguments, **options)

        for functions in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            if function in functions:  # shutil looks os.stat up in these sets
                functions.add(record_and_call)
        return record_and_call


def _make_absolute(path: AnyPath) -> str:
    """Join a path to the working directory. ``abspath`` would misread ".." after a link."""
    decoded_path = os.fsdecode(path)
    if os.pardir not in decoded_path:
        return os.path.abspath(decoded_path)
    return os.path.join(os.getcwd(), decoded_path)
