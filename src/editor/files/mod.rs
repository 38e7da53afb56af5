//! Opening, saving and leaving a graph, with the dialogs that prevent lost work.

mod disk;
mod picker;
mod question;
mod start;
mod store;

use std::path::{Path, PathBuf};

pub use picker::Purpose;
pub use start::{empty, example};

use self::disk::{Contents, Disk, name_for_copy};
use self::picker::{Answer, Picker};
use self::question::{Reply, ask};
use self::store::{Recovery, Store};
use super::canvas::place_all;
use super::document::Document;
use super::faults::describe_error;
use super::model::Model;
use crate::base::text;
use crate::formats;
use crate::graph::Edit;
use crate::{Graph, Result};

/// What replaces the open graph.
pub enum Next {
    Document(Document),
    /// An empty graph, with the guide to a first project.
    FirstProject,
    /// The graph that this recipe was entered from.
    Outer,
    Quit,
}

/// What the editor must do after this frame's dialogs.
pub enum Outcome {
    Leave(Next),
    Picked(Purpose, PathBuf),
}

enum Dialog {
    Start,
    Pick(Picker),
    Unsaved,
    /// The graph's own file was changed by another program. It cannot be loaded if it is no longer a valid graph.
    Conflict {
        file: PathBuf,
        can_load: bool,
    },
    /// Asks whether to overwrite another file.
    Replace(PathBuf),
    /// Asks whether to overwrite a file with a recipe's text. The edit is applied after writing.
    ReplaceRecipe(PathBuf, String, Option<Edit>),
    Recover(Box<Recovery>),
    Failure(&'static str, String),
}

pub struct Files {
    store: Store,
    dialog: Option<Dialog>,
    /// What happens once the open graph has been saved or discarded.
    next: Option<Next>,
    outcome: Option<Outcome>,
    disk: Disk,
    use_system_dialogs: bool,
}

/// Prepares a graph for editing: gives every node a position, and packs its strokes.
pub fn prepared(mut graph: Graph) -> Graph {
    place_all(&mut graph);
    graph.has_automatic_layout = graph.has_source();
    graph.pack_strokes();
    graph
}

pub fn document(graph: Graph, is_saved: bool) -> Document {
    Document::new(prepared(graph), is_saved)
}

/// Loads a graph file. If it cannot be read, the error lists the same faults as `cuesta check`.
pub fn load(file: &Path) -> Result<Graph> {
    let mut graph = Graph::load(file)?;
    graph.forget_lines();
    graph.assume_file(Some(std::path::absolute(file).unwrap_or_else(|_| file.to_owned())));
    Ok(graph)
}

const CANCEL_OR_REPLACE: &[(&str, Reply)] = &[("Cancel", Reply::Cancel), ("Replace", Reply::Replace)];

fn ask_about_conflict(context: &egui::Context, file: &Path, can_load: bool) -> Option<Reply> {
    let copy = name_for_copy(file);
    let text = format!(
        "{} has been changed by another program, and {}.\n\n\"Keep both\" leaves that file as it is. It saves your graph beside it as {}, and you continue editing that copy.",
        file.display(),
        if can_load { "you have unsaved changes" } else { "cannot be read as a graph" },
        copy.file_name().unwrap_or_default().display(),
    );
    let replies = [
        Some(("Keep both", Reply::SaveCopy)),
        can_load.then_some(("Load the file", Reply::Load)),
        Some(("Replace the file", Reply::Replace)),
        Some(("Not now", Reply::Cancel)),
    ];
    ask(context, "The file changed on disk", &text, &replies.into_iter().flatten().collect::<Vec<_>>())
}

impl Files {
    pub fn new(folder: PathBuf, use_system_dialogs: bool, opened: Option<&Path>) -> Self {
        let store = Store::new(folder);
        let dialog = store.recovery().map(Box::new).map(Dialog::Recover).or(opened.is_none().then_some(Dialog::Start));
        let mut files = Self { store, dialog, next: None, outcome: None, disk: Disk::default(), use_system_dialogs };
        files.note_open(opened);
        files
    }

