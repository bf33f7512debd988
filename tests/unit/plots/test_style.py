import subprocess
import sys
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb

from condmean import plots
from condmean._runtime import runner


def test_importing_plots_does_not_import_matplotlib():
    code = "import sys; from condmean import plots; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_style_does_not_change_global_settings():
    pyplot.figure()  # the first figure settles the backend
    before = dict(matplotlib.rcParams)
    svg = runner.encode_figure(plots.lines({"a": [1, 2], "b": [2, 1]}).figure, "svg")
    assert dict(matplotlib.rcParams) == before
    assert plots.BLUE in svg and plots.ORANGE in svg
    assert "DejaVu" not in svg and "#ffffff" not in svg


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
XYZ = np.array([[0.412, 0.358, 0.180], [0.213, 0.715, 0.072], [0.019, 0.119, 0.950]])


def convert_to_linear_rgb(rgb):
    return np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)


def convert_to_lab(light):
    x, y, z = np.cbrt(XYZ @ np.clip(light, 0, 1) / XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION)
@pytest.mark.parametrize("background", ["#fffefb", "#17191d"])
def test_colours_contrast_with_each_other_and_the_background(vision, background):
    rgb = np.array([to_rgb(colour) for colour in plots.COLOURS[:5]])
    if background == "#17191d":  # CSS's invert(1) hue-rotate(180deg)
        rgb = np.clip(2 * ((1 - rgb) @ XYZ[1])[:, None] - (1 - rgb), 0, 1)
    seen = [convert_to_lab(VISION[vision] @ light) for light in convert_to_linear_rgb(rgb)]
    assert min(np.linalg.norm(one - other) for one, other in combinations(seen, 2)) > 15
    ratio = (convert_to_linear_rgb(rgb) @ XYZ[1] + 0.05) / (
        convert_to_linear_rgb(np.array(to_rgb(background))) @ XYZ[1] + 0.05
    )
    assert np.maximum(ratio, 1 / ratio).min() > 3


@pytest.mark.parametrize("layout", ["constrained", "tight", None])
def test_captured_figure_keeps_its_layout_engine(layout):
    namespace = {"layout": layout}
    source = """
from matplotlib import pyplot
figure, ax = pyplot.subplots(layout=layout)
figure.colorbar(ax.imshow([[0, 1]]))
engine = figure.get_layout_engine()
"""
    [output] = runner.run_cell(source, namespace, formats=["svg", "pdf"])
    assert set(output["data"]) == {"image/svg+xml", "application/pdf"}
    assert namespace["figure"].get_layout_engine() is namespace["engine"]
