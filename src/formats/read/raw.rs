//! Headerless heightmaps. What nobody states of one is worked out from this: real land is smooth.

use std::io::Read;
use std::path::Path;

use super::source::{Input, Part};
use super::{Reading, Scale, Stored, damaged};
use crate::formats::{ByteOrder, MAX_SIDE, Raster, check_size, ending};

/// Guesses look at about this many samples.
const PROBES: usize = 20_000;
/// No width is guessed that makes a file more times as long as it is wide.
const LONGEST_SHAPE: usize = 16;
/// How many times smoother the other byte order must be to win: in a `.raw`, and where the ending implies little-endian.
const CLEARLY: [f64; 2] = [2.0, 8.0];

pub fn bits_by_ending(path: &Path) -> Option<u32> {
    ending(path).strip_prefix('r')?.parse().ok().filter(|bits| [8, 16, 32].contains(bits))
}

/// From a name such as `land_193x129.r16`.
pub fn size_in_name(path: &Path) -> Option<[u32; 2]> {
    let name = path.file_stem()?.to_string_lossy().to_lowercase();
    let size =
        |word: &str| word.split_once('x').and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
    name.split(|letter: char| !letter.is_ascii_digit() && letter != 'x').find_map(size)
}

/// The bytes, read one way.
#[derive(Clone, Copy)]
struct View<'a> {
    bytes: &'a [u8],
    bits: u32,
    order: ByteOrder,
}

impl View<'_> {
    fn count(&self) -> usize {
        self.bytes.len() / (self.bits as usize / 8)
    }

    fn at(&self, index: usize) -> f32 {
        let bytes = &self.bytes[index * (self.bits as usize / 8)..][..self.bits as usize / 8];
        let append = |word: u32, byte: &u8| word << 8 | u32::from(*byte);
        let word = if self.order == ByteOrder::Big {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rev().fold(0, append)
        };
        if self.bits == 32 { f32::from_bits(word) } else { word as f32 }
    }

    fn probes(&self, lag: usize) -> impl Iterator<Item = usize> + use<> {
        let end = self.count().saturating_sub(lag);
        (0..end).step_by((end / PROBES) | 1)
    }

    /// The mean difference between samples `lag` apart.
    fn roughness(&self, lag: usize) -> f64 {
        let gaps = self.probes(lag).map(|index| f64::from(self.at(index) - self.at(index + lag)).abs());
        let (sum, count) =
            gaps.filter(|gap| *gap < 1e12).fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
        sum / f64::max(count, 1.0)
    }

    /// The share of its floats that could be heights, or marks for voids.
    fn likelihood(&self) -> f64 {
        let is_likely = |size: f32| size == 0.0 || (1e-7..1e6).contains(&size) || size.is_nan() || size > 3.4e38;
        self.probes(0).filter(|index| is_likely(self.at(*index).abs())).count() as f64
            / self.probes(0).count().max(1) as f64
    }

    fn square(&self) -> Option<[u32; 2]> {
        let side = self.count().isqrt();
        (side * side * (self.bits as usize / 8) == self.bytes.len()).then_some([side as u32; 2])
    }

    /// The one width at which each row is about as like the next as a sample is like its neighbour.
    fn aligned(&self) -> Option<[u32; 2]> {
        let (count, root) = (self.count(), self.count().isqrt());
        let widths = (root / LONGEST_SHAPE.isqrt()).max(8)..=(root * LONGEST_SHAPE.isqrt()).min(MAX_SIDE as usize);
        let mut scored: Vec<_> = widths
            .filter(|width| count % width == 0 && count / width >= 8)
            .map(|width| (self.roughness(width), width))
            .collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(best, width) = scored.first().filter(|_| count * (self.bits as usize / 8) == self.bytes.len())?;
        let is_clear = best < 5.0 * self.roughness(1) && scored.get(1).is_none_or(|(second, _)| best < 0.7 * second);
        // In noise, any width is as good as the next.
        (is_clear && best < 0.7 * self.roughness(width + width / 3)).then_some([width as u32, (count / width) as u32])
    }

    fn size(&self) -> Option<[u32; 2]> {
        let fits_badly = |[side, _]: &[u32; 2]| *side >= 64 && self.roughness(*side as usize) > 8.0 * self.roughness(1);
        self.square().filter(|square| !fits_badly(square)).or_else(|| self.aligned()).or(self.square())
    }

    /// In the order in which it is the smoother, if that is `clearly` so or makes no difference.
    fn ordered(self, clearly: f64) -> Option<Self> {
        let [little, big] = [ByteOrder::Little, ByteOrder::Big].map(|order| Self { order, ..self });
        // Where one byte never changes, both orders give the same land.
        let varies = |offset| self.probes(0).any(|index| self.bytes[2 * index + offset] != self.bytes[offset]);
        match self.bits {
            32 if big.likelihood() > 0.99 && little.likelihood() < 0.9 => Some(big),
            32 => Some(little).filter(|little| little.likelihood() > 0.99),
            16 if varies(0) && varies(1) => match little.roughness(1) / big.roughness(1) {
                ratio if ratio > clearly => Some(big),
                ratio => Some(little).filter(|_| ratio < 1.0 / clearly || ratio == 1.0),
            },
            _ => Some(little),
        }
    }
}

