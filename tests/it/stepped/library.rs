//! A simulation as a game drives it.

use cuesta::{Engine, EngineOptions, Ledger, Simulation, Source};

use super::*;

fn now(engine: &mut Engine, run: &mut Simulation, output: &str) -> Map {
    let field = run.field(engine, output).unwrap();
    let [width, height] = field.grid().size().map(|side| side as usize);
    Map { width, height, values: engine.read(&field).unwrap() }
}

fn balanced(ledger: Ledger) -> Ledger {
    assert_eq!(ledger.before + ledger.added, ledger.after + ledger.left, "{ledger:?}");
    ledger
}

#[test]
fn the_bytes_are_the_same_however_the_steps_are_batched() {
    let is_software = is_software();
    // A race needs many workgroups to show.
    let (folder, land, scale) = (folder(), hills(if is_software { 33 } else { 513 }), if is_software { 1 } else { 30 });
    let engine = &mut new_engine(EngineOptions::default());
    for kind in
        kinds().iter().filter(|kind| kind["params"].as_array().unwrap().iter().any(|param| param["name"] == "steps"))
    {
        let name = kind["name"].as_str().unwrap();
        let mut run = engine.simulate(&on(&land, &folder, Node::new(name)), "it").unwrap();
        for count in [1, 2, 0, 7, 27] {
            run.step(engine, count * scale).unwrap();
            // Looking must change nothing.
            now(engine, &mut run, "height");
            balanced(run.ledger(engine).unwrap());
        }
        let stopped = on(&land, &folder, Node::new(name).param("steps", run.steps()));
        for output in kind["outputs"].as_array().unwrap().iter().map(|output| output["name"].as_str().unwrap()) {
            assert!(
                now(engine, &mut run, output).bits() == evaluate(&stopped, &format!("it.{output}")).bits(),
                "{name}.{output}"
            );
        }
        assert_ne!(now(engine, &mut run, "height"), land, "{name}");
    }
}

#[test]
fn a_game_opens_a_spring_digs_a_pond_and_reads_it_back_later() {
    let (folder, land) = (folder(), shaped(33, |_, _| 0.0));
    let engine = &mut new_engine(EngineOptions::default());
    let mut run = engine.simulate(&on(&land, &folder, water::still()), "it").unwrap();
    let spring = Source::new([50.0, 50.0], 4.0).line_to([60.0, 40.0]).radius(20.0);
    run.add_source(spring.clone()).unwrap();
    run.step(engine, 40).unwrap();
    assert!(run.remove_source(&spring) && !run.remove_source(&spring) && run.sources().is_empty());
    let before = run.field(engine, "height").unwrap();
    run.raise(engine, [50.0, 50.0], 90.0, -8.0).unwrap();
    run.raise(engine, [-100.0, -100.0], 40.0, 5.0).unwrap();
    run.step(engine, 600).unwrap();

    let field = run.field(engine, "height").unwrap();
    let later = engine.read_later(&field).unwrap();
    run.raise(engine, [-100.0, 100.0], 30.0, 50.0).unwrap();
    let values = std::iter::repeat_with(|| later.poll().unwrap()).flatten().next().unwrap();
    let heights = Map { values, ..land.clone() };
    assert_eq!([heights.at(21, 11), heights.at(6, 26), heights.at(6, 6)], [-8.0, 5.0, 0.0]);
    assert_eq!(engine.read(&before).unwrap(), land.values);

    let (depth, poured) = (now(engine, &mut run, "depth"), 4.0 * 40.0 * run.step_seconds().unwrap());
    assert!((volume_m3(&depth) / poured - 1.0).abs() < 1e-3 && depth.max() == depth.at(21, 11));
    assert_eq!(balanced(run.water_ledger(engine).unwrap().unwrap()).left, 0);
    let ground = balanced(run.ledger(engine).unwrap());
    assert!(ground.added > 0 && ground.left > 0);
}

#[test]
fn misuse_is_an_error_that_spoils_nothing() {
    let (folder, land) = (folder(), hills(17));
    let (engine, graph) = (&mut new_engine(EngineOptions::default()), on(&land, &folder, Node::new("lava")));
    let mut run = engine.simulate(&graph, "it").unwrap();
    let mut snow = engine.simulate(&on(&land, &folder, Node::new("snow")), "it").unwrap();
    let cases = [
        (engine.simulate(&graph, "land").map(drop), "runs in steps"),
        (engine.simulate(&graph, "lnad").map(drop), "did you mean"),
        (run.add_source(Source::new([0.0, 81.0], 1.0)), "outside the world"),
        (run.add_source(Source::new([f64::NAN, 0.0], 1.0)), "points"),
        (run.add_source(Source::new([0.0, 0.0], f64::INFINITY)), "rate"),
        (run.raise(engine, [0.0, 0.0], 0.0, 1.0), "radius"),
        (run.field(engine, "hieght").map(drop), "did you mean \"height\""),
        (with_engine(|other| run.step(other, 1)), "another engine"),
        (snow.add_source(Source::new([0.0, 0.0], 1.0)), "only water and lava"),
    ];
    cases.into_iter().for_each(|(result, cause)| assert_mentions(&result.unwrap_err().to_string(), &[cause]));
    run.step(engine, run.length()).unwrap();
    assert_eq!(now(engine, &mut run, "height"), evaluate(&graph, "it"));
}
