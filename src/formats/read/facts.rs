//! The metadata in a file and its companions: its georeference, and how to convert its numbers to metres.

use glam::DAffine2;

use super::source::{Part, WORLD_FILES};
use super::{Reading, Stored};
use crate::formats::geo::{self, Georef, Keys, System, Units, units};

/// With no coordinate system, cells smaller than this are assumed to be in degrees, if the position is a valid
/// longitude and latitude.
const FINEST_CELL_M: f64 = 0.02;
/// Unit names that really mean "no unit".
const NO_UNITS: [&str; 11] =
    ["", "1", "unknown", "unspecified", "undefined", "none", "unitless", "dn", "elevation", "height", "altitude"];

/// The metadata of one band. A height is `offset + scale × number`, in `unit`.
#[derive(Debug, Clone, Default)]
pub struct Band {
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    pub unit: Option<String>,
    pub void: Option<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct Facts {
    /// From a column and row to coordinates. The rows may run north, or the grid be rotated.
    pub transform: Option<DAffine2>,
    pub system: Option<System>,
    pub band: Band,
}

/// The numbers in a text, which may have decimal commas.
pub fn numbers(text: &str, separators: &[char]) -> Vec<f64> {
    let words = text
        .split(|letter: char| letter.is_whitespace() || separators.contains(&letter))
        .filter(|word| !word.is_empty());
    words.map_while(|word| word.replace(',', ".").parse().ok()).collect()
}

impl Band {
    /// From the XML that GDAL keeps in a TIFF. Bands count from 0.
    pub fn of_tiff_metadata(xml: &str, band: usize) -> Self {
        let Ok(document) = roxmltree::Document::parse(xml.trim_end_matches('\0')) else { return Self::default() };
        let is_own = |item: &roxmltree::Node<'_, '_>| item.attribute("sample") == Some(&band.to_string());
        let text = |role: &str| {
            let item = document.descendants().filter(is_own).find(|item| item.attribute("role") == Some(role))?;
            item.text().map(|text| text.trim().to_owned())
        };
        let number = |role| text(role)?.parse().ok();
        Self { scale: number("scale"), offset: number("offset"), unit: text("unittype"), void: None }
    }

    /// Fills in missing fields from `other`.
    fn or(self, other: Self) -> Self {
        let is_scaled = self.scale.is_some() || self.offset.is_some();
        let (scale, offset) = if is_scaled { (self.scale, self.offset) } else { (other.scale, other.offset) };
        Self { scale, offset, unit: self.unit.or(other.unit), void: self.void.or(other.void) }
    }
}

impl Facts {
    /// From GDAL's `.aux.xml`.
    fn of_aux(xml: &str, band: usize) -> Result<Self, String> {
        let document =
            roxmltree::Document::parse(xml).map_err(|error| format!("its .aux.xml is not valid: {error}"))?;
        let text = |parent: roxmltree::Node<'_, '_>, name: &str| {
            parent.children().find(|child| child.has_tag_name(name))?.text().map(|text| text.trim().to_owned())
        };
        let (root, number) = (document.root_element(), (band + 1).to_string());
        let own = root
            .children()
            .find(|child| child.has_tag_name("PAMRasterBand") && child.attribute("band") == Some(&number));
        let stated = |name| text(own?, name);
        let number = |name| stated(name)?.parse().ok();
        Ok(Self {
            transform: text(root, "GeoTransform")
                .and_then(|text| numbers(&text, &[',']).try_into().ok())
                .map(geo::from_corner),
            system: text(root, "SRS").map(|text| geo::read_prj(&text)).transpose()?.flatten(),
            band: Band {
                scale: number("Scale"),
                offset: number("Offset"),
                unit: stated("UnitType"),
                void: number("NoDataValue"),
            },
        })
    }

