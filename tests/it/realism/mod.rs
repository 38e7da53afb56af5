//! How real `erode` looks: the figures in the manual's page on erosion. `scripts/realism` prints them.

mod known_shapes;
pub mod measures;
mod tiles;

use cuesta::{Graph, Node};

use self::measures::{Agreement, agreement, concavity, flat_share, grid_bias, ponded};
use crate::support::*;

const WORLD_M: f64 = 10_000.0;

/// The sizes at which the land is measured.
struct Sizes {
    preview: u32,
    /// Each build that is compared with the preview, and how many seeds it is tried with.
    /// The figures of a single land come from the first build.
    builds: &'static [(u32, u64)],
    /// A resolution between two levels of the solver.
    between_levels: u32,
    /// The aims that depend on the resolution.
    bias_aim: Aim,
    rms_aim: Aim,
    correlation_aim: Aim,
}

const MANUAL_SIZES: Sizes = Sizes {
    preview: 513,
    builds: &[(1025, 4), (4097, 2)],
    between_levels: 1009,
    bias_aim: ("under 0.02", |bias| bias < 0.02),
    rms_aim: ("under 0.5", |percent| percent < 0.5),
    correlation_aim: ("over 0.97", |correlation| correlation > 0.97),
};
/// At its defaults `erode` solves level 257 for any smaller grid, so a smaller preview would show nothing new.
///
/// The aims are looser than the manual's. This preview lacks a level of valleys, which makes its RMS difference about
/// three times as large. The build has a quarter of the samples, so chance adds more to its grid bias.
const SOFTWARE_SIZES: Sizes = Sizes {
    preview: 257,
    builds: &[(513, 1)],
    between_levels: 505,
    bias_aim: ("under 0.025", |bias| bias < 0.025),
    rms_aim: ("under 1.5", |percent| percent < 1.5),
    correlation_aim: ("over 0.95", |correlation| correlation > 0.95),
};

