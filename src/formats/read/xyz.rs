//! XYZ grids: a line for each sample, with its two coordinates and its height, in any order.

use std::io::BufRead;

use super::facts::{Band, Facts};
use super::source::{Input, Part, as_text};
use super::{Reading, Scale, Stored, damaged};
use crate::formats::{Raster, geo};

/// How far from its column or row a point may lie, in cells. Coordinates are often rounded.
const OFF_GRID: f64 = 0.1;
/// Points that fill less than one in this many cells are scattered, not a grid.
const SPARSEST: u64 = 20;
/// Lines of text that may come before the first point.
const MOST_HEADER_LINES: usize = 30;
/// What a header may call the columns for east, north and up.
const COLUMN_NAMES: [&[&str]; 3] = [
    &["x", "e", "east", "easting", "lon", "long", "lng", "longitude"],
    &["y", "n", "north", "northing", "lat", "latitude"],
    &["z", "h", "height", "elev", "elevation", "alt", "altitude", "value", "val"],
];

/// Splits a line into cells. Commas separate them, unless another separator does, in which case commas are decimal
/// marks.
fn cells(line: &str) -> Vec<&str> {
    let is_gap = |letter: char| letter <= ' ' || letter == ';' || letter == '"';
    let words: Vec<_> = line.split(is_gap).map(|word| word.trim_matches(',')).filter(|word| !word.is_empty()).collect();
    if words.len() >= 3 {
        words
    } else {
        line.split(|letter| letter == ',' || is_gap(letter)).filter(|word| !word.is_empty()).collect()
    }
}

/// The indices of the x, y and z cells, if the header names x and y, and any unit of length that it gives for z.
fn named_columns(header: &str) -> Option<([usize; 3], Option<String>)> {
    let header = header.trim_start_matches(['#', ' ']).to_lowercase();
    let mut names: Vec<_> = match header.contains([',', ';', '\t']) {
        true => header.split([',', ';', '\t']).collect(),
        false => header.split_whitespace().collect(),
    };
    // In a space-separated header, a unit in brackets is a word of its own.
    let in_brackets = names.extract_if(.., |name| name.starts_with(['(', '['])).last();
    let has_word = |name: &str, known: &[&str]| {
        name.split(|letter: char| !letter.is_alphabetic()).any(|word| known.contains(&word))
    };
    let [x, y, z] = COLUMN_NAMES.map(|known| names.iter().position(|name| has_word(name, known)));
    let (x, y) = x.zip(y).filter(|(x, y)| x != y)?;
    let is_other = |column: &usize| ![x, y].contains(column) && !names[*column].trim_matches(['"', ' ']).is_empty();
    let z = z.filter(is_other).or_else(|| (0..names.len()).rfind(is_other))?;
    let unit =
        names[z].split_once(['(', '[', '_']).map(|(_, unit)| unit).or(in_brackets.filter(|_| z + 1 == names.len()));
    Some(([x, y, z], unit.filter(|unit| geo::units::named(unit).is_some()).map(str::to_owned)))
}

fn point(line: &str, columns: [usize; 3]) -> Option<[f64; 3]> {
    let cells = cells(line);
    let [x, y, z] = columns.map(|column| cells.get(column)?.replace(',', ".").parse::<f64>().ok());
    Some([x?, y?, z?]).filter(|[x, y, _]| x.is_finite() && y.is_finite())
}

/// Whether a line is mostly numbers, which makes it a damaged point rather than a title.
fn is_mostly_numbers(line: &str) -> bool {
    let cells = cells(line);
    cells.len() >= 2
        && 2 * cells.iter().filter(|cell| cell.replace(',', ".").parse::<f64>().is_ok()).count() > cells.len()
}

/// Whether a file that opens with `head` has points of just three numbers.
pub fn begins(head: &str) -> bool {
    let lines: Vec<_> = head.lines().skip(1).take(2).collect();
    lines.len() == 2 && lines.iter().all(|line| cells(line).len() == 3 && point(line, [0, 1, 2]).is_some())
}

/// Reads the points, and the unit of height if the header gives one.
fn points(input: Input) -> Result<(Vec<[f64; 3]>, Option<String>), String> {
    let (mut points, mut columns, mut unit, mut number) = (Vec::new(), [0, 1, 2], None, 0);
    for lines in as_text(input).lines() {
        for line in lines.map_err(|error| damaged("grid", error))?.split('\r') {
            number += 1;
            match point(line, columns) {
                Some(point) => points.push(point),
                None if cells(line).is_empty() => {}
                None if points.is_empty() && number <= MOST_HEADER_LINES && !is_mostly_numbers(line) => {
                    (columns, unit) = named_columns(line).unwrap_or((columns, unit))
                }
                None => return Err(format!("line {number}: expected the three numbers x, y and z")),
            }
        }
    }
    Ok((points, unit))
}

/// The least coordinate along an axis, the step, and the count of samples.
fn lattice(points: &[[f64; 3]], axis: usize) -> Option<(f64, f64, u32)> {
    let mut places: Vec<_> = points.iter().map(|point| point[axis]).collect();
    places.sort_unstable_by(f64::total_cmp);
    places.dedup();
    let mut gaps: Vec<_> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let middle = gaps.len().checked_sub(1)? / 2;
    let usual = *gaps.select_nth_unstable_by(middle, f64::total_cmp).1;
    // Round each gap separately, so that errors in rounded coordinates cannot add up to an extra cell.
    let cells: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
    Some((places[0], (places[places.len() - 1] - places[0]) / cells, (cells + 1.0) as u32))
}

pub fn decode(input: Input, _: &Part, _: &Reading) -> Result<Stored, String> {
    let scattered = || {
        "its points do not lie on a regular grid of at least 2 x 2; `gdal_grid` can make a grid from scattered points"
            .to_owned()
    };
    let (points, unit) = points(input)?;
    let ((west, dx, width), (south, dy, height)) =
        lattice(&points, 0).zip(lattice(&points, 1)).ok_or_else(scattered)?;
    if u64::from(width) * u64::from(height) > SPARSEST * points.len() as u64 {
        return Err(scattered());
    }
    let mut raster = Raster::blank([width, height])?;
    raster.samples.fill(f32::NAN);
    for [x, y, z] in points {
        let [column, row] = [(x - west) / dx, (y - south) / dy];
        if ![column, row].iter().all(|along| (along - along.round()).abs() <= OFF_GRID) {
            return Err(scattered());
        }
        let sample =
            &mut raster.samples[(height - 1 - row.round() as u32) as usize * width as usize + column.round() as usize];
        if !sample.is_nan() && *sample != z as f32 {
            return Err(format!("it has two heights for the point {x}, {y}"));
        }
        *sample = z as f32;
    }
    let is_whole = raster.samples.iter().all(|height| height.is_nan() || height.fract() == 0.0);
    let transform = Some(geo::facing_north([west, south + dy * f64::from(height - 1)], [dx, dy]));
    Ok(Stored {
        facts: Facts { transform, system: None, band: Band { unit, ..Band::default() } },
        ..Stored::new(raster, Scale::Length { is_whole }, "XYZ grid")
    })
}
