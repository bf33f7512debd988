"""Small books with the real settings, for tests that run the build."""

import gc
import io
import os
import shutil
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest import mock

import pytest
import yaml
from bs4 import BeautifulSoup

from condmean.book import cli
from condmean.book.cache import get_cache_directory
from condmean.book.extension.sphinx_compat import hide_existing_objects
from tests.support.sources import ROOT

CHAPTER_HEADER = """(ch-{name})=
# {name}

```{{code-cell}} python
import condmean as cm
from condmean import checks
```

"""


class Book:
    """A book with the real settings, and one chapter for each entry of a dictionary.

    The first chapter is in one part and the rest in another. A text of None writes no file.
    After a command, `stdout` and `stderr` hold what it printed.
    """

    def __init__(self, directory, chapters):
        self.source_directory = directory / "my book"
        self.output_directory = directory / "my site"
        self.cache_directory = directory / "cache"
        (self.source_directory / "chapters").mkdir(parents=True)
        self.cache_directory.mkdir()
        # The browser's runtime is pinned and slow to make, so every book shares it.
        (self.cache_directory / "runtimes").symlink_to(get_cache_directory("runtimes"))
        for name in ("_config.yml", "references.bib"):
            shutil.copy(ROOT / name, self.source_directory)

        entries = [{"file": f"chapters/{name}"} for name in chapters]
        parts = [{"caption": "I", "numbered": 1, "chapters": entries[:1]}]
        if entries[1:]:
            parts.append({"caption": "II", "numbered": 1, "chapters": entries[1:]})
        toc = {"format": "jb-book", "root": "index", "parts": parts}
        (self.source_directory / "_toc.yml").write_text(yaml.safe_dump(toc))
        (self.source_directory / "index.md").write_text("# A book\n")
        for name, text in chapters.items():
            if text is not None:
                self.write_chapter(name, text)

    def write_chapter(self, name, text):
        path = self.source_directory / f"chapters/{name}.md"
        path.write_text(CHAPTER_HEADER.format(name=name) + text, "utf-8")

    def read_article(self, name):
        text = (self.output_directory / f"chapters/{name}.html").read_text("utf-8")
        return BeautifulSoup(text, "html.parser").article

    def build(self, *options, **environment):
        """Run `condmean build`, in a new process if it needs its own environment variables."""
        arguments = ["build", "--output", self.output_directory, *options]
        if environment:
            return self.run_python("-m", "condmean", *arguments, **environment)
        return self.run_command(*arguments)

    def build_with_jupyter_book(self, **environment):
        from jupyter_book.cli.main import main

        if environment:
            script = "from jupyter_book.cli.main import main; main()"
            return self.run_python("-c", script, "build", ".", **environment)
        with hide_existing_objects():
            return self._run_in_process(main, ["build", "."])

    def run_command(self, *arguments):
        """Run `condmean` with these arguments."""
        return self._run_in_process(cli.main, arguments)

    def _run_in_process(self, main, arguments):
        """Run a command's main function here, which saves importing Sphinx and numpy again."""
        with (
            chdir(self.source_directory),
            mock.patch.dict(os.environ, CONDMEAN_CACHE=str(self.cache_directory)),
            redirect_stdout(io.StringIO()) as stdout,
            redirect_stderr(io.StringIO()) as stderr,
        ):
            try:
                main([str(argument) for argument in arguments])
                exit_status = 0
            except SystemExit as exit_request:
                exit_status = exit_request.code
            finally:
                gc.unfreeze()
        self.stdout = stdout.getvalue()
        self.stderr = stderr.getvalue()
        return exit_status == 0

    def start_python(self, *arguments, **environment):
        return subprocess.Popen(
            [sys.executable, *arguments],
            cwd=self.source_directory,
            env=os.environ | {"CONDMEAN_CACHE": str(self.cache_directory)} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run_python(self, *arguments, **environment):
        process = self.start_python(*arguments, **environment)
        self.stdout, self.stderr = process.communicate()
        return process.returncode == 0


@pytest.fixture(scope="session")
def create_book(tmp_path_factory):
    def create(chapters):
        return Book(tmp_path_factory.mktemp("book"), chapters)

    return create
