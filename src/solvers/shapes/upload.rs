//! Sends shapes to `shaders/shapes/near.wgsl`. It decides which shapes a shader sees, and how far each reaches.

use glam::Vec2;

use crate::drawing::Role;
use crate::drawing::geometry::Rect;
use crate::gpu::list_words;
use crate::shapes::rivers::DELTA_FRONT;
use crate::shapes::{MAX_VERTICES, Shape, Shapes, State, Survey, Vertex};
use crate::solvers::Job;
use crate::solvers::pass::Pass;
use crate::solvers::segments::{Limits, MAX_CURVES, Segments};
use crate::{Grid, Result, World};

/// In a world that wraps, a shape near a seam is sent again for the other side.
const LIMITS: Limits = Limits { segments: 2 * MAX_VERTICES, entries: 1 << 22, bins: 64 };
/// A bin is at least this many cells wide, since every segment reaches a few cells.
const BIN_CELLS: u32 = 8;
/// The buffers that [`Job::bind_shapes`] binds.
pub const SHAPE_BUFFERS: [&str; 4] = ["segments", "binned", "vertices", "shapes"];
/// The sizes of the shader's `Vertex` and `Shape`.
const VERTEX_WORDS: usize = 7;
const SHAPE_WORDS: usize = 3;

/// How far a drawn site, lake, summit or pass changes the ground, as a fraction of the world's longer side.
const DRAWN_REACH: f32 = 0.08;
/// The slope of the banks of a site and of a lake.
const SITE_SLOPE: f32 = 0.7;
const LAKE_SLOPE: f32 = 1.2;
/// A lake that was found changes the ground this many cells of its survey away.
const FOUND_LAKE_CELLS: f32 = 3.0;
/// One cell from a summit or a pass, the ground may differ from it by this fraction of the relief.
const POINT_TOLERANCE: f32 = 0.004;
/// A summit is kept the highest point around if the ground at this fraction of its reach is all lower.
const TOP_REACH: f32 = 0.4;
/// The shaders read this many cells past a shape's reach.
const MARGIN_CELLS: f32 = 2.5;
/// These match `CUT_FALLOFF`, `CUT_SLACK` and `BAR_WIDTHS` of `water/rivers.wgsl`.
const CUT_FALLOFF: f32 = 0.5;
const CUT_SLACK: f32 = 0.25;
const BAR_WIDTHS: f32 = 1.3;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// `shapes/hold.wgsl`. Without the survey of the terrain to hold, summits and passes are left out.
    Holding(Option<&'a Survey>),
    /// `water/rivers.wgsl`.
    Carving,
    /// A shader that only asks what the shapes of some roles cover.
    Covering(&'a [Role]),
}

struct Upload {
    segments: Segments,
    vertices: Vec<[f32; VERTEX_WORDS]>,
    shapes: Vec<[f32; SHAPE_WORDS]>,
    world: Rect,
    /// A shape that reaches nothing in this area is in no bin that the pass reads.
    wanted: Rect,
    /// The offsets of the world's copies around it, and of the world itself.
    copies: Vec<Vec2>,
    margin: f32,
}

/// The curvature at each vertex times the width there, which is positive in a turn to the left.
fn bends(vertices: &[Vertex]) -> Vec<f32> {
    let bend = |three: &[Vertex]| {
        let (back, on) = (three[1].place - three[0].place, three[2].place - three[1].place);
        2.0 * back.perp_dot(on) / (back.length() * on.length() * (back + on).length()).max(1e-20) * three[1].width
    };
    [0.0].into_iter().chain(vertices.windows(3).map(bend)).chain([0.0]).take(vertices.len()).collect()
}

impl Upload {
    fn new(world: &World, grid: Grid) -> Self {
        let cells = grid.cells;
        let (half, cell) = (Vec2::from(world.size.map(|side| side as f32 / 2.0)), world.cell_m(cells) as f32);
        let [across, down] = world.period(cells).map(|period| match period as f32 * cell {
            0.0 => vec![0.0],
            length => vec![0.0, length, -length],
        });
        let (bins, whole) = ((cells / BIN_CELLS).clamp(1, LIMITS.bins), Rect { min: -half, max: half });
        let place = |[column, row]: [u32; 2]| Vec2::new(column as f32 * cell - half.x, half.y - row as f32 * cell);
        let window = Rect::around([grid.origin, grid.last()].map(place)).grown(4.0 * half.max_element() / bins as f32);
        let window = Rect { min: window.min.max(whole.min), max: window.max.min(whole.max) };
        Self {
            segments: Segments::new(world, Limits { bins, ..LIMITS }),
            vertices: Vec::new(),
            shapes: Vec::new(),
            world: whole,
            wanted: if world.wraps() { whole } else { window },
            copies: across.iter().flat_map(|x| down.iter().map(|y| Vec2::new(*x, *y))).collect(),
            margin: MARGIN_CELLS * cell,
        }
    }

    /// Adds the `lines` of one shape. It changes the ground up to `reach` beyond each vertex's half width.
    fn add(
        &mut self,
        role: Role,
        [slope, blur]: [f32; 2],
        lines: &[&[Vertex]],
        reach: impl Fn(&Vertex) -> f32,
    ) -> Result<()> {
        let farthest = |vertex: &Vertex| 0.5 * vertex.width + reach(vertex) + self.margin;
        let widest = lines.iter().copied().flatten().map(farthest).fold(0.0, f32::max);
        let bounds = Rect::around(lines.iter().copied().flatten().map(|vertex| vertex.place));
        let gap = |copy: Vec2| (bounds.min + copy - self.wanted.max).max(self.wanted.min - bounds.max - copy);
        let copies: Vec<_> = self.copies.iter().copied().filter(|copy| gap(*copy).max_element() <= widest).collect();
        if copies.is_empty() {
            return Ok(());
        }
        let first = self.vertices.len();
        for line in lines {
            let bends = if role.is_channel() { bends(line) } else { vec![0.0; line.len()] };
            let words =
                |(at, bend): (&Vertex, f32)| [at.height, 0.5 * at.width, at.depth, at.cut, at.plain, bend, reach(at)];
            self.vertices.extend(line.iter().zip(bends).map(words));
        }
        let all: Vec<_> =
            lines.iter().flat_map(|line| line.iter().enumerate().map(|(at, vertex)| (vertex, at > 0))).collect();
        for copy in copies {
            for (index, pair) in all.windows(2).enumerate() {
                let [(from, _), (to, is_joined)] = [pair[0], pair[1]];
                if is_joined && !(from.is_aloft && to.is_aloft) {
                    let numbers = [first + index, first + index + 1].map(|number| number as f32);
                    let filled_to = role.is_level_area().then_some(bounds.max.x + copy.x);
                    let reach = farthest(from).max(farthest(to));
                    self.segments.push([from.place + copy, to.place + copy], numbers, 0.0, reach, filled_to);
                }
            }
            self.shapes.push([f32::from(role as u8), slope, blur]);
            self.segments.end_curve()?;
        }
        Ok(())
    }

    fn add_area(&mut self, shape: &Shape, reach: f32) -> Result<()> {
        let slope = if shape.role == Role::Site { SITE_SLOPE } else { LAKE_SLOPE };
        let ring = |places: &Vec<Vec2>| -> Vec<_> {
            let closed = places.iter().chain(places.first().filter(|first| Some(*first) != places.last()));
            closed.map(|place| Vertex { place: *place, width: 0.0, ..shape.vertices[0] }).collect()
        };
        let rings: Vec<_> = std::iter::once(&shape.line()).chain(&shape.holes).map(ring).collect();
        self.add(shape.role, [slope, 0.0], &rings.iter().map(Vec::as_slice).collect::<Vec<_>>(), |_| reach)
    }

    fn add_points(&mut self, shape: &Shape, survey: &Survey, relief: f32) -> Result<()> {
        let reach = DRAWN_REACH * survey.span();
        for point in shape.held_points() {
            let ground = survey.height(point.place);
            let around =
                (0..24).map(|step| TOP_REACH * reach * Vec2::from_angle(step as f32 * std::f32::consts::TAU / 24.0));
            let is_top =
                shape.role == Role::Summit && around.into_iter().all(|at| survey.height(point.place + at) < ground);
            let vertex = Vertex { width: 0.0, cut: ground - point.height, depth: POINT_TOLERANCE * relief, ..*point };
            self.add(if is_top { Role::Summit } else { Role::Pass }, [0.0, survey.cell], &[&[vertex; 2]], |_| reach)?;
        }
        Ok(())
    }

    fn add_shape(&mut self, shape: &Shape, purpose: Purpose<'_>) -> Result<()> {
        let (role, line, span) = (shape.role, [&shape.vertices[..]], self.world.size().max_element());
        match (purpose, shape.state) {
            (Purpose::Covering(wanted), _) if !wanted.contains(&role) => Ok(()),
            (Purpose::Covering(_), _) if role.is_level_area() => self.add_area(shape, 0.0),
            (Purpose::Covering(_), State::Built { .. }) => self.add(role, [0.0; 2], &line, |_| 0.0),
            (_, State::Built { cell, .. }) if role.is_level_area() => self.add_area(shape, FOUND_LAKE_CELLS * cell),
            _ if role.is_level_area() && shape.vertices[0].is_height_typed => self.add_area(shape, DRAWN_REACH * span),
            (Purpose::Holding(_), State::Built { bank_slope, cell }) if role == Role::Road => {
                let reach = |at: &Vertex| {
                    (3.0 * (at.cut.abs() + 0.5 * at.width + 0.3 * cell) / bank_slope).min(DRAWN_REACH * span)
                };
                self.add(role, [bank_slope, cell], &line, reach)
            }
            (Purpose::Holding(_), State::Built { cell, .. }) if role.is_channel() => {
                self.add(role, [0.0; 2], &line, |_| 2.0 * cell)
            }
            (Purpose::Carving, State::Built { bank_slope, cell }) if role.is_channel() => {
                let reach = |at: &Vertex| {
                    let banks = (at.cut.max(0.0) / bank_slope + 0.5 * at.width + CUT_SLACK * cell) / CUT_FALLOFF;
                    let front = 1.6 * at.plain + 4.0 * (at.depth - at.cut).max(0.0) / DELTA_FRONT;
                    let delta = if role == Role::Distributary { front } else { 0.0 };
                    (BAR_WIDTHS * at.width + banks.max(0.5 * at.width + cell)).max(delta).min(2.0 * DRAWN_REACH * span)
                };
                self.add(role, [bank_slope, cell], &line, reach)
            }
            _ => Ok(()),
        }
    }
}

impl Job<'_, '_> {
    pub(in crate::solvers) fn bind_shapes(
        &mut self,
        pass: &mut Pass,
        shapes: &Shapes,
        purpose: Purpose<'_>,
    ) -> Result<()> {
        let mut upload = Upload::new(self.context.world, self.grid);
        if self.gpu.is_dry_run() {
            pass.args.set("vertices", &self.gpu.buffer(list_words(MAX_VERTICES * VERTEX_WORDS))?);
            pass.args.set("shapes", &self.gpu.buffer(list_words(MAX_CURVES * SHAPE_WORDS))?);
            return upload.segments.bind_largest(self.gpu, pass);
        }
        shapes.list.iter().try_for_each(|shape| upload.add_shape(shape, purpose))?;
        if let Purpose::Holding(Some(survey)) = purpose {
            let [lowest, highest] = survey.extremes();
            shapes
                .list
                .iter()
                .try_for_each(|shape| upload.add_points(shape, survey, highest - lowest.max(survey.sea)))?;
        }
        pass.args.set("vertices", &self.gpu.upload_words(bytemuck::cast_slice(&upload.vertices))?);
        pass.args.set("shapes", &self.gpu.upload_words(bytemuck::cast_slice(&upload.shapes))?);
        upload.segments.bind(self.gpu, pass)
    }
}
