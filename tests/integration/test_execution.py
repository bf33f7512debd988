"""Running a page in a worker, and reusing its outputs only while they are current."""

import multiprocessing
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from condmean.book.execution import processes
from condmean.book.execution.dependencies import invalidate_untracked_inputs
from condmean.book.execution.scheduler import execute_notebook
from condmean.book.pages import parse_notebook

# Code that prints something about the file data.txt or module.py in the directory D.
READERS = {
    "open": "print(open(D + '/data.txt').read())",
    "descriptor": "print(os.read(os.open(os.fsencode(D + '/data.txt'), os.O_RDONLY), 9))",
    "numpy": "import numpy\nprint(numpy.loadtxt(D + '/data.txt'))",
    "copy": "import shutil, tempfile\nwith tempfile.TemporaryDirectory() as T:\n"
    "    print(open(shutil.copy2(D + '/data.txt', T)).read())",
    "thread": "from concurrent.futures import ThreadPoolExecutor as E\n"
    "print(E().submit(Path(D, 'data' + '.txt').read_text).result())",
    "import": "import module\nprint(module.VALUE)",
    "import_module": "import importlib\nprint(importlib.import_module('module').VALUE)",
}
PROBES = {
    "exists": "print(Path(D, 'data.txt').exists())",
    "isfile": "print(os.path.isfile(D + '/data.txt'))",
    "access": "print(os.access(D + '/data.txt', os.R_OK))",
    "listdir": "print(sorted(os.listdir(D)))",
    "glob": "print(list(Path(D).glob('*.txt')))",
    "open": "try: print(open(D + '/data.txt').read())\nexcept OSError: print('missing')",
    "import": "try: import module; print('found')\nexcept ImportError: print('missing')",
}


@pytest.fixture(autouse=True)
def _isolate_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("CONDMEAN_CACHE", str(tmp_path_factory.mktemp("cache")))


def run_cells(*sources, directory=None):
    text = "".join(f"```{{code-cell}}\n{source}\n```\n" for source in sources)
    return execute_notebook(parse_notebook(text, Path("page.md")), ["svg"], directory)


def run_in(directory, code, in_kernel=False):
    """Return what the code prints, and whether that came from the cache."""
    setup = f"import os, sys\nfrom pathlib import Path\nD = {str(directory)!r}\nsys.path.append(D)"
    result = run_cells(setup, code, directory=str(directory) if in_kernel else None)
    assert result.errors == []
    return result.notebook.cells[1].outputs[0].text, result.seconds == 0


def write_inputs(directory, value):
    """Write files whose size and date do not depend on the value."""
    for name, text in {"data.txt": value, "module.py": f"VALUE = {value}"}.items():
        (directory / name).write_text(text)
        os.utime(directory / name, (10**9, 10**9))


@pytest.mark.parametrize("code", READERS.values(), ids=READERS)
def test_changed_file_invalidates_the_outputs(tmp_path, code):
    write_inputs(tmp_path, "1")
    old_output, _ = run_in(tmp_path, code)
    assert run_in(tmp_path, code) == (old_output, True)
    write_inputs(tmp_path, "2")
    assert run_in(tmp_path, code) == (old_output.replace("1", "2"), False)


@pytest.mark.parametrize("code", PROBES.values(), ids=PROBES)
def test_created_or_deleted_file_invalidates_the_outputs(tmp_path, code):
    output_without_files, _ = run_in(tmp_path, code)
    assert run_in(tmp_path, code) == (output_without_files, True)
    write_inputs(tmp_path, "1")
    assert run_in(tmp_path, code)[0] != output_without_files
    for path in tmp_path.iterdir():
        path.unlink()
    assert run_in(tmp_path, code) == (output_without_files, False)


def test_file_opened_by_compiled_code_invalidates_the_outputs(tmp_path):
    code = "import sqlite3\ndatabase = sqlite3.connect(D + '/a.db')\n"
    code += "print(database.execute('pragma user_version').fetchall())"
    for value in (1, 2):
        with closing(sqlite3.connect(tmp_path / "a.db")) as database:
            database.execute(f"pragma user_version = {value}")
        assert run_in(tmp_path, code) == (f"[({value},)]\n", False)


def test_unrelated_and_self_written_files_keep_the_outputs(tmp_path):
    write_inputs(tmp_path, "1")
    code = "import module\nP = Path(D, 'out' + '.txt')\nP.write_text('x')\nprint(P.read_text())"
    run_in(tmp_path, code)
    (tmp_path / "notes.txt").touch()
    assert run_in(tmp_path, code) == ("x\n", True)


def test_file_or_module_that_a_kernel_read_invalidates_the_outputs(tmp_path):
    code = "import module\nprint(module.VALUE, open('data' + '.txt').read())"
    write_inputs(tmp_path, "1")
    run_in(tmp_path, code, in_kernel=True)
    assert run_in(tmp_path, code, in_kernel=True) == ("1 1\n", True)
    (tmp_path / "data.txt").write_text("2")
    assert run_in(tmp_path, code, in_kernel=True) == ("1 2\n", False)
    (tmp_path / "module.py").write_text("VALUE = 3")
    assert run_in(tmp_path, code, in_kernel=True) == ("3 2\n", False)


@pytest.mark.parametrize(
    ("code", "in_kernel"), [("print(os.system('exit 0'))", False), ("!echo 0", True)]
)
def test_page_that_starts_a_process_runs_in_every_build(tmp_path, code, in_kernel):
    run_in(tmp_path, code, in_kernel)
    invalidate_untracked_inputs()
    output, is_cached = run_in(tmp_path, code, in_kernel)
    assert (output.strip(), is_cached) == ("0", False)


def test_damaged_cache_entry_is_replaced(tmp_path):
    run_in(tmp_path, "print(1)")
    [entry] = Path(os.environ["CONDMEAN_CACHE"]).glob("outputs/*")
    entry.write_text("[[")
    assert run_in(tmp_path, "print(1)") == ("1\n", False)


def test_every_independent_error_is_reported_and_not_cached():
    for _ in range(2):
        result = run_cells("x = 1 / 0", "y = x + 1", "print(y)", "[][0]", "misspelt")
        assert [error.line for error in result.errors] == [2, 11, 14]


def test_crashed_worker_is_reported_at_its_cell():
    [error] = run_cells("1", "import os; os._exit(3)", "2").errors
    assert error.line == 5
    assert "crashed with exit code 3" in error.message


def test_closed_pipe_is_reported_as_on_windows():
    receiver, _ = multiprocessing.Pipe()
    process = mock.Mock(sentinel=receiver, exitcode=5)
    with (
        mock.patch.object(processes, "wait", side_effect=BrokenPipeError),
        pytest.raises(processes.WorkerError, match="exit code 5"),
    ):
        processes._receive_result(receiver, process)


def test_endless_cell_times_out(monkeypatch):
    monkeypatch.setattr(processes, "CELL_TIMEOUT_SECONDS", 0.01)
    [error] = run_cells("while True: pass").errors
    assert "did not finish" in error.message


def test_thread_left_by_a_cell_does_not_block_the_build():
    code = "import threading\nthreading.Thread(target=threading.Event().wait).start()"
    assert run_cells(code).errors == []
