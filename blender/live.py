"""Keeps each terrain up to date with its settings and its graph's files.

A timer compares both with those of the last update, so undo and a reopened file need no code of their own. The graph
is evaluated on another thread, which touches none of Blender's data.
"""

import functools
import json
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import bpy

import cuesta

from . import landscape, settings

IDLE_SECONDS = 0.25
BUSY_SECONDS = 0.03
# While a slider is dragged, a quick evaluation may finish, or no result would ever show. A slower one is abandoned.
PATIENCE_SECONDS = 1.0
EDITED = "The mesh was changed by hand. Update replaces those changes, and Detach keeps them."


@functools.cache
def engine() -> cuesta.Engine:
    return cuesta.Engine()


@functools.cache
def _worker() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


class Abandoned(Exception):
    pass


@dataclass
class Job:
    """An evaluation for the object with the `session_uid` `owner`, which survives undo and renaming."""

    owner: int
    request: dict[str, Any]
    started: float = field(default_factory=time.monotonic)
    fraction: float = 0.0
    is_abandoned: bool = False
    result: Future[tuple[cuesta.Scene, list[str]]] = field(init=False)

    def evaluate(self, graph: cuesta.Graph) -> tuple[cuesta.Scene, list[str]]:
        output, resolution = self.request["output"] or None, self.request["resolution"]
        scene = engine().scene(graph, output, resolution, progress=self._progress)
        return scene, engine().report.warnings

    def _progress(self, fraction: float, _node: str) -> None:
        self.fraction = fraction
        if self.is_abandoned:
            raise Abandoned


job: Job | None = None


def _stamp(path: str) -> list[int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return [status.st_mtime_ns, status.st_size]


def _request(land: bpy.types.Object, files: list[str]) -> dict[str, Any]:
    """Everything that the terrain depends on. `files` are those that its graph reads."""
    terrain = land.cuesta
    stamps = {path: _stamp(path) for path in [os.path.abspath(bpy.path.abspath(terrain.path)), *files]}
    fields = {"output": terrain.output, "resolution": terrain.resolution, "overrides": settings.overrides(terrain)}
    return fields | {"path": next(iter(stamps)), "files": stamps}


def _is_current(land: bpy.types.Object, request: dict[str, Any]) -> bool:
    return _request(land, list(request.get("files", []))) == request


def _finish(land: bpy.types.Object, request: dict[str, Any], error: str = "", warnings: str = "") -> None:
    land.cuesta.applied, land.cuesta.error, land.cuesta.warnings = json.dumps(request), error, warnings


def _start(land: bpy.types.Object) -> Job | None:
    before = _request(land, list(json.loads(land.cuesta.applied or "{}").get("files", [])))
    try:
        graph = cuesta.Graph.load(before["path"])
        settings.apply(land.cuesta, graph)
    except cuesta.Error as error:
        _finish(land, _request(land, list(before["files"])), str(error))
        return None
    request = _request(land, [str(file) for file in graph.files])
    # If the graph was saved again while it was being read, its older stamp brings another update.
    request["files"][before["path"]] = before["files"][before["path"]]
    started = Job(land.session_uid, request)
    started.result = _worker().submit(started.evaluate, graph)
    return started


def _show(land: bpy.types.Object, ended: Job) -> None:
    try:
        scene, warnings = ended.result.result()
    except Abandoned:
        return
    except cuesta.Error as error:
        # The last good terrain stays.
        _finish(land, ended.request, str(error))
        return
    _finish(land, ended.request, warnings="\n".join(warnings))
    landscape.update(land, scene)


def abandon() -> None:
    """Ends the running evaluation. Its terrain is evaluated again later."""
    global job
    if job:
        job.is_abandoned = True
        job.result.exception()
    job = None


def update_now(land: bpy.types.Object) -> None:
    """Evaluates a terrain and waits for it. A failure is left in its `error`."""
    abandon()
    if started := _start(land):
        _show(land, started)


def _follows_its_graph(land: bpy.types.Object) -> bool:
    terrain = land.cuesta
    return bool(terrain.path and terrain.is_live and land.type == "MESH" and land.is_editable and land.mode == "OBJECT")


def _step() -> None:
    global job
    lands = {land.session_uid: land for land in bpy.data.objects if _follows_its_graph(land)}
    if job and not job.result.done():
        is_slow = time.monotonic() - job.started > PATIENCE_SECONDS
        job.is_abandoned |= job.owner not in lands or (is_slow and not _is_current(lands[job.owner], job.request))
        return
    ended, job = job, None
    if ended and ended.owner in lands and not landscape.was_edited(lands[ended.owner]):
        _show(lands[ended.owner], ended)
    for land in lands.values():
        if _is_current(land, json.loads(land.cuesta.applied or "{}")):
            continue
        if landscape.was_edited(land):
            _finish(land, _request(land, list(json.loads(land.cuesta.applied or "{}").get("files", []))), EDITED)
        elif job := _start(land):
            return


def tick() -> float:
    """The timer. It returns the seconds until its next call."""
    was_busy = job is not None
    # Changing a mesh under a render would crash Blender.
    if not bpy.app.is_job_running("RENDER"):
        _step()
    if was_busy or job:
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                for region in area.regions:
                    if area.type == "VIEW_3D" and region.type == "UI":
                        region.tag_redraw()
    return BUSY_SECONDS if job else IDLE_SECONDS


def stop() -> None:
    abandon()
    _worker().shutdown()
    _worker.cache_clear()
    engine.cache_clear()
