//! The settings of the world, and the graph's parameters.

use egui::Ui;

use super::value::{self, Change};
use super::{BUTTON_WIDTH, faults, more_button, row, typed};
use crate::catalog::{Param, ParamType};
use crate::editor::commands::Command;
use crate::editor::files::Purpose;
use crate::editor::model::Model;
use crate::editor::theme;
use crate::graph::{Edit, Parameter};
use crate::world::sphere::{FLATTENINGS, RADII_M};
use crate::world::{RESOLUTIONS, SIZES_M};
use crate::{Shape, Value, World, Wrap};

const EARTH_M: f64 = 6_371_000.0;

/// The powers of two plus one, and the sizes that Unreal asks for.
const USUAL_RESOLUTIONS: [u32; 9] = [257, 513, 1009, 1025, 2017, 2049, 4033, 4097, 8193];

pub fn setting(name: &str, param_type: ParamType, unit: &str, range: [f64; 2], limits: [f64; 2], help: &str) -> Param {
    Param {
        unit: unit.to_owned(),
        range: Some(range),
        limits: Some(limits),
        ..Param::plain(name, param_type, None, help)
    }
}

fn changed(ui: &mut Ui, param: &Param, present: Value) -> Option<Value> {
    let shown = ui.push_id(&param.name, |ui| {
        row(ui, param.name.clone().into(), &param.help, |ui| {
            value::inline(ui, param, Some(&present), ui.available_width())
        })
    });
    if let Some(Change::To(value)) = shown.inner.1 { Some(value) } else { None }
}

fn resolution(ui: &mut Ui, present: u32) -> u32 {
    let limits = [*RESOLUTIONS.start(), *RESOLUTIONS.end()].map(f64::from);
    let param = setting(
        "resolution",
        ParamType::Integer,
        "",
        [2.0, 4097.0],
        limits,
        "Samples along the longer side in a build, or along each face of a planet's cube.",
    );
    let (_, new) = row(ui, "resolution".into(), &param.help, |ui| {
        let mut new = value::number(ui, &param, "resolution", present.into(), 68.0).map_or(present, |new| new as u32);
        egui::ComboBox::from_id_salt("resolution")
            .width(ui.available_width())
            .height(400.0)
            .selected_text("usual sizes")
            .show_ui(ui, |ui| {
                USUAL_RESOLUTIONS
                    .into_iter()
                    .for_each(|usual| drop(ui.selectable_value(&mut new, usual, usual.to_string())));
            });
        new
    });
    new
}

fn choice<T: Copy + PartialEq>(ui: &mut Ui, name: &str, help: &str, chosen: &mut T, choices: &[(&str, T)]) {
    let called = |name: &str| name.replace('_', " to ");
    let present = choices.iter().find(|(_, choice)| choice == chosen).map(|(name, _)| called(name));
    row(ui, name.into(), help, |ui| {
        let list =
            egui::ComboBox::from_id_salt(name).width(ui.available_width()).selected_text(present.unwrap_or_default());
        let list = list.show_ui(ui, |ui| {
            choices.iter().for_each(|(name, choice)| drop(ui.selectable_value(chosen, *choice, called(name))))
        });
        theme::named(list.response, name)
    });
}

fn shape(ui: &mut Ui, world: World) -> World {
    let mut is_planet = world.is_planet();
    choice(
        ui,
        "shape",
        "A rectangle of land, or a whole planet.",
        &mut is_planet,
        &[("flat", false), ("planet", true)],
    );
    if !is_planet {
        return World { shape: Shape::Flat, ..world };
    }
    let Some(planet) = world.planet() else {
        return World { shape: Shape::Planet { radius: EARTH_M, flattening: 0.0 }, wrap: Wrap::Off, ..world };
    };
    let mut number = |name, unit, range, limits: std::ops::RangeInclusive<f64>, help, present: f64| {
        let param = setting(name, ParamType::Number, unit, range, limits.into_inner().into(), help);
        changed(ui, &param, present.into()).and_then(|new| new.number()).unwrap_or(present)
    };
    let (kilometres, limits) = (planet.radius / 1e3, RADII_M.start() / 1e3..=RADII_M.end() / 1e3);
    let typed = number("radius", "km", [1.0, 1e4], limits, "The planet's radius at the equator.", kilometres);
    let radius = if typed == kilometres { planet.radius } else { typed * 1e3 };
    let flattening = number(
        "flattening",
        "",
        [0.0, 0.2],
        FLATTENINGS,
        "How much smaller the radius is at the poles, as a fraction of the radius at the equator.",
        planet.flattening,
    );
    World { shape: Shape::Planet { radius, flattening }, ..world }
}

