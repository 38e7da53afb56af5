//! Default and shared memory budgets, made as small as the grids are.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::{BuildOptions, Node, World};

/// One field of the graphs below.
const FIELD_BYTES: u64 = 4 * 129 * 129;

struct Device(wgpu::Device, wgpu::Queue);

impl Device {
    fn new() -> Self {
        let (device, queue) = gpu::Choice::default().open().unwrap().value;
        Self(device, queue)
    }

    fn engine(&self, budget: &Budget, weight: u64) -> Engine {
        Engine::sharing(self.0.clone(), self.1.clone(), Cache::Memory, budget, weight).unwrap()
    }
}

fn budget(fields: u64, is_strict: bool) -> Budget {
    Budget::new(Limit { bytes: fields * FIELD_BYTES, is_strict })
}

fn noise(seed: u64) -> Graph {
    let mut graph = Graph::new(World { seed, ..World::new([1000.0; 2], 129) });
    graph.add("land", Node::new("noise").param("wavelength", 400).param("octaves", 2));
    graph
}

fn heights(engine: &mut Engine, graph: &Graph) -> Result<Vec<f32>> {
    let field = engine.evaluate(graph, "land")?;
    engine.read(&field)
}

#[test]
fn an_engine_on_any_device_has_a_default_budget() {
    let Started { candidate, value: (device, queue), .. } = gpu::Choice::default().open().unwrap();
    for engine in [Engine::new(EngineOptions::default()), Engine::with_device(device, queue, EngineOptions::default())]
    {
        let share = engine.unwrap().gpu.share;
        assert_eq!((share.bytes(), share.strict_limit()), (candidate.default_budget(), None));
    }
}

#[test]
fn a_default_budget_holds_when_it_can_and_never_refuses_or_changes_a_build() {
    let mut graph = noise(1);
    (graph.world_mut().block, graph.world_mut().block_margin) = (32, 8);
    graph.add("slid", Node::new("thermal").input("height", "land").param("reach", 100).param("sweeps", 2));
    graph.add("out", Node::new("export").input("field", "slid").param("path", "h.r32"));
    let (device, folder) = (Device::new(), tempfile::tempdir().unwrap());
    let build = |engine: &mut Engine| {
        let report = engine.build(&graph, &BuildOptions::new(folder.path()), &Control::default())?;
        Ok::<_, Error>((std::fs::read(folder.path().join("h.r32")).unwrap(), report.peak_gpu_bytes))
    };
    let (expected, unlimited_peak) = build(&mut device.engine(&budget(10_000, false), 1)).unwrap();

    let fields = unlimited_peak / FIELD_BYTES / 2;
    let (built, peak) = build(&mut device.engine(&budget(fields, false), 1)).unwrap();
    assert!(built == expected && peak <= fields * FIELD_BYTES, "{peak} of {unlimited_peak}");

    let refused = build(&mut device.engine(&budget(1, true), 1)).unwrap_err();
    assert!(
        matches!(refused.kind(), Some(crate::FaultKind::OverBudget { needed_bytes }) if needed_bytes > FIELD_BYTES)
    );
    let mut engine = device.engine(&budget(1, false), 1);
    let (built, peak) = build(&mut engine).unwrap();
    assert!(built == expected && peak > FIELD_BYTES && peak < unlimited_peak / 2, "{peak} of {unlimited_peak}");

    // A file stands where the temporary files would go.
    Caches::lock(&engine.caches, &engine.gpu.share).spill_store.get_mut().folder =
        Some(folder.path().join("h.r32.json"));
    assert!(build(&mut engine).unwrap().0 == expected);
}

#[test]
fn a_build_takes_memory_from_an_idle_preview_and_gives_it_back() {
    let (device, budget) = (Device::new(), budget(12, true));
    let mut preview = device.engine(&budget, 1);
    let fill = |engine: &mut Engine| (0..14).for_each(|seed| drop(engine.evaluate(&noise(seed), "land").unwrap()));
    fill(&mut preview);
    assert!(preview.gpu.pool.bytes() > 10 * FIELD_BYTES);

    // Fields in use cannot be evicted, so the build must get all this room, which is more than its share.
    let mut build = device.engine(&budget, 3);
    let fields: Vec<_> = (0..10).map(|seed| build.evaluate(&noise(seed), "land").unwrap()).collect();
    assert!(preview.gpu.pool.bytes() + build.gpu.pool.bytes() <= 12 * FIELD_BYTES);
    let shown = preview.evaluate(&noise(20), "land").unwrap();
    let refused = preview.evaluate(&noise(21), "land").unwrap_err();
    assert!(matches!(refused.kind(), Some(crate::FaultKind::OverBudget { .. })));

    drop((fields, build, shown));
    fill(&mut preview);
    assert!(preview.gpu.pool.bytes() > 10 * FIELD_BYTES);
}

