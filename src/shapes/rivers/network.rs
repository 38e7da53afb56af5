//! Routes the rain over the survey and along the drawn rivers, and traces the rivers that it gathers into.

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::lakes::{DRY, Lakes};
use super::{Course, DEPTH_POWER, INCISION, Mouth, Settings, WIDTH_POWER};
use crate::drawing::{Role, geometry};
use crate::shapes::drainage::{Drainage, NONE, Rules};
use crate::shapes::{Shape, Shapes, Survey, Vertex, curving};

/// The largest value of a rain map that counts.
const MAX_RAIN: f32 = 2.0;
/// A river drains at least this many samples. Its catchment is doubled until no more than this many are river.
const LEAST_SOURCE_SAMPLES: f32 = 8.0;
const MAX_RIVER_SAMPLES: usize = 40_000;
/// No river is wider than this fraction of the world's longer side.
const WIDEST: f32 = 0.1;
/// A stream with fewer samples than this is left out.
const LEAST_SAMPLES: usize = 4;
/// A river keeps this many cells, plus the width of one that drains a square kilometre, away from a site.
const SITE_MARGIN_CELLS: f32 = 1.0;
/// The water falls at least this steeply, unless a lake or the sea backs it up.
const LEAST_SLOPE: f32 = 1e-4;
/// A line is smoothed this often to take out the grid's steps, and a wide one up to this often.
const SMOOTHING: [f32; 2] = [3.0, 40.0];
/// A river reaches its width over this many samples from its source.
const SOURCE_SAMPLES: f32 = 4.0;

/// A drawn river where it crosses a sample. The vertex's place is its offset from the sample, in cells.
#[derive(Clone, Copy)]
struct Crossing<'a> {
    river: &'a Shape,
    vertex: Vertex,
}

pub struct Network<'a> {
    survey: &'a Survey,
    settings: &'a Settings,
    drainage: Drainage,
    crossings: FxHashMap<usize, Crossing<'a>>,
    /// In square metres.
    catchments: Vec<f32>,
    /// The samples that are river, each after its receiver, and the height of the water on each.
    rivers: Vec<usize>,
    levels: FxHashMap<usize, f32>,
    pub lakes: Lakes,
    pub barred: Vec<bool>,
}

/// A drawn river's vertices from its source down, half a cell apart, in a list for each stretch that is on land.
fn traced(river: &Shape, survey: &Survey) -> Vec<Vec<Vertex>> {
    let mut vertices = river.vertices.clone();
    let typed = || river.vertices.iter().filter(|vertex| vertex.is_height_typed).map(|vertex| vertex.height);
    let fall = typed().next().zip(typed().next_back()).map(|(first, last)| first - last).filter(|fall| *fall != 0.0);
    if fall.unwrap_or_else(|| vertices[0].height - vertices[vertices.len() - 1].height) < 0.0 {
        vertices.reverse();
    }
    let has_width = vertices.iter().any(|vertex| vertex.is_width_typed);
    let piece = |pair: &[Vertex]| {
        let count = (2.0 * pair[0].place.distance(pair[1].place) / survey.cell).clamp(1.0, 1e5).ceil();
        let (first, last) = (pair[0], pair[1]);
        (1..count as u32).map(move |step| first.towards(&last, step as f32 / count)).chain([last])
    };
    let all = std::iter::once(vertices[0]).chain(vertices.windows(2).flat_map(piece));
    let is_ashore = |vertex: &Vertex| survey.contains(vertex.place) && survey.height(vertex.place) > survey.sea;
    let all: Vec<_> = all.map(|vertex| Vertex { is_width_typed: has_width, ..vertex }).collect();
    all.split_inclusive(|vertex| !is_ashore(vertex)).filter(|stretch| stretch.len() > 1).map(<[_]>::to_vec).collect()
}

