"""Results as HTML. Each panel is a macro in panels.html, where every value is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import imageio.v3 as iio
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from camcue.demo import limits
from camcue.demo.analysis import Analysis
from camcue.demo.files import file_url, write_downloads
from camcue.demo.plot import SIZE_PX, plot_shot
from camcue.language.faithfulness import Faithfulness, check
from camcue.motion.timeline import Span, Timeline
from camcue.video.decode import frames_at
from camcue.video.write import write_preview

_PREVIEW_PX, _STILL_PX = 854, 160

Panels = dict[str, str]  # HTML by the name of its macro


def render(panel: str, *values: Any) -> str:
    return str(getattr(_environment.get_template("panels.html").module, panel)(*values))


def changed_panels(snapshots: Iterator[Analysis], clip: Path, folder: Path) -> Iterator[Panels]:
    """For each snapshot, the panels that it changes."""
    now = Analysis(clip.name)
    try:
        for snapshot in snapshots:
            before, now = now, snapshot
            changed = {"status": render("status", now)}
            if now.parts is not before.parts:
                changed |= {"credit": render("credit", now.model), "frames": render("frames", now.parts)}
            if now.descriptions is not before.descriptions:
                changed["columns"] = render("columns", now.descriptions, now.timeline)
                changed["prompts"] = render("prompts", now.descriptions)
            yield changed
            if now.timeline and not before.timeline:
                yield from _motion_panels(now.timeline, clip, folder)
    except Exception:  # such as a spent GPU quota; Gradio shows it, and the page must not look busy
        yield {"status": render("status", replace(now, activity="", problems=("The work was cut short.",)))}
        raise


def _motion_panels(timeline: Timeline, clip: Path, folder: Path) -> Iterator[Panels]:
    """The timeline at once; then its pictures, which take another pass over the clip."""
    downloads = write_downloads(timeline, clip, folder)
    yield {"path": render("path", timeline), "tracks": render("tracks", timeline, downloads)}
    preview = downloads[".vtt"].with_name("preview.mp4")
    write_preview(clip, preview, _PREVIEW_PX)
    stills, _ = frames_at(preview, [(segment.start + segment.end) / 2 for segment in timeline], _STILL_PX)
    yield {
        "viewer": render("viewer", preview, downloads[".vtt"]),
        "tracks": render("tracks", timeline, downloads, stills),
    }


def _still(frame: np.ndarray) -> str:
    """An (H, W, 3) picture as a URL that holds it."""
    jpeg = iio.imwrite("<bytes>", frame, plugin="pillow", extension=".jpg", quality=82)
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


def _points(points_px: Iterable[Iterable[float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points_px)


def _lines(span: Span) -> int:
    """How many lines its caption takes: one for each move, and one for how the camera is held."""
    return max(len(span.labels), 1) + span.caption.count(", ")


def _runs(text: str, faithfulness: Faithfulness) -> Iterator[tuple[str, str]]:
    """The text in pieces, each with its verdict; that is empty between camera phrases."""
    verdicts = [""] * len(text)
    for phrase in faithfulness.phrases:
        verdict = {True: "agrees", False: "contradicted", None: "unchecked"}[phrase.agrees]
        verdicts[phrase.start : phrase.end] = [verdict] * (phrase.end - phrase.start)
    for verdict, pairs in groupby(zip(text, verdicts, strict=True), key=lambda pair: pair[1]):
        yield "".join(letter for letter, _ in pairs), verdict


_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.filters.update(still=_still, points=_points, lines=_lines, url=file_url)
_environment.globals.update(check=check, runs=_runs, plot_shot=plot_shot, limits=limits, SIZE_PX=SIZE_PX)
