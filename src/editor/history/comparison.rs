//! Computes a snapshot's terrain, for the left of the view's wipe.

use std::sync::{Arc, Weak};

use super::snapshots::Snapshot;
use crate::Fault;
use crate::capture::{self, Sources};
use crate::editor::Graphics;
use crate::editor::model::Model;
use crate::editor::preview::{Health, Preview, Wanted};
use crate::editor::tasks::Task;
use crate::editor::viewport::{Compare, Viewport};
use crate::graph::{Resolved, node_of};
use crate::view::{Dressing, Scenery, Subject};

/// A comparison with one snapshot, from when it is asked for until the view stops showing it.
pub struct Comparison {
    pub snapshot: String,
    pub task: Option<Task<(Subject, Dressing)>>,
    /// The view owns the result, and drops it when it compares with something else.
    shown: Weak<Subject>,
}

impl Comparison {
    /// Starts on the output in view, or on the snapshot's own main output if it lacks that one.
    pub fn start(snapshot: &Snapshot, model: &Model, wanted: Wanted, graphics: &Graphics, preview: &Preview) -> Self {
        let (graph, world) = (snapshot.graph.clone(), *model.graph().world());
        let (shown, graphics, preview) = (model.shown().map(str::to_owned), graphics.clone(), preview.handover());
        let task = Task::start("Computing the snapshot", move |control, _| {
            let (program, own) = (crate::build::diagnosed(&graph), graph.world());
            let has_same_grid = (own.size, own.resolution) == (world.size, world.resolution);
            if own.is_planet() || (wanted.region.is_some() && !has_same_grid) {
                return Err(Fault::new("the snapshot's world is too different to compare in this view").into());
            }
            let shown = shown.filter(|shown| graph.nodes.contains_key(node_of(shown)));
            let shown = shown.or_else(|| graph.first_shown(&program));
            let shown = shown.ok_or_else(|| Fault::new("the snapshot has nothing to show"))?;
            let health = Health::of(&graph, &program);
            if let Some(fault) = health.cause(&graph, node_of(&shown)) {
                return Err(fault.into());
            }
            let sources = Sources::named(&program, &shown).map_err(Fault::new)?.at(wanted.quality);
            let mut engine = graphics.build_engine(preview, &graph, [node_of(&shown)], control)?;
            if let Some(region) = wanted.region {
                return Ok((capture::region(&mut engine, &program, sources, region, control)?, Dressing::default()));
            }
            let subject =
                capture::evaluate(&mut engine, &program, sources, wanted.cells.min(own.resolution - 1), control)?;
            let may_use = |node: &Resolved| health.can_run(&node.name);
            let dressing = capture::dressing(&mut engine, &program, sources, &subject, &may_use, control)?;
            Ok((subject, dressing))
        });
        Self { snapshot: snapshot.name.clone(), task: Some(task), shown: Weak::new() }
    }

    /// Hands the result to the view once it is there. Returns whether the comparison goes on.
    pub fn poll(&mut self, context: &egui::Context, model: &mut Model, viewport: &mut Viewport) -> bool {
        if let Some(result) = self.task.as_mut().and_then(|task| task.poll(context)) {
            self.task = None;
            match result {
                Ok((subject, dressing)) => {
                    let mut scenery = Scenery::new(Arc::new(subject));
                    scenery.set_dressing(Arc::new(dressing));
                    self.shown = Arc::downgrade(&scenery.subject);
                    viewport.compare_with(scenery);
                }
                Err(error) => model.show_error(error),
            }
        }
        self.task.is_some() || (viewport.compare == Compare::Snapshot && self.shown.strong_count() > 0)
    }
}
