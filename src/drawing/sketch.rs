//! Reads a sketch file into lines or greys, and places them on the world.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine2, Vec2};

use super::ink::{self, Legend};
use super::picture::{self, Corners, Picture, SIDE};
use super::{Curve, Plane, Role, geometry, svg, trace};

/// Tracing takes far longer than a solve, so the last few sheets are kept while their other settings are tuned.
const KEPT_SHEETS: usize = 4;
const MAX_CURVES: usize = 400;

/// How a file is to be read.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub mode: String,
    pub corners: Corners,
    pub legend: Legend,
    /// The widest gap in a line, as a share of the sheet's longer side.
    pub gap: f32,
    pub sensitivity: f32,
    pub paper: Option<bool>,
}

/// A sketch that has been read. Lengths are in its pixels, from the top left corner.
pub struct Sheet {
    pub size: Vec2,
    pub lines: Vec<(Role, Vec<Vec2>)>,
    /// The greys and their opacity, in place of lines.
    pub greys: Option<[Plane; 2]>,
}

/// Where a sheet lies on the world.
pub struct Placement<'a> {
    pub world: Vec2,
    pub fit: &'a str,
    pub centre: Vec2,
    pub scale: f32,
    pub degrees: f32,
}

impl Placement<'_> {
    /// From the pixels of a sheet of `size` to metres.
    pub fn of(&self, size: Vec2) -> Affine2 {
        let stretched = self.world / size;
        let pixel = match self.fit {
            "fit" => Vec2::splat(stretched.min_element()),
            "fill" => Vec2::splat(stretched.max_element()),
            _ => stretched,
        };
        let placed = Affine2::from_scale_angle_translation(
            pixel * Vec2::new(1.0, -1.0) * self.scale,
            -self.degrees.to_radians(),
            self.centre,
        );
        placed * Affine2::from_translation(-size / 2.0)
    }
}

type Lines = Vec<(Role, Vec<Vec2>)>;

fn traced(picture: &Picture, reading: &Reading) -> Lines {
    let roles = ink::classify(picture, (reading.mode == "strokes").then_some(&reading.legend), reading.sensitivity);
    let of_role = |&(_, role): &(&str, Role)| {
        if !roles.contains(&Some(role)) {
            return Vec::new();
        }
        let mut drawn = picture.planes[0].like(|at| f32::from(roles[at] == Some(role)));
        if role != Role::Outline {
            // Hatching and doubled strokes run together, and specks of another colour are filled.
            drawn = drawn.greatest_within(3).least_within(3);
        }
        if matches!(role, Role::Plateau | Role::Protected | Role::Coast) {
            // An area that is coloured in counts by its edge.
            let core = drawn.least_within(10).greatest_within(6);
            drawn = drawn.like(|at| drawn.values[at] - core.values[at]);
        }
        let drawn: Vec<_> = drawn.values.iter().map(|value| *value > 0.5).collect();
        trace::pieces(&drawn, picture.planes[0].width).into_iter().map(|line| (role, line)).collect()
    };
    Role::NAMES.iter().flat_map(of_role).collect()
}

fn vectors(bytes: &[u8], reading: &Reading) -> Result<(Vec2, Lines), String> {
    let tree = svg::parse(bytes)?;
    let (size, straighten) = (
        picture::straightened_size(reading.corners, svg::size(&tree)),
        picture::projection(reading.corners)?.inverse(),
    );
    let size = size / size.max_element() * SIDE as f32;
    let line = |(color, points): (crate::color::Srgb, Vec<Vec2>)| {
        let role = ink::role_of(color.map(|channel| 1.0 - f32::from(channel) / 255.0), &reading.legend);
        let points: Vec<_> = points
            .into_iter()
            .map(|point| (picture::project(straighten, point) * size).max(-size).min(2.0 * size))
            .collect();
        (if reading.mode == "strokes" { role } else { Role::Outline }, geometry::resampled(&points, 1.0))
    };
    Ok((size, svg::paths(&tree).into_iter().map(line).collect()))
}