    /// The file handling for a recipe that is entered from `model`. Each graph has its own recovery copy.
    pub fn nested(&mut self, model: &Model, opened: Option<&Path>) -> Self {
        self.keep_for_recovery(model);
        Self { dialog: None, ..Self::new(self.store.folder.clone(), self.use_system_dialogs, opened) }
    }

    /// Updates the recovery copy at once.
    pub fn keep_for_recovery(&mut self, model: &Model) {
        self.store.keep_now(model.document.has_changes().then(|| model.graph()), None);
    }

    /// Forgets the window that changes to the file would wake, because another replaces it.
    pub fn leave_window(&mut self) {
        self.disk.stop_watching();
    }

    pub fn data_folder(&self) -> &Path {
        &self.store.folder
    }

    /// Writes a recipe and then applies the edit. Asks first if that would overwrite a different file.
    pub fn put(&mut self, model: &mut Model, file: PathBuf, text: String, then: Option<Edit>) {
        if file.exists() && text::read(&file).ok() != Some(text::normalized(&text)) {
            self.dialog = Some(Dialog::ReplaceRecipe(file, text, then));
        } else {
            self.write_recipe(model, &file, &text, then);
        }
    }

    fn write_recipe(&mut self, model: &mut Model, file: &Path, text: &str, then: Option<Edit>) {
        if let Err(error) = formats::make_folder_of(file)
            .map_err(Into::into)
            .and_then(|()| formats::save_user_file(file, text.as_bytes()))
        {
            return self.dialog = Some(Dialog::Failure("The recipe was not saved", describe_error(&error)));
        }
        model.forget_kinds();
        model.show_notice(format!("Saved {}", file.display()));
        then.into_iter().for_each(|edit| model.edit(edit));
    }

    pub fn note_open(&mut self, file: Option<&Path>) {
        self.disk = Disk::default();
        file.inspect(|file| self.store.remember(file));
    }

    /// Opens an example. The pictures that it reads are written to the editor's data folder.
    pub fn example(&mut self, model: &Model, name: Option<&str>) {
        let (mut graph, file) = (example(name), self.store.folder.join("examples/example.ron"));
        if let Err(error) = crate::build::write_art(&graph.to_text(), &file) {
            return self.dialog = Some(Dialog::Failure("This example cannot be opened", describe_error(&error)));
        }
        graph.assume_file(Some(file));
        graph.move_to(None);
        self.leave(model, Next::Document(document(graph, true)));
    }

    pub fn recent(&self) -> &[PathBuf] {
        &self.store.recent
    }

