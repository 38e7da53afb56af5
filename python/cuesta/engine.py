"""Evaluates graphs on the GPU."""

import json
import os
from collections.abc import Iterable
from typing import Literal

import numpy as np

from . import _native
from .graph import FilePath, Graph
from .results import POINT, GeoJson, Map, Picture, Points, Report, Scene, read_report, read_scene
from .simulation import Progress, Simulation


def _at(graph: Graph, resolution: int | None) -> _native.Graph:
    """The graph as `--resolution` changes it on the command line."""
    if not isinstance(graph, Graph):
        raise TypeError(f"expected a Graph, such as Graph.load(path) gives, not {graph!r}")
    if resolution is not None:
        graph = graph.copy()
        graph.set_world(resolution=resolution)
    return graph._native


class Engine:
    """Evaluates graphs on one GPU, and keeps results for the calls that follow. Keep one for as long as you can.

    While it works, other threads run, and Ctrl-C stops it. `progress` is called on the calling thread with the fraction
    that is done and the running node's name; if it raises an exception, that stops the work too. `resolution` replaces
    the world's for one call.
    """

    def __init__(
        self,
        *,
        adapter: str | None = None,
        require_gpu: bool = False,
        memory: int | None = None,
        cache: Literal["memory", "user", "off"] | os.PathLike[str] = "memory",
    ) -> None:
        """Starts the best adapter, or the best whose description contains `adapter`.

        `memory` is the most bytes of GPU memory to use. Results are cached in GPU memory. With `"user"` they are also
        kept in the folder that the command line uses, and with a `Path` in that folder.
        """
        if isinstance(cache, os.PathLike):
            self._native = _native.Engine(adapter, require_gpu, memory, "folder", os.path.abspath(cache))
        elif cache in ("memory", "user", "off"):
            self._native = _native.Engine(adapter, require_gpu, memory, cache, None)
        else:
            raise ValueError(f'cache must be "memory", "user", "off" or the Path of a folder, not {cache!r}')

    def __repr__(self) -> str:
        return f"<cuesta.Engine on {self.adapter}>"

    @property
    def adapter(self) -> str:
        """The name of the adapter in use."""
        return self._native.adapter()[0]

    @property
    def is_software(self) -> bool:
        """Whether the adapter runs on the CPU, which is far slower than a GPU."""
        return self._native.adapter()[1]

    @property
    def report(self) -> Report:
        """What the last call did."""
        return read_report(self._native.report())

    def evaluate(
        self,
        graph: Graph,
        output: str,
        resolution: int | None = None,
        *,
        window: tuple[int, int, int, int] | None = None,
        face: int = 0,
        progress: Progress | None = None,
    ) -> Map:
        """A map as a new float32 array, north row first.

        Its shape is `(rows, columns)`. A colour (in linear light), a picture or splat weights have a last axis of
        channels. `window` is `(column, row, columns, rows)`, and gives the same samples as that part of the whole.
        `face` picks one of a planet's six cube faces.
        """
        planes, has_channels = self._native.evaluate(_at(graph, resolution), output, window, face, progress)
        return np.stack([np.asarray(plane) for plane in planes], axis=-1) if has_channels else np.asarray(planes[0])

    def shapes(self, graph: Graph, output: str, *, progress: Progress | None = None) -> GeoJson:
        """An output of shapes as a GeoJSON feature collection, in metres from the world's centre."""
        shapes: GeoJson = json.loads(self._native.shapes(_at(graph, None), output, progress))
        return shapes

    def points(
        self, graph: Graph, node: str, resolution: int | None = None, *, progress: Progress | None = None
    ) -> Points:
        """The points of a `scatter` node, with the fields x, y, z, nx, ny, nz, rotation and scale."""
        points = self._native.points(_at(graph, resolution), node, progress)
        return np.frombuffer(points, POINT)

    def scene(
        self,
        graph: Graph,
        output: str | None = None,
        resolution: int | None = None,
        *,
        progress: Progress | None = None,
    ) -> Scene:
        """A height or a colour with its terrain, water, shapes and points. By default, what the editor opens with."""
        return read_scene(self._native.scene(_at(graph, resolution), output, progress), graph.world.size)

    def picture(
        self,
        graph: Graph,
        output: str | None = None,
        resolution: int | None = None,
        *,
        size: tuple[int, int] = (960, 540),
        map: bool = False,
        walk: bool = False,
        camera: tuple[float, float] | None = None,
        target: tuple[float, float] | None = None,
        distance: float | None = None,
        sun: tuple[float, float] | None = None,
        haze: float | None = None,
        latitude: float | None = None,
        longitude: float | None = None,
        altitude: float | None = None,
        progress: Progress | None = None,
    ) -> Picture:
        """The editor's view of the terrain. The options are those of `cuesta render`."""
        options = {
            "output": output,
            "size": size,
            "map": map,
            "walk": walk,
            "camera": camera,
            "target": target,
            "distance": distance,
            "sun": sun,
            "haze": haze,
            "latitude": latitude,
            "longitude": longitude,
            "altitude": altitude,
        }
        text = json.dumps(options, default=lambda value: value.tolist(), allow_nan=False)
        pixels, png = self._native.picture(_at(graph, resolution), text, progress)
        return Picture(np.frombuffer(pixels, np.uint8).reshape(size[1], size[0], 3), png)

    def build(
        self,
        graph: Graph,
        out: FilePath,
        resolution: int | None = None,
        *,
        only: str | Iterable[str] = (),
        tiles: tuple[int, int] | None = None,
        overwrite_inputs: bool = False,
        progress: Progress | None = None,
    ) -> Report:
        """Writes the graph's exports, or `only` those named, into the folder `out`, as `cuesta build` does."""
        if tiles is not None and np.shape(tiles) != (2,):
            raise ValueError(f"tiles is a pair of columns and rows, such as (4, 4), not {tiles!r}")
        names = [only] if isinstance(only, str) else list(only)
        return read_report(self._native.build(_at(graph, resolution), out, names, tiles, overwrite_inputs, progress))

    def simulate(
        self, graph: Graph, node: str, resolution: int | None = None, *, progress: Progress | None = None
    ) -> Simulation:
        """Evaluates the inputs of a time-stepped node, and returns its simulation before the first step."""
        return Simulation(self._native.simulate(_at(graph, resolution), node, progress))