/// The depth of a `.raw` of unknown size. In smooth land, a byte is most like the one a whole sample on.
/// Where that says nothing, the depth that makes a square is taken.
fn guess_bits(bytes: &[u8]) -> Option<u32> {
    let view = |bits| View { bytes, bits, order: ByteOrder::Little };
    let ([one, two, four], could_be_floats) =
        ([1, 2, 4].map(|lag| view(8).roughness(lag)), view(32).ordered(0.0).is_some());
    let is_doubled = view(16).probes(0).all(|index| bytes[2 * index] == bytes[2 * index + 1]);
    let rhythms =
        [(32, could_be_floats && four < 0.8 * two.min(one)), (16, two < 0.8 * one || is_doubled), (8, one < 0.9 * two)];
    let by_rhythm = rhythms.into_iter().find(|(_, fits)| *fits && one > 0.0 && bytes.len() >= 64).map(|(bits, _)| bits);
    by_rhythm.or_else(|| {
        [16, 32, 8].into_iter().find(|bits| (*bits != 32 || could_be_floats) && view(*bits).square().is_some())
    })
}

pub fn decode(mut input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let mut bytes = Vec::with_capacity(part.length as usize);
    input.read_to_end(&mut bytes).map_err(|error| damaged("file", error))?;
    let (sidecar, named, length) = (part.sidecar.as_ref(), bits_by_ending(&part.path), bytes.len());
    let stated_bits = reading.bits.or(sidecar.and_then(|sidecar| sidecar.bits)).or(named);
    let stated_order = reading.byte_order.or(sidecar.and_then(|sidecar| sidecar.byte_order));
    if stated_bits.is_some_and(|bits| ![8, 16, 32].contains(&bits)) {
        return Err("a raw file has 8, 16 or 32 bits".to_owned());
    }
    // Some tools write 8 bits into a file as long as one of 16.
    let half = View { bytes: &bytes[..length / 2], bits: 8, order: ByteOrder::Little };
    let is_padded = stated_bits.is_none_or(|bits| bits == 8)
        && half.square().is_some_and(|[side, _]| side >= 8 && half.roughness(1) < half.roughness(2))
        && bytes[length / 2..].iter().all(|byte| *byte == 0);
    let bytes = if is_padded { half.bytes } else { &bytes };

    let bits_of = |[width, height]: [u32; 2]| {
        [8, 16, 32]
            .into_iter()
            .find(|bits| u64::from(width) * u64::from(height) * u64::from(*bits) == 8 * bytes.len() as u64)
    };
    let given = reading
        .size
        .or(sidecar.and_then(|sidecar| sidecar.size(bytes.len() as u64 * 8 / u64::from(stated_bits.unwrap_or(16)))));
    let in_name = size_in_name(&part.path)
        .filter(|size| bits_of(*size).is_some_and(|bits| stated_bits.is_none_or(|stated| stated == bits)));
    let bits = stated_bits.or(given.or(in_name).map(|size| bits_of(size).unwrap_or(16))).or_else(|| guess_bits(bytes));
    let unclear = |what| {
        format!(
            "its {length} bytes make no square, and no one width lines its rows up; if the file is whole, set {what}"
        )
    };
    let view = View {
        bytes,
        bits: bits.ok_or_else(|| unclear("`size` to (columns, rows), and `bits`"))?,
        order: ByteOrder::Little,
    };
    let view = match (stated_order, view.ordered(CLEARLY[usize::from(named.is_some())])) {
        (Some(order), _) => View { order, ..view },
        (None, Some(ordered)) => ordered,
        (None, None) if named.is_some() || sidecar.is_some() || view.count() < 64 => view,
        (None, None) => return Err("it is as rough in one byte order as in the other; set `byte_order`".to_owned()),
    };
    let size = given.or(in_name).or_else(|| view.size()).ok_or_else(|| unclear("`size` to (columns, rows)"))?;
    let expected = u128::from(size[0]) * u128::from(size[1]) * u128::from(view.bits / 8);
    if expected != bytes.len() as u128 {
        return Err(format!("{} x {} samples take {expected} bytes, but the file has {length}", size[0], size[1]));
    }
    check_size(size)?;

    let raster = Raster { size, samples: (0..view.count()).map(|index| view.at(index)).collect() };
    let (scale, depth) = match (view.bits, view.order) {
        (8, _) => (Scale::Integer(255.0), "8-bit"),
        (16, ByteOrder::Little) => (Scale::Integer(65535.0), "16-bit little-endian"),
        (16, ByteOrder::Big) => (Scale::Integer(65535.0), "16-bit big-endian"),
        (_, ByteOrder::Little) => (Scale::Float, "little-endian float"),
        (_, ByteOrder::Big) => (Scale::Float, "big-endian float"),
    };
    let mut stored = Stored { byte_order: Some(view.order), ..Stored::new(raster, scale, format!("raw, {depth}")) };
    if given.is_none() || stated_bits.is_none() || (stated_order.is_none() && view.order == ByteOrder::Big) {
        stored.notes.push(format!(
            "it is read as {} x {}, {depth}; `size`, `bits` and `byte_order` override that",
            size[0], size[1]
        ));
    }
    Ok(stored)
}
