//! How a raw file stores one pixel, and which encodings its bytes allow.
//!
//! Terrain changes little from one pixel to the next, so the true encoding is the one in which those changes take the
//! fewest bits to code. That *cost* is comparable between encodings, because they all describe the same bytes.

use std::collections::HashSet;
use std::ops::Range;

use crate::formats::ByteOrder;

/// A multiple of every pixel's length, so that a block holds whole pixels in every encoding.
const BLOCK_BYTES: usize = 96;
const MAX_BLOCKS: usize = 256;
/// An encoding clearly loses if it costs this factor more than the best, and this many bits on top.
const CLEAR_FACTOR: f64 = 1.02;
const CLEAR_BITS: f64 = 24.0;
/// Swapping the bytes of 16-bit terrain turns it into noise, which costs at least this factor more.
const SWAPPED_FACTOR: f64 = 1.15;
/// With fewer different heights than this, either byte order may have the smaller steps by chance.
const FEW_LEVELS: usize = 20;
/// No land in whole metres lies this far from sea level, or has a step this high.
const HIGHEST_LAND: u16 = 12_000;
/// What signed elevation files hold for a void.
const SIGNED_VOIDS: [i16; 3] = [-32768, -32767, -9999];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Encoding {
    /// 8 or 16 for whole numbers, and 32 for floats.
    pub bits: u32,
    pub order: ByteOrder,
    /// Only 16 bits can be signed.
    pub signed: bool,
    /// Grey, grey and alpha, RGB or RGBA, interleaved.
    pub channels: usize,
}

impl Encoding {
    /// Every unsigned encoding, the most usual first.
    pub fn all() -> impl Iterator<Item = Self> {
        use ByteOrder::{Big, Little};
        let depths = [(16, Little), (16, Big), (32, Little), (32, Big), (8, Little)];
        (1..=4).flat_map(move |channels| depths.map(|(bits, order)| Self { bits, order, signed: false, channels }))
    }

    pub fn pixel_bytes(self) -> usize {
        self.channels * self.bits as usize / 8
    }
}

/// A file's bytes, read in one encoding.
#[derive(Clone, Copy)]
pub struct Pixels<'a> {
    pub bytes: &'a [u8],
    pub encoding: Encoding,
}

impl Pixels<'_> {
    pub fn count(self) -> usize {
        self.bytes.len() / self.encoding.pixel_bytes()
    }

    fn word(self, pixel: usize, channel: usize) -> u32 {
        let (bytes, index) = (self.bytes, pixel * self.encoding.channels + channel);
        match (self.encoding.bits, self.encoding.order) {
            (8, _) => bytes[index].into(),
            (16, ByteOrder::Little) => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
            (16, ByteOrder::Big) => u16::from_be_bytes(bytes.as_chunks().0[index]).into(),
            (_, ByteOrder::Little) => u32::from_le_bytes(bytes.as_chunks().0[index]),
            (_, ByteOrder::Big) => u32::from_be_bytes(bytes.as_chunks().0[index]),
        }
    }

    pub fn value(self, pixel: usize, channel: usize) -> f32 {
        match self.word(pixel, channel) {
            word if self.encoding.bits == 32 => f32::from_bits(word),
            word if self.encoding.signed => f32::from(word as i16),
            word => word as f32,
        }
    }

    /// Whether every pixel is the same.
    pub fn is_level(self) -> bool {
        let length = self.encoding.pixel_bytes();
        self.bytes[length..] == self.bytes[..self.bytes.len() - length]
    }
}

/// The parts of a file that are measured: blocks spread over it, leaving out level ground such as a sea.
pub struct Probes(Vec<usize>);

impl Probes {
    pub fn new(bytes: &[u8]) -> Self {
        const SHIFT: usize = BLOCK_BYTES / 2;
        let all = 0..bytes.len().div_ceil(BLOCK_BYTES) as u32;
        let changes = |block: &u32| {
            let start = *block as usize * BLOCK_BYTES;
            let part = &bytes[start.saturating_sub(SHIFT)..bytes.len().min(start + BLOCK_BYTES)];
            part.len() <= SHIFT || part[SHIFT..] != part[..part.len() - SHIFT]
        };
        let mut blocks: Vec<_> = all.clone().filter(changes).collect();
        if blocks.is_empty() || all.len() <= MAX_BLOCKS {
            blocks = all.collect();
        }
        Self(spread(0..blocks.len(), MAX_BLOCKS).map(|index| blocks[index] as usize * BLOCK_BYTES).collect())
    }

