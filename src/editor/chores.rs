//! Freezing and packing, each on a thread of its own so that the window goes on.

use std::path::PathBuf;
use std::thread::JoinHandle;

use super::model::Model;
use super::{Editor, Graphics};
use crate::{Control, Fault, Result};

/// What is to be said, and the node and file of a result that was frozen.
type Done = (String, Option<(String, PathBuf)>);

pub struct Chore {
    control: Control,
    thread: Option<JoinHandle<Result<Done>>>,
}

impl Drop for Chore {
    fn drop(&mut self) {
        self.control.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Model {
    fn start_chore(&mut self, doing: &str, work: impl FnOnce(&Control) -> Result<Done> + Send + 'static) {
        if self.chore.is_some() {
            return self.complain("Wait until the last freeze or pack is done");
        }
        let control = Control::default();
        let watched = control.clone();
        self.chore = Some(Chore { thread: Some(std::thread::spawn(move || work(&watched))), control });
        self.say(doing);
    }

    pub fn finish_chore(&mut self, context: &egui::Context) {
        let Some(chore) = &mut self.chore else { return };
        context.request_repaint_after(std::time::Duration::from_millis(100));
        let Some(thread) = chore.thread.take_if(|thread| thread.is_finished()) else { return };
        self.chore = None;
        match thread.join().unwrap_or_else(|_| Err(Fault::new("this failed through a fault in Cuesta").into())) {
            Ok((said, frozen)) => {
                self.say(said);
                if let Some((node, file)) = frozen {
                    self.set(&node, "path", self.graph().name_for(&file).into());
                }
            }
            Err(error) => self.complain(error.to_string()),
        }
    }
}

impl Editor {
    pub(super) fn freeze(&mut self, node: String) {
        let (graph, graphics) = (self.model.graph(), self.graphics.clone());
        if graph.file().is_none() {
            return self.model.complain("Save the graph first: a frozen result is kept beside it");
        }
        self.model.start_chore("Freezing…", move |control| {
            let file = graph.folder().join(graph.new_frozen_name(&node));
            graphics.engine(Graphics::BUILD_WEIGHT)?.freeze(&graph, &node, &file, control)?;
            Ok((
                format!("Frozen at resolution {}, in {}", graph.world().resolution, file.display()),
                Some((node, file)),
            ))
        });
    }

    pub(super) fn pack(&mut self, folder: PathBuf) {
        let graph = self.model.graph();
        self.model.start_chore("Packing…", move |_| Ok((graph.pack(&folder)?.summary(), None)));
    }
}
