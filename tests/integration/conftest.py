"""Fixtures of the tests that build small books."""

from unittest import mock

import pytest

from condmean.book.build import site


@pytest.fixture
def skip_tex():
    """Return a context in which `--pdf` writes the LaTeX file, but reuses the previous PDF."""
    return mock.patch.object(site, "typeset_pdf", lambda directory: directory / "book.pdf")
