"""Turns arrays and GeoJSON-like objects into data for a graph."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, get_args, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

MapType = Literal["height", "mask", "data", "color", "channels"]


@runtime_checkable
class HasGeoInterface(Protocol):
    """A geometry, feature or table from Shapely, GeoPandas or the like."""

    @property
    def __geo_interface__(self) -> Mapping[str, Any]: ...


Shapes = Mapping[str, Any] | HasGeoInterface | Sequence[Mapping[str, Any] | HasGeoInterface]


def _floats(array: NDArray[Any], as_fraction: bool) -> NDArray[np.float32]:
    if array.dtype.kind not in "biuf":
        raise TypeError(f"a map holds real numbers, not {array.dtype}")
    with np.errstate(over="ignore"):
        floats = np.ma.filled(array.astype(np.float32), np.nan)
    # Only an image's own types count in levels. Any other whole number is itself.
    is_on_or_off = array.ndim == 2 and not (floats > 1).any()
    if as_fraction and array.dtype.kind == "u" and array.dtype.itemsize <= 2 and not is_on_or_off:
        floats /= np.iinfo(array.dtype).max
    return np.asarray(floats, np.float32)


def _planes(floats: NDArray[np.float32]) -> tuple[tuple[int, int], list[NDArray[np.float32]]]:
    channels = np.moveaxis(np.atleast_3d(floats), 2, 0)
    return (floats.shape[1], floats.shape[0]), [np.ascontiguousarray(plane) for plane in channels]


def of_array(values: ArrayLike, type: MapType | None, layers: Sequence[str] | None, replaced: str) -> _native.Data:
    """`replaced` is the declared type of the output that the data is for."""
    array = np.asanyarray(values)
    array = array[..., 0] if array.shape[2:] == (1,) and layers is None else array
    if type not in (None, *get_args(MapType)):
        raise ValueError(f"type is one of {', '.join(get_args(MapType))}, not {type!r}")
    if array.ndim not in (2, 3) or array.size == 0 or (array.ndim == 3 and not layers and array.shape[2] not in (3, 4)):
        raise ValueError(
            f"a map has the shape (rows, columns), or (rows, columns, channels) with 3 or 4 channels, not {array.shape}"
        )
    if layers is not None:
        if isinstance(layers, str) or array.shape[2:] != (len(layers),):
            raise ValueError(f"weights need a list with a name for each channel; their shape is {array.shape}")
        return _native.Data.weights(list(layers), *_planes(_floats(array, as_fraction=False)))
    if array.ndim == 3:
        chosen: str = type or ("channels" if replaced == "channels" else "color")
        array = array[..., :3] if chosen == "color" else array
    else:
        is_painted = array.dtype in (np.bool_, np.uint8) and replaced == "any"
        chosen = type or ("mask" if is_painted or replaced == "mask" else "any")
    floats = _floats(array, as_fraction=chosen in ("mask", "color", "channels"))
    if chosen in ("mask", "color", "channels") and (np.abs(floats) > 2).any():
        found = f"{np.nanmin(floats):g} to {np.nanmax(floats):g}"
        raise ValueError(f"a {chosen} map runs from 0 to 1, or is uint8 or uint16; this runs from {found}")
    if chosen == "color" and array.dtype.kind == "u":
        floats = np.where(floats <= 0.04045, floats / 12.92, ((floats + 0.055) / 1.055) ** 2.4).astype(np.float32)
    return _native.Data.map(chosen, *_planes(floats))


def _for_json(value: object) -> object:
    if isinstance(value, HasGeoInterface):
        return value.__geo_interface__
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    # Such as a date among a feature's properties.
    return str(value)


def of_shapes(shapes: Shapes, role: str | None) -> _native.Data:
    # A table marks a missing property with NaN, which JSON lacks.
    plain = json.loads(json.dumps(shapes, default=_for_json), parse_constant=lambda _: None)
    if isinstance(plain, list):
        features = [
            one if "geometry" in one else {"type": "Feature", "geometry": one, "properties": {}} for one in plain
        ]
        plain = {"type": "FeatureCollection", "features": features}
    return _native.Data.shapes(json.dumps(plain), role)


def of_mesh(graph: _native.Graph, vertices: ArrayLike, triangles: ArrayLike) -> _native.Data:
    positions, corners = np.ascontiguousarray(vertices, np.float32), np.asarray(triangles)
    if positions.shape[1:] != (3,) or corners.shape[1:] != (3,) or corners.dtype.kind not in "iu":
        raise ValueError("vertices and triangles each have the shape (count, 3), and triangles are whole numbers")
    if corners.size and not 0 <= corners.min() <= corners.max() < len(positions):
        raise ValueError(f"a triangle uses a vertex that is not among the {len(positions)} given")
    return _native.Data.mesh(graph, positions, np.ascontiguousarray(corners, np.uint32))