    /// The index of each probed pixel. The file's first is left out, so each has one before it.
    pub fn indices(&self, pixels: Pixels<'_>) -> impl Iterator<Item = usize> {
        let (length, count) = (pixels.encoding.pixel_bytes(), pixels.count());
        self.0.iter().flat_map(move |start| (start / length).max(1)..((start + BLOCK_BYTES) / length).min(count))
    }
}

/// Up to `most` of the numbers in `range`, in order. Their spacing is jittered, so that it cannot match a row length.
pub fn spread(range: Range<usize>, most: usize) -> impl Iterator<Item = usize> {
    let (length, count) = (range.len(), range.len().min(most));
    (0..count).map(move |index| {
        let (from, to) = (index * length / count, (index + 1) * length / count);
        range.start + from + (index.wrapping_mul(0x9e37_79b9) >> 11) % (to - from)
    })
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// One encoding's view of the probed pixels.
struct Trial<'a> {
    pixels: Pixels<'a>,
    indices: Vec<usize>,
    /// The bits needed to code the probed pixels.
    cost: f64,
}

impl<'a> Trial<'a> {
    /// Returns `None` if the encoding is not plausible.
    fn new(bytes: &'a [u8], encoding: Encoding, probes: &Probes) -> Option<Self> {
        let pixels = Pixels { bytes, encoding };
        let trial = Self { pixels, indices: std::iter::once(0).chain(probes.indices(pixels)).collect(), cost: 0.0 };
        trial.is_plausible().then(|| Self { cost: trial.total_cost(), ..trial })
    }

    fn share(&self, holds: impl Fn(usize) -> bool) -> f64 {
        self.indices.iter().filter(|index| holds(**index)).count() as f64 / self.indices.len() as f64
    }

    /// Whether red, green and blue are equal.
    fn is_grey(&self) -> bool {
        let same = |index| (1..3).all(|channel| self.pixels.word(index, channel) == self.pixels.word(index, 0));
        self.pixels.encoding.channels < 3 || self.share(same) == 1.0
    }

    /// The fraction of pixels whose last channel is at full scale.
    fn opaque_share(&self) -> f64 {
        let Encoding { bits, channels, .. } = self.pixels.encoding;
        let full = if bits == 32 { 1f32.to_bits() } else { (1 << bits) - 1 };
        self.share(|index| self.pixels.word(index, channels - 1) == full)
    }

    /// Whether the pixels look like a grey picture from a paint program: equal colours, or else an opaque alpha.
    fn is_grey_picture(&self) -> bool {
        match self.pixels.encoding.channels {
            1 => false,
            2 => self.opaque_share() == 1.0,
            3 => self.is_grey(),
            _ => self.is_grey() && self.share(|index| self.pixels.word(index, 0) == self.pixels.word(index, 3)) < 1.0,
        }
    }

    /// Whether any floats could be heights or voids, and any alpha channel looks like real alpha.
    fn is_plausible(&self) -> bool {
        let Encoding { bits, channels, .. } = self.pixels.encoding;
        let is_height = |index| {
            let (word, size) = (self.pixels.word(index, 0), self.pixels.value(index, 0).abs());
            // A float whose halves are equal is two equal pixels of 16 bits.
            size == 0.0
                || size.is_nan()
                || size > 3.4e38
                || (1e-12..1e7).contains(&size) && word != word.rotate_left(16)
        };
        let has_heights = bits < 32 || self.share(is_height) > 0.9;
        // The high half of a small 32-bit integer is all ones if it is negative, and otherwise zero. That can look like
        // alpha.
        let is_small = |index: usize| {
            let bytes = self.pixels.bytes.as_chunks().0[(index + 1) * self.pixels.encoding.pixel_bytes() / 4 - 1];
            [i32::from_le_bytes, i32::from_be_bytes].iter().any(|read| i16::try_from(read(bytes)).is_ok())
        };
        let is_integer = matches!((bits, channels), (8 | 16, 4) | (16, 2))
            && self.opaque_share() < 0.99
            && self.share(is_small) > 0.99;
        has_heights && !is_integer && (channels % 2 == 1 || self.is_grey_picture() || self.opaque_share() > 0.25)
    }

    /// The size of a channel's change from the pixel before.
    fn step(&self, index: usize, channel: usize, signed: bool) -> u64 {
        let ordered = |word: u32| match self.pixels.encoding.bits {
            32 if word >> 31 == 1 => !word,
            32 => word | 1 << 31,
            _ => word ^ if signed { 0x8000 } else { 0 },
        };
        ordered(self.pixels.word(index - 1, channel)).abs_diff(ordered(self.pixels.word(index, channel))).into()
    }

