//! The heightmaps of two terrain programs: Terragen's `.ter`, and the Virtual Terrain Project's `.bt`.

use std::io::Read;

use super::facts::{Band, Facts};
use super::samples::{Number, SampleType};
use super::source::{Input, Part};
use super::{Reading, Scale, Stored, damaged, too_short};
use crate::formats::geo::{self, Keys, System, units};
use crate::formats::{ByteOrder, Raster, check_size};

pub const TERRAGEN_MAGIC: &[u8] = b"TERRAGENTERRAIN ";
pub const BT_MAGIC: &[u8] = b"binterr1.";
const BT_HEADER_BYTES: usize = 256;
const BT_VOID: f64 = -32768.0;

fn bytes<const N: usize>(input: &mut Input, format: &str) -> Result<[u8; N], String> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes).map_err(|error| damaged(format, error))
}

/// Reads `lines` lines of `length` little-endian samples each.
fn samples(input: &mut Input, part: &Part, sample: SampleType, [length, lines]: [u32; 2]) -> Result<Vec<f32>, String> {
    check_size([length, lines])?;
    let mut line = vec![0; length as usize * sample.bytes()];
    if line.len() as u64 * u64::from(lines) > part.length {
        return Err(too_short("file", [length, lines]));
    }
    let mut samples = Vec::with_capacity(length as usize * lines as usize);
    for _ in 0..lines {
        input.read_exact(&mut line).map_err(|error| damaged("file", error))?;
        samples.extend(sample.read(&line));
    }
    Ok(samples)
}

/// A Terragen file is a series of chunks with four-letter names. Heights are in units of the terrain's scale, south row
/// first.
pub fn decode_terragen(mut input: Input, part: &Part, _: &Reading) -> Result<Stored, String> {
    const FORMAT: &str = "Terragen file";
    let input = &mut input;
    bytes::<16>(input, FORMAT)?;
    let (mut shorter, mut size, mut scale_m) = (0, [None; 2], [30.0; 3]);
    let (steps, base) = loop {
        let (name, [a, b, c, d]) = (bytes::<4>(input, FORMAT)?, bytes(input, FORMAT)?);
        let count = u32::from(u16::from_le_bytes([a, b]));
        match &name {
            b"SIZE" => shorter = count + 1,
            b"XPTS" => size[0] = Some(count),
            b"YPTS" => size[1] = Some(count),
            b"SCAL" => {
                scale_m =
                    [[a, b, c, d], bytes(input, FORMAT)?, bytes(input, FORMAT)?].map(f32::from_le_bytes).map(f64::from)
            }
            b"CRAD" | b"CRVM" => {}
            b"ALTW" => break (i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])),
            _ => return Err(damaged(FORMAT, "it has no heights")),
        }
    };
    if !scale_m.iter().all(|metres| (1e-9..1e9).contains(metres)) {
        return Err(damaged(FORMAT, "its scale must be above 0"));
    }
    let (size, sample) =
        (size.map(|side| side.unwrap_or(shorter)), SampleType::new(Number::Signed, 16, ByteOrder::Little)?);
    let mut raster = Raster { size, samples: samples(input, part, sample, size)? };
    raster.flip([false, true]);
    let metres = |level: f32| ((f64::from(base) + f64::from(level) * f64::from(steps) / 65536.0) * scale_m[2]) as f32;
    raster.samples.iter_mut().for_each(|sample| *sample = metres(*sample));
    Ok(Stored {
        cell_m: Some([scale_m[0], scale_m[1]]),
        ..Stored::new(raster, Scale::Length { is_whole: false }, "Terragen terrain")
    })
}

/// A BT file stores columns from west to east, each from south to north. Its extents are the outer edges of the pixels.
pub fn decode_bt(mut input: Input, part: &Part, _: &Reading) -> Result<Stored, String> {
    let header: [u8; BT_HEADER_BYTES] = bytes(&mut input, "BT file")?;
    let version = header[BT_MAGIC.len()];
    if !(b'1'..=b'3').contains(&version) {
        return Err(format!(
            "this is BT 1.{}, and only versions 1.1 to 1.3 can be read",
            char::from(version).escape_default()
        ));
    }
    let field = |at: usize, length: usize| &header[at..at + length];
    let short = |at| i16::from_le_bytes(bytemuck::pod_read_unaligned(field(at, 2)));
    let size @ [width, height] = [10, 14].map(|at| u32::from_le_bytes(bytemuck::pod_read_unaligned(field(at, 4))));
    let [west, east, south, north] =
        [28, 36, 44, 52].map(|at| f64::from_le_bytes(bytemuck::pod_read_unaligned(field(at, 8))));
    let number = if short(20) == 1 { Number::Float } else { Number::Signed };
    let sample = SampleType::new(number, 8 * u32::from(short(18).cast_unsigned()), ByteOrder::Little)?;
    let columns = samples(&mut input, part, sample, [height, width])?;
    let (width, height) = (width as usize, height as usize);
    let rows = (0..width * height).map(|index| columns[index % width * height + height - 1 - index / width]);

    let datum = match short(26) {
        6267 | 13 => "NAD27",
        6269 | 14 => "NAD83",
        _ => "WGS84",
    };
    let keys = match short(22) {
        0 => Keys::on_datum(datum),
        unit => Keys::utm(short(24).into(), datum, units::of_code(9000 + unit.clamp(1, 3) as u16).unwrap_or(1.0)),
    };
    let has_prj = version >= b'2' && short(60) == 1 && part.companions.contains_key("prj");
    let scale = f32::from_le_bytes(bytemuck::pod_read_unaligned(field(62, 4)));
    let facts = Facts {
        transform: Some(geo::from_corner([
            west,
            (east - west) / width as f64,
            0.0,
            north,
            0.0,
            (south - north) / height as f64,
        ])),
        system: (!has_prj).then(|| System::new(keys)),
        // The scale is the metres in a stored number.
        band: Band {
            scale: Some(f64::from(scale)).filter(|scale| version == b'3' && *scale != 0.0),
            unit: Some("m".to_owned()),
            void: Some(BT_VOID),
            offset: None,
        },
    };
    let stored =
        Stored::new(Raster { size, samples: rows.collect() }, sample.scale(), format!("BT, {}", sample.name()));
    Ok(Stored { facts, is_elevation_if_placed: true, ..stored })
}
