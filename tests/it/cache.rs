//! Results repeat, and only what changed runs again.

use std::fs;

use cuesta::{Cache, Engine, EngineOptions, Graph, Node};
use tempfile::TempDir;

use crate::support::*;

fn example(prefix: &str) -> Graph {
    let name = |name: &str| format!("{prefix}{name}");
    let mut graph = graph([3000.0, 2000.0], 49, []);
    graph.add(name("land"), Node::new("noise").param("height", 1500).param("wavelength", 1200));
    graph.add(name("rain"), Node::new("droplets").input("height", name("land")).param("count", 9000));
    graph.add(name("steep"), Node::new("slope_mask").input("height", name("land")));
    graph.add(name("scree"), Node::new("thermal").input("height", name("rain")).input("mask", name("steep")));
    graph.add(name("shade"), Node::new("hillshade").input("height", name("scree")));
    graph
}

/// An engine with a disk cache. After `forget_results` it has to read from that cache, as a new process would.
fn on_disk(folder: &TempDir) -> Engine {
    new_engine(EngineOptions::default().cache(Cache::Disk(folder.path().to_owned())))
}

#[test]
fn cold_cached_and_starved_runs_give_the_same_bits() {
    let (folder, graph) = (folder(), example(""));
    let mut uncached = new_engine(EngineOptions::default().cache(Cache::Off));
    let cold = read(&mut uncached, &graph, "shade").bits();
    assert_eq!(read(&mut uncached, &graph, "shade").bits(), cold);
    assert_eq!(ran(uncached.report()).len(), 5);

    let mut first = on_disk(&folder);
    assert_eq!(read(&mut first, &graph, "shade").bits(), cold);
    let ledgers = |engine: &Engine| engine.report().nodes.iter().map(|row| row.ledger).collect::<Vec<_>>();
    let (expected, unlimited_peak) = (ledgers(&first), first.report().peak_gpu_bytes);
    for mut engine in [first, on_disk(&folder)] {
        assert_eq!(read(&mut engine, &graph, "shade").bits(), cold);
        assert_eq!(ran(engine.report()), [""; 0]);
        assert_eq!(ledgers(&engine), expected);
    }

    let budget = unlimited_peak * 2 / 3;
    let mut starved = new_engine(EngineOptions::default().memory(budget));
    assert_eq!(read(&mut starved, &graph, "shade").bits(), cold);
    assert!(starved.report().peak_gpu_bytes <= budget);
}

#[test]
fn a_change_reruns_that_node_and_those_after_it_and_a_new_name_reruns_nothing() {
    let folder = folder();
    let mut engine = on_disk(&folder);
    read(&mut engine, &example(""), "shade");
    let changes: [(&str, f64, &[&str]); 3] = [
        ("steep.softness", 3.0, &["scree", "shade", "steep"]),
        ("rain.inertia", 0.5, &["rain", "scree", "shade"]),
        ("shade.azimuth", 0.0, &["shade"]),
    ];
    for (param, value, expected) in changes {
        let mut graph = example("");
        graph.set(param, value).unwrap();
        engine.forget_results();
        let partly_cached = read(&mut engine, &graph, "shade");
        assert_eq!(ran(engine.report()), expected);
        assert_eq!(partly_cached.bits(), evaluate_uncached(&graph, "shade", graph.world().grid(49)).bits());
    }
    engine.forget_results();
    read(&mut engine, &example("new_"), "new_shade");
    assert_eq!(ran(engine.report()), [""; 0]);
}

#[test]
fn a_files_contents_decide_whether_its_readers_rerun() {
    let folder = folder();
    let run = |name: &str, level: f32| {
        let file = Map::from_fn(9, 9, |_, _| level).import(&folder, name);
        let sum = Node::new("combine").input("a", "file").input("b", "one");
        let sum = evaluate(
            &graph([80.0; 2], 9, [("file", file), ("one", Node::new("constant").param("value", 1)), ("sum", sum)]),
            "sum",
        );
        (sum.at(0, 0), with_engine(|engine| ran(engine.report()).join(" ")))
    };
    assert_eq!(run("a", 5.0), (6.0, "file one sum".into()));
    assert_eq!(run("a", 7.0), (8.0, "file sum".into()));
    assert_eq!(run("renamed", 7.0), (8.0, String::new()));
    write(&folder, "a.r32.json", r#"{"range": [0, 10]}"#);
    assert_eq!(run("a", 7.0), (71.0, "file sum".into()));
}

#[test]
fn damaged_entries_are_computed_again() {
    let (folder, graph) = (folder(), example(""));
    let mut engine = on_disk(&folder);
    let cold = read(&mut engine, &graph, "shade");
    let damages: [fn(&mut Vec<u8>); 3] = [|bytes| bytes[200] ^= 1, |bytes| bytes[33] ^= 1, |bytes| bytes.truncate(100)];
    for damage in damages {
        for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(&path, bytes).unwrap();
        }
        engine.forget_results();
        assert_eq!(read(&mut engine, &graph, "shade"), cold);
        assert_eq!(ran(engine.report()).len(), 5);
    }
}

#[test]
fn a_cache_folder_that_cannot_be_written_is_only_a_warning() {
    let folder = folder();
    let mut engine = new_engine(EngineOptions::default().cache(Cache::Disk(write(&folder, "file", "").join("cache"))));
    read(&mut engine, &example(""), "land");
    assert_mentions(&engine.report().warnings.join(""), &["not cached"]);
}

#[test]
fn a_chain_of_fifty_nodes_holds_few_fields_at_once() {
    let mut graph = graph([1000.0; 2], 129, [("n0", Node::new("constant"))]);
    for link in 1..=50 {
        graph.add(format!("side{link}"), Node::new("constant").param("value", link));
        graph.add(
            format!("n{link}"),
            Node::new("combine").input("a", format!("side{link}")).input("b", format!("n{}", link - 1)),
        );
    }
    let mut engine = new_engine(EngineOptions::default().cache(Cache::Off));
    assert_eq!(read(&mut engine, &graph, "n50").at(7, 7), 1275.0);
    assert!(engine.report().peak_gpu_bytes < 4 * 129 * 129 * 4, "{}", engine.report().peak_gpu_bytes);
}
