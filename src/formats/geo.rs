//! Where a raster lies on the Earth, and so how many metres its cells span.

const METRES_PER_DEGREE: [f64; 2] = [111_320.0, 111_132.0];
const MERCATOR_RADIUS_M: f64 = 6_378_137.0;
pub(super) const FOOT_M: f64 = 0.3048;
const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

/// The TIFF tag in which GDAL keeps a scale, an offset and a unit, as XML.
pub(super) const GDAL_METADATA: tiff::tags::Tag = tiff::tags::Tag::Unknown(42112);

// The numbers of GeoTIFF keys.
const MODEL: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CRS: u16 = 2048;
const GEOGRAPHIC_CITATION: u16 = 2049;
const DATUM: u16 = 2050;
const ANGULAR_UNITS: u16 = 2054;
const ELLIPSOID: u16 = 2056;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const PROJECTED_CRS: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;
const DOUBLES_TAG: u16 = 34736;
const ASCII_TAG: u16 = 34737;
const USER_DEFINED: u16 = 32767;
const DEGREE: u16 = 9102;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Units {
    Degrees,
    /// Web Mercator, whose metres are true only at the equator.
    Mercator,
    /// So many metres.
    Length(f64),
}

/// A coordinate system as GeoTIFF's keys, which are carried from an import to an export.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Keys {
    /// The number, the tag that holds the value or 0, the count, and the value or its place.
    pub entries: Vec<[u16; 4]>,
    pub doubles: Vec<f64>,
    pub ascii: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Georef {
    /// The coordinates of the north-west sample.
    pub origin: [f64; 2],
    /// From one column to the next, and from one row to the next, which is negative.
    pub step: [f64; 2],
    pub units: Units,
    pub keys: Keys,
}

fn metres_in(unit: Option<u16>) -> f64 {
    match unit {
        Some(9002) => FOOT_M,
        Some(9003) => SURVEY_FOOT_M,
        Some(9036) => 1000.0,
        _ => 1.0,
    }
}

impl Keys {
    pub fn wgs84() -> Self {
        Self { entries: vec![[MODEL, 0, 1, 2], [GEOGRAPHIC_CRS, 0, 1, 4326]], ..Self::default() }
    }

    /// Latitude and longitude on an ellipsoid of its own.
    pub fn of_planet(equatorial_radius_m: f64, polar_radius_m: f64) -> Self {
        let ascii = "GCS Name = Planet|Datum = Planet|Ellipsoid = Planet|Primem = Reference meridian|".to_owned();
        let entries = vec![
            [MODEL, 0, 1, 2],
            [GEOGRAPHIC_CRS, 0, 1, USER_DEFINED],
            [GEOGRAPHIC_CITATION, ASCII_TAG, ascii.len() as u16, 0],
            [DATUM, 0, 1, USER_DEFINED],
            [ANGULAR_UNITS, 0, 1, DEGREE],
            [ELLIPSOID, 0, 1, USER_DEFINED],
            [SEMI_MAJOR_AXIS, DOUBLES_TAG, 1, 0],
            [SEMI_MINOR_AXIS, DOUBLES_TAG, 1, 1],
        ];
        Self { entries, doubles: vec![equatorial_radius_m, polar_radius_m], ascii }
    }

    /// The system and units of a `.prj` file. GDAL and ArcGIS read its text from the citation.
    pub fn of_prj(text: &str) -> (Self, Units) {
        let (text, upper) = (text.trim(), text.trim().to_uppercase());
        let last_unit = upper.rsplit_once("UNIT").map_or("", |(_, unit)| unit);
        let units = if upper.starts_with("GEOG") || upper.contains(" GEOGRAPHIC") {
            Units::Degrees
        } else if upper.contains("PSEUDO-MERCATOR") || upper.contains("WEB_MERCATOR") {
            Units::Mercator
        } else {
            let stated = last_unit.split([',', ']']).nth(1).and_then(|metres| metres.trim().parse().ok());
            Units::Length(stated.filter(|metres| *metres > 0.0).unwrap_or(if last_unit.contains("FEET") {
                FOOT_M
            } else {
                1.0
            }))
        };
        let ascii = format!("ESRI PE String = {text}|");
        let length = u16::try_from(ascii.len()).ok().filter(|_| text.contains('[') && text.is_ascii());
        let cited = |length| vec![[MODEL, 0, 1, USER_DEFINED], [PROJECTED_CITATION, ASCII_TAG, length, 0]];
        (length.map_or_else(Self::default, |length| Self { entries: cited(length), doubles: Vec::new(), ascii }), units)
    }

