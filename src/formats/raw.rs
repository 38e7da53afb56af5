//! Headerless little-endian heightmaps, north row first.

use super::{LARGEST_HEIGHT, Raster, Scale, check_size};

pub fn decode_r16(bytes: &[u8], size: Option<[u32; 2]>) -> Result<(Raster, Scale), String> {
    Ok((decode(bytes, size, |sample| u16::from_le_bytes(sample).into())?, Scale::Integer(65535.0)))
}

pub fn decode_r32(bytes: &[u8], size: Option<[u32; 2]>) -> Result<(Raster, Scale), String> {
    let height = |sample| {
        Some(f32::from_le_bytes(sample)).filter(|height| f64::from(height.abs()) <= LARGEST_HEIGHT).unwrap_or(f32::NAN)
    };
    Ok((decode(bytes, size, height)?, Scale::Float))
}

/// Without a `size` the file must be square.
pub fn decode<const N: usize>(
    bytes: &[u8],
    size: Option<[u32; 2]>,
    sample: fn([u8; N]) -> f32,
) -> Result<Raster, String> {
    let [width, height] = size.unwrap_or([(bytes.len() / N).isqrt() as u32; 2]);
    let expected = u128::from(width) * u128::from(height) * N as u128;
    if expected != bytes.len() as u128 {
        return Err(match size {
            Some(_) => format!("{width} x {height} samples take {expected} bytes, but the file has {}", bytes.len()),
            None => format!(
                "{} bytes do not make a square of {N}-byte samples; if the file is whole, set `size` to (columns, rows)",
                bytes.len()
            ),
        });
    }
    check_size([width, height])?;
    Ok(Raster {
        size: [width, height],
        samples: bytes.as_chunks().0.iter().copied().map(sample).collect(),
        cell_m: None,
    })
}
