"""The page's layout and events, and the one API endpoint."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from uuid import uuid4

import gradio as gr
from fastapi import Depends

from camcue.demo import limits
from camcue.demo.analysis import Analysis, Analyst
from camcue.demo.files import Visit
from camcue.demo.panels import changed_panels, render
from camcue.demo.uploads import refuse_proxying, upload_route, uploads_only
from camcue.video.decode import frames_at

_HERE = Path(__file__).parent
_BACKBONE_NAMES = {"vggt": "VGGT (non-commercial)", "tracks": "Point tracks", "student": "Student"}
_GUIDANCE_NOTE = (
    "Guided decoding holds the third column to the timeline, so it agrees by construction: that does not "
    "show that the model saw the moves. Off is the paper's prompt alone."
)
_PICK_EXAMPLE = """element.addEventListener('click', ({ target }) => {
    const button = target.closest('button');
    if (button) trigger('click', { name: button.value });
});"""
_MOTION, _WORDS = ("viewer", "path", "tracks"), ("credit", "columns", "prompts", "frames")
_POSTER_PX = 320
_DELETED = "The clip has been deleted from the server; drop it again."


def launch(
    analyst: Analyst,
    folder: Path,
    examples: Sequence[Path],
    guidance: str,
    host: str | None,
    port: int | None,
) -> gr.Blocks:
    """Start serving and return. `folder` is Gradio's cache; `guidance` is "on" or "off" to begin with."""
    page = _build(analyst, folder, {clip.stem: clip for clip in examples}, guidance)
    fonts = [gr.themes.Font(name) for name in ("Inter", "system-ui", "sans-serif")]  # none is downloaded
    theme = gr.themes.Base(primary_hue="amber", neutral_hue="zinc", font=fonts)
    page.queue(max_size=limits.MAX_WAITING, api_open=False).launch(
        server_name=host,
        server_port=port,
        prevent_thread_lock=True,
        max_file_size=f"{limits.MAX_MEGABYTES}mb",
        app_kwargs={"dependencies": [Depends(refuse_proxying)], "routes": [upload_route(folder)]},
        theme=theme,
        css_paths=_HERE / "style.css",
        js=(_HERE / "player.js").read_text(),
        footer_links=[],
        enable_monitoring=False,
        run_history=False,
        ssr_mode=False,
    )
    return page


def _build(analyst: Analyst, folder: Path, examples: dict[str, Path], guidance: str) -> gr.Blocks:
    panels: dict[str, gr.HTML] = {}

    def panel(name: str, *values: Any, **options: Any) -> gr.HTML:
        options = {"js_on_load": None, "apply_default_css": False} | options
        panels[name] = gr.HTML(render(name, *values), elem_id=name, **options)
        return panels[name]

    with gr.Blocks(title="camcue", analytics_enabled=False, fill_width=True) as page:
        with gr.Row(elem_id="top"):
            panel("masthead")
            backbone = gr.Radio(
                [(_BACKBONE_NAMES[name], name) for name in analyst.backbones],
                value=analyst.backbones[0],
                label="Backbone",
                visible=len(analyst.backbones) > 1,
                container=False,
                elem_classes="switch",
            )
        with gr.Row(elem_id="sources"):
            upload = uploads_only(gr.File(label="Clip", show_label=False, elem_id="upload"))
            posters = {name: frames_at(clip, [0], _POSTER_PX)[0][0] for name, clip in examples.items()}
            picker = panel("examples", posters, js_on_load=_PICK_EXAMPLE, visible=bool(examples))
        panel("status")
        with gr.Row(elem_id="stage"):
            panel("viewer")
            panel("path")
        panel("tracks")
        panel("credit")
        guided = gr.Radio(
            ["on", "off"],
            value=guidance,
            label="Guidance",
            info=_GUIDANCE_NOTE,
            elem_id="guidance",
            elem_classes="switch",
        )
        panel("columns")
        with gr.Accordion("The exact prompts, and the frames that the model saw", open=False, elem_id="seen"):
            panel("prompts")
            panel("frames")

        visits: dict[str | None, Visit] = {}  # by page; a `gr.State` would outlive its page by an hour
        ticket = gr.State()  # a new value starts a run
        shown = [panels[name] for name in ("status", *_MOTION, *_WORDS)]
        outputs = [ticket, upload, *shown]

        def restart(*stale: str) -> dict[Any, Any]:
            return {ticket: uuid4().hex} | {panels[name]: render(name) for name in stale}

        def take_upload(file: str, request: gr.Request) -> dict[Any, Any]:
            visits[request.session_hash] = Visit(Path(file), folder)
            return {upload: None} | restart(*_MOTION, *_WORDS)  # ready for the next drop

        def take_example(event: gr.EventData, request: gr.Request) -> dict[Any, Any]:
            visits[request.session_hash] = Visit(examples[event.name], folder)
            return restart(*_MOTION, *_WORDS)

        def take_setting(last_ticket: str | None) -> dict[Any, Any]:
            return restart(*_WORDS) if last_ticket else gr.skip()

        def leave(request: gr.Request) -> None:
            visits.pop(request.session_hash, None)

        def show(backbone: str, guidance: str, request: gr.Request) -> Iterator[dict[Any, Any]]:
            if not (visit := visits.get(request.session_hash)) or not visit.clip.exists():
                yield {panels["status"]: render("status", Analysis("", problems=(_DELETED,)))}
                return
            with closing(analyst(visit.clip, backbone, guidance == "on")) as snapshots:
                for changed in changed_panels(snapshots, visit):
                    yield {panels[name]: html for name, html in changed.items()}

        def describe(clip: str, backbone: str, guidance: str) -> Iterator[dict[str, Any]]:
            """A clip's timeline and its three descriptions, streamed; the last output is the result."""
            visit = Visit(Path(clip), folder)
            with closing(analyst(visit.clip, backbone, guidance == "on")) as snapshots:
                yield from map(_as_json, snapshots)

        limited: dict[str, Any] = {"concurrency_id": "models", "concurrency_limit": limits.MAX_VISITORS}
        quiet: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
        run = ticket.change(show, [backbone, guided], shown, trigger_mode="multiple", **limited, **quiet)
        # The browser runs an event's listeners in order, so this cancels the old run and never the new.
        gr.on([upload.upload, picker.click, backbone.input, guided.input], None, cancels=[run], **quiet)
        upload.upload(take_upload, upload, outputs, **quiet)
        picker.click(take_example, None, outputs, **quiet)
        gr.on([backbone.input, guided.input], take_setting, ticket, outputs, **quiet)
        page.unload(leave)
        gr.Button(visible=False).click(
            describe, [upload, backbone, guided], gr.JSON(visible=False), **limited
        )
    return page


def _as_json(analysis: Analysis) -> dict[str, Any]:
    written = analysis.descriptions
    return {
        "activity": analysis.activity,
        "problems": analysis.problems,
        "timeline": analysis.timeline.rows() if analysis.timeline else [],
        "descriptions": written.texts if written else {},
        "prompts": written.prompts if written else {},
        "model": analysis.model,
        "guidance": written.guidance if written else None,
        "frame_times": [float(time_s) for part in analysis.parts for time_s in part.times_s],
    }
