"""Where Gradio's handling of files is not what a public page needs."""

import shutil
from pathlib import Path

import gradio as gr
from fastapi import HTTPException, Request
from fastapi.routing import APIRoute
from gradio.route_utils import API_PREFIX, upload_fn
from gradio.routes import file_upload_statuses
from starlette.formparsers import MultiPartException

from camcue.demo.files import new_entry
from camcue.demo.limits import MAX_MEGABYTES


def upload_route(folder: Path) -> APIRoute:
    """Gives each upload a folder. Gradio's would share equal files, so that no visitor's could be deleted."""

    async def upload(request: Request, upload_id: str | None = None) -> list[str]:
        own, progress = new_entry(folder), file_upload_statuses if upload_id else None
        try:
            paths, *_ = await upload_fn(
                request, own, MAX_MEGABYTES << 20, upload_id, upload_progress=progress
            )
        except BaseException as error:  # too large, or broken off
            shutil.rmtree(own, ignore_errors=True)
            if isinstance(error, MultiPartException):
                raise HTTPException(413 if "size" in error.message else 400, error.message) from error
            raise
        return paths

    return APIRoute(f"{API_PREFIX}/upload", upload, methods=["POST"])


def uploads_only(field: gr.File) -> gr.File:
    """Gradio would download a link given in place of a file, and leave an empty file for each request."""

    async def accept(url_or_file_path: str | Path | None) -> str:
        if not Path(url_or_file_path or "").is_file():  # Gradio has checked that a path is in its cache
            raise gr.Error("Upload the clip itself; links are not fetched.", print_exception=False)
        return str(url_or_file_path)

    def path_of(payload: gr.FileData | None) -> str:
        if payload is None:
            raise gr.Error("Upload a clip.", print_exception=False)
        return payload.path

    field.async_move_resource_to_block_cache = accept  # type: ignore[method-assign]
    field.preprocess = path_of  # type: ignore[method-assign, assignment]
    return field


def refuse_proxying(request: Request) -> None:
    """Gradio's file route would also fetch any address for a visitor."""
    if "://" in request.path_params.get("path_or_url", ""):
        raise HTTPException(403, "Links are not fetched.")
