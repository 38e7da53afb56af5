//! A frozen result: an OpenEXR file of floats, with a part for each level and attributes that say what they are.
//!
//! Each layer of a frozen height is one more channel, named after the layer. Its shapes are an attribute.

use std::io::{self, Cursor, Read, Write};
use std::panic::catch_unwind;
use std::path::Path;

use exr::meta::MetaData;
use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Encoding, FlatSamples, Image, ImageAttributes, Layer as Part,
    LayerAttributes, ReadChannels, ReadLayers, Text, WritableImage,
};

use super::read::SourceFile;
use super::{Raster, Sink, check_size};
use crate::value::{Layer, PortType};
use crate::{Fault, Result};

/// Version 2 added layers.
const VERSION: i32 = 2;
const ATTRIBUTES: [&str; 3] = ["cuestaVersion", "cuestaType", "cuestaCells"];
/// Well above what deflate reaches.
const MOST_SAMPLES_A_BYTE: f64 = 1000.0;
const SHAPES: &str = "cuestaShapes";
/// The most bytes that the shapes may inflate to.
const MAX_SHAPES_BYTES: u64 = 256 << 20;
const FOREIGN: &str = "this is not a result that `cuesta freeze` wrote, or it is damaged";

#[derive(Debug, Clone)]
pub struct Header {
    pub port_type: PortType,
    pub layers: Vec<Layer>,
    /// Along the world's longer side.
    pub cells: u32,
    pub size: [u32; 2],
}

/// The names of `count` channels: those of the frozen output, and then one for each layer.
fn channel_names(count: usize, layers: &[Layer]) -> Vec<&'static str> {
    let layers: Vec<_> = layers.iter().filter(|layer| layer.is_map()).collect();
    let own: &[&str] = match count.saturating_sub(layers.len()) {
        1 => &["Y"],
        count => &["R", "G", "B", "A"][..count.min(4)],
    };
    own.iter().copied().chain(layers.iter().map(|layer| layer.name())).collect()
}

impl Header {
    /// Reads no samples.
    pub fn read(path: &Path) -> Result<Self, Fault> {
        let meta = catch_unwind(|| MetaData::read_from_file(path, false).ok()).ok().flatten();
        // Memory is set aside for every part before any is decoded.
        let samples = |part: &exr::meta::header::Header| {
            part.layer_size.0 as f64 * part.layer_size.1 as f64 * part.channels.list.len() as f64
        };
        let room = path.metadata().map_or(0.0, |file| file.len() as f64) * MOST_SAMPLES_A_BYTE;
        let meta = meta.filter(|meta| meta.headers.iter().map(samples).sum::<f64>() <= room);
        let header =
            meta.as_ref().and_then(|meta| meta.headers.first()).ok_or_else(|| Fault::in_file(path, FOREIGN))?;
        let size = [header.layer_size.0, header.layer_size.1].map(|side| side.try_into().unwrap_or(u32::MAX));
        check_size(size).map_err(|reason| Fault::in_file(path, reason))?;
        let has_channel = |layer: &Layer| header.channels.list.iter().any(|channel| channel.name.eq(layer.name()));
        let mut layers: Vec<_> = Layer::all().filter(|layer| layer.is_map()).filter(has_channel).collect();
        let channels = header.channels.list.len() - layers.len();
        layers.extend(header.own_attributes.other.contains_key(&Text::from(SHAPES)).then_some(Layer::Shapes));
        match ATTRIBUTES.map(|name| header.own_attributes.other.get(&Text::from(name))) {
            [Some(AttributeValue::I32(version)), ..] if *version > VERSION => {
                Err(Fault::in_file(path, "this result was frozen by a newer release of Cuesta"))
            }
            [Some(_), Some(AttributeValue::Text(name)), Some(&AttributeValue::I32(cells @ 1..))]
                if let port_type @ (PortType::Height
                | PortType::Mask
                | PortType::Data
                | PortType::Color
                | PortType::Channels) = PortType::named(&name.to_string())
                    && (channels == port_type.planes() || channels == 4 && port_type == PortType::Channels)
                    && (layers.is_empty() || port_type == PortType::Height) =>
            {
                Ok(Self { port_type, layers, cells: cells.cast_unsigned(), size })
            }
            _ => Err(Fault::in_file(path, FOREIGN)),
        }
    }
}

