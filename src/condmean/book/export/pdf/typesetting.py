"""Run XeLaTeX on the LaTeX file that Sphinx wrote, and explain its failures."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from condmean.book.pages import BookError

TEX_FILENAME = "book.tex"
PDF_FILENAME = "book.pdf"
INSTALL_INSTRUCTIONS = (
    "On Debian or Ubuntu:\n  sudo apt-get install texlive-xetex texlive-latex-extra "
    "texlive-fonts-recommended fonts-texgyre latexmk\n"
    "Elsewhere, install TeX Live or MacTeX, or leave out --pdf"
)
LATEXMK_OPTIONS = [
    "-norc",
    "-xelatex",
    "-interaction=batchmode",
    "-halt-on-error",
    # Nothing prints the total number of pages, so a change in it needs no further run.
    *["-e", "$hash_calc_ignore_pattern{aux} = q(abspage@last)"],
]
ERROR_PATTERN = re.compile(r"^!.*(\n.+){0,6}", re.MULTILINE)
MISSING_CHARACTER_PATTERN = re.compile(r"Missing character: There is no (\S+)")
WARNING_PATTERN = re.compile(
    r"^(Overfull \\[hv]box.*|LaTeX Warning: .*(?:undefined|too large).*)", re.MULTILINE
)


def require_tex() -> None:
    """Raise ``BookError`` if a program that the PDF needs is not installed."""
    for program in ("xelatex", "latexmk"):
        if not shutil.which(program):
            raise BookError(
                f"the PDF needs {program}, which is not installed. {INSTALL_INSTRUCTIONS}"
            )


def typeset_pdf(latex_directory: Path, tex_filename: str = TEX_FILENAME) -> Path:
    """Typeset the LaTeX file, report overfull boxes on standard error, and return the PDF."""
    tex_path = latex_directory / tex_filename
    log_path = tex_path.with_suffix(".log")
    _write_character_fallbacks(tex_path)
    process = subprocess.run(
        ["latexmk", *LATEXMK_OPTIONS, tex_filename],
        cwd=latex_directory,
        env=os.environ | {"max_print_line": "10000"},  # or TeX wraps the lines of its log
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    log = log_path.read_text("utf-8", "replace") if log_path.exists() else ""
    if process.returncode != 0:
        for suffix in (".aux", ".toc", ".out", ".fdb_latexmk"):  # they would fail the next run too
            tex_path.with_suffix(suffix).unlink(missing_ok=True)
        raise BookError(describe_failure(log, process.stderr, log_path))
    if characters := sorted(set(MISSING_CHARACTER_PATTERN.findall(log))):
        raise BookError(
            f"the PDF's fonts lack these characters, which need replacing: {characters}"
        )
    for warning in WARNING_PATTERN.findall(log):
        print(f"{tex_path}: {warning}", file=sys.stderr)
    return tex_path.with_suffix(".pdf")


def describe_failure(log: str, stderr: str, log_path: Path) -> str:
    """Return TeX's first error and, if a file or font is missing, how to install it."""
    error = ERROR_PATTERN.search(log)
    cause = error[0] if error else stderr[-600:]
    message = f"TeX could not set the PDF:\n{cause}\nIts log is {log_path}"
    # fontspec wraps its messages, and starts each continuation line with "(fontspec)".
    if re.search(r"not\s+(be\s+)?found", cause.replace("(fontspec)", "")):
        message += f"\nA package or font of TeX is missing. {INSTALL_INSTRUCTIONS}"
    return message


def _write_character_fallbacks(tex_path: Path) -> None:
    """Declare a fallback font for each character that the text font may lack."""
    declarations = []
    for character in sorted(set(tex_path.read_text("utf-8"))):
        is_latin = character <= "\N{LATIN SMALL LETTER LONG S}"
        is_punctuation = "\N{HYPHEN}" <= character <= "\N{HORIZONTAL ELLIPSIS}"
        if not (is_latin or is_punctuation):
            declarations.append(f"\\cmfallback{{{character}}}{{{ord(character)}}}\n")
    tex_path.with_name("characters.tex").write_text("".join(declarations), "utf-8")