impl Sheet {
    /// The sheet for the file whose `bytes` have this `hash`.
    pub fn of(hash: blake3::Hash, bytes: &[u8], reading: Reading) -> Result<Arc<Self>, String> {
        static KEPT: Mutex<Vec<(blake3::Hash, Reading, Arc<Sheet>)>> = Mutex::new(Vec::new());
        let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., sheet)) = kept().iter().find(|(known, how, _)| (known, how) == (&hash, &reading)) {
            return Ok(sheet.clone());
        }
        let (sheet, mut kept) = (Arc::new(Self::read(bytes, &reading)?), kept());
        kept.insert(0, (hash, reading, sheet.clone()));
        kept.truncate(KEPT_SHEETS);
        Ok(sheet)
    }

    fn read(bytes: &[u8], reading: &Reading) -> Result<Self, String> {
        if reading.mode == "brightness" {
            let picture = Picture::read(bytes, reading.corners)?;
            let (greys, opacity) = (ink::greys(&picture, reading.paper), picture.planes[3].clone());
            let [least, most] = crate::formats::extremes(&opacity.values);
            let [darkest, lightest] = crate::formats::extremes(&greys.values);
            if most < 0.02 || (least > 0.98 && lightest - darkest < 0.002) {
                return Err(
                    "the picture is blank: it was read for painted greys, and is all of one grey or all transparent"
                        .to_owned(),
                );
            }
            return Ok(Self { size: picture.size(), lines: Vec::new(), greys: Some([greys, opacity]) });
        }
        let (size, pieces) = if svg::is_svg(bytes) {
            vectors(bytes, reading)?
        } else {
            Picture::read(bytes, reading.corners).map(|picture| (picture.size(), traced(&picture, reading)))?
        };
        let too_many = || {
            "it holds too many lines to be a drawing; lower `sensitivity`, or for painted heights set `mode` to \"brightness\"".to_owned()
        };
        if pieces.len() > trace::MAX_LINES {
            return Err(too_many());
        }
        let mut lines = Vec::new();
        for &(_, role) in Role::NAMES {
            let own = pieces.iter().filter(|(known, _)| *known == role).map(|(_, line)| line.clone()).collect();
            let joined =
                trace::joined(own, reading.gap * SIDE as f32).into_iter().filter(|line| is_meant(role, line, size));
            lines.extend(joined.map(|line| (role, if svg::is_svg(bytes) { line } else { trace::steadied(&line) })));
        }
        match lines.len() {
            0 if reading.mode == "contours" => Err("no outlines were found: it was searched for dark or coloured lines that close or run off the sheet; raise `sensitivity` or `gap`, or choose another `mode`".to_owned()),
            0 => Err("no strokes were found: it was searched for pencil lines and for the legend's colours on lighter paper; raise `sensitivity`, or choose another `mode`".to_owned()),
            1..=MAX_CURVES => Ok(Self { size, lines, greys: None }),
            _ => Err(too_many()),
        }
    }

    pub fn curves(&self, placement: &Placement<'_>) -> Vec<Curve> {
        let to_world = placement.of(self.size);
        let curve = |(role, line): &(Role, Vec<Vec2>)| {
            Curve::along(
                *role,
                &line.iter().map(|point| to_world.transform_point2(*point)).collect::<Vec<_>>(),
                placement.world.max_element(),
            )
        };
        self.lines.iter().map(curve).collect()
    }
}

/// Whether a line is long enough to be meant, and if it is to enclose something, nearly does.
fn is_meant(role: Role, line: &[Vec2], size: Vec2) -> bool {
    let (length, [first, last]) = (geometry::length(line), [line[0], line[line.len() - 1]]);
    let margin = |point: Vec2| point.min(size - point).min_element();
    // The edge of the paper itself, in a photograph.
    let hugs_edge = line.iter().all(|point| margin(*point) < 10.0);
    let encloses = first.distance(last) < 0.3 * length || margin(first).max(margin(last)) < 0.1 * SIDE as f32;
    length > 24.0 && !hugs_edge && (encloses || !role.encloses())
}