/// The planes on one lattice: those of the frozen output, and then one for each layer.
pub struct Level {
    pub cells: u32,
    pub planes: Vec<Raster>,
}

/// The lattice that it was frozen on comes first.
pub fn read(file: &SourceFile) -> Result<Vec<Level>> {
    let (header, bytes) = (Header::read(&file.path)?, file.bytes()?);
    let level = |layer: Part<AnyChannels<FlatSamples>>| {
        let &AttributeValue::I32(cells @ 1..) = layer.attributes.other.get(&Text::from(ATTRIBUTES[2]))? else {
            return None;
        };
        let (size, mut channels) = ([layer.size.0 as u32, layer.size.1 as u32], layer.channel_data.list);
        let names = Some(channel_names(channels.len(), &header.layers)).filter(|names| {
            names.len() >= header.port_type.planes() + header.layers.iter().filter(|layer| layer.is_map()).count()
        })?;
        let plane =
            |name: &&str| match channels.remove(channels.iter().position(|channel| channel.name.eq(name))?).sample_data
            {
                FlatSamples::F32(samples) if samples.iter().all(|sample| sample.is_finite()) => {
                    Some(Raster { size, samples })
                }
                _ => None,
            };
        Some(Level { cells: cells.cast_unsigned(), planes: names.iter().map(plane).collect::<Option<_>>()? })
    };
    let levels = catch_unwind(|| {
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().all_layers();
        reader
            .all_attributes()
            .pedantic()
            .from_buffered(Cursor::new(bytes))
            .ok()?
            .layer_data
            .into_iter()
            .map(level)
            .collect()
    });
    Ok(levels.ok().flatten().ok_or_else(|| Fault::in_file(&file.path, FOREIGN))?)
}

/// The shapes that were frozen with a height, which are stored as deflated JSON.
pub fn read_shapes<T: serde::de::DeserializeOwned>(file: &SourceFile) -> Result<T> {
    let bytes = file.bytes()?;
    let meta = catch_unwind(|| MetaData::read_from_buffered(&bytes[..], false).ok()).ok().flatten();
    let shapes = meta.and_then(|meta| match meta.headers.first()?.own_attributes.other.get(&Text::from(SHAPES))? {
        AttributeValue::Text(packed) => {
            let json = flate2::read::ZlibDecoder::new(packed.bytes()).take(MAX_SHAPES_BYTES);
            serde_json::from_reader(io::BufReader::new(json)).ok()
        }
        _ => None,
    });
    Ok(shapes.ok_or_else(|| Fault::in_file(&file.path, FOREIGN))?)
}

pub fn write(
    out: &mut dyn Sink,
    port_type: PortType,
    layers: &[Layer],
    levels: Vec<Level>,
    shapes: Option<&impl serde::Serialize>,
) -> io::Result<()> {
    let [width, height] = levels[0].planes[0].size;
    check_size([width, height]).map_err(io::Error::other)?;
    let part = |Level { cells, planes }: Level| {
        let ([width, height], names) = (planes[0].size, channel_names(planes.len(), layers));
        let channels =
            planes.into_iter().zip(names).map(|(plane, name)| AnyChannel::new(name, FlatSamples::F32(plane.samples)));
        let values = [
            AttributeValue::I32(VERSION),
            AttributeValue::Text(Text::from(port_type.name().as_str())),
            AttributeValue::I32(cells.cast_signed()),
        ];
        let other = ATTRIBUTES.map(Text::from).into_iter().zip(values).collect();
        Part::new(
            (width as usize, height as usize),
            LayerAttributes { other, ..LayerAttributes::named((cells + 1).to_string().as_str()) },
            Encoding::SMALL_LOSSLESS,
            AnyChannels::sort(channels.collect()),
        )
    };
    let attributes = ImageAttributes::with_size((width as usize, height as usize));
    let mut parts: Vec<_> = levels.into_iter().map(part).collect();
    if let Some(shapes) = shapes {
        let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
        packed.write_all(&serde_json::to_vec(shapes)?)?;
        let text = AttributeValue::Text(Text::from_slice_unchecked(&packed.finish()?));
        parts[0].attributes.other.insert(Text::from(SHAPES), text);
    }
    Image::from_layers(attributes, parts).write().to_buffered(out).map_err(io::Error::other)
}
