"""Arrays and shapes that go into a graph."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cuesta

RANDOM = np.random.default_rng(7)


def world():
    """Its short side is not a whole number of cells."""
    return cuesta.Graph((1000, 410), 9)


@pytest.mark.parametrize("arrange", [np.asarray, np.asfortranarray, lambda a: a.astype(">f8"), lambda a: a.tolist()])
def test_heights_come_back_to_the_bit_in_any_layout(engine, arrange):
    graph, heights = world(), RANDOM.normal(100, 50, (4, 9)).astype(np.float32)
    assert_array_equal(engine.evaluate(graph, graph.provide("mine", arrange(heights))), heights)


def test_an_array_is_copied_and_a_new_one_replaces_it(engine):
    graph, heights = world(), np.zeros((4, 9))
    graph.provide("mine", heights)
    heights += 5
    assert engine.evaluate(graph, "mine").max() == 0
    assert engine.evaluate(graph, graph.provide("mine", heights)).min() == 5


def test_a_result_outlives_its_engine_and_is_the_callers_to_change():
    graph, engine = world(), cuesta.Engine()
    first = engine.evaluate(graph, graph.provide("mine", [[7]]))[1:]
    first += 1
    second = engine.evaluate(graph, "mine")
    del engine
    assert (first == 8).all() and (second == 7).all()


def test_an_array_is_resampled_as_an_imported_file_is(engine, graph, tmp_path):
    heights = RANDOM.normal(500, 20, (12, 7)).astype("<f4")
    heights[5, 3] = np.nan
    heights.tofile(tmp_path / "dem_7x12.r32")
    graph.add("file", "import", path="dem_7x12.r32")
    graph.connect("scree", "height", "file")
    from_file = engine.evaluate(graph, "scree")
    graph.provide("file", heights + 100)
    assert engine.evaluate(graph, "scree").min() > from_file.min() + 90
    graph.provide("file", np.ma.masked_equal(np.nan_to_num(heights, nan=-9999), -9999))
    assert_array_equal(engine.evaluate(graph, "scree"), from_file)
    graph.provide("file", np.nan_to_num(heights, nan=-9999))
    assert_array_equal(engine.evaluate(graph, "scree"), from_file)
    graph.provide("file", heights + 100)
    graph.withdraw("file")
    assert_array_equal(engine.evaluate(graph, "scree"), from_file)


def test_colours_are_linear_and_bytes_are_srgb(engine):
    graph, light = world(), RANDOM.random((4, 9, 3), np.float32)
    assert_array_equal(engine.evaluate(graph, graph.provide("tint", light)), light)
    graph.provide("tint", np.broadcast_to(np.uint8([0, 188, 255, 7]), (4, 9, 4)))
    assert_allclose(engine.evaluate(graph, "tint")[2, 2], [0, 0.5029, 1], atol=1e-4)


def test_a_mask_in_bytes_runs_to_one(engine):
    graph = world()
    assert engine.evaluate(graph, graph.provide("m", np.full((4, 9), 51, np.uint8)))[0, 0] == np.float32(0.2)


def test_weights_add_up_and_are_exported_by_name(engine, tmp_path):
    graph, weights = world(), RANDOM.random((4, 9, 2), np.float32)
    graph.provide("splat", weights, layers=["rock", "moss"])
    assert_allclose(engine.evaluate(graph, "splat"), weights / weights.sum(axis=2, keepdims=True), atol=1e-6)
    graph.add("out", "export", {"field": "splat"}, path="{layer}.r8")
    engine.build(graph, tmp_path)
    moss = np.fromfile(tmp_path / "moss.r8", np.uint8).reshape(4, 9)
    assert_allclose(moss, 255 * weights[..., 1] / weights.sum(axis=2), atol=1)

    graph.add("made", "weights", {"rock": graph.provide("bare", weights[..., 0], type="mask")}, layers=["rock", "moss"])
    assert_allclose(engine.evaluate(graph, "made"), np.dstack([weights[..., 0], 1 - weights[..., 0]]), atol=1 / 255)


def test_a_provided_summit_is_held(engine):
    class Point:
        __geo_interface__ = {"type": "Point", "coordinates": np.array([250, 125, 640.0])}

    graph = cuesta.Graph((1000, 1000), 17)
    graph.provide_shapes("peak", Point(), role="summit")
    graph.add("held", "hold", {"height": graph.provide("flat", [[600, 600], [600, 600]]), "shapes": "peak"})
    assert engine.evaluate(graph, "held")[6, 12] == pytest.approx(640, abs=0.01)
    (feature,) = engine.shapes(graph, "peak")["features"]
    assert (feature["properties"]["role"], feature["geometry"]["coordinates"]) == ("summit", [250, 125, 640])


def test_an_import_that_is_replaced_needs_no_file(engine):
    graph = world()
    graph.provide(graph.add("dem", "import", path="absent.png"), [[7]])
    graph.check()
    assert (engine.evaluate(graph, "dem") == 7).all()
    with pytest.raises(cuesta.GraphError, match="absent.png"):
        engine.evaluate(graph, "dem.voids")


@pytest.mark.parametrize(
    ("line", "words"), [([(5e5, 5e6), (5e5, 5.1e6)], "outside"), ([(1.5, 42), (1.6, 42.1)], "degrees")]
)
def test_shapes_in_map_coordinates_are_refused(line, words):
    graph = world()
    graph.provide_shapes("s", [{"type": "LineString", "coordinates": line}], role="road")
    with pytest.raises(cuesta.GraphError, match=words):
        graph.check()


def test_a_mesh_is_seen_from_above(engine):
    graph, corners = cuesta.Graph((80, 40), 9), [(x, y, 3 + x / 10 + y / 4) for x in (-40, 40) for y in (-20, 20)]
    heights = engine.evaluate(graph, graph.provide_mesh("slope", corners, [(0, 1, 2), (3, 2, 1)]))
    assert_allclose(heights, 3 + np.linspace(-4, 4, 9) + np.linspace(5, -5, 5)[:, None], atol=1e-5)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda graph: graph.provide("a", np.zeros(5)), "shape"),
        (lambda graph: graph.provide("a", np.zeros((3, 9, 9))), "3 or 4 channels"),
        (lambda graph: graph.provide("a", [["x"]]), "real numbers"),
        (lambda graph: graph.provide("a", [[0, np.inf]]), "row 0, column 1"),
        (lambda graph: graph.provide("a", [[np.nan]]), "void everywhere"),
        (lambda graph: graph.provide("a", np.full((2, 2, 3), 200.0)), "0 to 1"),
        (lambda graph: graph.provide("a", np.zeros((2, 2, 3)), layers=["one"]), "name for each"),
        (lambda graph: graph.provide("a b!", [[0]]), "name"),
        (lambda graph: graph.provide("scree.nothing", [[0]]), "unknown output"),
        (lambda graph: graph.provide_shapes("a", {"type": "Circle"}), "GeoJSON"),
        (lambda graph: graph.provide_mesh("a", [(0, 0, 0)], [(0, 0, -1)]), "not among"),
    ],
)
def test_wrong_data_is_refused(graph, call, words):
    with pytest.raises((cuesta.GraphError, ValueError, TypeError), match=words):
        call(graph)
    assert "a" not in graph.nodes
