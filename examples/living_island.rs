//! A game's loop around a growing volcanic island: it steps the lava, opens and closes a vent, digs,
//! builds, and keeps a copy of the heights for collision without ever waiting for the GPU.
//!
//! Run it with `cargo run --release --example living_island`.

use std::time::Duration;

use cuesta::{Engine, EngineOptions, Graph, Node, Source, World};

const RESOLUTION: usize = 129;
const FRAMES: u32 = 160;

fn main() -> cuesta::Result<()> {
    let mut graph = Graph::new(World::new([10_000.0, 10_000.0], RESOLUTION as u32));
    graph.add("island", Node::new("lava"));
    let mut engine = Engine::new(EngineOptions::default())?;
    let mut island = engine.simulate(&graph, "island")?;

    let vent = Source::new([-3200.0, 3000.0], 60_000.0);
    let mut heights = vec![0.0; RESOLUTION * RESOLUTION];
    let mut arriving = None;
    for frame in 1..=FRAMES {
        match frame {
            30 => island.add_source(vent.clone())?,
            100 => assert!(island.remove_source(&vent)),
            120 => island.raise(&mut engine, [0.0, 0.0], 700.0, -300.0)?,
            140 => island.raise(&mut engine, [3500.0, -3500.0], 600.0, 250.0)?,
            _ => {}
        }
        island.step(&mut engine, island.length() / FRAMES)?;

        // A renderer on the same device would draw `field.texture()`. The host's copy lags a frame or two.
        let field = island.field(&mut engine, "height")?;
        let readback = arriving.take().map_or_else(|| engine.read_later(&field), Ok)?;
        match readback.poll()? {
            Some(newer) => heights = newer,
            None => arriving = Some(readback),
        }
        if frame % 20 == 0 {
            let land = heights.iter().filter(|metres| **metres > 0.0).count() as f64 / heights.len() as f64;
            println!("step {:>5}: {:>4.1} km² of land", island.steps(), 100.0 * land);
        }
        // The rest of the game's frame.
        std::thread::sleep(Duration::from_millis(16));
    }

    for row in heights.chunks(RESOLUTION).step_by(4) {
        let shade = |metres: &f32| b" .:-=+*#%@"[(metres / 70.0).ceil().clamp(0.0, 9.0) as usize] as char;
        println!("{}", row.iter().step_by(2).map(shade).collect::<String>());
    }
    let ledger = island.ledger(&mut engine)?;
    println!("{:.2} km³ of rock were added", ledger.added as f64 * ledger.unit_m3 / 1e9);
    Ok(())
}