    /// The bits that a channel's steps take, coded as JPEG codes them: an entropy-coded length, then that many bits.
    fn channel_cost(&self, channel: usize, signed: bool) -> f64 {
        let steps: Vec<_> = self.indices[1..].iter().map(|index| self.step(*index, channel, signed)).collect();
        let unit = steps.iter().fold(0, |unit, step| if unit == 1 { 1 } else { gcd(*step, unit) }).max(1);
        // Steps that follow a zero step have their own histogram, so that a flat sea costs almost nothing.
        let (mut counts, mut was_level) = ([[0u32; 33]; 2], false);
        for step in steps {
            counts[usize::from(was_level)][(u64::BITS - (step / unit).leading_zeros()) as usize] += 1;
            was_level = step == 0;
        }
        let cost = |counts: &[u32; 33]| {
            let total = f64::from(counts.iter().sum::<u32>());
            let used = counts.iter().zip(0..).filter(|(count, _)| **count > 0);
            used.map(|(&count, length)| f64::from(count) * (f64::from(length) + (total / f64::from(count)).log2()))
                .sum::<f64>()
        };
        counts.iter().map(cost).sum()
    }

    fn total_cost(&self) -> f64 {
        let (channels, is_grey) = (self.pixels.encoding.channels, self.is_grey());
        let is_copy = |channel: &usize| channels >= 3 && is_grey && (1..3).contains(channel);
        let stored = (0..channels).filter(|channel| !is_copy(channel));
        let unsigned: f64 = stored.map(|channel| self.channel_cost(channel, false)).sum();
        if self.pixels.encoding.pixel_bytes() == 2 && channels == 1 {
            unsigned.min(self.channel_cost(0, true))
        } else {
            unsigned
        }
    }

    /// The greatest common divisor of the byte offsets at which the height changes.
    fn run_bytes(&self) -> u64 {
        let changes = self.indices[1..].iter().filter(|index| self.step(**index, 0, false) > 0);
        changes.fold(0, |unit, index| gcd(*index as u64, unit)) * self.pixels.encoding.pixel_bytes() as u64
    }

    /// Whether its pixels come in equal runs, as in land that was enlarged without filtering.
    fn is_blocky(&self) -> bool {
        self.run_bytes() != self.pixels.encoding.pixel_bytes() as u64
    }

    /// The value of the high byte of 16 bits, if it never changes.
    fn constant_high_byte(&self) -> Option<u32> {
        let high = |index| self.pixels.word(index, 0) >> 8;
        (self.share(|index| high(index) == high(0)) == 1.0).then(|| high(0))
    }

    /// The mean step of 16-bit pixels as a fraction of their range, which does not depend on their scale.
    fn relative_roughness(&self) -> f64 {
        let range = |flipped: u32| {
            let words = || self.indices.iter().map(|index| self.pixels.word(*index, 0) ^ flipped);
            words().max().unwrap_or(0) - words().min().unwrap_or(0)
        };
        let step = |index: &usize| self.step(*index, 0, false).min(self.step(*index, 0, true));
        let steps: u64 = self.indices[1..].iter().map(step).sum();
        steps as f64 / f64::from(range(0).min(range(0x8000)).max(1)) / self.indices.len() as f64
    }

    fn has_few_levels(&self) -> bool {
        let mut levels = HashSet::new();
        self.indices.iter().all(|index| !levels.insert(self.pixels.word(*index, 0)) || levels.len() < FEW_LEVELS)
    }

    fn is_swap_of(&self, other: &Self) -> bool {
        let (own, theirs) = (self.pixels.encoding, other.pixels.encoding);
        own != theirs && own == Encoding { order: own.order, ..theirs }
    }

    fn clearly_costs_less_than(&self, other: &Self) -> bool {
        self.cost * CLEAR_FACTOR + CLEAR_BITS < other.cost
    }

    /// Whether this byte order is clearly right, and that of `swapped` wrong.
    fn beats_swapped(&self, swapped: &Self) -> bool {
        let is_little = self.pixels.encoding.order == ByteOrder::Little;
        let is_cheaper = self.clearly_costs_less_than(swapped);
        if self.share(|index| self.pixels.word(index, 0) == swapped.pixels.word(index, 0)) == 1.0 {
            return is_little;
        } else if self.pixels.encoding.bits == 32 {
            return is_cheaper;
        }
        match (self.constant_high_byte(), swapped.constant_high_byte()) {
            // Low relief leaves the high byte constant. But a big-endian high byte of 0 could also be 8-bit data
            // widened to little-endian.
            (Some(high), _) => is_little || high != 0,
            (None, Some(_)) => false,
            // The cost favours low relief, which swapping the bytes of an even ramp or of a few terraces can give.
            (None, None) => match self.relative_roughness() / swapped.relative_roughness() {
                ratio if self.has_few_levels() => ratio < 0.5 && !swapped.clearly_costs_less_than(self),
                ratio => ratio < 1.3 && is_cheaper && (ratio < 0.5 || self.cost * SWAPPED_FACTOR < swapped.cost),
            },
        }
    }
}

