//! Divides a map along its lines, and decides which regions are land.
//!
//! Peaks and loose ends of rivers are signs of land. The sea is the large region at the edge that has the fewest. Its
//! neighbours are land, and an empty region that lies within one region of land is water again.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec2;

use super::segment::{Border, Segments, segments};
use super::symbols::Peak;
use crate::drawing::geometry::Rect;
use crate::drawing::mask::Mask;
use crate::drawing::{Correction, Meaning, Plane, Role};

/// In square sheet units: a smaller lake is a town or a letter.
const SMALLEST_LAKE: f32 = 700.0;
/// The largest fraction of a lake's shore, and of the sea's, that may have no ink.
const LAKE_GAPS: f32 = 0.04;
const SEA_GAPS: f32 = 0.2;
/// The smallest fraction of the map that can be the sea.
const SMALLEST_SEA: f32 = 0.03;
/// The smallest fraction of the map that the mainland or the open sea covers.
const MAIN_REGION: f32 = 0.15;
/// One peak counts as much evidence of land as a river of this length.
const PEAK_SIGN: f32 = 40.0;
/// Waves and scribbles in the sea can be mistaken for peaks, but for fewer than this many.
const STRAY_PEAKS: usize = 10;
/// The widest band between a coast and a ripple that is drawn round it.
const WIDEST_RIPPLE: f32 = 18.0;
/// A thin band with a longer border than this cannot be a strip of land between rivers or roads.
const LONG_RIPPLE: f32 = 1200.0;
/// How far from a line to look for the regions on its two sides.
const BESIDE: f32 = 8.0;

#[derive(Default)]
struct Region {
    area: f32,
    touches_edge: bool,
    /// Whether the region is a rectangle, such as the box round a title or a scale.
    is_box: bool,
    borders: BTreeMap<usize, Border>,
    /// The evidence that the region is land: its length of loose rivers, plus [`PEAK_SIGN`] for each peak.
    signs: f32,
    peaks: usize,
}

impl Region {
    fn perimeter(&self) -> f32 {
        self.borders.values().map(|border| border.length).sum()
    }

    /// The fraction of the border that has no ink.
    fn gaps(&self) -> f32 {
        self.borders.values().map(|border| border.open).sum::<f32>() / self.perimeter()
    }

    /// How many neighbours each take up more than the fraction `share` of the border.
    fn neighbours_over(&self, share: f32) -> usize {
        let least = share * self.perimeter();
        self.borders.values().filter(|border| border.length > least).count()
    }

    fn is_empty(&self) -> bool {
        self.signs < PEAK_SIGN
    }

    fn density(&self) -> f32 {
        self.signs / self.area.max(1.0)
    }

    /// Whether this is a thin band between two regions. A long band may contain pieces of other ripples, or border on
    /// more regions.
    fn is_ripple(&self) -> bool {
        let is_long = self.perimeter() > LONG_RIPPLE && self.peaks == 0 && self.neighbours_over(0.65) == 0;
        2.0 * self.area / self.perimeter() < WIDEST_RIPPLE
            && (is_long || self.is_empty() && self.neighbours_over(0.35) == 2)
    }
}

pub struct Regions {
    labels: Plane<usize>,
    all: Vec<Region>,
}

impl Regions {
    /// `gap` is the widest gap that is expected in a line.
    pub fn of(barrier: &Mask, area: Rect, gap: f32) -> Self {
        let Segments { labels, paper, borders } = segments(barrier, area, 0.9 * gap);
        let mut all: Vec<_> = borders.into_iter().map(|borders| Region { borders, ..Region::default() }).collect();
        let mut bounds = vec![None::<Rect>; all.len()];
        for (at, &label) in labels.values.iter().enumerate().filter(|(at, _)| paper.values[*at]) {
            let known = bounds[label].into_iter().flat_map(|known| [known.min, known.max]);
            bounds[label] = Some(Rect::around(known.chain([labels.centre(at)])));
            all[label].area += 1.0;
        }
        for (region, bounds) in
            all.iter_mut().zip(bounds).filter_map(|(region, bounds)| Some((region, bounds?.grown(0.5))))
        {
            region.touches_edge = area.margin(bounds.min).min(area.margin(bounds.max)) < 3.0;
            region.is_box = !region.touches_edge && region.area > 0.93 * bounds.size().element_product();
        }
        Self { labels, all }
    }

    /// The regions on both sides of the line at `point`, the smaller first, if the line divides two.
    pub fn beside(&self, point: Vec2) -> Option<[usize; 2]> {
        let here = self.labels.under(point);
        let around = |step: usize| {
            Vec2::from_angle(step as f32 * std::f32::consts::FRAC_PI_4) * BESIDE * (1 + step / 8) as f32 / 2.0
        };
        let other = (0..16).map(|step| self.labels.under(point + around(step))).find(|other| *other != here)?;
        Some(if self.all[here].area < self.all[other].area { [here, other] } else { [other, here] })
    }

