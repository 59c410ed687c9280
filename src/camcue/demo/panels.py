"""Results as HTML. Each panel is a macro in panels.html, where every value is escaped."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from camcue.corpus.media import locate
from camcue.demo import limits
from camcue.demo.analysis import Analysis
from camcue.demo.files import Visit
from camcue.demo.plot import SIZE_PX, plot_shot
from camcue.language.faithfulness import Faithfulness, check
from camcue.motion.exports import Sequencing, write_results
from camcue.motion.timeline import Span, Timeline
from camcue.video.decode import frames_at
from camcue.video.write import jpeg_url

_STILL_PX = 160
_DOWNLOADS = {
    ".jsonl": "application/jsonl",
    ".csv": "text/csv",
    ".vtt": "text/vtt",
    ".otio": "application/otio",
}

Panels = dict[str, str]  # HTML by the name of its macro


def render(panel: str, *values: Any) -> str:
    return str(getattr(_environment.get_template("panels.html").module, panel)(*values))


def changed_panels(snapshots: Iterator[Analysis], visit: Visit) -> Iterator[Panels]:
    """For each snapshot, the panels that it changes."""
    now = Analysis(visit.clip.name)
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
                yield from _motion_panels(now.timeline, visit)
    except Exception:  # such as a spent GPU quota; Gradio shows it, and the page must not look busy
        yield {"status": render("status", replace(now, activity="", problems=("The work was cut short.",)))}
        raise


def _motion_panels(timeline: Timeline, visit: Visit) -> Iterator[Panels]:
    """The timeline at once; then its pictures, which take another pass over the clip."""
    downloads = dict(_downloads(timeline, visit.clip))
    name = Path(timeline.video).stem[:50]  # within a name's 255 bytes in any script
    yield {"path": render("path", timeline), "tracks": render("tracks", timeline, name, downloads)}
    preview = visit.preview()
    stills, _ = frames_at(preview, [(segment.start + segment.end) / 2 for segment in timeline], _STILL_PX)
    yield {
        "viewer": render("viewer", preview, downloads[".vtt"]),
        "tracks": render("tracks", timeline, name, downloads, stills),
    }


def _downloads(timeline: Timeline, clip: Path) -> Iterator[tuple[str, str]]:
    """Each format's suffix and URL. They are part of the page, so they outlive the server's files."""
    media = replace(locate(str(clip)), url=clip.name)  # the visitor's own copy, to be relinked by name
    with TemporaryDirectory() as scratch:
        for suffix, kind in _DOWNLOADS.items():
            file = Path(scratch, f"timeline{suffix}")
            write_results([timeline], file, sequencing=Sequencing(lambda _: media))
            yield suffix, f"data:{kind};base64,{b64encode(file.read_bytes()).decode()}"


def _file_url(path: Path) -> str:
    """Where Gradio serves a file of its cache, relative to the page."""
    return f"gradio_api/file={quote(path.as_posix())}"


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
_environment.filters.update(still=partial(jpeg_url, quality=82), points=_points, lines=_lines, url=_file_url)
_environment.globals.update(check=check, runs=_runs, plot_shot=plot_shot, limits=limits, SIZE_PX=SIZE_PX)
