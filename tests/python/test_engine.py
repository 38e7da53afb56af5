import json
import signal
import threading
import time
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cuesta


def test_every_result_has_the_command_lines_bytes(engine, graph, file, command, tmp_path):
    command("build", file, "--out", "cli", "--no-cache", "--resolution", 41, "--set", "relief=450")
    graph.set("relief", 450)
    heights = engine.evaluate(graph, "scree", resolution=41)
    assert (heights.dtype, heights.shape, heights.flags.writeable) == (np.float32, (21, 41), True)
    assert heights.tobytes() == (tmp_path / "cli/h.r32").read_bytes()
    assert engine.shapes(graph, "plan.shapes") == json.loads((tmp_path / "cli/shapes.geojson").read_text())
    points, table = (
        engine.points(graph, "trees", 41),
        np.genfromtxt(tmp_path / "cli/points.csv", delimiter=",", names=True),
    )
    assert points.dtype == table.dtype and len(points) > 50
    assert_allclose(points.tolist(), table.tolist(), atol=0.051)

    report = engine.build(graph, tmp_path / "py", 41)
    assert {path.name: path.read_bytes() for path in report.files} == {
        path.name: path.read_bytes() for path in (tmp_path / "cli").iterdir()
    }
    assert graph.world.resolution == 33


def test_a_window_is_that_part_of_the_whole_and_a_second_call_is_cached(engine, graph):
    window = cuesta.Engine(cache="off").evaluate(graph, "tint", 65, window=(40, 3, 25, 7))
    assert_array_equal(window, engine.evaluate(graph, "tint", 65)[3:10, 40:])
    engine.evaluate(graph, "tint", 65)
    assert {row.status for row in engine.report.nodes} == {"cached"}
    for wrong in [(60, 0, 6, 1), (0, 0, 0, 1), (2**32 - 1, 0, 2, 1)]:
        with pytest.raises(ValueError, match="65 columns and 33 rows"):
            engine.evaluate(graph, "tint", 65, window=wrong)
    with pytest.raises(cuesta.GraphError, match="resolution"):
        engine.evaluate(graph, "land", 0)


def test_a_planets_faces_meet(engine):
    graph = cuesta.Graph(resolution=17, radius=20_000)
    graph.add("land", "noise")
    first, second = (engine.evaluate(graph, "land", face=face) for face in (0, 1))
    assert_array_equal(first[:, -1], second[:, 0])
    assert np.ptp(first - second) > 1


def test_a_build_does_not_replace_its_input(engine, graph, tmp_path):
    np.zeros((17, 33), np.float32).tofile(tmp_path / "h.r32")
    graph.add("land", "import", path="h.r32", size=(33, 17))
    with pytest.raises(cuesta.GraphError, match="overwrite_inputs=True") as raised:
        engine.build(graph, tmp_path, only="heights")
    assert raised.value.faults[0].kind == "overwrites_input"


def test_the_command_lines_warnings_are_python_warnings(engine, graph, tmp_path):
    np.arange(17 * 33, dtype=np.uint32).astype(np.uint8).tofile(tmp_path / "coarse_33x17.r8")
    graph.add("land", "import", path="coarse_33x17.r8")
    with pytest.warns(cuesta.TerrainWarning, match="only 8 bits") as caught:
        engine.evaluate(graph, "land")
    assert caught[0].filename == __file__


def test_a_scene_has_the_land_under_its_colours(engine, graph):
    scene = engine.scene(graph, "tint")
    assert_array_equal(scene.heights, engine.evaluate(graph, "land"))
    assert_array_equal(scene.colors, engine.evaluate(graph, "tint"))
    assert_array_equal(scene.scatters["trees"].points, engine.points(graph, "trees"))
    assert (scene.cell, scene.sea_level) == (62.5, 40)
    with pytest.warns(cuesta.TerrainWarning, match='"trees" is left out'):
        assert not engine.scene(graph, "scree").scatters


def test_a_picture_shows_in_a_notebook(engine, graph):
    graph.provide("tint", np.uint8([[[255, 0, 0]], [[0, 0, 255]]]))
    picture = engine.picture(graph, "tint", size=(64, 32), map=True)
    north, south = picture.pixels[6, 32].astype(int), picture.pixels[25, 32].astype(int)
    assert north[0] > north[2] and south[2] > south[0]
    png = picture._repr_png_()
    assert png[12:24] == b"IHDR" + (64).to_bytes(4) + (32).to_bytes(4) and png[29:33] == zlib.crc32(
        png[12:29]
    ).to_bytes(4)
    with pytest.raises(cuesta.GraphError, match="haze"):
        engine.picture(graph, haze=3)


@pytest.fixture
def flood(graph):
    graph.add("flood", "water", {"height": "land"}, sea_level=-100)
    return graph


def test_stepping_gives_what_the_node_gives(engine, flood):
    simulation = engine.simulate(flood, "flood")
    simulation.step(2)
    simulation.step(3)
    flood.set("flood.steps", simulation.steps)
    assert_array_equal(simulation.field("depth"), engine.evaluate(flood, "flood.depth"))
    flood.set("flood.rain", 0)
    simulation = engine.simulate(flood, "flood")
    simulation.add_source((0, 0), 5000)
    simulation.step(16)
    ledger = simulation.water_ledger()
    assert ledger.added * ledger.unit_m3 == pytest.approx(16 * 5000 * simulation.step_seconds, rel=0.05)
    assert ledger.before + ledger.added == ledger.after + ledger.left
    assert simulation.remove_source((0, 0), 5000)


def test_ctrl_c_stops_long_work_while_other_threads_run(engine, flood):
    flood.set("flood.duration", 5e7)
    # A process that a shell starts in the background ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    is_running, reports = threading.Event(), []

    def progress(fraction, node):
        reports.append(fraction)
        assert len(reports) < 2000, "it does not stop"
        if node == "flood" and len(reports) > 3:
            is_running.set()

    def press_ctrl_c():
        is_running.wait(120)
        reports.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        engine.evaluate(flood, "flood", progress=progress)
    assert time.monotonic() - max(reports) < 30
    assert reports[:3] == sorted(reports[:3])
    assert np.ptp(engine.evaluate(flood, "land")) > 0


def test_an_exception_from_progress_cancels_a_build_and_leaves_no_file(engine, flood, tmp_path):
    flood.set("flood.duration", 5e7)
    flood.connect("heights", "field", "flood")
    with pytest.raises(ZeroDivisionError):
        engine.build(flood, tmp_path / "out", progress=lambda *_: 1 / 0)
    assert not list((tmp_path / "out").iterdir())