/// Sends the water along a drawn river. Where it meets an earlier one it joins that, and starts again beyond it.
fn follow<'a>(
    river: &'a Shape,
    stretch: Vec<Vertex>,
    survey: &Survey,
    rules: &mut Rules,
    crossings: &mut FxHashMap<usize, Crossing<'a>>,
) {
    let mut chains: Vec<Vec<(usize, Vertex)>> = vec![Vec::new()];
    for vertex in stretch {
        let (sample, at) = (survey.nearest(vertex.place), survey.located(vertex.place));
        let vertex = Vertex { place: at - at.round(), ..vertex };
        let chain = chains.last_mut().expect("there is always a chain");
        let rank = |vertex: &Vertex| if vertex.is_height_typed { -1.0 } else { vertex.place.length() };
        match chain.iter().rposition(|(known, _)| *known == sample) {
            Some(index) => {
                chain.truncate(index + 1);
                chain[index].1 = if rank(&vertex) < rank(&chain[index].1) { vertex } else { chain[index].1 };
            }
            None => chain.push((sample, vertex)),
        }
        if rules.receivers[sample] != NONE {
            chains.push(Vec::new());
        }
    }
    for (number, chain) in chains.iter().enumerate() {
        // A river that is drawn a little past its junction ends at the junction.
        if chain.len() < if number > 0 { 2 * LEAST_SAMPLES } else { 2 } {
            continue;
        }
        let last_pool = rules.pools[chain[chain.len() - 1].0];
        for link in chain.windows(2) {
            let pool = rules.pools[link[0].0];
            if pool != NONE && pool != last_pool {
                rules.has_outlet[pool as usize] = true;
            }
            rules.receivers[link[0].0] = link[1].0 as u32;
        }
        chain.iter().for_each(|&(sample, vertex)| _ = crossings.entry(sample).or_insert(Crossing { river, vertex }));
    }
}

impl<'a> Network<'a> {
    pub fn new(survey: &'a Survey, rain: Option<&[f32]>, drawn: &'a Shapes, settings: &'a Settings) -> Self {
        let (count, [lowest, highest]) = (survey.heights.len(), survey.extremes());
        let (mut heights, mut rules) = (survey.heights.clone(), Rules::none(survey));
        // No hollow may fill to above these heights, or it would drown what is drawn there.
        let mut ceilings = vec![f32::MAX; count];
        for (lake, pool) in drawn.with_role(Role::Lake).zip(0..) {
            for sample in survey.inside(lake) {
                (rules.pools[sample], heights[sample], ceilings[sample]) = (pool, lake.level(), lake.level());
            }
            rules.has_outlet.push(false);
        }
        let (mut rivers, mut crossings): (Vec<_>, _) = (drawn.with_role(Role::River).collect(), FxHashMap::default());
        rivers.sort_by_cached_key(|river| std::cmp::Reverse(geometry::length(&river.line()) as u64));
        for river in rivers {
            traced(river, survey)
                .into_iter()
                .for_each(|stretch| follow(river, stretch, survey, &mut rules, &mut crossings));
        }
        for (sample, Crossing { vertex, .. }) in crossings.iter().filter(|(_, at)| at.vertex.is_height_typed) {
            ceilings[*sample] = ceilings[*sample].min(vertex.height);
        }
        let mut is_site = vec![false; count];
        for site in drawn.with_role(Role::Site) {
            let (line, margin) = (site.line(), SITE_MARGIN_CELLS * survey.cell + settings.width);
            for sample in survey.inside(site) {
                (is_site[sample], ceilings[sample]) = (true, ceilings[sample].min(site.level()));
            }
            geometry::pieces(&line).flat_map(|piece| survey.near(piece, margin)).for_each(|at| is_site[at] = true);
        }
        let is_open = |sample: usize| rules.pools[sample] == NONE && survey.heights[sample] > survey.sea;
        for sample in (0..count).filter(|at| is_site[*at] && is_open(*at) && !crossings.contains_key(at)) {
            heights[sample] += highest - lowest + 1.0;
        }

        let drainage = Drainage::new(survey, &heights, &rules);
        let area = survey.cell * survey.cell;
        let fallen = |rain: &[f32]| rain.iter().map(|rain| area * rain.clamp(0.0, MAX_RAIN)).collect();
        let mut catchments: Vec<f32> = rain.map_or_else(|| vec![area; count], fallen);
        for (sample, receiver) in drainage.links().rev() {
            catchments[receiver] += catchments[sample];
            ceilings[receiver] = ceilings[receiver].min(ceilings[sample]);
        }
        let lakes = Lakes::find(survey, &drainage, &rules, &heights, (&ceilings, &is_site), settings.least_lake);
        let is_barred = |at: usize| is_site[at] || lakes.levels[at] > DRY || survey.heights[at] <= survey.sea;
        let (barred, (rivers, levels)) = ((0..count).map(is_barred).collect(), Default::default());
        let mut network = Self { survey, settings, drainage, crossings, catchments, rivers, levels, lakes, barred };
        network.find_rivers();
        network.find_levels();
        network
    }

