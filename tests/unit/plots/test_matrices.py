import numpy as np
import pandas as pd
import pytest

from condmean import examples, plots


def test_heatmap_rows_are_horizontal():
    ax = plots.heatmap(examples.weather())
    assert {text.get_position(): text.get_text() for text in ax.texts}[1, 0] == "1/4"


def test_a_data_frame_keeps_its_labels():
    ax = plots.heatmap(pd.DataFrame(np.eye(2), ["$a", "<b>"], ["<b>", "$a"]))
    assert [label.get_text() for label in ax.get_xticklabels()] == ["<b>", r"\$a"]


def test_a_masked_entry_is_refused():
    with pytest.raises(ValueError, match="finite"):
        plots.heatmap(np.ma.masked_equal(np.eye(2), 1))