fn world(ui: &mut Ui, mut world: World) -> World {
    let sizes = [*SIZES_M.start(), *SIZES_M.end()];
    world = shape(ui, world);
    let size = setting(
        "size",
        ParamType::Point,
        "m",
        [100.0, 20_000.0],
        sizes,
        "The world's size from west to east, and from south to north. A square world stays square if you change the first.",
    );
    if !world.is_planet() {
        world.size = changed(ui, &size, (world.size[0], world.size[1]).into())
            .and_then(|size| size.pair())
            .map(|[x, y]| [x, if world.size[0] == world.size[1] && y == world.size[1] { x } else { y }])
            .unwrap_or(world.size);
    }
    world.resolution = resolution(ui, world.resolution);
    if world.has_grid() {
        let ([columns, rows], cell_m) = (world.grid(world.resolution).size, world.cell_m(world.resolution - 1));
        let text = format!("{} m, {columns} × {rows} samples", theme::figure(cell_m as f32));
        row(ui, "cell size".into(), "The distance between samples in a build.", |ui| theme::hint(ui, &text));
    }
    let seed =
        setting("seed", ParamType::Seed, "", [0.0, 1.0], [0.0, u32::MAX.into()], "Mixed into the seed of every node.");
    world.seed = changed(ui, &seed, (world.seed as f64).into())
        .and_then(|seed| seed.number())
        .map_or(world.seed, |seed| seed as u64);
    if !world.is_planet() || world.wraps() {
        choice(ui, "wrap", "Makes the land repeat, so that its edges meet.", &mut world.wrap, &Wrap::NAMES);
    }
    let mut has_sea = world.sea_level.is_some();
    row(ui, "sea".into(), "Whether there is a sea, for rivers to end in and for the view.", |ui| {
        theme::named(ui.checkbox(&mut has_sea, ""), "sea")
    });
    let level =
        setting("sea level", ParamType::Number, "m", [-500.0, 2000.0], [-sizes[1], sizes[1]], "The height of the sea.");
    let present = world.sea_level.unwrap_or(0.0);
    world.sea_level =
        has_sea.then(|| changed(ui, &level, present.into()).and_then(|level| level.number()).unwrap_or(present));
    world
}

pub fn show(ui: &mut Ui, model: &mut Model) {
    let graph = model.graph();
    ui.heading("World");
    faults(ui, model.results.health.faults.iter().filter(|fault| fault.node.is_none() && fault.parameter.is_none()));
    let new = world(ui, *graph.world());
    if new != *graph.world() {
        model.edit(Edit::World(new));
    }
    if graph.is_recipe() {
        theme::section(ui, "As a recipe");
        let mut words = |name: &str, present: &String, help: &str| {
            let new = changed(ui, &Param::plain(name, ParamType::Text, None, help), present.as_str().into());
            new.as_ref().and_then(Value::text).unwrap_or(present).to_owned()
        };
        let help = words("help", &graph.help, "The description that the node search and the inspector show.");
        let category =
            words("category", &graph.category, "The category that the node search lists it under, such as landform.");
        let listed = graph.keywords.join(", ");
        let typed = words("keywords", &listed, "Other words that the node search finds it by, with commas between.");
        if (&help, &category, &typed) != (&graph.help, &graph.category, &listed) {
            let keywords = typed.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect();
            model.edit(Edit::Describe { help, category, keywords });
        }
    }
    theme::section(ui, "Graph parameters");
    if graph.parameters.is_empty() {
        theme::hint(ui, "None yet. To add one, click … beside a setting of a node and choose Expose.");
    }
    for (name, parameter) in &graph.parameters {
        ui.push_id(("parameter", name), |ui| self::parameter(ui, model, name, parameter));
    }
    ui.add_space(10.0);
    ui.separator();
    theme::hint(ui, "Select a node to see its settings.");
}

fn parameter(ui: &mut Ui, model: &mut Model, name: &str, parameter: &Parameter) {
    let graph = model.graph();
    // A graph parameter gets the widget of a node's setting that is bound to it.
    let declared = graph.users_of(name).find_map(|(node, param)| {
        let kind = model.kind_named(node)?;
        Some(Param { name: name.to_owned(), ..kind.params[kind.param(param)?].clone() })
    });
    let plain = || {
        parameter
            .value
            .number()
            .and(parameter.range)
            .map(|range| setting(name, ParamType::Number, "", range, range, ""))
    };
    let spec = declared.or_else(plain).map(|spec| parameter.shown_as(&spec));
    let mut edit = None;
    let (_, change) = row(ui, egui::RichText::new(name).color(theme::ACCENT), &parameter.help, |ui| {
        let width = ui.available_width() - BUTTON_WIDTH - ui.spacing().item_spacing.x;
        let change = match &spec {
            Some(spec) => value::inline(ui, spec, Some(&parameter.value), width),
            None => value::as_text(ui, name, Some(&parameter.value), width).map(Change::To),
        };
        let more = more_button(ui, name);
        egui::Popup::menu(&more).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            let renamed = ui.horizontal(|ui| {
                (
                    ui.label("Name"),
                    typed(ui, ui.id().with("name"), "Parameter name", name, |field| field.desired_width(140.0)),
                )
            });
            edit = renamed.inner.1.map(|to| Edit::RenameParameter { from: name.to_owned(), to });
            let described = ui.horizontal(|ui| {
                (
                    ui.label("Help"),
                    typed(ui, ui.id().with("help"), "Parameter help", &parameter.help, |field| {
                        field.desired_width(240.0)
                    }),
                )
            });
            edit =
                described.inner.1.map(|help| Edit::DescribeParameter { name: name.to_owned(), help }).or(edit.take());
            if ui.button("Remove, and leave its value in the nodes").clicked() {
                edit = Some(Edit::RemoveParameter(name.to_owned()));
            }
        });
        change
    });
    match change.or_else(|| value::below(ui, spec.as_ref()?, Some(&parameter.value), true)) {
        Some(Change::To(value)) => edit = Some(Edit::Parameter { name: name.to_owned(), value }),
        Some(asked @ (Change::Browse | Change::Photo)) => {
            let purpose = if matches!(asked, Change::Photo) { Purpose::Photo } else { Purpose::Param };
            model.commands.extend(
                graph
                    .users_of(name)
                    .next()
                    .map(|(node, param)| Command::Pick(purpose(node.to_owned(), param.to_owned()))),
            );
        }
        None => {}
    }
    faults(
        ui,
        model
            .results
            .health
            .faults
            .iter()
            .filter(|fault| fault.node.is_none() && fault.parameter.as_deref() == Some(name)),
    );
    edit.into_iter().for_each(|edit| model.edit(edit));
}