    fn receiver(&self, sample: usize) -> Option<usize> {
        Some(self.drainage.receivers[sample]).filter(|receiver| *receiver != NONE).map(|receiver| receiver as usize)
    }

    fn is_lake(&self, sample: usize) -> bool {
        self.lakes.levels[sample] > DRY
    }

    /// A river runs wherever enough water has gathered, and on from every drawn river and every lake. None starts on
    /// a site.
    fn find_rivers(&mut self) {
        let mut least = self.settings.source_area.max(LEAST_SOURCE_SAMPLES * self.survey.cell * self.survey.cell);
        while self.catchments.iter().filter(|area| **area >= least).count() > MAX_RIVER_SAMPLES {
            least *= 2.0;
        }
        let mut is_river: Vec<_> =
            self.catchments.iter().zip(&self.barred).map(|(area, is_barred)| *area >= least && !is_barred).collect();
        self.crossings.keys().for_each(|sample| is_river[*sample] = true);
        for (sample, receiver) in self.drainage.links().rev() {
            is_river[sample] |= self.is_lake(sample) && self.lakes.levels[sample] != self.lakes.levels[receiver];
            is_river[receiver] |= is_river[sample];
        }
        self.rivers = self.drainage.order.iter().map(|sample| *sample as usize).filter(|at| is_river[*at]).collect();
    }

    /// The height of the water on a sample, if a lake or a typed number sets it.
    fn fixed_level(&self, sample: usize) -> Option<f32> {
        let typed = || self.crossings.get(&sample).map(|at| at.vertex).filter(|vertex| vertex.is_height_typed);
        self.is_lake(sample).then(|| self.lakes.levels[sample]).or_else(|| Some(typed()?.height))
    }

    /// The width and the depth of a river with this catchment.
    fn size(&self, catchment: f32) -> [f32; 2] {
        let km2 = 1e-6 * catchment.max(self.survey.cell * self.survey.cell);
        [
            (self.settings.width * km2.powf(WIDTH_POWER)).min(WIDEST * self.survey.span()),
            self.settings.depth * km2.powf(DEPTH_POWER),
        ]
    }

    /// The water lies a little below the lowest ground upstream, but never below the water downstream.
    fn find_levels(&mut self) {
        let (mut levels, sea) = (FxHashMap::<usize, f32>::default(), self.survey.sea);
        for &sample in self.rivers.iter().rev() {
            let own = self.survey.heights[sample] - INCISION * self.size(self.catchments[sample])[1];
            let level = levels.entry(sample).or_insert(f32::MAX);
            *level = self.fixed_level(sample).unwrap_or(level.min(own).max(sea));
            let next = *level - LEAST_SLOPE * self.survey.cell;
            if let Some(receiver) = self.receiver(sample) {
                levels.entry(receiver).and_modify(|level| *level = level.min(next)).or_insert(next);
            }
        }
        for &sample in self.rivers.iter().filter(|sample| self.fixed_level(**sample).is_none()) {
            if let Some(receiver) = self.receiver(sample) {
                levels.insert(sample, levels[&sample].max(levels[&receiver]));
            }
        }
        self.levels = levels;
    }

    /// The places where a lake or a typed height lies below the water that it must drain into.
    pub fn climbs(&self) -> Vec<(Vec2, String)> {
        let climb = |&sample: &usize| {
            let (from, to) = (self.levels[&sample], self.levels[&self.receiver(sample)?]);
            let message = || format!("a river would have to climb from {from:.1} m to {to:.1} m");
            (to > from + 0.05).then(|| (self.survey.place(self.survey.sample(sample).as_vec2()), message()))
        };
        self.rivers.iter().filter_map(climb).collect()
    }

    /// Every river, the largest first. At each junction the drawn river goes on, or else the larger.
    pub fn courses(&self) -> Vec<Course> {
        let rank = |sample: usize| (self.crossings.contains_key(&sample), self.catchments[sample]);
        // A river that crosses a seam goes on past the world's edge.
        let (mut donors, mut spots) = (FxHashMap::<usize, usize>::default(), FxHashMap::<usize, IVec2>::default());
        for &sample in &self.rivers {
            let beside = |receiver: usize| spots[&receiver] + self.survey.offset(receiver, sample);
            spots.insert(sample, self.receiver(sample).map_or_else(|| self.survey.sample(sample), beside));
            if let Some(donor) = self.receiver(sample).map(|receiver| donors.entry(receiver).or_insert(sample)) {
                *donor = if rank(sample) > rank(*donor) { sample } else { *donor };
            }
        }
        let is_last = |sample: &&usize| self.receiver(**sample).is_none_or(|receiver| donors[&receiver] != **sample);
        let course = |&last: &usize| {
            let upstream = std::iter::successors(Some(last), |sample| donors.get(sample).copied());
            let mut samples: Vec<_> = self.receiver(last).into_iter().chain(upstream).collect();
            samples.reverse();
            self.course(&samples, last, &spots)
        };
        let mut courses: Vec<_> = self.rivers.iter().filter(is_last).filter_map(course).collect();
        courses.sort_by(|one, other| other.catchment.total_cmp(&one.catchment));
        courses
    }

