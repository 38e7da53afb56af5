//! Replaces each recipe node by the recipe's own nodes, and connects wires through relays.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::placing::CENTRE;
use super::program::{Program, Resolved, Seeding, Wire};
use super::recipe::Recipe;
use super::resolve::Resolver;
use super::{Graph, Node};
use crate::catalog::{Body, Layer, ParamType, Relay};
use crate::formats::frozen;
use crate::{Fault, Value};

/// The context in which a graph is resolved: on its own, or as one use of a recipe.
pub(super) struct Scope {
    /// The prefix of its nodes' names, such as `peak/`.
    pub prefix: String,
    /// The recipe node on which its faults are reported.
    pub outer_place: Option<Fault>,
    /// What is wired to each of its inputs.
    pub given: HashMap<String, Wire>,
    pub seeding: Seeding,
    /// The layers that the enclosing recipe nodes ignore. Every node inside ignores them too.
    pub ignored_layers: BTreeSet<Layer>,
}

/// The node from which the editor entered a recipe. Its inputs feed the recipe while that is being edited.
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
            outer_place: Some(node.place.clone()),
            given: inputs.filter_map(|(input, wire)| Some((input.name.clone(), (*wire)?))).collect(),
            seeding: node.seeding.shifted(shift),
            ignored_layers: BTreeSet::new(),
        }
    }

    /// The scope of the graph that is being run. If it has a caller, the nodes that feed the caller are added to `program`.
    pub fn outermost(graph: &Graph, program: &mut Program) -> Self {
        let seeding = Seeding { world: graph.world.seed, shift: 0 };
        let alone = Self {
            prefix: String::new(),
            outer_place: None,
            given: HashMap::new(),
            seeding,
            ignored_layers: BTreeSet::new(),
        };
        let Some(Caller { graph: outer, node }) = graph.caller.as_deref() else { return alone };
        let mut feeding = outer.part(outer.upstream([node.as_str()]));
        (feeding.world, feeding.caller) = (graph.world, outer.caller.clone());
        feeding.nodes.entry(node.clone()).and_modify(|node| node.bypassed = true);
        let fed = feeding.resolve();
        let is_valid = fed.faults.iter().all(|fault| fault.node.as_ref() == Some(node));
        let Some(inside) = fed.nodes.last().filter(|last| last.name == *node && is_valid).map(Self::inside) else {
            return alone;
        };
        program.files = fed.files;
        program.nodes = fed.nodes;
        for node in &mut program.nodes {
            (node.name, node.place) = (format!("outside/{}", node.name), node.place.nested_in(&Fault::default()));
            // Faults in its parameters must be nested too, so they fall back to that place.
            node.param_places = Arc::default();
        }
        Self { given: inside.given, seeding: inside.seeding, ..alone }
    }
}

impl Resolver<'_> {
    /// If `resolved` is a recipe, adds the recipe's nodes. For a recipe or a relay, records which outputs it passes on.
    pub(super) fn expand(
        &mut self,
        name: &str,
        node: &Node,
        recipe: Option<&Arc<Recipe>>,
        resolved: &mut Resolved,
    ) -> Result<(), Fault> {
        let (kind, first) = (resolved.kind.clone(), resolved.inputs.first().copied().flatten());
        resolved.passes = match recipe {
            Some(_) if node.bypassed => {
                (0..kind.outputs.len()).map(|output| resolved.inputs[kind.input_behind(output)?]).collect()
            }
            Some(recipe) => self.expand_recipe(node, recipe, resolved),
            None if !kind.passes_on() => Vec::new(),
            None if node.bypassed => vec![resolved.inputs.iter().flatten().next().copied()],
            None => vec![match kind.body {
                Body::Relay(Relay::RecipeInput) => {
                    resolved.written[0] = self.scope.given.get(name).copied().or(resolved.written[0]);
                    resolved.written[0].and_then(|wire| self.program.carried(wire)).or(first)
                }
                Body::Relay(Relay::Choice) => {
                    let pick = resolved.value("pick").text().unwrap_or_default();
                    if !node.inputs.contains_key(pick) {
                        return Err(resolved.fault_in("pick", format!("nothing is wired to the input \"{pick}\"")));
                    }
                    let picked = kind.input(pick).unwrap_or(0);
                    resolved.written = vec![resolved.written[picked]];
                    resolved.inputs[picked]
                }
                _ if let Some(file) = resolved.frozen_file() => {
                    let header =
                        frozen::Header::read(file).map_err(|fault| resolved.fault_in("path", fault.to_string()))?;
                    if header.size != self.program.world.whole(header.cells).size {
                        let message =
                            "it was frozen in a world of another shape; put the world's size back, or freeze it again";
                        return Err(resolved.fault_in("path", message));
                    }
                    resolved.any_type = header.port_type;
                    resolved.add_frozen_layers(&header.layers);
                    None
                }
                _ => first,
            }],
        };
        // Later nodes are wired straight to what this one passes on, so it needs no inputs of its own.
        if kind.passes_on() {
            resolved.inputs.fill(None);
        }
        Ok(())
    }

    fn expand_recipe(&mut self, node: &Node, recipe: &Recipe, resolved: &Resolved) -> Vec<Option<Wire>> {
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
        let ignored_layers = &self.scope.ignored_layers | &node.ignored_layers;
        let scope = || Scope { ignored_layers: ignored_layers.clone(), ..Scope::inside(resolved) };
        let Some(offset) = self.program.landform_offset(resolved) else {
            return self.add_recipe(&graph, recipe, scope());
        };
        let in_place = Scope { prefix: format!("{}/in_place/", resolved.name), ..scope() };
        // In a world that wraps, the shifted landform covers everything.
        let rest = if self.program.world.wraps() { Vec::new() } else { self.add_recipe(&graph, recipe, in_place) };
        graph.parameters.entry(CENTRE.to_owned()).and_modify(|centre| centre.value = (0, 0).into());
        let home = self.add_recipe(&graph, recipe, scope());
        let shift = |(output, home): (usize, Option<Wire>)| {
            Some(self.program.shifted(home?, rest.get(output).copied().flatten(), &offset))
        };
        home.into_iter().enumerate().map(shift).collect()
    }

    /// Adds the nodes of `graph`, which is that of `recipe` with its parameters set, and returns its outputs.
    fn add_recipe(&mut self, graph: &Graph, recipe: &Recipe, scope: Scope) -> Vec<Option<Wire>> {
        let placed = Resolver::new(graph, self.program, scope).add_all(&recipe.kinds);
        let output = |name: &String| Some(self.program.real(Wire { node: *placed.get(name.as_str())?, output: 0 }));
        recipe.ports(Relay::RecipeOutput).into_iter().map(|(name, _)| output(name)).collect()
    }
}
