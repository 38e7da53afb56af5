//! Every command that a menu, a button or a key can issue, with its label and its shortcut.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::files::Purpose;
use super::model::{Model, Selection};

#[derive(Debug, Clone, PartialEq)]
pub enum Command {
    Start,
    /// Opens an example, or with `None` a graph of one noise node.
    Example(Option<&'static str>),
    Empty,
    FirstProject,
    Open(PathBuf),
    Pick(Purpose),
    Save,
    Build,
    Quit,
    Undo,
    Redo,
    History,
    /// Undoes or redoes until this many steps are done.
    GoToStep(usize),
    Snapshot,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    Add,
    Browse,
    AddExport,
    /// Adds a `refine` after this import.
    AddRefine(String),
    /// Puts a node of a kind between this node and all that take its terrain.
    Insert(&'static str, String),
    CutOut,
    Rename,
    Bypass,
    AddFrame,
    Arrange,
    FrameAll,
    World,
    Map,
    Walk,
    Pin,
    Compare,
    Section,
    ResetCamera,
    Play,
    Step,
    Restart,
    AsBuilt,
    StopHere,
    /// Opens the selected node's page, or else the list of keys.
    Help,
    Keys,
    CopyLogPath,
    Settings,
    Enter,
    Leave,
    KeepInLibrary,
    KeepView,
    Freeze(String),
    /// Opens the grid of seeds for a node's parameter, or with `None` for the world's seed.
    Seeds(Option<(String, String)>),
}

use Command::*;

pub const FILE_MENU: &[Command] =
    &[Start, Pick(Purpose::Open), Save, Pick(Purpose::SaveAs), Pick(Purpose::Import), Pick(Purpose::Pack), Build, Quit];
pub const EDIT_MENU: &[Command] =
    &[Undo, Redo, History, Snapshot, Cut, Copy, Paste, Duplicate, Delete, SelectAll, Settings];
pub const GRAPH_MENU: &[Command] =
    &[Add, Browse, Pick(Purpose::Manifest), Rename, Bypass, AddFrame, Arrange, FrameAll, World, Seeds(None)];
pub const RECIPE_MENU: &[Command] = &[Pick(Purpose::Recipe), Enter, Leave, KeepInLibrary];
pub const VIEW_MENU: &[Command] = &[Map, Walk, Pin, Compare, Section, CutOut, ResetCamera, KeepView];
pub const RUN_MENU: &[Command] = &[Play, Step, Restart, AsBuilt, StopHere];
pub const HELP_MENU: &[Command] = &[Help, Keys, FirstProject, CopyLogPath];
pub const NODE_MENU: &[Command] =
    &[Pin, Bypass, Rename, Duplicate, Copy, AddFrame, Pick(Purpose::Recipe), Enter, Help, Delete];

/// The mouse gestures, for the list of shortcuts.
pub const GESTURES: [(&str, &str); 12] = [
    ("Graph: add a node", "Right-click, or drop a wire on empty space"),
    ("Graph: pan, zoom", "Middle or right drag, scroll"),
    ("Graph: select", "Click, Ctrl-click, drag a box"),
    ("Graph: insert a node", "Drop it on a wire"),
    ("Graph: remove a wire", "Drag it off its input"),
    ("Graph: show an output", "Click its port"),
    ("View: draw", "Drag, with a brush or curves selected"),
    ("View: orbit while drawing", "Alt-drag"),
    ("View: orbit, zoom", "Drag, scroll"),
    ("View: pan", "Shift-drag or middle drag"),
    ("View: look at a place", "Double-click"),
    ("View: fly", "Right button with W, A, S, D, Q and E"),
];

impl Command {
    /// The command's menu label and its shortcut.
    pub fn describe(&self) -> (&'static str, Option<KeyboardShortcut>) {
        let with = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        let (plain, control) = (|key| with(Modifiers::NONE, key), |key| with(Modifiers::COMMAND, key));
        let shifted = |key| with(Modifiers::COMMAND | Modifiers::SHIFT, key);
        match self {
            Start => ("New…", control(Key::N)),
            Pick(Purpose::Open) => ("Open…", control(Key::O)),
            Save => ("Save", control(Key::S)),
            Pick(Purpose::SaveAs) => ("Save as…", shifted(Key::S)),
            Pick(Purpose::Import) => ("Import a heightmap…", control(Key::I)),
            Pick(Purpose::Manifest) => ("Add a node from a file…", None),
            Pick(Purpose::Pack) => ("Pack into a folder…", None),
            Pick(Purpose::Recipe) => ("Make a recipe…", control(Key::R)),
            Enter => ("Enter the recipe", with(Modifiers::ALT, Key::ArrowDown)),
            Leave => ("Leave the recipe", with(Modifiers::ALT, Key::ArrowUp)),
            KeepInLibrary => ("Save to my library", None),
            KeepView => ("Keep this view in the graph", None),
            CutOut => ("Export the ground below as a flat world", plain(Key::K)),
            Seeds(_) => ("Pick a seed…", plain(Key::G)),
            Build => ("Build…", control(Key::B)),
            Quit => ("Quit", control(Key::Q)),
            Undo => ("Undo", control(Key::Z)),
            Redo => ("Redo", shifted(Key::Z)),
            History => ("History and snapshots…", plain(Key::H)),
            Snapshot => ("Take a snapshot", with(Modifiers::SHIFT, Key::H)),
            Cut => ("Cut", control(Key::X)),
            Copy => ("Copy", control(Key::C)),
            Paste => ("Paste", control(Key::V)),
            Duplicate => ("Duplicate", control(Key::D)),
            Delete => ("Delete", plain(Key::Delete)),
            SelectAll => ("Select all", control(Key::A)),
            Add => ("Add a node…", plain(Key::Tab)),
            Browse => ("Browse the nodes…", plain(Key::N)),
            Rename => ("Rename", plain(Key::F2)),
            Bypass => ("Bypass", plain(Key::B)),
            AddFrame => ("Put in a frame", control(Key::G)),
            Arrange => ("Tidy", plain(Key::L)),
            FrameAll => ("Show all", plain(Key::Home)),
            World => ("World settings", plain(Key::W)),
            Map => ("Switch between 3D and 2D", plain(Key::V)),
            Walk => ("Walk on the ground under the pointer", plain(Key::T)),
            Pin => ("Pin in the view", plain(Key::P)),
            Compare => ("Compare with the input", plain(Key::C)),
            Section => ("Cross-section", plain(Key::X)),
            ResetCamera => ("Reset view", plain(Key::F)),
            Play => ("Play or pause", plain(Key::Space)),
            Step => ("Take one step", plain(Key::Period)),
            Restart => ("Go back to the start", plain(Key::Comma)),
            AsBuilt => ("Show it as built", plain(Key::End)),
            StopHere => ("Make builds stop here", with(Modifiers::SHIFT, Key::Space)),
            Settings => ("GPU settings…", control(Key::Comma)),
            Help => ("Help for the selected node", plain(Key::F1)),
            Keys => ("Keys", with(Modifiers::SHIFT, Key::F1)),
            CopyLogPath => ("Copy the path of the logs", None),
            FirstProject => ("Guided first project", None),
            Example(_) | Empty | GoToStep(_) | Open(_) | Pick(_) | AddExport | AddRefine(_) | Insert(..)
            | Freeze(_) => ("", None),
        }
    }

    pub fn keys(&self, context: &egui::Context) -> String {
        self.describe().1.map(|keys| context.format_shortcut(&keys)).unwrap_or_default()
    }

    pub fn tip(&self, context: &egui::Context) -> String {
        format!("{} ({})", self.describe().0.trim_end_matches('…'), self.keys(context))
    }

    pub fn is_possible(&self, model: &Model) -> bool {
        match self {
            Undo => model.document.can_undo(),
            Redo => model.document.can_redo(),
            Cut | Copy | Duplicate | Bypass | Pick(Purpose::Recipe) => !model.selected().is_empty(),
            Enter => model.selected_recipe().is_some(),
            Leave => !model.trail.is_empty(),
            CutOut => model.results.planet.is_some(),
            Map | Compare | Section => !model.document.graph().world().is_planet(),
            KeepInLibrary => model.selected_recipe().is_some() || model.document.graph().is_recipe(),
            Delete => model.selection != Selection::Nothing,
            Rename => model.only_selected().is_some() || matches!(model.selection, Selection::Frame(_)),
            Play | Step | Restart => model.moment().is_some(),
            AsBuilt | StopHere => model.moment().is_some() && model.transport.watch.is_some(),
            _ => true,
        }
    }
}

/// A button for each command.
pub fn items(ui: &mut Ui, model: &mut Model, commands: &[Command]) {
    for command in commands {
        let button = egui::Button::new(command.describe().0).shortcut_text(command.keys(ui.ctx()));
        if super::theme::named(ui.add_enabled(command.is_possible(model), button), command.describe().0).clicked() {
            model.commands.push(command.clone());
        }
    }
}

pub fn all() -> impl Iterator<Item = &'static Command> {
    [FILE_MENU, EDIT_MENU, GRAPH_MENU, RECIPE_MENU, VIEW_MENU, RUN_MENU, HELP_MENU].into_iter().flatten()
}

/// The commands whose shortcuts were pressed. While the user types text, only the file menu's shortcuts work.
pub fn pressed(context: &egui::Context) -> Vec<Command> {
    let typing = context.text_edit_focused();
    let others = [
        (Redo, KeyboardShortcut::new(Modifiers::COMMAND, Key::Y)),
        (Delete, KeyboardShortcut::new(Modifiers::NONE, Key::Backspace)),
    ];
    // The system delivers the clipboard shortcuts as separate events, not as keys.
    let keyed = all()
        .filter(|command| ![Cut, Copy, Paste].contains(command))
        .filter_map(|command| Some((command.clone(), command.describe().1?)));
    let keyed: Vec<_> = keyed.chain(others).filter(|(command, _)| !typing || FILE_MENU.contains(command)).collect();
    let mut found = Vec::new();
    context.input_mut(|input| {
        input.events.retain(|event| {
            let command = match event {
                // Keys that follow a Tab in the same frame are meant for the search, and likewise for the browser.
                _ if found.contains(&Add) || found.contains(&Browse) => None,
                egui::Event::Cut if !typing => Some(Cut),
                egui::Event::Copy if !typing => Some(Copy),
                // A key that is still held after flying the camera must not issue a command. Undo and steps may repeat.
                egui::Event::Key { key, pressed: true, modifiers, repeat, .. }
                    if !repeat || modifiers.command || *key == Key::Period =>
                {
                    keyed
                        .iter()
                        .find(|(_, keys)| keys.logical_key == *key && modifiers.matches_exact(keys.modifiers))
                        .map(|(command, _)| command.clone())
                }
                _ => None,
            };
            found.extend(command.clone());
            command.is_none()
        });
    });
    if found.contains(&Browse) {
        // The shortcut's own letter must not be typed into the browser's search.
        context.input_mut(|input| {
            let letter = input.events.iter().position(|event| matches!(event, egui::Event::Text(_)));
            letter.map(|index| input.events.remove(index))
        });
    }
    if found.contains(&Add) {
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
    found
}