    pub fn is_asking(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn start(&mut self) {
        self.dialog = Some(Dialog::Start);
    }

    pub fn close_start(&mut self) {
        self.dialog.take_if(|dialog| matches!(dialog, Dialog::Start));
    }

    /// The folder that the user is working in.
    pub fn folder(&self, model: &Model) -> PathBuf {
        let own = model.document.graph().file().and_then(Path::parent).map(Path::to_owned);
        own.or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    pub fn pick(&mut self, context: &egui::Context, model: &Model, purpose: Purpose) {
        let name = model.document.graph().file().map_or("terrain.ron".to_owned(), |_| model.document.name());
        self.dialog =
            Some(Dialog::Pick(Picker::new(context, purpose, self.folder(model), &name, self.use_system_dialogs)));
    }

    pub fn open(&mut self, model: &Model, file: &Path) {
        match load(file) {
            Ok(graph) => self.leave(model, Next::Document(document(graph, true))),
            Err(error) => self.dialog = Some(Dialog::Failure("This file cannot be opened", error.to_string())),
        }
    }

    /// Proceeds to `next`, after asking about any unsaved changes.
    pub fn leave(&mut self, model: &Model, next: Next) {
        self.next = Some(next);
        if model.document.has_changes() { self.dialog = Some(Dialog::Unsaved) } else { self.proceed() }
    }

    fn proceed(&mut self) {
        self.dialog = None;
        self.store.keep_now(None, None);
        self.outcome = self.next.take().map(Outcome::Leave);
    }

    pub fn save(&mut self, context: &egui::Context, model: &mut Model) {
        let Some(file) = model.graph().file().map(Path::to_owned) else {
            return self.pick(context, model, Purpose::SaveAs);
        };
        match self.disk.compare(&file, &model.document) {
            Contents::Same | Contents::Missing => self.write(model, &file),
            Contents::Unreadable(_) => self.dialog = Some(Dialog::Conflict { file, can_load: false }),
            Contents::Changed(graph) => self.reload_or_ask(model, file, *graph),
        }
    }

    /// Handles any change that another program has made to the graph's file.
    fn check_for_outside_changes(&mut self, context: &egui::Context, model: &mut Model) {
        let graph = model.graph();
        let Some(file) = graph.file().filter(|file| self.disk.has_changed(context, file)) else { return };
        let (contents, name) = (self.disk.compare(file, &model.document), model.document.name());
        model.document.is_file_stale = !matches!(contents, Contents::Same);
        context.request_repaint();
        match contents {
            Contents::Same => {}
            Contents::Missing => model.show_refusal(format!("{name} is no longer on disk. Save to write it again.")),
            Contents::Unreadable(reason) => model
                .show_refusal(format!("{name} changed on disk and cannot be read, so it was not reloaded: {reason}")),
            Contents::Changed(graph) => self.reload_or_ask(model, file.to_owned(), *graph),
        }
    }

    fn reload_or_ask(&mut self, model: &mut Model, file: PathBuf, graph: Graph) {
        if model.document.has_edits() && !graph.has_same_content(&model.graph()) {
            model.document.is_file_stale = true;
            self.dialog = Some(Dialog::Conflict { file, can_load: true });
        } else {
            self.reload(model, graph);
            self.proceed();
        }
    }

    fn reload(&mut self, model: &mut Model, graph: Graph) {
        self.disk.accept();
        model.replace_graph(|document| document.reload(graph));
        model.show_notice(format!(
            "Reloaded {}, which changed on disk. Undo restores the previous version.",
            model.document.name()
        ));
    }

    /// Reads the file again, because it may have changed while the dialog was open.
    fn load_over_edits(&mut self, model: &mut Model, file: &Path) {
        match self.disk.compare(file, &model.document) {
            Contents::Changed(graph) => self.reload(model, *graph),
            _ => model.show_refusal("Nothing was loaded: the file has changed again"),
        }
    }

    fn write(&mut self, model: &mut Model, file: &Path) {
        let written =
            model.graph().bytes_at(file).and_then(|bytes| formats::save_user_file(file, &bytes).map(|()| bytes));
        let bytes = match written {
            Ok(bytes) => bytes,
            Err(error) => {
                (self.dialog, self.next) =
                    (Some(Dialog::Failure("The graph was not saved", describe_error(&error))), None);
                return;
            }
        };
        model.document.saved_as(file);
        model.forget_kinds();
        model.show_notice(format!("Saved {}", file.display()));
        self.note_open(Some(file));
        self.disk = Disk::written(&bytes);
        match model.document.snapshots.store() {
            Ok(()) => self.proceed(),
            Err(error) => {
                let failure = Dialog::Failure("The graph was saved, but not its snapshots", describe_error(&error));
                (self.dialog, self.next) = (Some(failure), None);
            }
        }
    }

    fn picked(&mut self, model: &mut Model, purpose: Purpose, path: PathBuf, confirmed: bool) {
        match purpose {
            Purpose::Open => self.open(model, &path),
            Purpose::SaveAs => {
                let has_ending = path.extension().is_some();
                let file = if has_ending { path } else { path.with_added_extension("ron") };
                if file.exists() && !(confirmed && has_ending) {
                    self.dialog = Some(Dialog::Replace(file))
                } else {
                    self.write(model, &file)
                }
            }
            other => self.outcome = Some(Outcome::Picked(other, path)),
        }
    }

    /// Shows any open dialog, checks the graph's file for outside changes, and updates the recovery copy.
    pub fn show(&mut self, context: &egui::Context, model: &mut Model) -> Option<Outcome> {
        if let Some(dialog) = self.dialog.take() {
            let still_open = self.run(context, model, dialog);
            self.dialog = self.dialog.take().or(still_open);
            // A dialog that closes without proceeding cancels the pending action.
            self.next.take_if(|_| self.dialog.is_none());
        }
        if self.dialog.is_none() && self.outcome.is_none() {
            self.check_for_outside_changes(context, model);
        }
        if self.outcome.is_none()
            && let Some(error) = self.store.keep(context, model.document.has_changes().then(|| model.graph()))
        {
            model.show_refusal(format!("Unsaved work cannot be kept for recovery: {error}"));
        }
        self.outcome.take()
    }

    /// Shows a dialog. Returns it if it is still waiting for an answer.
    fn run(&mut self, context: &egui::Context, model: &mut Model, mut dialog: Dialog) -> Option<Dialog> {
        let reply = match &mut dialog {
            Dialog::Start => return self.start_screen(context, model).then_some(dialog),
            Dialog::Pick(picker) => match picker.show(context) {
                Answer::Waiting => None,
                Answer::Cancelled => Some(Reply::Cancel),
                Answer::Path { path, confirmed } => {
                    self.picked(model, picker.purpose.clone(), path, confirmed);
                    Some(Reply::Cancel)
                }
            },
            Dialog::Unsaved => ask(
                context,
                "Save the changes?",
                &format!("{} has changes that are not saved.", model.document.name()),
                &[("Save", Reply::Save), ("Discard", Reply::Discard), ("Cancel", Reply::Cancel)],
            ),
            Dialog::Conflict { file, can_load } => ask_about_conflict(context, file, *can_load),
            Dialog::Replace(file) => {
                ask(context, "Replace the file?", &format!("{} exists already.", file.display()), CANCEL_OR_REPLACE)
            }
            Dialog::ReplaceRecipe(file, ..) => ask(
                context,
                "Replace the recipe?",
                &format!("{} exists already, and graphs may use it.", file.display()),
                CANCEL_OR_REPLACE,
            ),
            Dialog::Recover(recovery) => {
                let name = recovery.graph.file().map_or("an untitled graph".into(), Path::to_string_lossy);
                let since = " That file has changed since, so they are recovered under a new name.";
                let since = if recovery.is_older_than_its_file() { since } else { "" };
                ask(
                    context,
                    "Recover unsaved work?",
                    &format!("Cuesta closed with changes to {name} that were not saved.{since}"),
                    &[("Recover", Reply::Recover), ("Discard", Reply::Discard), ("Not now", Reply::Cancel)],
                )
            }
            Dialog::Failure(title, text) => ask(context, title, text, &[("OK", Reply::Cancel)]),
        };
        match (dialog, reply) {
            (dialog, None) => return Some(dialog),
            (Dialog::Unsaved, Some(Reply::Save)) => self.save(context, model),
            (Dialog::Unsaved, Some(Reply::Discard)) => self.proceed(),
            (Dialog::Conflict { file, .. }, Some(Reply::SaveCopy)) => self.write(model, &name_for_copy(&file)),
            (Dialog::Conflict { file, .. }, Some(Reply::Load)) => self.load_over_edits(model, &file),
            (Dialog::Conflict { file, .. } | Dialog::Replace(file), Some(Reply::Replace)) => self.write(model, &file),
            (Dialog::ReplaceRecipe(file, text, then), Some(Reply::Replace)) => {
                self.write_recipe(model, &file, &text, then)
            }
            (Dialog::Recover(recovery), Some(Reply::Recover)) => {
                let mut graph = recovery.graph.clone();
                if recovery.is_older_than_its_file() {
                    graph.assume_file(graph.file().map(disk::name_for_copy));
                }
                let recovered = document(graph, false);
                self.store.keep_now(Some(recovered.graph().clone()), Some(*recovery));
                self.outcome = Some(Outcome::Leave(Next::Document(recovered)));
            }
            (Dialog::Recover(recovery), Some(Reply::Discard)) => recovery.discard(),
            _ => {}
        }
        context.request_repaint();
        None
    }
}
