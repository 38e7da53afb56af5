//! Reads a sketch file into lines or greys, and places them on the world.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{Affine2, Vec2};

use super::geometry::{self, Rect, Side};
use super::ink::{self, Legend};
use super::lines::{Line, Lines};
use super::map::InkMap;
use super::picture::{self, Corners, SIDE, Scan, WHOLE};
use super::{Correction, Curve, Plane, Role, paper, resolution, svg};
use crate::formats::extremes;

/// How many results are cached. Tracing takes far longer than a solve, and need not be repeated while other settings
/// are tuned.
const CACHED_RESULTS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Strokes,
    Contours,
    Brightness,
    Map,
}

impl Mode {
    pub const NAMES: &[(&str, Self)] = &[
        ("strokes", Self::Strokes),
        ("contours", Self::Contours),
        ("brightness", Self::Brightness),
        ("map", Self::Map),
    ];

    /// The most pixels along the longer side that a picture is read at.
    fn largest_side(self) -> usize {
        match self {
            Self::Strokes | Self::Contours => 4 * SIDE,
            Self::Brightness | Self::Map => 2 * SIDE,
        }
    }

    /// The error message for a picture in which nothing is found.
    fn nothing_found(self) -> &'static str {
        match self {
            Self::Strokes => {
                "no strokes were found: the picture was searched for pencil lines and for the legend's colours on lighter paper; raise `sensitivity`, or choose another `mode`"
            }
            Self::Contours => {
                "no outlines were found: the picture was searched for dark or coloured lines that close or run off the sheet; raise `sensitivity` or `gap`, or choose another `mode`"
            }
            Self::Brightness => {
                "the picture is blank: it was read as painted greys, but is all one grey or all transparent"
            }
            Self::Map => {
                "no map was found: the picture was searched for a coast, peaks and rivers; raise `sensitivity` or `gap`, or choose another `mode`"
            }
        }
    }
}

/// How a file is to be read.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub mode: Mode,
    /// The sheet's corners. Any that is `None` is detected in the picture.
    pub corners: [Option<Vec2>; 4],
    pub legend: Legend,
    /// The widest gap in a line, as a fraction of the sheet's longer side.
    pub gap: f32,
    pub sensitivity: f32,
    pub paper: Option<bool>,
}

impl Reading {
    /// The sheet's corners. Any that the user did not give come from the paper found in `scan`, or else from the whole
    /// picture. A vector drawing has no `scan`.
    pub fn corners_in(&self, scan: Option<&Scan>) -> Corners {
        let is_painted = |paper: Option<bool>| self.mode == Mode::Brightness && self.paper == paper;
        let searched = scan.filter(|_| self.corners.contains(&None) && !is_painted(Some(false)));
        let found = searched.and_then(|scan| paper::find(scan, is_painted(None))).unwrap_or(WHOLE);
        [0, 1, 2, 3].map(|index| self.corners[index].unwrap_or(found[index]))
    }
}

/// What was read from a file, before any correction.
enum Content {
    Lines(Lines),
    Map(InkMap),
    Greys(Arc<[Plane; 2]>),
}

struct Traced {
    size: Vec2,
    corners: Corners,
    content: Content,
}

/// A sketch that has been read. Lengths are in sheet units from the top left corner, or for greys in their pixels.
pub struct Sheet {
    pub size: Vec2,
    pub corners: Corners,
    pub lines: Vec<Line>,
    /// The greys and their opacity, in place of lines.
    pub greys: Option<Arc<[Plane; 2]>>,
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
    /// The transform from the units of a sheet of `size` to metres.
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

/// A small cache of a slow function's most recent results.
struct Recent<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K: PartialEq, V> Recent<K, V> {
    fn get(&self, key: K, make: impl FnOnce() -> Result<V, String>) -> Result<Arc<V>, String> {
        let kept = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = kept().iter().find(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let (value, mut kept) = (Arc::new(make()?), kept());
        kept.insert(0, (key, value.clone()));
        kept.truncate(CACHED_RESULTS);
        Ok(value)
    }
}

impl Traced {
    fn read(bytes: &[u8], reading: &Reading) -> Result<Self, String> {
        let (mode, is_svg) = (reading.mode, svg::is_svg(bytes));
        if is_svg && matches!(mode, Mode::Strokes | Mode::Contours) {
            let corners = reading.corners_in(None);
            let (lines, size) = Lines::of_svg(bytes, corners, reading)?;
            return Ok(Self { size, corners, content: Content::Lines(lines) });
        }
        let scan = Scan::decode(bytes, if mode == Mode::Map { mode.largest_side() } else { SIDE })?;
        let corners = reading.corners_in((!is_svg).then_some(&scan));
        if mode == Mode::Brightness {
            let side = picture::straightened_size(corners, scan.size()).max_element() as usize;
            let picture = scan.straightened(corners, side.clamp(SIDE, mode.largest_side()))?;
            let (greys, opacity) = (ink::greys(&picture, reading.paper), picture.planes[3].clone());
            let [least, most] = extremes(&opacity.values);
            let [darkest, lightest] = extremes(&greys.values);
            if most < 0.02 || (least > 0.98 && lightest - darkest < 0.002) {
                return Err(mode.nothing_found().to_owned());
            }
            return Ok(Self { size: picture.size(), corners, content: Content::Greys(Arc::new([greys, opacity])) });
        }
        let picture = scan.straightened(corners, resolution::needed_side(&scan, corners, mode.largest_side())?)?;
        drop(scan);
        let content = match mode {
            Mode::Map => Content::Map(InkMap::of(&ink::any_color(&picture, reading.sensitivity)?, reading.gap)),
            _ => Content::Lines(Lines::traced(&picture, reading)?),
        };
        Ok(Self { size: picture.size() / picture.zoom(), corners, content })
    }

