//! DDS: the largest mip level of the first surface.

use dds::header::{Dx9Header, Dx9PixelFormat, Header, ParseOptions};
use dds::{DataRegion, Decoder, Format, ImageViewMut, Offset, Precision, Size};

use super::pixels::Canvas;
use super::source::{Input, Part};
use super::{Reading, Scale, Stored, damaged, too_short};
use crate::formats::check_size;

/// The rows decoded at a time. It is a multiple of every format's block height.
const BAND_ROWS: u32 = 120;

/// The format of a single-channel file from old tools, which mark it as RGB with all the bits in red.
fn single_channel(header: &Header) -> Option<Format> {
    let Header::Dx9(Dx9Header { pixel_format: Dx9PixelFormat::Mask(masks), .. }) = header else { return None };
    match (masks.rgb_bit_count as u32, masks.r_bit_mask) {
        (8, 0xff) => Some(Format::R8_UNORM),
        (16, 0xffff) => Some(Format::R16_UNORM),
        (32, 0xffff_ffff) => Some(Format::R32_FLOAT),
        _ => None,
    }
}

pub fn decode(mut input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let broken = |error: dds::DecodingError| match error {
        dds::DecodingError::Format(reason) => format!("this DDS holds pixels of a kind that cannot be read: {reason}"),
        other => damaged("DDS", other),
    };
    let header = Header::read(&mut input, &ParseOptions::new_permissive(Some(part.length)))
        .map_err(|error| damaged("DDS", error))?;
    let format = Format::from_header(&header).or_else(|error| single_channel(&header).ok_or(error));
    let mut decoder =
        Decoder::from_header_with(input, header, format.map_err(|error| broken(error.into()))?).map_err(broken)?;
    let (Size { width, height }, colour) = (decoder.main_size(), decoder.native_color());
    check_size([width, height])?;
    if decoder.layout().texture().is_some_and(|texture| texture.main().data_len() > part.length) {
        return Err(too_short("DDS", [width, height]));
    }
    let (scale, value): (_, fn(&[u8]) -> f32) = match colour.precision {
        Precision::U8 => (Scale::Integer(255.0), |bytes| bytes[0].into()),
        Precision::U16 => (Scale::Integer(65535.0), |bytes| bytemuck::pod_read_unaligned::<u16>(bytes).into()),
        Precision::F32 => (Scale::Float, bytemuck::pod_read_unaligned),
    };
    let channels = usize::from(colour.channels.count());
    let mut canvas = Canvas::new([width, height], channels, scale, reading.channel)?;
    for top in (0..height).step_by(BAND_ROWS as usize) {
        let band = Size::new(width, BAND_ROWS.min(height - top));
        let mut bytes = vec![0; band.pixels() as usize * usize::from(colour.bytes_per_pixel())];
        let view =
            ImageViewMut::new(&mut bytes, band, colour).ok_or_else(|| damaged("DDS", "its size is impossible"))?;
        decoder
            .read_surface_rect(view, Offset::new(0, top))
            .and_then(|()| decoder.rewind_to_start())
            .map_err(broken)?;
        let values: Vec<_> = bytes.chunks(colour.precision.size().into()).map(value).collect();
        for (index, pixel) in values.chunks(channels).enumerate() {
            canvas.put(index % width as usize, top as usize + index / width as usize, pixel);
        }
    }
    canvas.finish(&format!("DDS, {:?}", decoder.format()))
}