/// One row of the table. It has a figure for each input and seed.
struct Row {
    title: String,
    decimals: usize,
    aim: &'static str,
    meets_aim: fn(f64) -> bool,
    figures: Vec<(&'static str, f64)>,
}

#[derive(Default)]
struct Table(Vec<Row>);

/// The aim for a figure, in words and as a test.
type Aim = (&'static str, fn(f64) -> bool);

const PONDED_AIM: Aim = ("under 1", |percent| percent < 1.0);

impl Table {
    fn add(&mut self, title: &str, input: &'static str, figure: f64, decimals: usize, (aim, meets_aim): Aim) {
        match self.0.iter_mut().find(|row| row.title == title) {
            Some(row) => row.figures.push((input, figure)),
            None => self.0.push(Row { title: title.into(), decimals, aim, meets_aim, figures: vec![(input, figure)] }),
        }
    }

    fn add_land(&mut self, input: &'static str, before: &Map, after: &Map) {
        let flat = flat_share(after, WORLD_M / (after.width - 1) as f64);
        let concavity = concavity(after).unwrap_or(f64::NAN);
        self.add("Ponded, %", input, 100.0 * ponded(after), 2, PONDED_AIM);
        self.add("Dead flat, %", input, 100.0 * flat, 2, ("under 5", |percent| percent < 5.0));
        let percent = |metres: f64| 100.0 * metres / f64::from(before.max() - before.min());
        let (summit, fall) = (percent(f64::from(after.max() - before.max())), percent(before.mean() - after.mean()));
        self.add("Change of the summit, % of relief", input, summit, 1, ("within 3", |change| change.abs() < 3.0));
        self.add("Fall of the mean, % of relief", input, fall, 1, ("0 to 8", |fall| (0.0..8.0).contains(&fall)));
        self.add("Concavity", input, concavity, 2, ("0.3 to 0.6", |concavity| (0.3..=0.6).contains(&concavity)));
    }

    fn add_agreement(&mut self, title: &str, input: &'static str, found: Agreement, sizes: &Sizes) {
        self.add(&format!("{title}: RMS, % of relief"), input, 100.0 * found.rms_share, 2, sizes.rms_aim);
        self.add(&format!("{title}: correlation"), input, found.correlation, 3, sizes.correlation_aim);
    }

    /// Prints the table in Markdown, with the range of each figure over the seeds.
    fn print(&self, inputs: &[&str]) {
        println!("| | {} | Aim |\n|{}", inputs.join(" | "), "---|".repeat(inputs.len() + 2));
        for row in &self.0 {
            let cell = |input: &&str| {
                let figures = || row.figures.iter().filter(|(name, _)| name == input).map(|(_, figure)| *figure);
                let ends = [figures().reduce(f64::min), figures().reduce(f64::max)];
                let mut ends: Vec<_> = ends.iter().flatten().map(|end| format!("{end:.*}", row.decimals)).collect();
                ends.dedup();
                ends.join(" to ")
            };
            println!("| {} | {} | {} |", row.title, inputs.iter().map(cell).collect::<Vec<_>>().join(" | "), row.aim);
        }
    }

    /// The title, the input and the value of each figure that misses its aim.
    fn misses(&self) -> Vec<(&str, &str, f64)> {
        let rows = self.0.iter().flat_map(|row| row.figures.iter().map(move |figure| (row, figure)));
        let misses = rows.filter(|(row, (_, figure))| !(row.meets_aim)(*figure));
        misses.map(|(row, (input, figure))| (row.title.as_str(), *input, *figure)).collect()
    }
}

/// A world in which `land` is eroded as `it`, and that result is eroded once more as `again`.
fn eroding(land: &Node, resolution: u32, seed: u64) -> Graph {
    let erode = |input| Node::new("erode").input("height", input);
    let nodes = [("land", land.clone()), ("it", erode("land")), ("again", erode("it"))];
    let mut graph = graph([WORLD_M; 2], resolution, nodes);
    graph.world_mut().seed = seed;
    graph
}

/// Enlarges part of a real tile four times with `detail_only`, and compares the result with that part.
fn enlarged_real_land(resolution: u32) -> Agreement {
    let tile = evaluate(&graph([12_000.0; 2], 1201, [("in", import(&sample("real/N44W072.hgt")))]), "in");
    let (folder, cells) = (folder(), (resolution - 1) / 4);
    let crop = tile.window([760, 800], [cells + 1; 2]);
    let detail = Node::new("erode").input("height", "land").param("preset", "detail_only");
    // The tile's cells are about 78 m wide.
    let size = [78.0 * f64::from(cells); 2];
    agreement(
        &crop,
        &evaluate(&graph(size, resolution, [("land", crop.import(&folder, "land")), ("it", detail)]), "it"),
    )
}

#[test]
#[ignore = "needs CUESTA_SAMPLES"]
fn slow_erosion_meets_the_aims_in_the_manual() {
    let sizes = if is_software() { SOFTWARE_SIZES } else { MANUAL_SIZES };
    let [massif, hills, cone] = ["mountain", "hills", "cone"].map(|name| import(&sample(&format!("{name}_513.r32"))));
    let inputs = [("Massif", &massif), ("Hills", &hills), ("Cone", &cone), ("Noise", &Node::new("noise"))];
    let (mut table, first_build) = (Table::default(), sizes.builds[0].0);
    for (&(input, land), &(resolution, seeds)) in pairs(&inputs, sizes.builds) {
        for seed in 0..seeds {
            let graphs = [sizes.preview, resolution].map(|resolution| eroding(land, resolution, seed));
            let [preview, build] = graphs.each_ref().map(|graph| evaluate(graph, "it"));
            if resolution == first_build {
                table.add_land(input, &evaluate(&graphs[1], "land"), &build);
            }
            table.add_agreement(
                &format!("{} against {resolution}", sizes.preview),
                input,
                agreement(&preview, &build),
                &sizes,
            );
        }
    }

    for (input, land) in inputs {
        // Faults and beds give the land directions of their own, which this figure could not tell from the grid's.
        let without_grain = |seed| {
            let mut graph = eroding(land, first_build, seed);
            ["it.faults", "it.bedding"].into_iter().for_each(|name| graph.set(name, 0).unwrap());
            evaluate(&graph, "it")
        };
        let lands: Vec<_> = (0..sizes.builds[0].1).map(without_grain).collect();
        table.add("Grid bias", input, grid_bias(&lands), 3, sizes.bias_aim);
    }
    let [preview, build] = [sizes.preview, first_build].map(|size| evaluate(&eroding(&hills, size, 0), "again"));
    let title = format!("Two in a row, {} against {first_build}", sizes.preview);
    table.add_agreement(&title, "Hills", agreement(&preview, &build), &sizes);
    let resampled = evaluate(&eroding(&hills, sizes.between_levels, 0), "it");
    table.add(&format!("Ponded at {}, %", sizes.between_levels), "Hills", 100.0 * ponded(&resampled), 2, PONDED_AIM);
    let real_percent = 100.0 * enlarged_real_land(first_build).rms_share;

    println!("\nAt resolution {first_build}, on {}:\n", with_engine(|engine| engine.report().adapter.clone()));
    table.print(&inputs.map(|(input, _)| input));
    println!("\nReal land, enlarged with detail and shrunk again: RMS {real_percent:.2}% of its relief.");

    let misses = table.misses();
    assert!(misses.is_empty() && real_percent < 0.5, "{misses:?}");
}
