//! Puts the nodes of a recipe in the place of the node that uses it, and joins what only passes a wire on.

use std::collections::HashMap;
use std::sync::Arc;

use super::program::{Program, Resolved, Seeding, Wire};
use super::resolve::Resolver;
use super::{Graph, Node};
use crate::catalog::{self, Kind, ParamType};
use crate::formats::frozen;
use crate::{Fault, Value};

/// Where a graph stands among the recipes that use it.
pub(super) struct Scope {
    /// What the names of its nodes open with, as in `peak/`.
    pub prefix: String,
    /// The node that takes the blame for its faults.
    pub blamed: Option<Fault>,
    /// What is wired to each of its inputs.
    pub given: HashMap<String, Wire>,
    pub seeding: Seeding,
}

/// The use of a recipe from which the editor entered it, and which feeds it there.
#[derive(Debug)]
pub(crate) struct Caller {
    pub graph: Arc<Graph>,
    pub node: String,
}

impl Scope {
    fn inside(node: &Resolved) -> Self {
        let inputs = node.kind.inputs.iter().zip(&node.written);
        let seed = node
            .kind
            .params
            .iter()
            .zip(&node.values)
            .find(|(param, _)| param.name == "seed" && param.param_type == ParamType::Seed);
        let whole = |value: Option<&Value>| value.and_then(Value::number).unwrap_or(0.0) as u32;
        // At its default the seed shifts nothing, so a recipe gives what its nodes gave before they became one.
        let shift = seed.map_or(0, |(param, value)| whole(Some(value)).wrapping_sub(whole(param.default.as_ref())));
        Self {
            prefix: format!("{}/", node.name),
            blamed: Some(node.place.clone()),
            given: inputs.filter_map(|(input, wire)| Some((input.name.clone(), (*wire)?))).collect(),
            seeding: node.seeding.shifted(shift),
        }
    }

    /// That of a graph that is run by itself. If it has a caller, `program` gains the nodes that feed it.
    pub fn outermost(graph: &Graph, program: &mut Program) -> Self {
        let seeding = Seeding { world: graph.world.seed, shift: 0 };
        let alone = Self { prefix: String::new(), blamed: None, given: HashMap::new(), seeding };
        let Some(Caller { graph: outer, node }) = graph.caller.as_deref() else { return alone };
        let mut feeding = outer.part(outer.upstream([node.as_str()]));
        (feeding.world, feeding.caller) = (graph.world, outer.caller.clone());
        feeding.nodes.entry(node.clone()).and_modify(|node| node.bypassed = true);
        let fed = feeding.resolve();
        let is_sound = fed.faults.iter().all(|fault| fault.node.as_ref() == Some(node));
        let Some(inside) = fed.nodes.last().filter(|last| last.name == *node && is_sound).map(Self::inside) else {
            return alone;
        };
        program.files = fed.files;
        program.nodes = fed.nodes;
        for node in &mut program.nodes {
            (node.name, node.place) = (format!("outside/{}", node.name), Fault::default().holding(&node.place));
        }
        Self { given: inside.given, seeding: inside.seeding, ..alone }
    }
}

impl Resolver<'_> {
    /// Adds the nodes that `resolved` stands for or leans on, and says which of their outputs are its own.
    pub(super) fn expand(&mut self, name: &str, node: &Node, resolved: &mut Resolved) -> Result<(), Fault> {
        let (kind, first) = (resolved.kind.clone(), resolved.inputs.first().copied().flatten());
        resolved.passes = match kind.recipe() {
            Some(_) if node.bypassed => {
                (0..kind.outputs.len()).map(|output| resolved.inputs[kind.input_behind(output)?]).collect()
            }
            Some(_) => self.expand_recipe(node, resolved),
            None if !kind.passes_on() => {
                self.make_missing_inputs(resolved);
                Vec::new()
            }
            None if node.bypassed => vec![resolved.inputs.iter().flatten().next().copied()],
            None => vec![match kind.name.as_str() {
                "input" => {
                    resolved.written[0] = self.scope.given.get(name).copied().or(resolved.written[0]);
                    resolved.written[0].and_then(|wire| self.program.carried(wire)).or(first)
                }
                "switch" => {
                    let pick = resolved.value("pick").text().unwrap_or_default();
                    if !node.inputs.contains_key(pick) {
                        return Err(resolved.fault_in("pick", format!("nothing is wired to the input \"{pick}\"")));
                    }
                    let picked = kind.input(pick).unwrap_or(0);
                    resolved.written = vec![resolved.written[picked]];
                    resolved.inputs[picked]
                }
                "freeze" if let Some(file) = resolved.frozen_file() => {
                    let header =
                        frozen::Header::read(file).map_err(|fault| resolved.fault_in("path", fault.to_string()))?;
                    if header.size != self.program.world.whole(header.cells).size {
                        let message =
                            "it was frozen in a world of another shape; put the world's size back, or freeze it again";
                        return Err(resolved.fault_in("path", message));
                    }
                    resolved.any_means = header.port_type;
                    None
                }
                _ => first,
            }],
        };
        // What is passed on is reached directly, and what is not passed on is not needed.
        if kind.passes_on() {
            resolved.inputs.fill(None);
        }
        Ok(())
    }

    fn expand_recipe(&mut self, node: &Node, resolved: &Resolved) -> Vec<Option<Wire>> {
        let Some(recipe) = resolved.kind.recipe() else { return Vec::new() };
        let mut graph = recipe.graph.clone();
        let set = resolved
            .kind
            .params
            .iter()
            .zip(&resolved.values)
            .filter(|(param, _)| node.params.contains_key(&param.name));
        for (param, value) in set {
            // The recipe would look for a file from its own folder.
            let file = param.file(value).and_then(|file| std::path::absolute(file).ok());
            let value = file.map_or_else(|| value.clone(), |file| file.to_string_lossy().into_owned().into());
            graph.parameters.entry(param.name.clone()).and_modify(|parameter| parameter.value = value);
        }
        let placed = Resolver::new(&graph, self.program, Scope::inside(resolved)).add_all(&recipe.kinds);
        let output = |name: &String| Some(self.program.real(Wire { node: *placed.get(name.as_str())?, output: 0 }));
        recipe.ports("output").into_iter().map(|(name, _)| output(name)).collect()
    }

    fn make_missing_inputs(&mut self, resolved: &mut Resolved) {
        // Those that make them need a flat world.
        let is_wanted = !resolved.bypassed && !self.program.world.is_planet();
        let Some(source) = resolved.inputs.first().copied().flatten().filter(|_| is_wanted) else { return };
        for (index, input) in resolved.kind.clone().inputs.iter().enumerate() {
            let maker = |kind: &&Arc<Kind>| Some(&kind.name) == input.made_by.as_ref();
            let Some(kind) = catalog::built_in().iter().find(maker).filter(|_| resolved.inputs[index].is_none()) else {
                continue;
            };
            let inputs: Vec<_> = (0..kind.inputs.len()).map(|index| (index == 0).then_some(source)).collect();
            self.program.nodes.push(Resolved {
                name: format!("{}/{}", resolved.name, kind.name),
                kind: kind.clone(),
                values: kind.params.iter().filter_map(|param| param.default.clone()).collect(),
                written: inputs.clone(),
                inputs,
                ..resolved.clone()
            });
            resolved.inputs[index] = Some(Wire { node: self.program.nodes.len() - 1, output: 0 });
        }
    }
}
