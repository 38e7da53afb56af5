"""Keeps each terrain up to date with its settings and its graph's files.

A timer compares both with those of the last update, so undo and a reopened file need no code of their own. The graph
is evaluated on another thread, which touches none of Blender's data.
"""

import functools
import json
import os
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy

import cuesta

from . import landscape, settings

IDLE_SECONDS = 0.25
BUSY_SECONDS = 0.03
# While a slider is dragged, a quick evaluation may finish, or no result would ever show. A slower one is abandoned.
PATIENCE_SECONDS = 1.0
EDITED = "An update would replace work that was done on the mesh by hand. Update does that, and Detach keeps the work."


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


def _last_request(land: bpy.types.Object) -> dict[str, Any]:
    request: dict[str, Any] = json.loads(land.cuesta.applied or "{}")
    return request


def _finish(land: bpy.types.Object, request: dict[str, Any], error: str = "", warnings: str = "") -> None:
    land.cuesta.applied, land.cuesta.error, land.cuesta.warnings = json.dumps(request), error, warnings


def _start(land: bpy.types.Object) -> Job | None:
    before = _request(land, list(_last_request(land).get("files", [])))
    try:
        graph = cuesta.Graph.load(before["path"])
        settings.apply(land.cuesta, graph)
    except (cuesta.Error, ValueError) as error:
        _finish(land, _request(land, list(before["files"])), str(error))
        return None
    request = _request(land, [str(file) for file in graph.files])
    # If the graph was saved again while it was being read, its older stamp brings another update.
    request["files"][before["path"]] = before["files"][before["path"]]
    started = Job(land.session_uid, request)
    started.result = _worker().submit(started.evaluate, graph)
    return started


def _part_from_linked_copies(land: bpy.types.Object) -> None:
    """Terrains share a mesh only for as long as their settings agree."""
    sharing = [other for other in bpy.data.objects if other.data == land.data and other.cuesta.path]
    if any(_request(other, []) != _request(land, []) for other in sharing):
        land.data = land.data.copy()


def _show(land: bpy.types.Object, ended: Job, *, replaces_work: bool) -> None:
    """After a failure, the last good terrain stays."""
    try:
        scene, warnings = ended.result.result()
    except Abandoned:
        return
    except cuesta.Error as error:
        return _finish(land, ended.request, str(error))
    if not replaces_work and landscape.would_lose_work(land, scene):
        return _finish(land, ended.request, EDITED)
    _part_from_linked_copies(land)
    landscape.update(land, scene)
    _finish(land, ended.request, warnings="\n".join(warnings))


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
        _show(land, started, replaces_work=True)


def _follows_its_graph(land: bpy.types.Object) -> bool:
    terrain = land.cuesta
    if not (terrain.path and terrain.is_live and land.type == "MESH" and land.is_editable):
        return False
    return all(one.mode == "OBJECT" for one in [land, *(part.child for part in terrain.parts)] if one)


@contextmanager
def _guarded(land: bpy.types.Object) -> Iterator[None]:
    """Blender drops a timer that raises an exception, and then no terrain would update again."""
    try:
        yield
    except Exception as error:
        traceback.print_exc()
        land.cuesta.is_live, land.cuesta.error = False, f"Live is off, because the update failed: {error!r}"


def _step() -> None:
    global job
    lands = {land.session_uid: land for land in bpy.data.objects if _follows_its_graph(land)}
    if job and job.owner not in lands:
        job.is_abandoned = True
    elif job:
        with _guarded(land := lands[job.owner]):
            if job.result.done():
                ended, job = job, None
                _show(land, ended, replaces_work=False)
            elif time.monotonic() - job.started > PATIENCE_SECONDS and not _is_current(land, job.request):
                job.is_abandoned = True
    if job and job.is_abandoned and job.result.done():
        job = None
    for land in lands.values():
        with _guarded(land):
            if not job and not _is_current(land, _last_request(land)):
                job = _start(land)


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
