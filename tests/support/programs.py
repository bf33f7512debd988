"""Programs and files that a test needs, and that a contributor may not have installed."""

import os
import shutil

import pytest

from tests.support.sources import ROOT


def skip_unless_in_ci(reason):
    """Skip the test for `reason`, or fail it if the variable CI is set."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def require_node_package(name):
    """Return the directory of a package of package.json, which is found as Node.js finds it."""
    for directory in [ROOT, *ROOT.parents]:
        package_directory = directory / "node_modules" / name
        if package_directory.exists():
            return package_directory
    skip_unless_in_ci(f"{name} is not installed: run `npm ci`")


@pytest.fixture(scope="session")
def require_program():
    """Return the path of the first of the named programs that is installed."""

    def find_program(*names):
        for name in names:
            if path := shutil.which(name):
                return path
        skip_unless_in_ci(f"{names[0]} is not installed")

    return find_program
