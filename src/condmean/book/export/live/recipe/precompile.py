"""Repack the standard library and wheels as bytecode, without the files that no cell needs.

This runs inside Pyodide, where compiling would otherwise take most of every start.
"""

import marshal
import re
import warnings
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

UNUSED_FILE_PATTERN = re.compile(
    r"/tests/|/benchmarks/|\.(pyi|a|h|pxd)$"
    r"|^matplotlib/(sphinxext|backends/(web_backend|qt_editor))/"
    r"|/mpl-data/(sample_data|images)/"
    r"|/DejaVu(Serif|SansMono)-\w+\.ttf$"  # the regular faces stay
)
PYC_HEADER = MAGIC_NUMBER + b"\x01" + bytes(11)  # PEP 552: never checked against a source file


def repack_runtime() -> None:
    """Write the archives of the standard library, numpy and sympy."""
    mpmath, numpy, sympy = sorted(Path("wheels").glob("*.whl"))
    _repack_archives("python_stdlib.zip", [Path("node_modules/pyodide/python_stdlib.zip")])
    _repack_archives("numpy.zip", [numpy])
    _repack_archives("sympy.zip", [sympy, mpmath])


def repack_matplotlib() -> None:
    """Write one archive of matplotlib and its dependencies."""
    _repack_archives("matplotlib.zip", sorted(Path("wheels").glob("*.whl")))


def repack_library() -> None:
    """Write condmean's files together with their bytecode. The sources stay for ``inspect``."""
    with ZipFile("condmean.whl") as wheel, ZipFile("output/condmean.zip", "w") as archive:
        for name in wheel.namelist():
            content = wheel.read(name)
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
            if name.endswith(".py"):
                bytecode = _compile_module(name, content)
                archive.writestr(ZipInfo(cache_from_source(name)), bytecode, ZIP_DEFLATED)


def _compile_module(name: str, source: bytes) -> bytes:
    """Return the contents of the .pyc file of ``source``."""
    return PYC_HEADER + marshal.dumps(compile(source, name, "exec"))


def _repack_archives(archive_name: str, source_paths: list[Path]) -> None:
    """Merge zip files into ``output/archive_name``, with each module compiled."""
    warnings.simplefilter("ignore", SyntaxWarning)
    with ZipFile(Path("output", archive_name), "w") as archive:
        for source in map(ZipFile, source_paths):
            for name in source.namelist():
                if UNUSED_FILE_PATTERN.search(name):
                    continue
                content = source.read(name)
                if name.endswith(".py"):
                    content = _compile_module(name, content)
                    name += "c"
                archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
