//! Seeded raw files of known layout. Each must be read as it was written or refused, and ordinary ones must be read.

use std::f64::consts::TAU;

use super::encoding::{Encoding, Pixels};
use super::layout::{self, Layout, Stated};
use crate::formats::ByteOrder;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    /// From 0 to 1.
    pub fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[(self.share() * from.len() as f64) as usize]
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Land {
    Smooth,
    Rough,
    Tiling,
    Island,
    Coast,
    Terraces,
    Grainy,
    Noise,
    Ramp,
    Waves,
    Sawtooth,
    Enlarged,
}

use Land::*;

pub const ORDINARY: [Land; 6] = [Smooth, Rough, Tiling, Island, Coast, Terraces];
pub const AWKWARD: [Land; 6] = [Grainy, Noise, Ramp, Waves, Sawtooth, Enlarged];

impl Land {
    /// Heights in rows, at any scale.
    pub fn heights(self, [width, height]: [usize; 2], random: &mut Random) -> Vec<f64> {
        let (size, longer) = ([width as f64, height as f64], width.max(height) as f64);
        let (octaves, gain) = if self == Smooth { (2, 0.3) } else { (longer.log2() as i32, random.pick(&[0.45, 0.6])) };
        let gain: f64 = if self == Rough { 0.7 } else { gain };
        let waves: Vec<_> = (0..4 * octaves)
            .map(|index| {
                let (cycles, angle) = (2f64.powi(index / 4) * (0.6 + random.share()), TAU * random.share());
                let rate = [angle.cos(), angle.sin()].map(|part| part * cycles / longer);
                let rate = [0, 1].map(|axis| {
                    if self == Tiling { (rate[axis] * size[axis]).round() / size[axis] } else { rate[axis] }
                });
                (rate, random.share(), gain.powi(index / 4))
            })
            .collect();
        let hills = |x: f64, y: f64| -> f64 {
            waves.iter().map(|(rate, phase, size)| size * (TAU * (rate[0] * x + rate[1] * y + phase)).sin()).sum()
        };
        let slope = random.pick(&[[1.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, -0.3], [0.05, 1.0]]);
        let (period, block) = (random.pick(&[8.0, 16.0, 12.5, size[0] / 4.0]), random.pick(&[2.0, 3.0, 4.0]));
        let at = |index: usize| {
            let (x, y) = ((index % width) as f64, (index / width) as f64);
            let from_centre = (x / size[0] - 0.5).hypot(y / size[1] - 0.5);
            match self {
                Smooth | Rough | Tiling => hills(x, y),
                Island => (0.4 - from_centre + 0.02 * hills(x, y)).max(0.0),
                Coast => (hills(x, y) - hills(size[0] / 2.0, size[1] / 2.0)).max(0.0),
                Terraces => (3.0 * hills(x, y)).floor(),
                Grainy => hills(x, y) + 2.0 * random.share(),
                Noise => random.share(),
                Ramp => slope[0] * x + slope[1] * y,
                Waves => (TAU * x / period).sin() * slope[0] + (TAU * y / period).cos() * slope[1],
                Sawtooth => (x / period).fract() + slope[1] * hills(0.0, y),
                Enlarged => hills((x / block).floor() * block, (y / block).floor() * block),
            }
        };
        (0..width * height).map(at).collect()
    }
}

/// A way to store heights: the encoding, and the stored values of the lowest and the highest height.
#[derive(Debug, Clone, Copy)]
pub struct Storage(pub Encoding, pub [f64; 2]);

const fn storage(bits: u32, order: ByteOrder, channels: usize, range: [f64; 2]) -> Storage {
    Storage(Encoding { bits, order, signed: bits == 16 && range[0] < 0.0, channels }, range)
}

pub const STORAGES: [Storage; 17] = {
    use ByteOrder::{Big, Little};
    [
        storage(16, Little, 1, [0.0, 65535.0]),
        storage(16, Big, 1, [0.0, 65535.0]),
        storage(16, Little, 1, [300.0, 2900.0]),
        storage(16, Big, 1, [14000.0, 18000.0]),
        storage(16, Little, 1, [32700.0, 32790.0]),
        storage(16, Big, 1, [1030.0, 1070.0]),
        storage(16, Little, 1, [-99.0, 320.0]),
        storage(16, Big, 1, [-4000.0, 2500.0]),
        storage(32, Little, 1, [0.0, 1.0]),
        storage(32, Big, 1, [-200.0, 1800.0]),
        storage(8, Little, 1, [0.0, 255.0]),
        storage(8, Little, 1, [100.0, 112.0]),
        storage(8, Little, 2, [45.0, 236.0]),
        storage(8, Little, 3, [0.0, 255.0]),
        storage(8, Little, 4, [45.0, 236.0]),
        storage(16, Big, 3, [0.0, 65535.0]),
        storage(16, Little, 2, [0.0, 65535.0]),
    ]
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Right,
    Refused,
    Wrong(Layout),
}

pub struct Sample {
    pub width: usize,
    pub values: Vec<f32>,
    pub bytes: Vec<u8>,
}

