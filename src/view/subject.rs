//! What a picture shows: terrain, an output draped on it, or both.

use glam::{Vec2, Vec3};

use super::Scale;
use crate::value::{Cover, PortType};
use crate::{Field, Grid, World};

/// One channel of an output, on the GPU for drawing and on the host for readouts.
pub struct Plane {
    pub field: Field,
    pub values: Vec<f32>,
    pub extremes: [f32; 2],
}

impl Plane {
    /// The bilinear value at a column and row, which are clamped to the plane.
    pub fn at(&self, sample: Vec2) -> f32 {
        let [width, height] = self.field.grid().size.map(|side| side as usize);
        let sample = sample.max(Vec2::ZERO);
        let (x, y) = ((sample.x as usize).min(width - 2), (sample.y as usize).min(height - 2));
        let share = (sample - Vec2::new(x as f32, y as f32)).min(Vec2::ONE);
        let row = |y: usize| self.values[y * width + x] * (1.0 - share.x) + self.values[y * width + x + 1] * share.x;
        row(y) * (1.0 - share.y) + row(y + 1) * share.y
    }

    /// The value between samples as the view draws it close up: by a cubic that never passes the samples around it.
    pub fn smooth_at(&self, sample: Vec2) -> f32 {
        let last = glam::UVec2::from(self.field.grid().size).as_ivec2() - 1;
        let sample = sample.clamp(Vec2::ZERO, last.as_vec2());
        let between = |[a, b, c, d]: [f32; 4], t: f32| {
            let bend = (a - 2.0 * b + c) * (1.0 - t) + (b - 2.0 * c + d) * t;
            (b + t * (c - b) - 0.5 * t * (1.0 - t) * bend).max(b.min(c)).min(b.max(c))
        };
        let value = |x: i32, y: i32| {
            let at = (sample.as_ivec2() + glam::IVec2::new(x, y)).clamp(glam::IVec2::ZERO, last);
            self.values[at.y as usize * (last.x as usize + 1) + at.x as usize]
        };
        between([-1, 0, 1, 2].map(|y| between([-1, 0, 1, 2].map(|x| value(x, y)), sample.x.fract())), sample.y.fract())
    }

    /// An evenly strided subset of the values: some tens of thousands from a large plane.
    pub fn sampled(&self) -> impl Iterator<Item = f32> {
        self.values.iter().copied().step_by((self.values.len() / 60_000) | 1)
    }
}

/// A mask, data or a colour to drape over the terrain.
pub struct Drape {
    pub planes: Vec<Plane>,
    pub port_type: PortType,
    pub unit: String,
    pub scale: Scale,
}

/// The fields that say what the ground is made of, and where water lies on it.
#[derive(Clone)]
pub struct Maps<T = Field> {
    /// By their names in the shaders.
    pub fields: Vec<(&'static str, T)>,
    /// Whether each material covers a fraction of what those before it leave. Otherwise they add up to 1.
    pub masks_are_stacked: bool,
    /// Whether the terrain is the water's surface, and not its bed.
    pub water_is_in_land: bool,
    /// Whether the drape has the water's colour where the water is.
    pub water_is_painted: bool,
}

impl Maps {
    /// The output that gives each material, and its name in the shaders. A planet has only the first four.
    pub const MATERIALS: [[&str; 2]; 6] = [
        ["snow", "snow_mask"],
        ["sand", "sand_mask"],
        ["rock", "rock_mask"],
        ["soil", "soil_mask"],
        ["scree", "scree_mask"],
        ["forest", "forest_mask"],
    ];
    pub const WATER: [&str; 3] = ["water_mask", "water_depths", "water_bearings"];

    pub fn has_materials(&self) -> bool {
        self.fields.iter().any(|(name, _)| !Self::WATER.contains(name))
    }

    pub fn has_water(&self) -> bool {
        self.fields.iter().any(|(name, _)| Self::WATER.contains(name))
    }
}

impl<T> Default for Maps<T> {
    fn default() -> Self {
        Self { fields: Vec::new(), masks_are_stacked: false, water_is_in_land: false, water_is_painted: false }
    }
}

/// Its fields all have one grid, which is the whole world or a window of it.
pub struct Subject {
    pub world: World,
    /// The terrain's heights. With none, the terrain is flat at height 0.
    pub land: Option<Plane>,
    pub drape: Option<Drape>,
    /// What a simulation has put on its terrain, such as water. With a drape, only the water's velocity is drawn from
    /// this.
    pub cover: Option<(Cover, Vec<Field>)>,
    pub maps: Maps,
    /// The depth of the water or lava that lies on the terrain.
    pub liquid: Option<Plane>,
    /// Set when the subject is a region of a larger world: the region's centre in that world, in metres. The region is
    /// drawn as a world of its own.
    #[cfg_attr(not(feature = "editor"), expect(dead_code))]
    pub region: Option<[f64; 2]>,
}

impl Subject {
    /// The plane that was requested: the drape's first channel, or else the terrain.
    pub fn shown(&self) -> &Plane {
        let draped = self.drape.as_ref().map(|drape| &drape.planes[0]);
        draped.or(self.land.as_ref()).expect("a subject has land or a drape")
    }

