//! Chooses the layout of a raw file, or lists the candidates when none clearly beats the others.

use super::encoding::{self, Encoding, Pixels, Probes};
use super::width::{self, Widths};
use crate::formats::ByteOrder;

/// The most candidates that fit in a message and in the inspector.
const MAX_CANDIDATES: usize = 6;
/// Fewer pixels than this cannot show a byte order, and are taken to be little-endian.
const FEW_PIXELS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Layout {
    pub size: [u32; 2],
    pub encoding: Encoding,
}

impl Layout {
    pub fn bytes(self) -> u128 {
        u128::from(self.size[0]) * u128::from(self.size[1]) * self.encoding.pixel_bytes() as u128
    }
}

/// What the node, the sidecar or the file's name says of the layout.
#[derive(Debug, Clone, Copy, Default)]
pub struct Stated {
    pub size: Option<[u32; 2]>,
    pub bits: Option<u32>,
    pub order: Option<ByteOrder>,
    pub signed: Option<bool>,
    pub channels: Option<usize>,
    /// Whether to assume little-endian unless the contents clearly say otherwise, as for an `.r16`.
    pub is_usually_little: bool,
}

impl Stated {
    pub fn allows(&self, encoding: Encoding) -> bool {
        self.bits.is_none_or(|bits| bits == encoding.bits)
            && self.order.is_none_or(|order| order == encoding.order || encoding.bits == 8)
            && self.channels.is_none_or(|channels| channels == encoding.channels)
            && (self.signed != Some(true) || encoding.bits == 16)
    }
}

/// Why no layout was chosen.
#[derive(Debug, Default)]
pub struct Unclear {
    /// The possible layouts, likeliest first.
    pub candidates: Vec<Layout>,
    /// The width that the rows seem to have, if that leaves a partial row.
    pub uneven_width: Option<usize>,
}

struct File<'a> {
    bytes: &'a [u8],
    stated: Stated,
    probes: Probes,
}

impl File<'_> {
    fn pixels(&self, encoding: Encoding) -> Pixels<'_> {
        Pixels { bytes: self.bytes, encoding }
    }

    fn layout(&self, encoding: Encoding, width: usize) -> Layout {
        Layout { size: [width as u32, (self.pixels(encoding).count() / width) as u32], encoding }
    }

    /// The encodings that agree with what is stated and with the file's length.
    fn allowed(&self) -> Vec<Encoding> {
        let fits = |encoding: &Encoding| match self.stated.size {
            Some(size) => Layout { size, encoding: *encoding }.bytes() == self.bytes.len() as u128,
            None => self.bytes.len().is_multiple_of(encoding.pixel_bytes()),
        };
        Encoding::all().filter(|encoding| self.stated.allows(*encoding)).filter(fits).collect()
    }

    /// A uniform file looks the same at every width, so read it as a square if it makes one.
    fn level_square(&self, allowed: &[Encoding]) -> Option<Layout> {
        allowed.iter().find_map(|&encoding| {
            let pixels = self.pixels(encoding);
            let width = self.stated.size.map(|size| size[0] as usize).or(width::square_side(pixels.count()))?;
            let encoding = Encoding { signed: self.stated.signed == Some(true), ..encoding };
            (pixels.is_level() && encoding::could_be_heights(pixels, &self.probes))
                .then(|| self.layout(encoding, width))
        })
    }

    fn encodings(&self, allowed: &[Encoding]) -> Vec<Encoding> {
        let mut found = encoding::contenders(self.bytes, &self.probes, allowed);
        if found.is_empty() {
            let has_expected_channels = |encoding: &&Encoding| encoding.channels == self.stated.channels.unwrap_or(1);
            found = allowed.iter().filter(has_expected_channels).copied().collect();
        }
        let keep_if_any = |found: &mut Vec<Encoding>, keep: &dyn Fn(&Encoding) -> bool| {
            if found.iter().any(keep) {
                found.retain(keep);
            }
        };
        let count = |encoding: &Encoding| self.pixels(*encoding).count();
        if self.stated.size.is_some() {
            keep_if_any(&mut found, &|encoding| encoding.channels == 1);
        } else {
            keep_if_any(&mut found, &|encoding| width::is_engine_size(self.pixels(*encoding)));
        }
        let is_tiny = found.len() == 2 && found.iter().all(|encoding| count(encoding) < FEW_PIXELS);
        if self.stated.is_usually_little || is_tiny && self.stated.size.is_some() {
            keep_if_any(&mut found, &|encoding| encoding.order == ByteOrder::Little);
        }
        found
    }

    /// The encoding with the other byte order, if that is allowed and makes adjacent rows of `width` much more alike.
    /// This is a second check, because the order was chosen along the rows, where an even slope can favour the wrong
    /// one.
    fn rival_order(&self, encoding: Encoding, width: usize) -> Option<Encoding> {
        let is_little = encoding.order == ByteOrder::Little;
        let is_open = self.stated.order.is_none() && !(is_little && self.stated.is_usually_little);
        let swapped = Encoding { order: if is_little { ByteOrder::Big } else { ByteOrder::Little }, ..encoding };
        let row_gap = |encoding| -> u64 {
            let pixels = self.pixels(encoding);
            let change = |index| pixels.value(index, 0) as i32 - pixels.value(index - width, 0) as i32;
            let below_first_row = self.probes.indices(pixels).filter(|index| *index >= width);
            below_first_row.map(|index| u64::from((change(index) as i16).unsigned_abs())).sum()
        };
        let is_informative = encoding.bits == 16 && self.pixels(encoding).count() >= FEW_PIXELS;
        (is_open && is_informative && 2 * row_gap(swapped) < row_gap(encoding)).then_some(swapped)
    }

    /// The encoding with each sign that it may have, if its rows are `width` long.
    fn signs(&self, encoding: Encoding, width: usize) -> Vec<Encoding> {
        let signed = match encoding {
            Encoding { bits: 16, channels: 1, .. } if self.stated.signed.is_none() => {
                encoding::is_signed(self.pixels(encoding), width)
            }
            _ => Some(self.stated.signed == Some(true)),
        };
        signed
            .map_or(vec![true, false], |signed| vec![signed])
            .into_iter()
            .map(|signed| Encoding { signed, ..encoding })
            .collect()
    }

    fn widths(&self, encoding: Encoding) -> Widths {
        if let Some([width, _]) = self.stated.size {
            return Widths { winner: Some(width as usize), ranked: vec![width as usize], uneven: None };
        }
        let as_one_row = self.signs(encoding, self.pixels(encoding).count())[0];
        width::find(self.pixels(as_one_row), &self.probes)
    }
}

