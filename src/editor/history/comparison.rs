//! Computes a snapshot's terrain, for the left of the view's wipe.

use std::sync::{Arc, Weak};

use super::snapshots::Snapshot;
use crate::capture::{self, Sources};
use crate::editor::Graphics;
use crate::editor::model::Model;
use crate::editor::preview::{Preview, Wanted};
use crate::editor::tasks::Task;
use crate::editor::viewport::{Compare, Viewport};
use crate::graph::node_of;
use crate::view::Subject;
use crate::{Fault, Result};

/// A comparison with one snapshot, from when it is asked for until the view stops showing it.
pub struct Comparison {
    pub snapshot: String,
    pub task: Option<Task<Subject>>,
    /// The view owns the result, and drops it when it compares with something else.
    shown: Weak<Subject>,
}

impl Comparison {
    /// Starts on the output in view, or on the snapshot's own main output if it lacks that one.
    pub fn start(snapshot: &Snapshot, model: &Model, wanted: Wanted, graphics: &Graphics, preview: &Preview) -> Self {
        let (graph, world) = (snapshot.graph.clone(), *model.graph().world());
        let (shown, graphics, preview) = (model.shown().map(str::to_owned), graphics.clone(), preview.handover());
        let task = Task::start("Computing the snapshot", move |control, _| -> Result<Subject> {
            let (program, own) = (graph.resolve(), graph.world());
            if own.is_planet()
                || (wanted.region.is_some() && (own.size, own.resolution) != (world.size, world.resolution))
            {
                return Err(Fault::new("the snapshot's world is too different to compare in this view").into());
            }
            let shown = shown.filter(|shown| Sources::named(&program, shown).is_ok());
            let shown = shown.or_else(|| graph.first_shown(&program));
            let shown = shown.ok_or_else(|| Fault::new("the snapshot has nothing to show"))?;
            let program = crate::build::checked(&graph.part(graph.upstream([node_of(&shown)])))?;
            let sources = Sources::named(&program, &shown).map_err(Fault::new)?;
            let mut engine = graphics.build_engine(preview, &graph, [node_of(&shown)], control)?;
            match wanted.region {
                Some(region) => capture::region(&mut engine, &program, sources, region, control),
                None => {
                    let cells = wanted.cells.min(own.resolution - 1);
                    capture::evaluate(&mut engine, &program, sources, cells, control)
                }
            }
        });
        Self { snapshot: snapshot.name.clone(), task: Some(task), shown: Weak::new() }
    }

    /// Hands the result to the view once it is there. Returns whether the comparison goes on.
    pub fn poll(&mut self, context: &egui::Context, model: &mut Model, viewport: &mut Viewport) -> bool {
        if let Some(result) = self.task.as_mut().and_then(|task| task.poll(context)) {
            self.task = None;
            match result.map(Arc::new) {
                Ok(subject) => {
                    self.shown = Arc::downgrade(&subject);
                    viewport.compare_with(subject);
                }
                Err(error) => model.show_error(error),
            }
        }
        self.task.is_some() || (viewport.compare == Compare::Snapshot && self.shown.strong_count() > 0)
    }
}
