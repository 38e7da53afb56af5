//! The worker's small pictures: a thumbnail for each node, and one for each seed in the grid of seeds.

use std::collections::HashMap;

use super::worker::{Job, outermost};
use super::{Event, thumbnail};
use crate::Result;
use crate::capture::Sources;
use crate::catalog::{Layer, PortType};
use crate::graph::{Program, Resolved, Wire, node_of};

impl Job<'_> {
    pub fn thumbnails(&mut self, program: &Program, cells: u32) -> Result<()> {
        // This ends, because each failure stops at least one more node. The work before the failure is cached.
        let (targets, outputs) = loop {
            let runnable = program
                .nodes
                .iter()
                .enumerate()
                .filter(|(_, node)| node.is_outermost() && self.health.can_run(&node.name));
            let wire = |(index, node): (usize, &Resolved)| {
                Some((
                    node.name.clone(),
                    if node.kind.is_export() { node.written[0]? } else { Wire { node: index, output: 0 } },
                ))
            };
            let targets: Vec<_> = runnable.filter_map(wire).collect();
            if targets.is_empty() {
                return Ok(());
            }
            let grids: Vec<_> = targets.iter().map(|(_, wire)| (*wire, program.world.whole(cells))).collect();
            let outputs = self.worker.engine.run(program, &grids, &self.control);
            if let Some(outputs) = self.record_faults(outputs)? {
                break (targets, outputs);
            }
        };
        // Nodes that feed the view keep the time that they took at the view's size.
        let graph = &self.request.graph;
        let (timed, mut times) = (graph.upstream(self.request.shown.as_deref().map(node_of)), HashMap::new());
        self.ran()
            .into_iter()
            .filter(|(name, _)| cells == self.request.cells || !timed.contains(name.as_str()))
            .for_each(|(name, ms)| *times.entry(name).or_default() += ms);
        self.send(Event::Times(times));
        for ((name, wire), fields) in targets.into_iter().zip(outputs) {
            if self.worker.drawn.get(&name).is_some_and(|drawn| drawn.is(&fields[0])) {
                continue;
            }
            if program.port_type(wire) == PortType::Shapes {
                let picture = thumbnail::of_shapes(&fields[0].shapes().unwrap_or_default(), &program.world, cells);
                self.send(Event::Thumbnail(name.clone(), picture, [0.0; 2]));
                self.worker.drawn.insert(name, fields[0].clone());
                continue;
            }
            let planes = fields
                .into_iter()
                .take(3)
                .map(|field| crate::capture::read_plane(&mut self.worker.engine, field, &self.control))
                .collect();
            let Some::<Vec<_>>(planes) = self.record_faults(planes)? else { break };
            self.send(Event::Thumbnail(
                name.clone(),
                thumbnail::draw(&planes, program.port_type(wire), &program.world),
                planes[0].extremes,
            ));
            self.worker.drawn.insert(name, planes[0].field.clone());
        }
        Ok(())
    }

    /// Sends the shapes that the selected node has made, or if it only draws them, those that ride with the terrain in
    /// view. A conflict that a later node finds so shows while its cause is being edited.
    pub fn shapes(&mut self, program: &Program, sources: Option<Sources>) -> Result<()> {
        let is_shapes = |wire: &Wire| program.port_type(*wire) == PortType::Shapes;
        let selected = program.nodes.iter().position(|node| Some(&node.name) == self.request.selected.as_ref());
        let own = selected.filter(|node| !program.nodes[*node].kind.traits.draws_shapes).and_then(|node| {
            let Resolved { kind, inputs, .. } = &program.nodes[node];
            let exported = inputs.first().copied().flatten().filter(|_| kind.is_export());
            (0..kind.outputs.len()).map(|output| Wire { node, output }).chain(exported).find(is_shapes)
        });
        let riding =
            sources.and_then(|sources| program.layers_of(sources.land.unwrap_or(sources.shown)).remove(&Layer::Shapes));
        let wire = own.or(riding.filter(|layer| layer.fixes_heights).map(|layer| layer.wire));
        let wire = wire.filter(|wire| self.health.can_run(outermost(&program.nodes[wire.node].name)));
        let shapes = wire.map(|wire| self.worker.engine.shapes_on(program, wire, &self.control)).transpose();
        let shapes = self.record_faults(shapes)?.flatten();
        self.send(Event::Shapes(shapes));
        Ok(())
    }

    pub fn seeds(&mut self, shown: &str) -> Result<()> {
        let cells = self.coarse_cells();
        for (seed, pick) in &self.request.seeds {
            self.allow_cancel()?;
            let Ok(program) = self.request.graph.edited(pick.clone()).map(|graph| graph.resolve()) else { continue };
            let program =
                if self.worker.software || program.world.is_planet() { program.draft(cells) } else { program };
            let Ok(sources) = Sources::named(&program, shown) else { continue };
            // A seed that fails is left blank, and shows its fault if it is picked.
            if let Ok(subject) =
                crate::capture::evaluate(&mut self.worker.engine, &program, sources, cells, &self.control)
            {
                self.send(Event::Seed(*seed, thumbnail::of_subject(&subject)));
            }
        }
        Ok(())
    }
}