/// Detects a file's layout. `bytes` must not be empty.
pub fn find(bytes: &[u8], stated: Stated) -> Result<Layout, Unclear> {
    let file = File { bytes, stated, probes: Probes::new(bytes) };
    let allowed = file.allowed();
    if let Some(level) = file.level_square(&allowed) {
        return Ok(level);
    }
    if stated.size.is_some() && stated.channels.is_none() && allowed.iter().all(|encoding| encoding.channels > 1) {
        // This size fits the file only with several channels. Unless the bytes show such channels, the size is more
        // likely wrong.
        let any_size = File { bytes, stated: Stated { size: None, ..stated }, probes: Probes::new(bytes) };
        if !any_size.encodings(&any_size.allowed()).iter().any(|encoding| allowed.contains(encoding)) {
            let others = find(bytes, any_size.stated).map_or_else(|unclear| unclear.candidates, |layout| vec![layout]);
            let as_stated = stated.size.into_iter().zip(allowed).map(|(size, encoding)| Layout { size, encoding });
            return Err(Unclear {
                candidates: as_stated.chain(others).take(MAX_CANDIDATES).collect(),
                uneven_width: None,
            });
        }
    }
    let encodings = file.encodings(&allowed).into_iter().take(MAX_CANDIDATES);
    let mut found: Vec<_> = encodings.map(|encoding| (encoding, file.widths(encoding))).collect();
    if let [(encoding, Widths { winner: Some(width), .. })] = found[..] {
        found.extend(file.rival_order(encoding, width).map(|rival| (rival, file.widths(rival))));
    }
    if let [(encoding, Widths { winner: Some(width), .. })] = found[..]
        && let [encoding] = file.signs(encoding, width)[..]
    {
        return Ok(file.layout(encoding, width));
    }
    // Each encoding's likeliest width comes before any encoding's second.
    let ranked = (0..MAX_CANDIDATES).flat_map(|rank| {
        let open = found.iter().filter(move |(_, widths)| rank == 0 || widths.winner.is_none());
        open.filter_map(move |(encoding, widths)| Some((*encoding, *widths.ranked.get(rank)?)))
    });
    let layouts =
        ranked.flat_map(|(encoding, width)| file.signs(encoding, width).into_iter().map(move |signed| (signed, width)));
    Err(Unclear {
        candidates: layouts.take(MAX_CANDIDATES).map(|(encoding, width)| file.layout(encoding, width)).collect(),
        uneven_width: found.first().and_then(|(_, widths)| widths.uneven),
    })
}
