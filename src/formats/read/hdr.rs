//! Binary grids with a header in a `.hdr` beside them: ENVI's, and ESRI's for `.bil` and `.flt`.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};

use glam::DAffine2;

use super::facts::{Band, Facts, numbers};
use super::samples::{Number, SampleType};
use super::source::{Input, Part};
use super::{Reading, Stored, damaged};
use crate::formats::geo::{self, Keys, System, units};
use crate::formats::{ByteOrder, Raster, check_size, ending};

/// A header's keywords in lower case, with their values.
struct Header(HashMap<String, String>);

/// How the samples lie in the file.
struct Layout {
    size: [u32; 2],
    bands: u64,
    /// `bsq`, `bil` or `bip`: by band, by line or by pixel.
    interleave: String,
    skipped: u64,
    sample: SampleType,
}

impl Header {
    /// `keyword = value` or `keyword = {values}`, on as many lines as those need.
    fn of_envi(text: &str) -> Self {
        let (mut entries, mut rest) = (HashMap::new(), text);
        while let Some((before, after)) = rest.split_once('=') {
            let after = after.trim_start_matches([' ', '\t']);
            let (value, later) = match after.strip_prefix('{') {
                Some(list) => list.split_once('}').unwrap_or((list, "")),
                None => after.split_once('\n').unwrap_or((after, "")),
            };
            entries
                .insert(before.rsplit('\n').next().unwrap_or_default().trim().to_lowercase(), value.trim().to_owned());
            rest = later;
        }
        Self(entries)
    }

    /// A keyword and its value on each line.
    fn of_esri(text: &str) -> Self {
        let entry = |line: &str| {
            let mut words = line.split_whitespace();
            Some((words.next()?.to_lowercase(), words.next()?.to_owned()))
        };
        Self(text.lines().filter_map(entry).collect())
    }

    fn text(&self, keyword: &str) -> Option<String> {
        self.0.get(keyword).map(|value| value.to_lowercase())
    }

    fn number(&self, keyword: &str) -> Option<f64> {
        numbers(self.0.get(keyword)?, &[]).first().copied()
    }

    fn whole(&self, keyword: &str, usual: Option<u32>) -> Result<u32, String> {
        let found = self.0.get(keyword).map_or(usual, |value| value.parse().ok());
        found.ok_or_else(|| format!("its .hdr needs a whole number for `{keyword}`"))
    }

    fn envi_layout(&self) -> Result<Layout, String> {
        let (number, bits) = match self.whole("data type", None)? {
            1 => (Number::Unsigned, 8),
            2 => (Number::Signed, 16),
            3 => (Number::Signed, 32),
            4 => (Number::Float, 32),
            5 => (Number::Float, 64),
            12 => (Number::Unsigned, 16),
            13 => (Number::Unsigned, 32),
            14 => (Number::Signed, 64),
            15 => (Number::Unsigned, 64),
            other => return Err(format!("its .hdr gives the data type {other}, which holds no heights")),
        };
        let order = if self.whole("byte order", Some(0))? == 0 { ByteOrder::Little } else { ByteOrder::Big };
        Ok(Layout {
            size: [self.whole("samples", None)?, self.whole("lines", None)?],
            bands: self.whole("bands", Some(1))?.into(),
            interleave: self.text("interleave").unwrap_or_else(|| "bsq".to_owned()),
            skipped: self.whole("header offset", Some(0))?.into(),
            sample: SampleType::new(number, bits, order)?,
        })
    }

    /// Parses `map info`. It lists a projection, a reference pixel (counted from 1), the coordinates of that pixel's
    /// corner, the cell size, and then further items.
    fn envi_place(&self) -> Option<(DAffine2, Option<System>)> {
        let info = self.text("map info")?;
        let items: Vec<_> = info.split(',').map(str::trim).collect();
        let named = |name: &str| items.iter().find_map(|item| item.strip_prefix(name)?.trim_start().strip_prefix('='));
        let &[column, row, x, y, dx, dy] = numbers(&items.get(1..)?.join(" "), &[]).first_chunk()?;
        let degrees: f64 = named("rotation").and_then(|text| text.trim().parse().ok()).unwrap_or(0.0);
        let ((sin, cos), x, y) = (degrees.to_radians().sin_cos(), x - (column - 1.0) * dx, y + (row - 1.0) * dy);
        // GDAL marks a grid whose rows run north with a rotation of 180°.
        let is_south_first = degrees.abs() == 180.0;
        let numbers =
            if is_south_first { [x, dx, 0.0, y, 0.0, dy] } else { [x, cos * dx, sin * dx, y, sin * dy, -cos * dy] };
        let (unit_m, item) =
            (named("units").and_then(units::named), |index: usize| items.get(index).copied().unwrap_or_default());
        let datum =
            Some(item(if items[0] == "utm" { 9 } else { 7 })).filter(|item| !item.contains('=')).unwrap_or_default();
        let keys = match items[0] {
            "utm" => item(7).parse::<u8>().ok().map(|zone| {
                Keys::utm(i32::from(zone) * if item(8) == "south" { -1 } else { 1 }, datum, unit_m.unwrap_or(1.0))
            }),
            name if name.starts_with("geographic") => Some(Keys::on_datum(datum)),
            _ => unit_m.map(|metres| Keys::utm(0, "", metres)),
        };
        Some((geo::from_corner(numbers), keys.map(|keys| System::named(keys, datum))))
    }