    fn corrected(&self, mode: Mode, corrections: &[Correction]) -> Result<Sheet, String> {
        let (size, corners) = (self.size, self.corners);
        let straighten = picture::projection(corners)?.inverse();
        let on_sheet = corrections.iter().map(|one| one.moved(|point| picture::project(straighten, point) * size));
        let area = Rect::around([Vec2::ZERO, size]).grown(0.1 * SIDE as f32);
        let corrections: Vec<_> = on_sheet.filter(|one| area.margin(one.from) > 0.0 && one.to.is_finite()).collect();
        let mut lines = match &self.content {
            Content::Greys(greys) => return Ok(Sheet { size, corners, lines: Vec::new(), greys: Some(greys.clone()) }),
            Content::Map(map) => map.lines(&corrections),
            Content::Lines(lines) => {
                let mut lines = lines.clone();
                lines.correct_roles(&corrections, |_| false);
                lines.correct_land(&corrections);
                lines
            }
        };
        lines.order_contours(&corrections);
        if lines.all.iter().all(|line| line.role.is_none()) {
            let advice = if corrections.is_empty() { "" } else { ", or remove some `corrections`" };
            return Err(format!("{}{advice}", mode.nothing_found()));
        }
        Ok(Sheet { size, corners, lines: lines.all, greys: None })
    }
}

impl Sheet {
    /// The sheet for the file whose `bytes` have this `hash`.
    pub fn of(
        hash: blake3::Hash,
        bytes: &[u8],
        reading: &Reading,
        corrections: &[Correction],
    ) -> Result<Arc<Self>, String> {
        static TRACED: Recent<(blake3::Hash, Reading), Traced> = Recent(Mutex::new(Vec::new()));
        static SHEETS: Recent<(blake3::Hash, Reading, Vec<Correction>), Sheet> = Recent(Mutex::new(Vec::new()));
        SHEETS.get((hash, reading.clone(), corrections.to_vec()), || {
            TRACED.get((hash, reading.clone()), || Traced::read(bytes, reading))?.corrected(reading.mode, corrections)
        })
    }

    /// The lines that have a role, in metres.
    pub fn curves(&self, placement: &Placement<'_>) -> Vec<Curve> {
        let (to_world, half) = (placement.of(self.size), placement.world / 2.0);
        let sheet = Rect::around([Vec2::ZERO, self.size]);
        // A line that leaves the sheet goes straight on to the edge of the world.
        let beyond = |end: Vec2| {
            let (start, way) = (to_world.transform_point2(end), to_world.transform_vector2(sheet.outward_normal(end)));
            let far = ((half * way.signum() - start) / way).abs().min_element();
            start.abs().cmplt(half).all().then(|| start + way * far)
        };
        let curve = |line: &Line| {
            let is_coast_leaving = line.role == Some(Role::Coast) && geometry::runs_off(&line.points, sheet);
            let leaves = |end: Vec2| {
                line.high_side.is_some()
                    && !geometry::is_ring(&line.points)
                    && (is_coast_leaving || sheet.margin(end) < 1.0)
            };
            let [before, after] = geometry::ends(&line.points).map(|end| beyond(end).filter(|_| leaves(end)));
            let placed = line.points.iter().map(|point| to_world.transform_point2(*point));
            let points: Vec<_> = before.into_iter().chain(placed).chain(after).collect();
            // A sheet's y runs down and the world's runs up, which swaps the sides.
            let high_side = line.high_side.map(Side::opposite);
            Some(Curve { high_side, ..Curve::along(line.role?, &points, placement.world.max_element()) })
        };
        self.lines.iter().filter_map(curve).collect()
    }
}