    pub fn span_m(&self) -> f32 {
        self.world.longer_m() as f32
    }

    pub fn cells(&self) -> f32 {
        self.grid().cells as f32
    }

    pub fn grid(&self) -> Grid {
        self.shown().field.grid()
    }

    /// The lowest and highest ground, in metres.
    pub fn heights_m(&self) -> [f32; 2] {
        self.land.as_ref().map_or([0.0; 2], |land| land.extremes)
    }

    /// The position of the world's first sample.
    pub fn north_west(&self) -> Vec2 {
        Vec2::new(-self.world.size[0] as f32, self.world.size[1] as f32) / 2.0 / self.span_m()
    }

    /// The terrain's bounding box.
    pub fn bounds(&self) -> [Vec3; 2] {
        let [width, height] = self.shown().field.grid().size.map(|side| (side - 1) as f32 / self.cells());
        let (corner, [low, high]) = (self.north_west(), self.heights_m().map(|metres| metres / self.span_m()));
        [Vec3::new(corner.x, corner.y - height, low), Vec3::new(corner.x + width, corner.y, high)]
    }

    /// The terrain is drawn as a block standing on a flat floor. This is the floor's height.
    pub fn floor(&self) -> f32 {
        self.bounds()[0].z - 0.015
    }

    /// The sea's height, if there is a sea and it is above the floor.
    pub fn sea(&self) -> Option<f32> {
        self.land.as_ref()?;
        self.world.sea_level.map(|level| level as f32 / self.span_m()).filter(|level| *level > self.floor())
    }

    pub fn covers(&self, place: Vec2) -> bool {
        let [low, high] = self.bounds().map(Vec3::truncate);
        place.cmpge(low).all() && place.cmple(high).all()
    }

    /// The column and row at a place.
    pub fn sample(&self, place: Vec2) -> Vec2 {
        (place - self.north_west()) * Vec2::new(1.0, -1.0) * self.cells()
            - glam::UVec2::from(self.grid().origin).as_vec2()
    }

    pub fn height(&self, place: Vec2) -> f32 {
        self.land.as_ref().map_or(0.0, |land| land.at(self.sample(place)) / self.span_m())
    }

    /// The height as it is drawn close up, with any lava, and with rivers and lakes if `with_water`.
    pub fn drawn_height(&self, place: Vec2, with_water: bool) -> f32 {
        let (sample, Some(land)) = (self.sample(place), &self.land) else { return 0.0 };
        let is_drawn = with_water || matches!(self.cover, Some((Cover::Lava, _)));
        let depth = self.liquid.as_ref().filter(|_| is_drawn).map_or(0.0, |liquid| liquid.at(sample));
        land.smooth_at(sample).max(if depth > 0.0 { land.at(sample) + depth } else { f32::MIN }) / self.span_m()
    }

    pub fn slope_degrees(&self, place: Vec2) -> f32 {
        let (sample, last) = (self.sample(place), glam::UVec2::from(self.grid().size).as_vec2() - 1.0);
        let height = |sample| self.land.as_ref().map_or(0.0, |land| land.at(sample)) * self.cells() / self.span_m();
        let rise = |axis: Vec2| {
            let [before, after] = [-1.0, 1.0].map(|side| (sample + axis * side).clamp(Vec2::ZERO, last));
            (height(after) - height(before)) / before.distance(after)
        };
        rise(Vec2::X).hypot(rise(Vec2::Y)).atan().to_degrees()
    }

    /// The place at which a ray first meets the land, or the sea over it if `water` is drawn.
    pub fn hit(&self, eye: Vec3, ray: Vec3, water: bool) -> Option<Vec2> {
        let sea = self.sea().filter(|_| water).unwrap_or(f32::MIN);
        let [low, high] = self.bounds();
        let (near, far) = ((low - Vec3::Z * 1e-4 - eye) / ray, (high.with_z(high.z.max(sea) + 1e-4) - eye) / ray);
        let (enters, leaves) = (near.min(far).max_element().max(0.0), near.max(far).min_element());
        (enters < leaves).then_some(())?;
        let steps = ((leaves - enters) * self.cells() * 2.0).clamp(16.0, 16_384.0) as u32;
        let at = |step: f32| eye + ray * (enters + (leaves - enters) * step / steps as f32);
        let gap = |step: f32| at(step).z - self.height(at(step).truncate()).max(sea);
        let below = (0..=steps).map(|step| step as f32).find(|step| gap(*step) <= 0.0).filter(|step| *step > 0.0)?;
        Some(at(below - gap(below) / (gap(below) - gap(below - 1.0))).truncate())
    }
}