    fn envi_facts(&self, band: usize) -> Result<Facts, String> {
        let listed = |keyword: &str| numbers(self.0.get(keyword)?, &[',']).get(band).copied();
        let stated = self.0.get("coordinate system string").map(|text| geo::read_prj(text)).transpose()?.flatten();
        let (transform, named) = self.envi_place().unzip();
        let band = Band {
            scale: listed("data gain values"),
            offset: listed("data offset values"),
            unit: None,
            void: self.number("data ignore value"),
        };
        Ok(Facts { transform, system: stated.or(named.flatten()), band })
    }

    fn esri_layout(&self, part: &Part, reading: &Reading) -> Result<Layout, String> {
        let size = [self.whole("ncols", None)?, self.whole("nrows", None)?];
        let (bands, skipped) =
            (u64::from(self.whole("nbands", Some(1))?), u64::from(self.whole("skipbytes", Some(0))?));
        let count = (u64::from(size[0]) * u64::from(size[1])).saturating_mul(bands).max(1);
        let bits = self.whole("nbits", u32::try_from(part.length.saturating_sub(skipped) / count * 8).ok())?;
        let is_signed = self.esri_facts(size).band.void.is_some_and(|void| void < 0.0);
        let number = match self.text("pixeltype").as_deref() {
            Some("float") => Number::Float,
            Some("signedint") => Number::Signed,
            None if ending(&part.path) == "flt" => Number::Float,
            None if is_signed && bits > 8 => Number::Signed,
            _ => Number::Unsigned,
        };
        let order = match self.text("byteorder").as_deref() {
            Some("i" | "lsbfirst") => ByteOrder::Little,
            Some("m" | "msbfirst") => ByteOrder::Big,
            _ if bits <= 8 => ByteOrder::Little,
            _ => reading.byte_order.ok_or("its .hdr gives no byte order; set `byte_order`")?,
        };
        let interleave = self.text("layout").unwrap_or_else(|| "bil".to_owned());
        Ok(Layout { size, bands, interleave, skipped, sample: SampleType::new(number, bits, order)? })
    }

    fn esri_facts(&self, size: [u32; 2]) -> Facts {
        let transform = || {
            let cell =
                [self.number("xdim").or(self.number("cellsize"))?, self.number("ydim").or(self.number("cellsize"))?];
            let lowest = |axis: usize, name: &str| {
                let by_corner = || Some(self.number(&format!("{name}corner"))? + cell[axis] / 2.0);
                self.number(&format!("{name}center")).or_else(by_corner)
            };
            let top = cell[1] * (f64::from(size[1]) - 1.0);
            let west = self.number("ulxmap").or(lowest(0, "xll")).unwrap_or(0.0);
            Some(geo::facing_north(
                [west, self.number("ulymap").unwrap_or(lowest(1, "yll").unwrap_or(0.0) + top)],
                cell,
            ))
        };
        let void = self.number("nodata").or(self.number("nodata_value"));
        Facts { transform: transform(), system: None, band: Band { void, ..Band::default() } }
    }
}

/// Whether `text` is a header of either kind. Other files end in `.hdr` too.
pub fn is_header(text: &str) -> bool {
    text.trim_start().starts_with("ENVI") || Header::of_esri(text).0.contains_key("ncols")
}

impl Layout {
    fn read_band(&self, mut input: Input, length: u64, band: u64) -> Result<Raster, String> {
        check_size(self.size)?;
        let ([width, height], bytes) = (self.size.map(u64::from), self.sample.bytes() as u64);
        let expected = u128::from(width * height * bytes) * u128::from(self.bands) + u128::from(self.skipped);
        if self.bands == 0
            || !self.sample.bits.is_multiple_of(8)
            || !(expected..expected + u128::from(width * bytes)).contains(&length.into())
        {
            return Err(format!("its .hdr describes {expected} bytes, but the file has {length}"));
        }
        // In samples: the band's first, the distance between its rows, and that between its columns.
        let (first, between_rows, between_columns) = match self.interleave.as_str() {
            "bsq" => (band * width * height, width, 1),
            "bil" => (band * width, self.bands * width, 1),
            "bip" => (band, self.bands * width, self.bands),
            other => return Err(format!("its .hdr gives the layout \"{other}\", which is none of BSQ, BIL and BIP")),
        };
        let mut line = vec![0; (((width - 1) * between_columns + 1) * bytes) as usize];
        let mut samples = Vec::with_capacity((width * height) as usize);
        for row in 0..height {
            let start = SeekFrom::Start(self.skipped + (first + row * between_rows) * bytes);
            input.seek(start).and_then(|_| input.read_exact(&mut line)).map_err(|error| damaged("grid", error))?;
            samples.extend(self.sample.read(&line).into_iter().step_by(between_columns as usize));
        }
        Ok(Raster { size: self.size, samples })
    }
}

pub fn decode(input: Input, part: &Part, reading: &Reading) -> Result<Stored, String> {
    let missing = "its size is in a .hdr file of the same name, and there is none beside it";
    let text = part.companions.get("hdr").filter(|text| is_header(text)).ok_or(missing)?;
    let is_envi = text.trim_start().starts_with("ENVI");
    let header = if is_envi { Header::of_envi(text) } else { Header::of_esri(text) };
    let layout = if is_envi { header.envi_layout()? } else { header.esri_layout(part, reading)? };
    let band = reading.channel.band(layout.bands as usize);
    let facts = if is_envi { header.envi_facts(band)? } else { header.esri_facts(layout.size) };
    let format = format!("{} grid, {}", if is_envi { "ENVI" } else { "ESRI" }, layout.sample.name());
    let stored = Stored::new(layout.read_band(input, part.length, band as u64)?, layout.sample.scale(), format);
    Ok(Stored { facts, band, is_elevation_if_placed: true, ..stored })
}
