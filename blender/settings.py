"""Mirrors a graph's parameters in Blender. Those that the user changes override the graph; the others follow it."""

import json
from collections.abc import Iterator
from typing import Any

import bpy

import cuesta

# The world's seed. No node or parameter can have this name.
SEED = "world seed"
LARGEST_INT = 2**31 - 1
# Curves, strokes, gradients and files need Cuesta's own editor.
SHOWN_TYPES = {"number", "integer", "seed", "bool", "choice", "point", "range", "color"}


def value_of(setting: bpy.types.PropertyGroup) -> Any:  # noqa: ANN401
    """The value as the graph takes it."""
    value = setting["value"]
    if setting.is_auto:
        return "auto"
    match setting.type:
        case "choice":
            # A script may have set the choice by name.
            return value if isinstance(value, str) else json.loads(setting.choices)[value]
        case "color":
            return "#" + "".join(f"{round(255 * min(max(channel, 0), 1)):02x}" for channel in value)
        case "point" | "range":
            return list(value)
    return value


def overrides(terrain: bpy.types.PropertyGroup) -> dict[str, Any]:
    return {setting.name: value_of(setting) for setting in terrain.settings if is_changed(setting)}


def is_changed(setting: bpy.types.PropertyGroup) -> bool:
    return bool(json.dumps(value_of(setting)) != setting.own)


def show(setting: bpy.types.PropertyGroup, value: Any) -> None:  # noqa: ANN401
    """The reverse of `value_of`."""
    setting.is_auto = setting.allows_auto and value == "auto"
    if setting.is_auto:
        return
    match setting.type:
        case "choice":
            setting["value"] = json.loads(setting.choices).index(value)
        case "color":
            setting["value"] = [channel / 255 for channel in bytes.fromhex(value[1:])]
        case "point" | "range":
            setting["value"] = [float(number) for number in value]
        case "integer" | "seed":
            setting["value"] = min(int(value), LARGEST_INT)
        case "bool":
            setting["value"] = bool(value)
        case _:
            setting["value"] = float(value)


def _declare(setting: bpy.types.PropertyGroup, param: cuesta.Param) -> None:
    """Gives the setting the parameter's type, range and help, and a value to start from."""
    setting.label = param.name.replace("_", " ").capitalize() + (f" ({param.unit})" if param.unit else "")
    setting.type, setting.choices = param.type, json.dumps(param.choices)
    setting.allows_auto = param.default == "auto" and param.type != "choice"
    low, high = param.limits or (0 if param.type == "seed" else -LARGEST_INT, LARGEST_INT)
    soft_low, soft_high = param.range or (low, high)
    middle = (soft_low + soft_high) / 2
    starts = {"choice": next(iter(param.choices), ""), "color": "#808080", "range": (soft_low, soft_high)}
    setting.pop("value", None)
    show(setting, (starts | {"point": (middle, middle)}).get(param.type, middle))
    details: dict[str, Any] = {"min": low, "max": high, "soft_min": soft_low, "soft_max": soft_high}
    if param.type in ("integer", "seed"):
        details = {name: int(min(max(end, -LARGEST_INT), LARGEST_INT)) for name, end in details.items()}
    elif param.type == "choice":
        details = {"items": [(choice, choice.replace("_", " ").capitalize(), "") for choice in param.choices]}
    elif param.type == "color":
        details = {"subtype": "COLOR_GAMMA", "min": 0, "max": 1}
    elif param.type == "bool":
        details = {}
    else:
        # A step is in hundredths, for each pixel of a drag.
        span = soft_high - soft_low if param.range else 10
        details |= {"step": span / 6, "precision": 1 if span > 50 else 3}
    setting.id_properties_ui("value").update(description=param.help, **details)


def _parameters(graph: cuesta.Graph) -> Iterator[tuple[str, str, cuesta.Param]]:
    """The name, node and declaration of each parameter. Any that decides other defaults comes before them."""
    yield SEED, "", cuesta.Param("seed", "seed", "", 0, None, None, [], "Changes every random pattern in the world")
    yield from ((name, "", param) for name, param in graph.parameters.items())
    for name, node in graph.nodes.items():
        kind = graph.kind(name)
        if not (kind.outputs or node.kind == "scatter"):
            continue
        for param in sorted(kind.params.values(), key=lambda param: param.name != "preset"):
            if not str(node.params.get(param.name)).startswith("$"):
                yield f"{name}.{param.name}", name, param


def apply(terrain: bpy.types.PropertyGroup, graph: cuesta.Graph) -> None:
    """Brings the settings up to date with `graph`, and sets those that override it. If this fails, none is lost."""
    changed, kept = overrides(terrain), []
    for name, node, param in _parameters(graph):
        if param.type not in SHOWN_TYPES:
            continue
        own = graph.world.seed if name == SEED else graph.get(name)
        if own is None:
            continue
        setting = terrain.settings.get(name) or terrain.settings.add()
        setting.name, setting.node, setting.is_unused = name, node, False
        # Blender holds on to a property while its slider is dragged, so it is replaced only if it must be.
        if setting.get("declared") != repr(param):
            _declare(setting, param)
            setting["declared"] = repr(param)
        _follow(setting, own, changed.get(name))
        if is_changed(setting) and name == SEED:
            graph.set_world(seed=value_of(setting))
        elif is_changed(setting):
            graph.set(name, value_of(setting))
        kept.append(name)
    for index in reversed(range(len(terrain.settings))):
        setting = terrain.settings[index]
        setting.is_unused = setting.name not in kept
        if setting.is_unused and not is_changed(setting):
            terrain.settings.remove(index)
    for index, name in enumerate(kept):
        terrain.settings.move(terrain.settings.find(name), index)


def _follow(setting: bpy.types.PropertyGroup, own: object, override: object) -> None:
    """A value that no longer fits its parameter is passed over. If it is the graph's own, the evaluation reports it."""
    for value in (own, override):
        try:
            if value is not None:
                show(setting, value)
        except (TypeError, ValueError):
            pass
        if value is own:
            setting.own = json.dumps(value_of(setting))
