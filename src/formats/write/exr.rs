//! OpenEXR, with lossless ZIP compression.

use std::io;

use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::meta::BlockDescription;
use exr::meta::header::Header;
use exr::prelude::{ChannelDescription, Compression, LineOrder, SampleType, f16};

use super::{Image, in_bands};
use crate::formats::Sink;

/// The rows in one block of OpenEXR's ZIP compression.
const BLOCK_ROWS: u32 = 16;

pub fn encode(out: &mut dyn Sink, image: &Image<'_>, bits: u32) -> io::Result<()> {
    let [width, height] = image.size();
    // A file lists its channels alphabetically, which is the reverse of the planes' order.
    let names = &["A", "B", "G", "R"][4 - image.planes.len()..];
    let names = if names.len() == 1 { &["Y"] } else { names };
    let kind = if bits == 16 { SampleType::F16 } else { SampleType::F32 };
    let channels = names.iter().map(|name| ChannelDescription::named(*name, kind)).collect();
    let mut header = Header::new("".into(), (width as usize, height as usize), channels).with_encoding(
        Compression::ZIP16,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    let written = exr::block::write(out, [header].into_iter().collect(), true, |meta, writer| {
        let blocks: Vec<_> = meta.enumerate_ordered_header_block_indices().collect();
        let compress = |rows: std::ops::Range<u32>| {
            let (number, index) = blocks[(rows.start / BLOCK_ROWS) as usize];
            let planes: Vec<_> =
                image.planes.iter().rev().map(|plane| plane.rows(rows.clone())).collect::<io::Result<_>>()?;
            let lines = (0..rows.len())
                .flat_map(|row| planes.iter().map(move |plane| &plane[row * width as usize..][..width as usize]));
            let mut data = Vec::new();
            for value in lines.flatten().map(|sample| image.float(*sample)) {
                match kind {
                    SampleType::F16 => data.extend(f16::from_f32(value).to_ne_bytes()),
                    _ => data.extend(value.to_ne_bytes()),
                }
            }
            Ok((number, UncompressedBlock { index, data }.compress_to_chunk(&meta.headers).map_err(io::Error::other)?))
        };
        Ok(in_bands(height, BLOCK_ROWS, compress, |(number, chunk)| {
            writer.write_chunk(number, chunk).map_err(io::Error::other)
        })?)
    });
    written.map_err(io::Error::other)
}
