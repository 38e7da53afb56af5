//! Makes a graph in code and evaluates it on a game's own device, where the result is a texture.

use cuesta::{Engine, EngineOptions, Graph, Node, World, wgpu};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;

    let mut graph = Graph::new(World::new([4000.0, 4000.0], 129));
    graph.add("land", Node::new("noise").param("fractal", "ridged").param("wavelength", 2000.0));
    graph.add("scree", Node::new("thermal").input("height", "land"));

    let mut engine = Engine::with_device(device, queue, EngineOptions::default().memory(256 << 20))?;
    let field = engine.evaluate(&graph, "scree")?;

    // A renderer would bind this view, and keep `field` for as long as it draws from it.
    let view = field.texture().create_view(&Default::default());
    println!("{:?} heights on {}", view.texture().size(), engine.adapter().name);
    Ok(())
}
