//! Nodes against real land: each real tile is shrunk, enlarged by the node, and compared with itself.

use cuesta::Node;

use super::measures::{blurred, median, ponded, texture_distance};
use crate::support::*;

const SHRINK: usize = 8;
/// The blur before a tile is shrunk, in the cells of the result.
const SHRINK_SIGMA: f64 = 0.375;

/// Each tile with the preset for its kind of land. The three smallest come first.
const TILES: [(&str, &str); 15] = [
    ("pozo_4m", "badlands"),
    ("tirol_5m", "rock_faces"),
    ("california_10m", "steep_ranges"),
    ("gabilan_1m", "soil_hills"),
    ("greenriver_1m", "desert_benches"),
    ("eno_10m", "old_hills"),
    ("bigtujunga_30m", "steep_ranges"),
    ("dhofar_30m", "wadis"),
    ("sthelens_10m", "volcano"),
    ("aiguestortes_20m", "alpine"),
    ("ruapehu_25m", "volcano"),
    ("grandcanyon_60m", "canyons"),
    ("montblanc_90m", "alpine"),
    ("norway_90m", "alpine"),
    ("appalachians_90m", "wooded_ridges"),
];

/// The tiles from surveys that `refine` was not trained on.
const UNSEEN: [&str; 10] = [
    "carrizo_2m",
    "gabilan_1m",
    "oso_2m",
    "sthelens_10m",
    "ruapehu_25m",
    "dhofar_30m",
    "montblanc_90m",
    "norway_90m",
    "appalachians_90m",
    "gobi_90m",
];

fn shrunk(land: &Map, times: usize) -> Map {
    blurred(land, SHRINK_SIGMA * times as f64).thinned(times)
}

struct Tile {
    real: Map,
    cell_m: f64,
}

impl Tile {
    fn read(name: &str) -> Self {
        let index: serde_json::Value =
            serde_json::from_slice(&std::fs::read(sample("land/index.json")).unwrap()).unwrap();
        let number = |value: &serde_json::Value| value.as_f64().unwrap();
        let (cell_m, [low, high]) =
            (number(&index[name]["cell"]), [0, 1].map(|end| number(&index[name]["range"][end])));
        let picture = image::open(sample(&format!("land/{name}.png"))).unwrap().into_luma16();
        let height = |x, y| (low + (high - low) * f64::from(picture[(x as u32, y as u32)][0]) / 65535.0) as f32;
        Self { real: Map::from_fn(picture.width() as usize, picture.width() as usize, height), cell_m }
    }

    /// The tile, shrunk this many times and enlarged by `node`. `output` is "it", or "iced" for that after a `glacier`.
    fn remade(&self, times: usize, node: Node, output: &str) -> Map {
        let (side, folder) = (self.real.width as u32, folder());
        let nodes = [
            ("land", shrunk(&self.real, times).import(&folder, "land")),
            ("it", node.input("height", "land")),
            ("iced", Node::new("glacier").input("height", "it")),
        ];
        evaluate(&graph([self.cell_m * f64::from(side - 1); 2], side, nodes), output)
    }

    /// The texture distance, and the drift as a percentage of the relief.
    fn figures(&self, made: &Map) -> [f64; 2] {
        let drift = shrunk(made, SHRINK).minus(&shrunk(&self.real, SHRINK)).rms() / (self.real.max() - self.real.min());
        [texture_distance(&self.real, made, self.cell_m), 100.0 * f64::from(drift)]
    }
}

/// The figures of `erode` at its defaults, and then with the preset.
fn figures(name: &str, preset: &str, output: &str) -> [[f64; 2]; 2] {
    let tile = Tile::read(name);
    ["standard", preset]
        .map(|preset| tile.figures(&tile.remade(SHRINK, Node::new("erode").param("preset", preset), output)))
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn slow_eroded_land_has_the_texture_of_real_land() {
    println!("\n| Tile | Distance | Drift, % | Preset | Distance | Drift, % |\n|---|---|---|---|---|---|");
    let measured = |&(name, preset): &(&str, &str)| {
        let [[distance, drift], [fitted, fitted_drift]] = figures(name, preset, "it");
        println!("| {name} | {distance:.2} | {drift:.1} | `{preset}` | {fitted:.2} | {fitted_drift:.1} |");
        [distance, drift, fitted, fitted_drift]
    };
    let rows: Vec<_> = TILES[..if is_software() { 3 } else { TILES.len() }].iter().map(measured).collect();
    let [distance, drift, fitted, fitted_drift] =
        [0, 1, 2, 3].map(|column| median(rows.iter().map(|row| row[column]).collect()));
    println!("| Median | {distance:.2} | {drift:.1} | | {fitted:.2} | {fitted_drift:.1} |");
    assert!(distance <= 0.45 && fitted <= 0.3 && drift <= 8.0 && fitted_drift <= 8.0);
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn slow_glaciated_land_has_the_texture_of_real_land() {
    let tiles = ["aiguestortes_20m", "montblanc_90m", "norway_90m"];
    let rows = tiles.map(|name| figures(name, "alpine", "iced").map(|[distance, _]| distance));
    println!("\n| Tile | After `erode` at its defaults | After `alpine` |\n|---|---|---|");
    tiles.iter().zip(rows).for_each(|(name, [usual, alpine])| println!("| {name} | {usual:.2} | {alpine:.2} |"));
    assert!((0..2).all(|column| median(rows.map(|row| row[column]).into()) <= 0.35));
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn slow_refined_land_has_the_texture_of_real_land() {
    println!("\n| Tile | Distance at 8 times | Drift, % | Ponded, % | Real tile ponded, % |\n|---|---|---|---|---|");
    let rows = UNSEEN.map(|name| {
        let tile = Tile::read(name);
        let made = tile.remade(SHRINK, Node::new("refine"), "it");
        let ([distance, drift], [ponds, real]) =
            (tile.figures(&made), [&made, &tile.real].map(|land| 100.0 * ponded(land)));
        println!("| {name} | {distance:.2} | {drift:.2} | {ponds:.1} | {real:.1} |");
        [distance, drift, ponds, real]
    });
    let [distance, drift, ponds, real] = [0, 1, 2, 3].map(|column| median(rows.map(|row| row[column]).into()));
    println!("| Median | {distance:.2} | {drift:.2} | {ponds:.1} | {real:.1} |");
    assert!(distance <= 0.15 && drift < 0.5 && ponds <= real);
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn slow_refined_land_keeps_its_texture_for_five_levels() {
    if is_software() {
        return println!("skipped: these seventy builds would take hours without a GPU");
    }
    println!("\n| Tile | Distance at 32 times | Nearest style | Its distance |\n|---|---|---|---|");
    let rows = UNSEEN.map(|name| {
        let tile = Tile::read(name);
        let styles = ["any", "alpine", "mountains", "hills", "badlands", "desert", "cliffs"]
            .map(|style| (tile.figures(&tile.remade(32, Node::new("refine").param("style", style), "it"))[0], style));
        let (usual, (best, style)) = (styles[0].0, styles.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap());
        println!("| {name} | {usual:.2} | `{style}` | {best:.2} |");
        [usual, best]
    });
    let [usual, best] = [0, 1].map(|column| median(rows.map(|row| row[column]).into()));
    println!("| Median | {usual:.2} | | {best:.2} |");
    assert!(best <= 0.35);
}