impl Sample {
    pub fn new(heights: &[f64], width: usize, Storage(encoding, [low, high]): Storage) -> Self {
        let (least, most) = heights.iter().fold((f64::MAX, f64::MIN), |(a, b), height| (height.min(a), height.max(b)));
        let scaled = heights.iter().map(|height| low + (height - least) / (most - least).max(1e-9) * (high - low));
        let values: Vec<_> =
            scaled.map(|value| if encoding.bits == 32 { value } else { value.round() } as f32).collect();
        let mut bytes = Vec::new();
        for (value, channel) in values.iter().flat_map(|value| (1..=encoding.channels).map(move |at| (value, at))) {
            let is_alpha = channel == encoding.channels && channel % 2 == 0;
            let word = if encoding.bits == 32 {
                value.to_bits()
            } else if is_alpha {
                u32::MAX
            } else {
                *value as i32 as u32
            };
            let start = bytes.len();
            bytes.extend(&word.to_le_bytes()[..encoding.bits as usize / 8]);
            if encoding.order == ByteOrder::Big {
                bytes[start..].reverse();
            }
        }
        Self { width, values, bytes }
    }

    /// A reading is right if it has the width and the values that were written. Level ground is right at any width.
    pub fn read(&self, stated: Stated) -> Outcome {
        let Ok(found) = layout::find(&self.bytes, stated) else { return Outcome::Refused };
        let pixels = Pixels { bytes: &self.bytes, encoding: found.encoding };
        let is_same = (0..pixels.count()).all(|index| self.values.get(index) == Some(&pixels.value(index, 0)));
        let is_level =
            self.values[..self.values.len().min(pixels.count())].iter().all(|value| *value == self.values[0]);
        if is_level || is_same && found.size[0] as usize == self.width { Outcome::Right } else { Outcome::Wrong(found) }
    }
}

pub const USUAL_SIZES: [[usize; 2]; 10] =
    [[33, 33], [65, 65], [64, 64], [48, 48], [100, 100], [32, 128], [128, 32], [96, 48], [120, 45], [50, 72]];
pub const ODD_SIZES: [[usize; 2]; 12] =
    [[4, 4], [2, 8], [8, 8], [4, 16], [12, 3], [16, 16], [9, 25], [512, 8], [8, 512], [256, 4], [64, 65], [37, 101]];

/// Reads seeded files whose extension is `.raw` or names their depth, and returns the share that were accepted.
/// None may be read wrongly. It reads `full_count` files under `scripts/test --all`, and a quarter otherwise.
fn accepted_share(full_count: u64, lands: &[Land], sizes: &[[usize; 2]], is_cut: bool) -> f64 {
    let is_full_run = std::env::var_os("CUESTA_TEST_ALL").is_some_and(|value| !value.is_empty());
    let count = if is_full_run { full_count } else { full_count / 4 };
    let is_accepted = |seed: &u64| {
        let mut random = Random(*seed);
        let (land, size, storage) = (random.pick(lands), random.pick(sizes), random.pick(&STORAGES));
        let (mut sample, encoding) = (Sample::new(&land.heights(size, &mut random), size[0], storage), storage.0);
        if is_cut {
            let pixels = (sample.values.len() as f64 * (0.4 + 0.6 * random.share())) as usize;
            sample.bytes.truncate(pixels * encoding.pixel_bytes());
        }
        let by_ending =
            Stated { bits: Some(encoding.bits), channels: Some(1), is_usually_little: true, ..Stated::default() };
        let has_ending = encoding.channels == 1 && encoding.order == ByteOrder::Little && random.share() < 0.5;
        let outcome = sample.read(if has_ending { by_ending } else { Stated::default() });
        assert!(
            !matches!(outcome, Outcome::Wrong(_)),
            "seed {seed}: {land:?} of {size:?} in {storage:?} is {outcome:?}"
        );
        outcome == Outcome::Right
    };
    (0..count).filter(is_accepted).count() as f64 / count as f64
}

#[test]
fn ordinary_files_are_accepted_and_read_right() {
    let share = accepted_share(200, &ORDINARY, &USUAL_SIZES, false);
    assert!(share > 0.95, "{share}");
}

#[test]
fn no_awkward_file_is_read_wrongly() {
    assert!(accepted_share(250, &AWKWARD, &USUAL_SIZES, false) > 0.2);
    assert!(accepted_share(350, &[ORDINARY, AWKWARD].concat(), &ODD_SIZES, false) > 0.1);
}

#[test]
fn a_file_that_is_cut_short_is_refused_unless_it_ends_with_a_row() {
    assert!(accepted_share(200, &[ORDINARY, AWKWARD].concat(), &USUAL_SIZES, true) < 0.05);
}

#[test]
fn any_land_of_an_engines_size_is_accepted_when_its_ending_gives_the_depth() {
    for (land, seed) in ORDINARY.into_iter().chain(AWKWARD).flat_map(|land| (0..8).map(move |seed| (land, seed))) {
        let (side, storage) = ([17, 33, 65, 127][seed % 4], STORAGES[[0, 8][seed / 4]]);
        let sample = Sample::new(&land.heights([side; 2], &mut Random(seed as u64)), side, storage);
        let stated =
            Stated { bits: Some(storage.0.bits), channels: Some(1), is_usually_little: true, ..Stated::default() };
        assert_eq!(sample.read(stated), Outcome::Right, "{land:?}, {side}, {storage:?}");
    }
}

#[test]
fn no_short_file_panics_or_gets_a_layout_of_another_length() {
    let mut random = Random(1);
    for (length, levels) in (1..=100).flat_map(|length| [1.0, 2.0, 256.0].map(|levels| (length, levels))) {
        let bytes: Vec<_> = (0..length).map(|_| (random.share() * levels) as u8).collect();
        let layouts =
            layout::find(&bytes, Stated::default()).map_or_else(|unclear| unclear.candidates, |one| vec![one]);
        assert!(layouts.iter().all(|layout| layout.bytes() == length), "{bytes:?}");
    }
}