    /// The river along `samples`, of which `last` is the last that is its own. Within a lake it keeps only what it
    /// takes to cross the shore, unless it runs right through.
    fn course(&self, samples: &[usize], last: usize, spots: &FxHashMap<usize, IVec2>) -> Option<Course> {
        let is_dry = |sample: &usize| !self.is_lake(*sample);
        let (first_dry, last_dry) = (samples.iter().position(is_dry)?, samples.iter().rposition(is_dry)?);
        let mouth = match self.receiver(last) {
            _ if last_dry + 1 < samples.len() => Mouth::Lake,
            Some(_) => Mouth::River,
            None if self.survey.heights[last] <= self.survey.sea => Mouth::Sea,
            None => Mouth::Edge,
        };
        let samples = &samples[first_dry.saturating_sub(2)..samples.len().min(last_dry + 3)];
        let drawn = samples[..samples.len() - 1].iter().filter_map(|sample| self.crossings.get(sample)).next_back();
        if samples.len() < if first_dry > 0 || drawn.is_some() { 2 } else { LEAST_SAMPLES } {
            return None;
        }
        let vertex = |(sample, number): (&usize, u32)| {
            let crossing = self.crossings.get(sample).map(|crossing| crossing.vertex);
            let grown = if first_dry > 0 { 1.0 } else { (number as f32 / SOURCE_SAMPLES).min(1.0) };
            let [width, depth] =
                self.size(self.catchments[*sample].min(self.catchments[last])).map(|size| grown * size);
            let is_own = |_: &Vertex| Some(*sample) != self.receiver(last);
            let typed_width = crossing.filter(|vertex| vertex.is_width_typed).filter(is_own).map(|vertex| vertex.width);
            let place = self.survey.place(spots[sample].as_vec2() + crossing.unwrap_or_default().place);
            Vertex {
                width: typed_width.unwrap_or(width),
                depth,
                is_height_typed: crossing.is_some_and(|vertex| vertex.is_height_typed),
                is_width_typed: typed_width.is_some(),
                ..Vertex::at(place, self.levels[sample])
            }
        };
        let mut vertices: Vec<_> = samples.iter().zip(1..).map(vertex).collect();
        self.smooth(&mut vertices, samples);
        let halves = (0..vertices.len() - 1).flat_map(|index| [vertices[index], curving(&vertices, index, 0.5)]);
        Some(Course {
            role: Role::River,
            name: drawn.map(|crossing| crossing.river.name.clone()).unwrap_or_default(),
            vertices: halves.chain(vertices.last().copied()).collect(),
            mouth,
            catchment: self.catchments[last],
        })
    }

    /// Takes the grid's steps out of a line and its widths. A drawn river has none, and stays where it is drawn.
    fn smooth(&self, vertices: &mut [Vertex], samples: &[usize]) {
        let [least, most] = SMOOTHING;
        let passes = |vertex: &Vertex| (least + 2.0 * (vertex.width / self.survey.cell).powi(2)).min(most) as u32;
        let is_drawn: Vec<_> = samples.iter().map(|sample| self.crossings.contains_key(sample)).collect();
        for pass in 0..vertices.iter().map(passes).max().unwrap_or(0) {
            let before = vertices.to_vec();
            for (index, three) in before.windows(3).enumerate().filter(|(_, three)| pass < passes(&three[1])) {
                let (vertex, mean) =
                    (&mut vertices[index + 1], three[0].towards(&three[2], 0.5).towards(&three[1], 0.5));
                vertex.place = if is_drawn[index + 1] { vertex.place } else { mean.place };
                if pass < least as u32 && !vertex.is_width_typed {
                    (vertex.width, vertex.depth) = (mean.width, mean.depth);
                }
            }
        }
    }
}
