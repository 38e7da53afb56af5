//! OpenEXR: the data window of the first part, at its full size.

use exr::block::reader::ChunksReader;
use exr::prelude::{SampleType, f16};

use super::pixels::Canvas;
use super::source::{Input, Part};
use super::{Reading, Scale, Stored, damaged, too_short};
use crate::formats::check_size;

/// No EXR compression packs more samples than this into a byte.
const GREATEST_COMPRESSION: u64 = 100_000;

pub fn decode(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let broken = |error: exr::error::Error| match error {
        exr::error::Error::NotSupported(what) => format!("this EXR uses a feature that cannot be read: {what}"),
        other => damaged("EXR", other),
    };
    let reader = exr::block::read(input, false).map_err(broken)?;
    let header = reader.headers().first().ok_or_else(|| damaged("EXR", "it has no header"))?.clone();
    let size = [header.layer_size.0, header.layer_size.1].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    check_size(size)?;
    if header.layer_size.area() as u64 / GREATEST_COMPRESSION > part.length {
        return Err(too_short("EXR", size));
    }
    let list = &header.channels.list;
    let named = |letter: &str| {
        list.iter().position(|channel| {
            channel.name.to_string().rsplit('.').next().is_some_and(|name| name.eq_ignore_ascii_case(letter))
        })
    };
    let grey = || named("Y").or(named("R")).or((0..list.len()).find(|index| Some(*index) != named("A"))).unwrap_or(0);
    let mut used = ["R", "G", "B"].into_iter().map(named).collect::<Option<Vec<_>>>().unwrap_or_else(|| vec![grey()]);
    used.extend(named("A"));

    let mut canvas = Canvas::new(size, used.len(), Scale::Float, reading.channel)?;
    let chunks = reader
        .filter_chunks(false, |_, _, block| block.layer == 0 && (block.level.0, block.level.1) == (0, 0))
        .map_err(broken)?;
    let mut seen = 0;
    let decoded = chunks.decompress_sequential(false, |_, block| {
        let (corner, width) = (block.index.pixel_position, block.index.pixel_size.0);
        let mut values = vec![0.0; block.index.pixel_size.area() * used.len()];
        for line in block.lines(&header.channels) {
            let samples: Vec<f32> = match list[line.location.channel].sample_type {
                SampleType::F16 => {
                    line.read_samples::<f16>().map(|sample| sample.map(f16::to_f32)).collect::<Result<_, _>>()
                }
                SampleType::F32 => line.read_samples::<f32>().collect(),
                SampleType::U32 => line.read_samples::<u32>().map(|sample| sample.map(|whole| whole as f32)).collect(),
            }?;
            let first = (line.location.position.1 - corner.1) * width;
            for slot in (0..used.len()).filter(|slot| used[*slot] == line.location.channel) {
                samples.iter().zip(first..).for_each(|(sample, pixel)| values[pixel * used.len() + slot] = *sample);
            }
        }
        values
            .chunks(used.len())
            .enumerate()
            .for_each(|(index, pixel)| canvas.put(corner.0 + index % width, corner.1 + index / width, pixel));
        seen += block.index.pixel_size.area();
        Ok(())
    });
    decoded.map_err(broken)?;
    if seen != header.layer_size.area() {
        return Err(damaged("EXR", "rows are missing"));
    }
    let names: Vec<_> = used.iter().map(|index| list[*index].name.to_string()).collect();
    canvas.finish(&format!("EXR, {} {:?}", names.join(" "), list[used[0]].sample_type))
}
