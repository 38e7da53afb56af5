//! Headerless heightmaps. Any part of the layout that is not stated is detected from the bytes. If that is ambiguous,
//! the file is refused with a list of its possible layouts.

mod encoding;
mod layout;
#[cfg(test)]
mod sweep;
mod width;

use std::io::Read;
use std::path::Path;

pub use layout::Layout;

use self::encoding::{Encoding, Pixels};
use self::layout::{Stated, Unclear};
use super::pixels::Canvas;
use super::source::{Input, Part};
use super::{Reading, Scale, SourceFile, Stored, damaged};
use crate::Value;
use crate::formats::{ByteOrder, Raster, check_size, ending, read_file};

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

impl Layout {
    /// The `import` parameters that select this layout. A parameter that does not apply is `"auto"`.
    pub fn settings(self) -> [(&'static str, Value); 5] {
        let Encoding { bits, order, signed, channels } = self.encoding;
        let choice = |applies: bool, name: &str| Value::from(if applies { name } else { "auto" });
        [
            ("byte_order", choice(bits > 8, if order == ByteOrder::Big { "big" } else { "little" })),
            ("size", (self.size[0], self.size[1]).into()),
            ("bits", f64::from(bits).into()),
            ("sign", choice(bits == 16, if signed { "signed" } else { "unsigned" })),
            ("channel_count", (channels as f64).into()),
        ]
    }

    /// Such as "signed 16-bit big-endian" or "8-bit RGB".
    pub fn describe_pixels(self) -> String {
        let Encoding { bits, order, signed, channels } = self.encoding;
        let order = if order == ByteOrder::Big { "big-endian" } else { "little-endian" };
        let depth = match bits {
            8 => "8-bit".to_owned(),
            16 => format!("{}16-bit {order}", if signed { "signed " } else { "" }),
            _ => format!("{order} float"),
        };
        depth + ["", " grey and alpha", " RGB", " RGBA"][channels - 1]
    }
}

/// What the node, the sidecar and the file's name state about a file of `length` bytes, in that order of priority.
fn stated(part: &Part, reading: &Reading, length: usize) -> Result<Stated, String> {
    let (sidecar, named_bits) = (part.sidecar.as_ref(), bits_by_ending(&part.path));
    let sidecar_bits = sidecar.and_then(|sidecar| sidecar.bits);
    // Unity and Unreal (whose ranges are open-ended) write unsigned files. So does Cuesta (whose sidecars have a
    // `min`).
    let is_unsigned = reading.is_open_ended || sidecar.is_some_and(|sidecar| sidecar.min.is_some());
    let mut stated = Stated {
        size: reading.size,
        bits: reading.bits.or(sidecar_bits).or(named_bits),
        order: reading.byte_order.or(sidecar.and_then(|sidecar| sidecar.byte_order)),
        signed: reading.signed.or(is_unsigned.then_some(false)),
        channels: reading.channel_count.or(sidecar_bits.or(named_bits).map(|_| 1)),
        is_usually_little: named_bits.is_some() || sidecar.is_some() || reading.is_open_ended,
    };
    let usual = Encoding::all().find(|encoding| stated.allows(*encoding));
    let usual = usual.ok_or("a raw file has 1 to 4 channels of 8, 16 or 32 bits, and only 16 bits can be signed")?;
    let fits = |size: &[u32; 2]| {
        let mut allowed = Encoding::all().filter(|encoding| stated.allows(*encoding));
        allowed.any(|encoding| Layout { size: *size, encoding }.bytes() == length as u128)
    };
    let given = stated.size.or(sidecar.and_then(|sidecar| sidecar.size((length / usual.pixel_bytes()) as u64)));
    if let Some(size) = given.filter(|size| !fits(size)) {
        let expected = Layout { size, encoding: usual }.bytes();
        return Err(format!("{} x {} samples take {expected} bytes, but the file has {length}", size[0], size[1]));
    }
    stated.size = given.or(size_in_name(&part.path).filter(fits));
    stated.size.map_or(Ok(()), check_size).map(|()| stated)
}

/// Detects a padded file: some tools write an 8-bit square into a file sized for 16 bits, and leave the rest 0.
fn padded_layout(bytes: &[u8], part: &Part, reading: &Reading) -> Option<Layout> {
    let (half, rest) = bytes.split_at(bytes.len() / 2);
    let side = width::square_side(half.len()).filter(|side| *side >= 8 && rest.len() == half.len())?;
    // Land that runs out into a sea at 0 is not padded.
    let ends_abruptly = half[half.len() - side..].iter().any(|byte| *byte != 0);
    let is_padded = (ends_abruptly || (side - 1).is_power_of_two()) && rest.iter().all(|byte| *byte == 0);
    let layout = layout::find(half, stated(part, reading, half.len()).ok().filter(|_| is_padded)?).ok()?;
    (layout.size == [side as u32; 2]).then_some(layout)
}

/// Finds the layout. The outer error means that the settings are impossible, and the inner that the layout is
/// ambiguous.
fn layout_of(bytes: &[u8], part: &Part, reading: &Reading) -> Result<Result<Layout, Unclear>, String> {
    if let Some(layout) = padded_layout(bytes, part, reading) {
        return Ok(Ok(layout));
    }
    let stated = stated(part, reading, bytes.len())?;
    let fits = |layout: &Layout| {
        layout.bytes() == bytes.len() as u128
            && stated.allows(layout.encoding)
            && stated.size.is_none_or(|size| size == layout.size)
    };
    Ok(reading.tile_layout.filter(fits).map_or_else(|| layout::find(bytes, stated), Ok))
}

fn refusal(Unclear { candidates, uneven_width }: &Unclear, length: usize) -> String {
    let all: Vec<_> = candidates.iter().map(|layout| layout.settings()).collect();
    let open: Vec<_> = all
        .first()
        .into_iter()
        .flatten()
        .filter(|setting| !all.iter().all(|other| other.contains(setting)))
        .map(|(name, _)| *name)
        .collect();
    let asked = if open.is_empty() { "size".to_owned() } else { open.join("` and `") };
    let cut = uneven_width.map(|width| format!(", though rows of {width} fit best and leave a partial row"));
    let mut message = format!(
        "no layout of its {length} bytes is clearly right{}; if the file is whole, set `{asked}`",
        cut.unwrap_or_default()
    );
    if !all.is_empty() {
        message += ". The likeliest are:";
    }
    for (layout, settings) in candidates.iter().zip(&all) {
        let assignment = |(name, value): &(&str, Value)| match (value.pair(), value.number()) {
            (Some([columns, rows]), _) => format!("{name}={columns},{rows}"),
            (_, Some(number)) => format!("{name}={number}"),
            _ => format!("{name}={}", value.text().unwrap_or_default()),
        };
        let is_needed = |(name, value): &&(&str, Value)| match *name {
            "size" | "bits" => true,
            "channel_count" if layout.encoding.channels > 1 => true,
            _ => open.contains(name) && !value.is_auto(),
        };
        let needed: Vec<_> = settings.iter().filter(is_needed).map(assignment).collect();
        message += &format!("\n  {}", needed.join(" "));
    }
    message
}

pub fn decode(mut input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let mut bytes = Vec::with_capacity(part.length as usize);
    input.read_to_end(&mut bytes).map_err(|error| damaged("file", error))?;
    let layout = layout_of(&bytes, part, reading)?.map_err(|unclear| refusal(&unclear, bytes.len()))?;
    let Layout { size, encoding } = layout;
    check_size(size)?;

    let pixels = Pixels { bytes: &bytes[..layout.bytes() as usize], encoding };
    // Signed numbers are metres, unless `range` says what the lowest and the highest mean.
    let (scale, offset) = match encoding.bits {
        32 => (Scale::Float, None),
        _ if encoding.signed && reading.range.is_none() => (Scale::Length { is_whole: true }, None),
        bits => (Scale::Integer(f64::from((1 << bits) - 1)), encoding.signed.then_some(32768.0)),
    };
    let value = |index, channel| offset.into_iter().fold(pixels.value(index, channel), |value, offset| value + offset);
    let format = format!("raw, {}", layout.describe_pixels());
    let mut stored = if encoding.channels == 1 {
        Stored::new(Raster { size, samples: (0..pixels.count()).map(|index| value(index, 0)).collect() }, scale, format)
    } else {
        let (mut canvas, width) = (Canvas::new(size, encoding.channels, scale, reading.channel)?, size[0] as usize);
        for index in 0..pixels.count() {
            let pixel = [0, 1, 2, 3].map(|channel| value(index, channel.min(encoding.channels - 1)));
            canvas.put(index % width, index / width, &pixel[..encoding.channels]);
        }
        canvas.finish(&format)?
    };
    stored.byte_order = Some(encoding.order);

    let sidecar = part.sidecar.clone().unwrap_or_default();
    let is_guessed = reading.size.is_none() && sidecar.width.or(sidecar.height).is_none()
        || reading.bits.or(sidecar.bits).or(bits_by_ending(&part.path)).is_none()
        || reading.byte_order.or(sidecar.byte_order).is_none() && encoding.order == ByteOrder::Big
        || reading.signed.is_none() && encoding.signed;
    stored.notes.extend(is_guessed.then(|| {
        let settings = "`size`, `bits`, `byte_order`, `sign` and `channel_count`";
        format!("it is read as {} x {}, {}; {settings} override that", size[0], size[1], layout.describe_pixels())
    }));
    Ok(stored)
}

/// For a file with a raw extension: its bytes, and its layout or the candidate layouts.
fn examine(part: &Part, reading: &Reading) -> Option<(Vec<u8>, Result<Layout, Unclear>)> {
    let is_raw = part.is_raw() && !part.has_header(reading);
    let bytes = is_raw.then(|| read_file(&part.file, part.length))?.ok().filter(|bytes| !bytes.is_empty())?;
    let found = layout_of(&bytes, part, reading).ok()?;
    Some((bytes, found))
}

/// Adds the layout of a set of raw tiles to `reading`, if all the tiles with a detectable layout agree. The set is
/// needed because a tile of flat sea may reveal no layout, and a tile of high ground does not reveal that it is signed.
pub(super) fn for_tiles(parts: &[&Part], reading: &Reading) -> Reading {
    let (mut layouts, mut may_be_signed) = (Vec::new(), false);
    for (bytes, found) in parts.iter().filter(|part| part.sidecar.is_none()).filter_map(|part| examine(part, reading)) {
        match found {
            Ok(layout) if (Pixels { bytes: &bytes, encoding: layout.encoding }).is_level() => {}
            Ok(layout) => layouts.push(layout),
            Err(unclear) => may_be_signed |= unclear.candidates.first().is_some_and(|layout| layout.encoding.signed),
        }
    }
    let signed = layouts.iter().any(|layout| layout.encoding.signed);
    if may_be_signed && !signed {
        return reading.clone();
    }
    layouts.iter_mut().for_each(|layout| layout.encoding.signed = signed && layout.encoding.bits == 16);
    layouts.dedup();
    Reading { tile_layout: layouts.pop().filter(|_| layouts.is_empty()), ..reading.clone() }
}

impl SourceFile {
    /// For a raw file whose layout is ambiguous: each candidate layout, with a preview of up to `side` samples a side.
    pub fn raw_candidates(&self, reading: &Reading, side: u32) -> Vec<(Layout, Raster)> {
        let unclear = |part| examine(part, reading).and_then(|(bytes, found)| Some((bytes, found.err()?)));
        let Ok(unpacked) = self.unpacked() else { return Vec::new() };
        let Some((bytes, unclear)) = self.heightmaps(&unpacked).into_iter().find_map(unclear) else {
            return Vec::new();
        };
        let preview = |layout: Layout| {
            let (pixels, [width, height]) = (Pixels { bytes: &bytes, encoding: layout.encoding }, layout.size);
            let size = layout.size.map(|own| (own * side).div_ceil(width.max(height).max(side)));
            // Point-sample, alternating between odd and even rows, so that the stripes of a wrong width stay visible.
            let sample = |index: u32| {
                let (x, y) = (index % size[0], index / size[0]);
                let row = (y * height / size[1] / 2 * 2 + y % 2).min(height - 1);
                pixels.value(row as usize * width as usize + (x * width / size[0]) as usize, 0)
            };
            (layout, Raster { size, samples: (0..size[0] * size[1]).map(sample).collect() })
        };
        unclear.candidates.into_iter().map(preview).collect()
    }
}