    /// The region that is most like open sea, among those that are undecided.
    fn likeliest_sea(&self, is_land: &[Option<bool>]) -> Option<usize> {
        let (area, signs) = (
            self.all.iter().map(|region| region.area).sum::<f32>(),
            self.all.iter().map(|region| region.signs).sum::<f32>(),
        );
        let islands = |region: &Region| {
            let neighbours = region.borders.keys().map(|other| &self.all[*other]);
            neighbours.filter(|other| !other.touches_edge && !other.is_box).map(|island| island.area).sum::<f32>()
        };
        let could_be = |index: &usize| {
            let region = &self.all[*index];
            let elsewhere = (signs - region.signs) / (area - region.area).max(1.0);
            let is_sparse = region.density() < elsewhere * if region.peaks == 0 { 0.7 } else { 0.4 };
            is_land[*index].is_none()
                && region.touches_edge
                && region.area > SMALLEST_SEA * area
                && region.gaps() < SEA_GAPS
                && (region.is_empty() || is_sparse
                    // Loose lines round large islands are the unclosed coasts of other islands.
                    || (region.peaks < STRAY_PEAKS && islands(region) > 2.0 * SMALLEST_SEA * area))
        };
        let score = |index: usize| {
            let region = &self.all[index];
            // A ring is more often an island than a lake.
            region.area.powi(2) * if islands(region) > 0.0 { 9.0 } else { 1.0 } / (region.signs + PEAK_SIGN)
        };
        (0..self.all.len()).filter(could_be).max_by(|a, b| score(*a).total_cmp(&score(*b)))
    }

    /// Decides land or water for each region that is `None` in `is_land`.
    fn decided(&self, mut is_land: Vec<Option<bool>>) -> Vec<bool> {
        let mut queue: VecDeque<_> = (0..self.all.len()).filter(|index| is_land[*index] == Some(false)).collect();
        if queue.is_empty()
            && let Some(start) = self.likeliest_sea(&is_land).or_else(|| self.largest())
        {
            is_land[start] = is_land[start].or(Some(self.likeliest_sea(&is_land).is_none()));
            queue.push_back(start);
        }
        while let Some(index) = queue.pop_front() {
            let from_land = is_land[index] == Some(true);
            for &next in self.all[index].borders.keys() {
                let region = &self.all[next];
                if is_land[next].is_some() {
                    continue;
                }
                let is_lake = region.is_empty()
                    && region.area > SMALLEST_LAKE
                    && region.gaps() < LAKE_GAPS
                    && region.neighbours_over(0.15) == 1;
                let is_water = match from_land {
                    true => is_lake && !region.is_box,
                    false => {
                        region.is_box
                            || region.is_ripple()
                            || (region.area < SMALLEST_LAKE && region.gaps() > LAKE_GAPS)
                    }
                };
                is_land[next] = Some(!is_water);
                // Water goes first, so that all of its shores are known to be land.
                if is_water { queue.push_front(next) } else { queue.push_back(next) }
            }
        }
        is_land.into_iter().map(|is_land| is_land != Some(false)).collect()
    }

    fn largest(&self) -> Option<usize> {
        (0..self.all.len()).max_by(|a, b| self.all[*a].area.total_cmp(&self.all[*b].area))
    }

    /// The region that a correction applies to, and whether it makes that region land. `is_land` is the current guess.
    fn corrected(&self, correction: &Correction, is_land: &[bool]) -> Option<(usize, bool)> {
        let Meaning::Line(role) = correction.meaning else {
            let region = self.labels.under(correction.from);
            return (correction.meaning != Meaning::Uphill).then_some((region, correction.meaning == Meaning::Land));
        };
        let [smaller, larger] = self.beside(correction.from)?;
        let emptier = if self.all[larger].density() < self.all[smaller].density() { larger } else { smaller };
        match (role, is_land[smaller], is_land[larger]) {
            (Some(Role::Coast), true, true) => Some((emptier, false)),
            (Some(Role::Coast), false, false) => Some((smaller, true)),
            (Some(Role::Coast), ..) | (_, true, true) | (_, false, false) => None,
            (None, _, around) => Some((smaller, around)),
            (Some(_), is_smaller_land, _) => Some((if is_smaller_land { larger } else { smaller }, true)),
        }
    }

    pub fn land(mut self, peaks: &[Peak], strokes: &[Vec<Vec2>], corrections: &[Correction]) -> Mask {
        for peak in peaks {
            let region = &mut self.all[self.labels.under(peak.centre)];
            (region.signs, region.peaks) = (region.signs + PEAK_SIGN, region.peaks + 1);
        }
        for stroke in strokes {
            let loose = stroke.chunk_by(|one, next| self.beside(*one).is_none() == self.beside(*next).is_none());
            let loose: Vec<_> =
                loose.filter(|run| run.len() as f32 > PEAK_SIGN && self.beside(run[0]).is_none()).collect();
            loose.into_iter().for_each(|run| self.all[self.labels.under(run[0])].signs += run.len() as f32);
        }
        let (mut corrected, mut is_land) = (vec![None; self.all.len()], self.decided(vec![None; self.all.len()]));
        let mut settled = corrected.clone();
        for correction in corrections {
            let Some((region, land)) = self.corrected(correction, &is_land) else { continue };
            corrected[region] = Some(land);
            // Correcting the mainland or the open sea also decides the other side of the coast. Other regions change on
            // their own.
            let alike = || {
                self.all.iter().zip(&is_land).filter(|(_, other)| **other == is_land[region]).map(|(one, _)| one.area)
            };
            let own = &self.all[region];
            let is_main = own.touches_edge
                && own.area > MAIN_REGION * self.labels.values.len() as f32
                && alike().all(|area| area <= own.area);
            if is_main || settled[region].is_some() {
                settled[region] = Some(land);
                is_land = self.decided(settled.clone());
            }
            is_land
                .iter_mut()
                .zip(&corrected)
                .for_each(|(is_land, corrected)| *is_land = corrected.unwrap_or(*is_land));
        }
        self.labels.like(|at| is_land[self.labels.values[at]])
    }
}
