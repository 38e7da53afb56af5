//! The GPU settings: the memory budget and the adapter, their panel, and the file that remembers them.

use std::path::{Path, PathBuf};

use egui::Ui;

use super::model::Model;
use super::theme;
use crate::base::error::bytes;
use crate::gpu::{self, Budget, Limit};
use crate::{Fault, Result, formats};

const FILE_NAME: &str = "gpu.json";
const GIB: f64 = (1u64 << 30) as f64;
/// The range of the budget: from ample for a 1025² preview, to more than any card has.
const BUDGETS_GIB: std::ops::RangeInclusive<f64> = 0.25..=1024.0;

/// A setting that is `None` is automatic.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct GpuSettings {
    pub memory_bytes: Option<u64>,
    /// Part of the adapter's description.
    pub adapter: Option<String>,
}

impl GpuSettings {
    /// The settings saved in `folder`. A missing or damaged file must not keep the editor from starting.
    pub(super) fn load(folder: &Path) -> Self {
        let bytes = formats::read_file(&folder.join(FILE_NAME), 1 << 20).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    fn save(&self, folder: &Path) -> Result<()> {
        let path = folder.join(FILE_NAME);
        formats::make_folder_of(&path)?;
        formats::save_user_file(&path, &serde_json::to_vec_pretty(self).map_err(|error| Fault::in_file(&path, error))?)
    }
}

#[derive(Default)]
pub struct SettingsPanel {
    pub is_open: bool,
    folder: PathBuf,
    shown: GpuSettings,
    /// The settings as they were last applied.
    applied: GpuSettings,
    default_budget: u64,
    adapter_in_use: String,
    /// The name of each adapter, and its memory if that is known.
    adapters: Vec<(String, Option<u64>)>,
}

/// The name leaves out the driver's version, so that the choice survives a driver update.
fn adapter_name(info: &wgpu::AdapterInfo) -> String {
    format!("{} ({:?})", info.name, info.backend)
}

impl SettingsPanel {
    pub fn new(creation: &eframe::CreationContext<'_>, folder: &Path, overrides: GpuSettings) -> Self {
        let saved = GpuSettings::load(folder);
        let shown = GpuSettings { memory_bytes: overrides.memory_bytes.or(saved.memory_bytes), ..saved };
        let mut panel = Self { folder: folder.to_owned(), applied: shown.clone(), shown, ..Self::default() };
        let Some(state) = &creation.wgpu_render_state else { return panel };
        panel.adapter_in_use = adapter_name(&state.adapter.get_info());
        panel.default_budget = gpu::Candidate::of(&state.adapter).default_budget();
        for found in gpu::candidates(&state.available_adapters) {
            let name = adapter_name(&found.info);
            if panel.adapters.iter().all(|(known, _)| *known != name) {
                panel.adapters.push((name, found.card.memory_bytes));
            }
        }
        panel
    }

    pub fn limit(&self) -> Limit {
        Limit::new(self.shown.memory_bytes, || self.default_budget)
    }

    /// Returns whether the limit of `budget` has changed.
    pub fn show(&mut self, context: &egui::Context, model: &mut Model, budget: &Budget, area: egui::Rect) -> bool {
        let mut is_open = self.is_open;
        let window = theme::window(context, "GPU settings", &mut is_open);
        window.default_pos(area.left_top() + egui::vec2(40.0, 42.0)).show(context, |ui| {
            ui.set_width(380.0);
            ui.spacing_mut().item_spacing.y = 7.0;
            self.memory(ui, budget);
            self.adapter(ui);
        });
        self.is_open = is_open && !context.input(|input| input.key_pressed(egui::Key::Escape));
        // A dragged value applies only when the drag ends, so that the values on the way do not fail a build.
        if self.shown == self.applied || context.input(|input| input.pointer.any_down()) {
            return false;
        }
        let has_new_limit = self.shown.memory_bytes != self.applied.memory_bytes;
        budget.set_limit(self.limit());
        if let Err(error) = self.save_changes() {
            model.show_refusal(format!("The GPU settings were not saved: {error}"));
        }
        has_new_limit
    }

    /// Saves only the settings changed here, so it neither stores a command-line option nor undoes another window's
    /// change.
    fn save_changes(&mut self) -> Result<()> {
        let (before, mut saved) =
            (std::mem::replace(&mut self.applied, self.shown.clone()), GpuSettings::load(&self.folder));
        if self.shown.memory_bytes != before.memory_bytes {
            saved.memory_bytes = self.shown.memory_bytes;
        }
        if self.shown.adapter != before.adapter {
            saved.adapter = self.shown.adapter.clone();
        }
        saved.save(&self.folder)
    }

    fn memory(&mut self, ui: &mut Ui, budget: &Budget) {
        theme::section(ui, "Memory");
        let (limit, chosen) = (self.limit(), &mut self.shown.memory_bytes);
        ui.radio_value(chosen, None, format!("Automatic: {}", bytes(self.default_budget)));
        ui.horizontal(|ui| {
            ui.radio_value(chosen, Some(limit.bytes), "At most");
            let mut gib = limit.bytes as f64 / GIB;
            let number = egui::DragValue::new(&mut gib).range(BUDGETS_GIB).clamp_existing_to_range(false);
            let number = number.speed(0.05).max_decimals(2).suffix(" GiB").update_while_editing(false);
            if theme::named(ui.add_enabled(limit.is_strict, number), "Memory budget").changed() {
                *chosen = Some((gib * GIB) as u64);
            }
        });
        let held = bytes(budget.held_bytes());
        theme::hint(
            ui,
            &format!(
                "For the preview and builds together, which use {held} now. The budget never changes the terrain."
            ),
        );
    }

    fn adapter(&mut self, ui: &mut Ui) {
        theme::section(ui, "Adapter");
        ui.radio_value(&mut self.shown.adapter, None, "The best that starts");
        for (name, memory_bytes) in &self.adapters {
            let label = memory_bytes.map_or(name.clone(), |memory| format!("{name}, {}", bytes(memory)));
            ui.radio_value(&mut self.shown.adapter, Some(name.clone()), label);
        }
        if let Some(name) =
            self.shown.adapter.as_ref().filter(|name| self.adapters.iter().all(|(known, _)| known != *name))
        {
            ui.add_enabled(false, egui::RadioButton::new(true, format!("{name}, not found")));
        }
        theme::hint(ui, &format!("Takes effect when Cuesta next starts. It now uses {}.", self.adapter_in_use));
    }
}
