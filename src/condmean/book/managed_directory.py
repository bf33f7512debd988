"""Write into a user's directory without overwriting or deleting a file of theirs."""

from __future__ import annotations

import hashlib
import json
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import starmap
from pathlib import Path

from condmean.book.pages import BookError

STAGING_DIRECTORY_NAME = ".condmean-drafts"

type Manifest = dict[str, list[str]]  # file name -> the SHA-256 hashes that the file may have


class ManagedDirectory:
    """A directory with a manifest of the files that condmean wrote there.

    A file is managed only while it is listed, unchanged, and reached through no symbolic link.
    """

    def __init__(self, path: Path, manifest_name: str) -> None:
        self.path = path
        self.manifest_name = manifest_name
        self.manifest = _read_manifest(path / manifest_name)

    def find_conflict(self, name: str, content: bytes | None = None) -> Path | None:
        """Return the unmanaged path, if any, that writing ``content`` to ``name`` would destroy.

        A ``content`` of None stands for deleting the file.
        """
        for parent in self._list_parents(name):
            if parent.is_symlink() or parent.is_file():
                return parent
        path = self.path / name
        if path.is_symlink() or path.is_dir():
            return path
        if not path.exists():
            return None
        current_content = path.read_bytes()
        if current_content == content:
            return None
        return None if _compute_hash(current_content) in self.manifest.get(name, []) else path

    def find_conflicts(self, files: Mapping[str, bytes]) -> dict[str, Path]:
        """Return, by file name, the conflicts in replacing the managed files by ``files``."""
        conflicts = {}
        for name in sorted({*files, *self.manifest}):
            if conflict := self.find_conflict(name, files.get(name)):
                conflicts[name] = conflict
        return conflicts

    def update(self, files: Mapping[str, bytes], conflicts: Mapping[str, Path]) -> None:
        """Replace the managed files by ``files``, skipping the names in ``conflicts``."""
        final_manifest = {name: self.manifest[name] for name in conflicts if name in self.manifest}
        # If the process is killed midway, a file may have either its old or its new hash.
        interim_manifest = dict(self.manifest)
        changed_files = {}
        for name, content in files.items():
            if name in conflicts:
                continue
            hashes = [_compute_hash(content)]
            final_manifest[name] = hashes
            if self.manifest.get(name) != hashes or not (self.path / name).exists():
                interim_manifest[name] = self.manifest.get(name, []) + hashes
                changed_files[name] = content

        with _ignore_interrupts():
            self._write_files({self.manifest_name: _encode(interim_manifest)} | changed_files)
            for name in self.manifest.keys() - final_manifest.keys():
                self._delete_file(name)
            self._write_files({self.manifest_name: _encode(final_manifest)})
        self.manifest = final_manifest

    def _list_parents(self, name: str) -> list[Path]:
        """Return the subdirectories that contain ``name``, innermost first."""
        return [self.path / parent for parent in Path(name).parents[:-1]]

    def _delete_file(self, name: str) -> None:
        """Delete a file and the directories that this leaves empty."""
        (self.path / name).unlink(missing_ok=True)
        with suppress(OSError):  # the directory is not empty
            for parent in self._list_parents(name):
                parent.rmdir()

    def _write_files(self, files: Mapping[str, bytes]) -> None:
        """Stage every file before renaming any, so that a full disk changes nothing."""
        staging_directory = self.path / STAGING_DIRECTORY_NAME
        shutil.rmtree(staging_directory, ignore_errors=True)
        staging_directory.mkdir(parents=True)
        try:
            for index, content in enumerate(files.values()):
                (staging_directory / str(index)).write_bytes(content)
            for index, name in enumerate(files):
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (staging_directory / str(index)).replace(self.path / name)
        finally:
            shutil.rmtree(staging_directory)


def _read_manifest(path: Path) -> Manifest:
    """Read and validate a manifest. A missing one is empty."""
    if not path.exists():
        return {}
    with suppress(ValueError):
        manifest = json.loads(path.read_bytes())
        if isinstance(manifest, dict) and all(starmap(_is_valid_entry, manifest.items())):
            return manifest
    raise BookError(
        f"{path} is damaged, so condmean cannot tell its own files from yours. "
        "Choose another output directory, or move your files out of this one and delete it"
    )


def _is_valid_entry(name: str, hashes: object) -> bool:
    """Return whether a manifest entry lists hashes for a path inside the directory."""
    path = Path(name)
    is_inside = bool(path.parts) and not path.anchor and ".." not in path.parts
    return is_inside and isinstance(hashes, list)


def _encode(manifest: Manifest) -> bytes:
    """Serialise a manifest with one value on each line."""
    return json.dumps(manifest, indent=0).encode()


def _compute_hash(content: bytes) -> str:
    """Return the hash that a manifest stores for ``content``."""
    return hashlib.sha256(content).hexdigest()


@contextmanager
def _ignore_interrupts() -> Iterator[None]:
    """Ignore SIGINT and SIGTERM inside the block."""
    previous_handlers = {}
    for number in (signal.SIGINT, signal.SIGTERM):
        previous_handlers[number] = signal.signal(number, signal.SIG_IGN)
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
