from fractions import Fraction

import numpy as np
import pytest

from camcue.demo.analysis import Analysis
from camcue.demo.files import Visit
from camcue.demo.panels import changed_panels, render
from camcue.demo.plot import SIZE_PX, plot_shot
from camcue.motion.timeline import Segment, Timeline


def shot(**rates):
    return [Segment(0, second, second + 1, (), {}, rates) for second in range(2)]


def heading_deg(wedge_px):
    """Clockwise from the top of the screen."""
    x, y = wedge_px[1:].mean(axis=0) - wedge_px[0]
    return np.degrees(np.arctan2(x, -y))


@pytest.mark.parametrize(
    ("rates", "view", "depths_xy"),
    [
        ({"truck": 0.2}, "From above", (0.4, 0)),
        ({"dolly": 0.2}, "From above", (0, -0.4)),
        ({"dolly": 0.2}, "From the side", (0.4, 0)),
        ({"crane": 0.2}, "From the side", (0, -0.4)),
    ],
)
def test_travel_is_drawn_to_the_grid(rates, view, depths_xy):
    plot = plot_shot(shot(**rates))
    wedges = plot.wedges_px[view]
    assert (wedges[-1, 0] - wedges[0, 0]) / plot.grid_px * plot.grid_depths == pytest.approx(depths_xy)
    assert ((wedges > 0) & (wedges < SIZE_PX)).all()


def test_turns_and_zooms_show_in_the_wedge():
    assert heading_deg(plot_shot(shot(pan=np.radians(-15))).wedges_px["From above"][-1]) == pytest.approx(-30)
    assert heading_deg(plot_shot(shot(tilt=np.radians(10))).wedges_px["From the side"][-1]) == pytest.approx(
        70
    )
    widths = np.ptp(plot_shot(shot(zoom=0.3)).wedges_px["From above"][..., 0], axis=1)
    assert (np.diff(widths) < 0).all()


def test_names_stay_text():
    html = render("status", Analysis("<img src=x>.mp4", problems=("<b> is empty.",)))
    assert "&lt;img src=x&gt;.mp4" in html and "&lt;b&gt; is empty." in html


def test_vggt_and_unknown_seconds_are_named():
    segments = (*shot(), Segment(1, 2, 3, ("arc_cw", "crane_up"), {"arc_cw": 0.75, "crane_up": 0.75}))
    timeline = Timeline("a.mp4", "vggt", segments, Fraction(24))
    html = render("tracks", timeline, "a", {})
    assert "VGGT (non-commercial" in html and "unknown" in html and "confidence 75%" in html


def test_a_crash_does_not_leave_the_page_busy(tmp_path):
    def snapshots():
        yield Analysis("a.mp4", "Waiting for a GPU")
        raise RuntimeError("quota")

    panels = changed_panels(snapshots(), Visit(tmp_path / "a.mp4", tmp_path))
    assert "busy" in next(panels)["status"] and "busy" not in next(panels)["status"]
    with pytest.raises(RuntimeError):
        next(panels)
