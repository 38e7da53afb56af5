//! Loads a saved graph, changes a parameter, and reads a preview and a close-up of the same land.
//!
//! Run it from the project's root: `cargo run --release --example heights`.

use cuesta::{Control, Engine, EngineOptions, Graph};

fn main() -> cuesta::Result<()> {
    let mut graph = Graph::load("graphs/island.ron")?;
    graph.set("peak", 2400.0)?;
    graph.world_mut().resolution = 257;

    let mut engine = Engine::new(EngineOptions::default())?;
    let preview = engine.evaluate(&graph, "land")?;
    let summit = engine.read(&preview)?.into_iter().fold(f32::MIN, f32::max);
    println!("the summit is at {summit:.0} m");

    // Only this window is computed, at 128 times the preview's resolution.
    let window = graph.world().grid(32_769).window([16_384, 16_384], [4, 4]);
    let close_up = engine.evaluate_on(&graph, "land", window, &Control::default())?;
    for row in engine.read(&close_up)?.chunks(4) {
        println!("{row:.2?}");
    }
    Ok(())
}
