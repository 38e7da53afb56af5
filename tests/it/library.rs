//! The engine as a program uses it: devices, progress, cancellation and failures.

use std::sync::{Arc, Mutex};

use cuesta::{Control, Engine, EngineOptions, Error, Graph, Node, wgpu};

use crate::support::*;

fn rainy(count: u32) -> Graph {
    graph(
        [2000.0; 2],
        65,
        [("land", Node::new("noise")), ("rain", Node::new("droplets").input("height", "land").param("count", count))],
    )
}

/// A device with only wgpu's default features and limits.
pub fn plain_device() -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(
        wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        }
        .with_env(),
    );
    let options =
        wgpu::RequestAdapterOptions { power_preference: wgpu::PowerPreference::HighPerformance, ..Default::default() };
    pollster::block_on(
        pollster::block_on(instance.request_adapter(&options)).unwrap().request_device(&Default::default()),
    )
    .unwrap()
}

#[test]
fn a_callers_device_gives_the_same_land_and_its_loss_is_an_error() {
    let (device, queue) = plain_device();
    let mut engine = Engine::with_device(device.clone(), queue, EngineOptions::default()).unwrap();
    assert_eq!(read(&mut engine, &rainy(2000), "rain"), evaluate(&rainy(2000), "rain"));
    assert!(engine.report().nodes.iter().all(|row| row.gpu_ms > 0.0));
    let field = engine.evaluate(&rainy(2000), "rain").unwrap();
    assert_eq!((field.texture().width(), field.texture().format()), (65, wgpu::TextureFormat::R32Float));
    assert_mentions(&with_engine(|other| other.read(&field)).unwrap_err().to_string(), &["another engine"]);
    device.destroy();
    assert_mentions(&engine.evaluate(&rainy(3000), "rain").unwrap_err().to_string(), &["GPU"]);
    assert_mentions(&engine.read(&field).unwrap_err().to_string(), &["GPU"]);
}

#[test]
fn progress_rises_to_one_and_each_node_is_timed() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let record = seen.clone();
    let control = Control::default().on_progress(move |progress| record.lock().unwrap().push(progress.fraction));
    let graph = rainy(5000);
    with_engine(|engine| engine.evaluate_on(&graph, "rain", graph.world().grid(65), &control)).unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.len() > 10 && seen.is_sorted() && seen[0] == 0.0 && seen[seen.len() - 1] > 0.999, "{seen:?}");
    assert!(with_engine(|engine| engine.report().nodes.iter().all(|row| row.gpu_ms > 0.0)));
}

#[test]
fn a_cancelled_evaluation_keeps_what_it_finished_and_spoils_nothing() {
    let graph = rainy(40_000);
    let stop = Control::default();
    let control = stop.clone().on_progress(move |progress| {
        if progress.fraction > 0.3 {
            stop.cancel();
        }
    });
    let result = with_engine(|engine| engine.evaluate_on(&graph, "rain", graph.world().grid(65), &control));
    assert!(matches!(result, Err(Error::Cancelled)));
    let resumed = evaluate(&graph, "rain");
    assert_eq!(with_engine(|engine| ran(engine.report()).join(" ")), "rain");
    assert_eq!(resumed, evaluate_uncached(&graph, "rain", graph.world().grid(65)));
}

#[test]
fn impossible_requests_are_errors() {
    let graph = rainy(10);
    let grid = graph.world().grid(65);
    let cases = [
        ("rian", grid, "did you mean \"rain\""),
        ("rain.ware", grid, "did you mean \"wear\""),
        ("rain", grid.window([60, 0], [6, 1]), "outside"),
        ("rain", grid.window([u32::MAX, 0], [u32::MAX, 1]), "outside"),
        ("rain", grid.window([0, 0], [0, 1]), "empty"),
        ("rain", graph.world().grid(0), "resolution"),
        ("rain", graph.world().grid(262_145), "limit"),
    ];
    for (output, grid, cause) in cases {
        assert_mentions(
            &with_engine(|engine| engine.evaluate_on(&graph, output, grid, &Control::default()))
                .unwrap_err()
                .to_string(),
            &[cause],
        );
    }
}

#[test]
fn a_small_window_of_a_vast_grid_is_cheap() {
    let graph = rainy(1000);
    let window = graph.world().grid(262_145).window([131_072, 65_536], [8, 8]);
    // A borrowed engine's peak would count the idle buffers of earlier tests.
    let mut engine = new_engine(EngineOptions::default());
    let close_up = read_on(&mut engine, &graph, "rain", window);
    assert!(engine.report().peak_gpu_bytes < 1 << 20);
    assert!((close_up.at(0, 0) - evaluate(&graph, "rain").at(32, 16)).abs() < 10.0);
}
