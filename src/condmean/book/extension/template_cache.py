"""Compile the theme's templates once in a process, and not in each build of ``serve``."""

from __future__ import annotations

from typing import override

from jinja2.bccache import Bucket, BytecodeCache
from sphinx.application import Sphinx

from condmean.book.extension import sphinx_compat

_bytecode_by_key: dict[str, bytes] = {}


class _MemoryCache(BytecodeCache):
    """Jinja rejects an entry whose template has changed."""

    @override
    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(_bytecode_by_key.get(bucket.key, b""))

    @override
    def dump_bytecode(self, bucket: Bucket) -> None:
        _bytecode_by_key[bucket.key] = bucket.bytecode_to_string()


def cache_templates(app: Sphinx) -> None:
    """Make the HTML builder reuse the templates that earlier builds compiled."""
    if app.builder.format == "html":
        sphinx_compat.get_template_environment(app).bytecode_cache = _MemoryCache()