/// Whether the pixels of a uniform file are grey and could be heights.
pub fn could_be_heights(pixels: Pixels<'_>, probes: &Probes) -> bool {
    pixels.value(0, 0).is_finite()
        && Trial::new(pixels.bytes, pixels.encoding, probes).is_some_and(|trial| trial.is_grey())
}

/// The `allowed` encodings that no other clearly beats, best first.
pub fn contenders(bytes: &[u8], probes: &Probes, allowed: &[Encoding]) -> Vec<Encoding> {
    let mut trials: Vec<_> = allowed.iter().filter_map(|encoding| Trial::new(bytes, *encoding, probes)).collect();
    trials.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    match trials.iter().find(|trial| trial.is_grey_picture()).map(Trial::is_blocky) {
        Some(false) => trials.retain(Trial::is_grey_picture),
        Some(true) => trials.retain(Trial::is_grey),
        None => {}
    }
    let Some(best) = trials.first() else { return Vec::new() };
    // A run of equal pixels costs less when read as one wider pixel, so the cost cannot tell those encodings apart.
    let shared_run = best.is_blocky().then(|| best.run_bytes());
    let is_rival = |trial: &&Trial<'_>| !best.clearly_costs_less_than(trial) || Some(trial.run_bytes()) == shared_run;
    let mut close: Vec<_> = trials.iter().filter(is_rival).collect();
    if close.iter().any(|trial| trial.pixels.encoding.channels == 1) {
        // Any run of grey pixels can be misread as colour channels, so a colour encoding must win outright.
        close.retain(|trial| trial.is_grey());
    }
    let is_close = |trial: &&Trial<'_>| {
        close.iter().any(|other| other.pixels.encoding == trial.pixels.encoding || other.is_swap_of(trial))
    };
    let has_wrong_order =
        |trial: &Trial<'_>| trials.iter().any(|other| other.is_swap_of(trial) && other.beats_swapped(trial));
    trials.iter().filter(is_close).filter(|trial| !has_wrong_order(trial)).map(|trial| trial.pixels.encoding).collect()
}

/// Whether 16-bit pixels are signed, or `None` if both readings are likely. The first pixel of each row of `width`
/// is compared with the one above it.
///
/// The two readings differ only where the top bit changes. Signed land crosses zero there in an ordinary step.
pub fn is_signed(pixels: Pixels<'_>, width: usize) -> Option<bool> {
    let words = || (0..pixels.count()).map(|index| pixels.word(index, 0) as u16);
    let mut negative = words().map(|word| word as i16).filter(|value| *value < 0);
    let Some(first) = negative.next() else { return Some(false) };
    if negative.all(|value| value == first) {
        let is_far_above_the_land = || words().all(|word| word < HIGHEST_LAND || word == first as u16);
        if first == -1 || SIGNED_VOIDS.contains(&first) {
            return Some(
                first != -1 && is_far_above_the_land() && words().any(|word| (1..HIGHEST_LAND).contains(&word)),
            );
        }
    }
    // The signed steps across zero, and the sum and the count of the others.
    let (mut across, mut sum, mut count) = (Vec::new(), 0, 0);
    let is_into_void = |from: i16, to: i16| to == i16::MIN && from.unsigned_abs() < HIGHEST_LAND;
    for index in 1..pixels.count() {
        let neighbour = if index % width == 0 { index - width } else { index - 1 };
        let [before, here] = [neighbour, index].map(|index| pixels.word(index, 0) as i16);
        if (before < 0) == (here < 0) {
            (sum, count) = (sum + u64::from(before.abs_diff(here)), count + u64::from(before != here));
        } else if !is_into_void(before, here) && !is_into_void(here, before) {
            across.push(before.abs_diff(here));
        }
    }
    let share =
        |holds: &dyn Fn(u16) -> bool| across.iter().filter(|step| holds(**step)).count() as f64 / across.len() as f64;
    if across.is_empty() || share(&|step| step > 0x8000) > 0.1 || share(&|step| step > HIGHEST_LAND) > 0.5 {
        return Some(false);
    }
    if share(&|step| u64::from(step) * count < 4 * sum) > 0.3 {
        return Some(true);
    }
    // Only cliffs cross zero. With nothing above zero, that is a high plateau or a mask on a sea at 0.
    words().all(|word| word as i16 <= 0).then_some(false)
}