    fn get(&self, key: u16) -> Option<u16> {
        self.entries.iter().find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }

    pub fn units(&self) -> Units {
        match (self.get(MODEL), self.get(PROJECTED_CRS), self.ascii.split_once("ESRI PE String = ")) {
            (Some(2), ..) => Units::Degrees,
            (_, Some(3857 | 3785), _) => Units::Mercator,
            (.., Some((_, text))) => Self::of_prj(text).1,
            _ => Units::Length(metres_in(self.linear_unit())),
        }
    }

    /// Newer files leave the unit to the system's number, but its name still says if that is feet.
    fn linear_unit(&self) -> Option<u16> {
        let name = self.ascii.split(" + ").next().unwrap_or_default();
        self.get(LINEAR_UNITS).or(name.contains("(ftUS)").then_some(9003)).or(name.contains("(ft)").then_some(9002))
    }

    /// The number of a projected system whose unit is only assumed to be the metre. Those of UTM's zones are.
    pub fn unknown_system(&self) -> Option<u16> {
        let is_metric = |crs: &u16| matches!(crs, 3785 | 3857 | 25828..=25838 | 26901..=26923 | 32601..=32760);
        self.get(PROJECTED_CRS).filter(|crs| self.linear_unit().is_none() && !is_metric(crs))
    }

    /// Whether coordinates name a sample itself, rather than the corner of the area around it.
    pub fn is_by_point(&self) -> bool {
        self.get(RASTER_TYPE) == Some(2)
    }

    pub fn metres_in_a_height(&self) -> f64 {
        let by_system = |crs| match crs {
            5702 | 6358..=6360 | 8052 | 8053 => 9003,
            5614 | 6130..=6132 | 8050 | 8051 | 8228 | 8897 => 9002,
            _ => 9001,
        };
        metres_in(self.get(VERTICAL_UNITS).or(self.get(VERTICAL_CRS).map(by_system)))
    }

    /// The directory of keys for a file of heights in metres, placed by the corner of its first pixel.
    pub fn directory(&self) -> Vec<u16> {
        let is_outdated = |key| key == RASTER_TYPE || (key >= VERTICAL_CRS && self.metres_in_a_height() != 1.0);
        let kept = self.entries.iter().copied().filter(|entry| !is_outdated(entry[0]));
        let mut entries: Vec<_> = kept.chain([[RASTER_TYPE, 0, 1, 1]]).collect();
        entries.sort_unstable();
        [[1, 1, 0, entries.len() as u16]].into_iter().chain(entries).flatten().collect()
    }
}

impl Georef {
    /// The coordinates at a column and row.
    pub fn place(&self, sample: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + self.step[axis] * sample[axis])
    }

    pub fn sample(&self, place: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| (place[axis] - self.origin[axis]) / self.step[axis])
    }

    /// That of a raster whose samples start at this one's `first`, and are `step` of its samples apart.
    pub fn resampled(&self, first: [f64; 2], step: [f64; 2]) -> Self {
        Self { origin: self.place(first), step: [0, 1].map(|axis| self.step[axis] * step[axis]), ..self.clone() }
    }

    /// Metres between columns and between rows, in the middle of so many `rows`.
    pub fn cell_m(&self, rows: u32) -> [f64; 2] {
        let middle = self.place([0.0, f64::from(rows - 1) / 2.0])[1];
        let metres = match self.units {
            Units::Degrees => [METRES_PER_DEGREE[0] * middle.to_radians().cos().max(1e-6), METRES_PER_DEGREE[1]],
            Units::Mercator => [1.0 / (middle / MERCATOR_RADIUS_M).cosh(); 2],
            Units::Length(metres) => [metres; 2],
        };
        [0, 1].map(|axis| self.step[axis].abs() * metres[axis])
    }

    pub fn checked(self) -> Result<Self, String> {
        let is_sound = self.origin.iter().all(|along| along.abs() < 1e15)
            && self.cell_m(1).iter().all(|side| (1e-9..1e12).contains(side));
        is_sound.then_some(self).ok_or_else(|| "its cell size must be above 0, and its position finite".to_owned())
    }
}
