import pytest

from condmean import plots
from condmean._runtime import runner


def test_a_slider_gives_every_frame_to_the_page_and_one_to_print():
    source = "plots.frames(lambda n: plots.bars({'': [1]}, title=f'<{n}>'), [1, 2], '\"', still=1)"
    (output,) = runner.run_cell(source, {"plots": plots}, formats=("svg", "pdf"))
    assert set(output["data"]) == {"text/plain", "text/html", "image/svg+xml", "application/pdf"}
    html = output["data"]["text/html"]
    assert 'alt="&lt;1&gt;" data-value="1">' in html and 'data-value="2" hidden>' in html
    assert 'data-label="&quot;"' in html


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.frames(lambda n: plots.path([n]), [1], "n"), "no alt text"),
        (lambda: plots.frames(plots.path, range(61), "n"), "1 to 60 frames"),
    ],
)
def test_invalid_input_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
