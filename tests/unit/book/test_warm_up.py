"""The fork server's sample cell, whose errors no build reports."""

from condmean.book.execution import warm_up


def test_sample_cell_draws_one_figure_in_both_formats():
    [output] = warm_up.OUTPUTS
    assert set(output["data"]) == {"image/svg+xml", "application/pdf"}