#[test]
fn three_engines_at_once_stay_within_one_budget_and_give_the_same_values() {
    let device = Device::new();
    let mut alone = device.engine(&budget(100, true), 1);
    let expected: Vec<_> = (0..20).map(|seed| heights(&mut alone, &noise(seed)).unwrap()).collect();
    for is_strict in [true, false] {
        let (budget, start, is_done) = (budget(8, is_strict), Barrier::new(3), AtomicBool::new(false));
        let mut engines = vec![device.engine(&budget, 1)];
        (20..30).for_each(|seed| drop(heights(&mut engines[0], &noise(seed)).unwrap()));
        engines.extend([device.engine(&budget, 3), device.engine(&budget, 3)]);
        std::thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let mut most = 0;
                while !is_done.load(Ordering::Relaxed) {
                    most = most.max(budget.held_bytes());
                    std::thread::sleep(std::time::Duration::from_micros(200));
                }
                most
            });
            let work = |engine: &mut Engine| {
                start.wait();
                (0..20).map(|seed| heights(engine, &noise(seed))).collect::<Result<Vec<_>>>()
            };
            let workers: Vec<_> = engines.iter_mut().map(|engine| scope.spawn(move || work(engine))).collect();
            let results: Vec<_> = workers.into_iter().map(|worker| worker.join()).collect();
            is_done.store(true, Ordering::Relaxed);
            assert!(results.into_iter().all(|result| result.unwrap().unwrap() == expected));
            let most = watcher.join().unwrap();
            assert!((5 * FIELD_BYTES..=8 * FIELD_BYTES).contains(&most), "{most} bytes, strict: {is_strict}");
        });
    }
}

#[test]
fn two_engines_that_wait_for_each_other_end_with_the_newer_served() {
    let (device, budget, both_are_busy) = (Device::new(), budget(6, true), Barrier::new(2));
    let grid = noise(0).world().grid(129);
    let take_five = |engine: &mut Engine| {
        engine.record(&Control::default(), |recorder| {
            let mut fields = (0..3).map(|_| recorder.field(grid)).collect::<Result<Vec<_>>>()?;
            both_are_busy.wait();
            fields.extend([recorder.field(grid)?, recorder.field(grid)?]);
            Ok(fields.len())
        })
    };
    let (mut preview, mut build) = (device.engine(&budget, 1), device.engine(&budget, 3));
    std::thread::scope(|scope| {
        let previewed = scope.spawn(|| take_five(&mut preview));
        assert_eq!(take_five(&mut build).unwrap(), 5);
        assert!(previewed.join().unwrap().is_err());
    });
}

#[test]
fn a_cancelled_evaluation_resumes_and_delivers_each_target_once() {
    let mut graph = Graph::new(World::new([4000.0; 2], 65));
    graph.add("noise", Node::new("noise")).add("land", Node::new("thermal").input("height", "noise"));
    (graph.world_mut().block, graph.world_mut().block_margin) = (16, 4);
    let (program, mut engine) = (graph.resolve(), Engine::new(EngineOptions::default()).unwrap());
    let (wire, whole) = (program.wire("land").unwrap(), program.world.grid(65));
    let rows: Vec<_> = (0..5).map(|band| whole.window([0, 13 * band], [65, 13])).collect();
    let batches: Vec<Vec<_>> = rows.chunks(2).map(|grids| grids.iter().map(|grid| (wire, *grid)).collect()).collect();
    let mut evaluation = Evaluation::new(&engine, Cow::Borrowed(&program), [wire], Policy::COMPLETE).unwrap();
    evaluation.ask(&batches);

    let (mut delivered, mut attempts) = (Vec::new(), 0);
    while delivered.len() < rows.len() {
        let control = Control::default();
        let result = evaluation.resume(&mut engine, &control, &mut |recorder, target, fields| {
            delivered.push((target, recorder.download(&fields[0], rows[target])?));
            control.cancel();
            Ok(())
        });
        assert!(matches!(result, Err(Error::Cancelled)) || delivered.len() == rows.len());
        // Other work on the same engine must not disturb it.
        engine.evaluate(&graph, "noise").unwrap();
        attempts += 1;
    }
    assert!(attempts >= batches.len());
    delivered.sort_by_key(|(target, _)| *target);
    assert!(delivered.iter().map(|(target, _)| *target).eq(0..rows.len()));
    let pieced: Vec<_> = delivered.into_iter().flat_map(|(_, samples)| samples).collect();
    assert_eq!(pieced, heights(&mut Engine::new(EngineOptions::default()).unwrap(), &graph).unwrap());
}