    /// Adds the metadata from the file's companions. As in GDAL, an `.aux.xml` overrides the file's own georeference
    /// and no-data value.
    pub(super) fn with_companions(self, part: &Part, band: usize) -> Result<Self, String> {
        let aux = part.companions.get("aux.xml").filter(|xml| !xml.trim().is_empty());
        let aux = aux.map(|xml| Self::of_aux(xml.trim_start(), band)).transpose()?.unwrap_or_default();
        let of_world_file = |text: &String| numbers(text, &[]).first_chunk().map(DAffine2::from_cols_array);
        let world_file = WORLD_FILES.iter().find_map(|ending| part.companions.get(ending)).and_then(of_world_file);
        let transform = aux.transform.or(self.transform).or(world_file);
        // A .prj may belong to another file with the same stem, so it is used only for a file that has a transform.
        let prj = part.companions.get("prj").filter(|_| {
            transform.is_some() && aux.system.is_none() && self.system.as_ref().is_none_or(|own| own.doubt.is_some())
        });
        let prj =
            prj.map(|text| geo::read_prj(text).map_err(|reason| format!("in its .prj file, {reason}"))).transpose()?;
        let band = Band { void: aux.band.void.or(self.band.void), ..self.band.or(aux.band) };
        Ok(Self { transform, system: aux.system.or(prj.flatten()).or(self.system), band })
    }
}

fn looks_like_degrees(transform: DAffine2, size: [u32; 2]) -> bool {
    let corner = |sample: [f64; 2]| transform.transform_point2(sample.into());
    let (first, last) = (corner([-0.5; 2]), corner(size.map(|side| f64::from(side) - 0.5)));
    let (low, high, cell) = (first.min(last), first.max(last), transform.y_axis.length());
    let is_possible = low.x >= -360.0 && high.x <= 360.0 + cell && low.y >= -90.0 - cell && high.y <= 90.0 + cell;
    // A tool with no georeference puts its grid at the origin.
    let is_at_origin = low.x <= cell && high.x >= -cell && low.y <= cell && high.y >= -cell;
    let is_global = (high.x - low.x - 360.0).abs() <= cell && (high.y - low.y - 180.0).abs() <= cell && low.y < 0.0;
    is_possible && (is_global || (cell < FINEST_CELL_M && !is_at_origin))
}

impl Stored {
    /// The metres in one unit of the file's heights, if anything states or implies it.
    fn height_unit(&mut self, facts: &Facts, part: &Part, reading: &Reading) -> Result<Option<f64>, String> {
        let by_system = facts.system.as_ref().and_then(|system| system.height_unit);
        if reading.height_unit.is_some() {
            return Ok(reading.height_unit);
        }
        let sign = by_system.unwrap_or(1.0).signum();
        self.notes.extend(
            (sign < 0.0)
                .then(|| "its vertical system measures depth, so its numbers are read as heights below 0".to_owned()),
        );
        if let Some(name) =
            facts.band.unit.as_ref().filter(|name| !NO_UNITS.contains(&name.trim().to_lowercase().as_str()))
        {
            let unknown =
                || format!("its heights are in \"{name}\", which is not a known unit of length; set `height_unit`");
            return units::named(name).map(|metres| Some(sign * metres)).ok_or_else(unknown);
        }
        // A file with a sidecar is an export, whose heights are metres.
        let across = facts.system.as_ref().map(|system| system.units).filter(|_| part.sidecar.is_none());
        match (by_system, across) {
            (None, Some(Units::Length(metres))) if (metres / 0.3048 - 1.0).abs() < 1e-3 => {
                let warning = "its coordinates are in feet and its heights name no unit, so they are taken to be feet \
                               too; if they are metres, set `height_unit`";
                self.warnings.push(warning.to_owned());
                Ok(Some(metres))
            }
            _ => Ok(by_system),
        }
    }

    fn place(&mut self, transform: DAffine2, system: Option<System>, part: &Part) -> Result<(), String> {
        let size = self.raster.size;
        let system = system.unwrap_or_else(|| match part.sidecar.is_none() && looks_like_degrees(transform, size) {
            true => {
                self.notes.push("it names no coordinate system, and its cells are taken to be in degrees".to_owned());
                System::new(Keys::wgs84())
            }
            false => System::default(),
        });
        let assumed =
            |code| format!("the coordinates of EPSG:{code} are taken to be metres; if they are feet, set `cell`");
        self.notes.extend(system.unknown_code().map(assumed));
        self.warnings.extend(system.doubt.clone());
        // Flip the raster so that columns run east and the terrain is not mirrored.
        let is_westward = transform.x_axis.x < 0.0;
        let flip = [is_westward, (transform.matrix2.determinant() > 0.0) != is_westward];
        let first = [0, 1].map(|axis| f64::from(flip[axis]) * f64::from(size[axis] - 1));
        let georef =
            Georef { transform, system }.checked(size)?.resampled(first, flip.map(|is| if is { -1.0 } else { 1.0 }));
        self.raster.flip(flip);
        let rotated =
            "its grid is rotated, and is read with its first row as north; `reproject` turns it to face north";
        self.notes.extend(georef.is_rotated().then(|| rotated.to_owned()));
        self.georef = Some(georef);
        Ok(())
    }

    /// Applies the metadata: marks the voids, and sets the range and the georeference.
    pub(super) fn settled(mut self, part: &Part, reading: &Reading) -> Result<Self, String> {
        let facts = std::mem::take(&mut self.facts).with_companions(part, self.band)?;
        if let Some(void) = facts.band.void.filter(|_| !self.is_picture_of_colours).map(|void| void as f32) {
            self.raster.samples.iter_mut().filter(|sample| **sample == void).for_each(|sample| *sample = f32::NAN);
        }
        // Packed colours are already metres, and other colours are not heights.
        if !self.is_picture_of_colours {
            let unit = self.height_unit(&facts, part, reading)?.unwrap_or(1.0);
            let (scale, offset) = (facts.band.scale.unwrap_or(1.0) * unit, facts.band.offset.unwrap_or(0.0) * unit);
            let top = offset + self.full_scale() * scale;
            if !(scale.is_normal() && top.abs().max(offset.abs()) < 1e30) {
                return Err(format!(
                    "its heights have a scale of {scale} and an offset of {offset}, which cannot be right"
                ));
            }
            let holds_heights =
                (self.is_elevation_if_placed && facts.transform.is_some()) || (scale, offset) != (1.0, 0.0);
            self.range = holds_heights.then_some([offset, top]);
        }
        facts.transform.map_or(Ok(()), |transform| self.place(transform, facts.system, part))?;
        Ok(self)
    }
}
