"""What an engine returns, apart from plain arrays."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .graph import FilePath

Map: TypeAlias = NDArray[np.float32]
Points: TypeAlias = NDArray[np.void]
GeoJson: TypeAlias = dict[str, Any]

POINT = np.dtype([(name, np.float64) for name in ("x", "y", "z", "nx", "ny", "nz", "rotation", "scale")])


@dataclass(frozen=True)
class Ledger:
    """A simulation's material in whole units of `unit_m3` cubic metres: `before + added == after + left`."""

    before: int
    added: int
    after: int
    left: int
    unit_m3: float


@dataclass(frozen=True)
class NodeReport:
    """What one node did at one resolution."""

    name: str
    kind: str
    resolution: int
    status: Literal["ran", "cached"]
    gpu_ms: float
    ledger: Ledger | None = None
    water_ledger: Ledger | None = None


@dataclass(frozen=True)
class Report:
    """What an evaluation or a build did. It has the fields of `cuesta build --report`."""

    adapter: str
    seconds: float
    peak_gpu_bytes: int
    files: list[Path]
    nodes: list[NodeReport] = field(repr=False)
    warnings: list[str]
    notes: list[str]


def read_report(text: str) -> Report:
    fields = json.loads(text)
    for row in fields["nodes"]:
        row.update({name: Ledger(**row[name]) for name in ("ledger", "water_ledger") if name in row})
    fields.update(files=[Path(file) for file in fields["files"]], nodes=[NodeReport(**row) for row in fields["nodes"]])
    return Report(**fields)


@dataclass(frozen=True, eq=False)
class Picture:
    """A rendered picture, which a notebook shows. `pixels` has the shape `(height, width, 3)`, in sRGB."""

    pixels: NDArray[np.uint8] = field(repr=False)
    png: bytes = field(repr=False)

    def save(self, path: FilePath) -> None:
        """Writes the picture to a `.png` file."""
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"a picture is saved as a PNG, so its name must end in .png: {path}")
        Path(path).write_bytes(self.png)

    def _repr_png_(self) -> bytes:
        return self.png


@dataclass(frozen=True, eq=False)
class Scatter:
    """The points of a `scatter` node. `height` is that of its model at scale 1, and `conifers` their share of trees."""

    model: Literal["trees", "bushes", "rocks", "none"]
    conifers: float
    height: float
    points: Points = field(repr=False)


@dataclass(frozen=True, eq=False)
class Scene:
    """What the editor's view shows of a flat world, as data.

    The maps' samples are `cell` metres apart, from the north-west corner of a world of `size` metres. `colors` is in
    linear light, and `water_depths` has the rivers and lakes above `heights`.
    """

    size: tuple[float, float]
    cell: float
    heights: Map = field(repr=False)
    colors: Map | None = field(repr=False)
    water_depths: Map | None = field(repr=False)
    sea_level: float | None
    shapes: GeoJson = field(repr=False)
    scatters: dict[str, Scatter]


def read_scene(fields: dict[str, Any], world_size: tuple[float, float]) -> Scene:
    colors, depths = fields["colors"], fields["water_depths"]
    return Scene(
        size=world_size,
        cell=fields["cell"],
        heights=np.asarray(fields["heights"]),
        colors=None if colors is None else np.stack(colors, axis=-1),
        water_depths=None if depths is None else np.asarray(depths),
        sea_level=fields["sea_level"],
        shapes=json.loads(fields["shapes"]),
        scatters={
            name: Scatter(model, conifers, height, np.frombuffer(points, POINT))
            for name, model, conifers, height, points in fields["scatters"]
        },
    )
