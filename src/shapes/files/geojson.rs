//! GeoJSON. A feature's properties give its `role`, `name`, `height` and `width`.

use std::io::{self, Write};

use geojson::{GeoJson, GeometryValue, JsonObject, Position};
use glam::{DVec2, Vec2};
use serde_json::{Value, json};

use super::{Feature, metres, rounded};
use crate::drawing::{Route, geometry};
use crate::shapes::{Shape, Shapes};

/// The tags by which OpenStreetMap says what a feature is: a key, its values if they matter, and the role.
const MAP_TAGS: [(&str, &[&str], &str); 8] = [
    ("natural", &["water"], "lake"),
    ("natural", &["peak", "volcano"], "summit"),
    ("natural", &["saddle"], "pass"),
    ("natural", &["ridge", "arete"], "ridge"),
    ("natural", &["cliff"], "cliff"),
    ("natural", &["coastline"], "coast"),
    ("waterway", &["river", "stream", "canal", "ditch", "drain"], "river"),
    ("highway", &[], "road"),
];

pub struct Contents {
    pub features: Vec<Feature>,
    /// The EPSG code of the coordinates, if the file names one.
    pub code: Option<u16>,
}

/// A property, whatever the case of its key.
fn property<'a>(properties: &'a JsonObject, key: &str) -> Option<&'a Value> {
    properties.iter().find(|(known, value)| known.eq_ignore_ascii_case(key) && !value.is_null()).map(|(_, value)| value)
}

/// The numbers of the first of the `keys` that is there. Map data often has them as text, and GDAL writes a list as
/// `(3:1,2,3)`.
fn numbers(properties: &JsonObject, keys: &[&str]) -> Result<Vec<f64>, String> {
    let Some((key, value)) = keys.iter().find_map(|key| Some((key, property(properties, key)?))) else {
        return Ok(Vec::new());
    };
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let text = text.trim();
    let counted = || text.strip_prefix('(')?.strip_suffix(')')?.split_once(':').map(|(_, list)| list);
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).or_else(counted);
    let words = list.map_or(vec![text], |list| list.split(',').collect()).into_iter().filter(|word| !word.is_empty());
    let number = |word: &str| metres(word).ok_or_else(|| format!("the {key} \"{word}\" is not a number of metres"));
    words.map(number).collect()
}

/// The lines of each part of a geometry.
fn parts(geometry: GeometryValue) -> Vec<Vec<Vec<Position>>> {
    match geometry {
        GeometryValue::Point { coordinates } => vec![vec![vec![coordinates]]],
        GeometryValue::MultiPoint { coordinates } => coordinates.into_iter().map(|point| vec![vec![point]]).collect(),
        GeometryValue::LineString { coordinates } => vec![vec![coordinates]],
        GeometryValue::MultiLineString { coordinates } => coordinates.into_iter().map(|line| vec![line]).collect(),
        GeometryValue::Polygon { coordinates } => vec![coordinates],
        GeometryValue::MultiPolygon { coordinates } => coordinates,
        GeometryValue::GeometryCollection { geometries } => {
            geometries.into_iter().flat_map(|one| parts(one.value)).collect()
        }
    }
}

fn features_of(feature: geojson::Feature) -> Result<Vec<Feature>, String> {
    let properties = feature.properties.unwrap_or_default();
    let text =
        |key: &str| property(&properties, key).map(|value| value.as_str().map_or(value.to_string(), str::to_owned));
    let parts: Vec<_> = feature.geometry.into_iter().flat_map(|geometry| parts(geometry.value)).collect();
    let is_point = parts.iter().flatten().all(|line| line.len() == 1);
    let has_tag = |(key, wanted, role): &&(&str, &[&str], &str)| {
        let has_value = text(key).is_some_and(|value| wanted.is_empty() || wanted.contains(&value.as_str()));
        has_value && is_point == ["summit", "pass"].contains(role)
    };
    let tagged = MAP_TAGS.iter().find(has_tag).map(|(.., role)| (*role).to_owned()).filter(|_| text("role").is_none());
    let named_route = Route::NAMES.iter().find(|(name, _)| Some(*name) == text("route").as_deref());
    let route = named_route.map(|(_, route)| *route).or(tagged.as_ref().map(|_| Route::Drawn));
    // On a map, `height` is how tall a thing is.
    let heights: &[_] = if tagged.is_some() { &["ele"] } else { &["height", "ele"] };
    let role = text("role").or(tagged);
    // A feature with no role may be left out, so its faults wait until it is used.
    let read =
        |keys| numbers(&properties, keys).or_else(|fault| role.as_ref().map_or(Ok(vec![f64::NAN]), |_| Err(fault)));
    let (height, width, widths) = (read(heights)?, read(&["width"])?, read(&["widths"])?);
    let part = |mut lines: Vec<Vec<Position>>| {
        lines.retain(|line| !line.is_empty());
        let own: Option<Vec<_>> = lines.first()?.iter().map(|point| point.as_slice().get(2).copied()).collect();
        // Many programs write a third coordinate of 0 when they have none.
        let heights = own.filter(|own| own.iter().any(|height| *height != 0.0)).unwrap_or_else(|| height.clone());
        // Another program may have added points or removed some, and left the list as it was.
        let widths = if widths.len() == lines[0].len() { widths.clone() } else { width.clone() };
        let place = |point: &Position| point.as_slice().first_chunk().map_or(DVec2::NAN, |both| DVec2::from(*both));
        let lines = lines.iter().map(|line| line.iter().map(place).collect()).collect();
        Some(Feature { role: role.clone(), name: text("name").unwrap_or_default(), lines, heights, widths, route })
    };
    Ok(parts.into_iter().filter_map(part).collect())
}

pub fn read(text: &str) -> Result<Contents, String> {
    let document: GeoJson = text.parse().map_err(|error| format!("this is not GeoJSON that can be read: {error}"))?;
    let (features, members) = match document {
        GeoJson::FeatureCollection(all) => (all.features, all.foreign_members),
        GeoJson::Feature(only) => (vec![only], None),
        GeoJson::Geometry(only) => (vec![only.into()], None),
    };
    let system = members.as_ref().and_then(|members| members.get("crs")?["properties"]["name"].as_str());
    let code = system.filter(|name| name.contains("EPSG")).and_then(|name| name.rsplit(':').next()?.parse().ok());
    let numbered = features.into_iter().zip(1..);
    let features =
        numbered.map(|(one, number)| features_of(one).map_err(|reason| format!("feature {number}: {reason}")));
    Ok(Contents { features: features.collect::<Result<Vec<_>, _>>()?.concat(), code })
}

fn feature(shape: &Shape, placed: &dyn Fn(Vec2) -> [f64; 2]) -> Value {
    let point = |place: Vec2, height: f32| json!([placed(place)[0], placed(place)[1], rounded(height)]);
    let mut vertices = shape.vertices.clone();
    let is_area = shape.is_outline() && shape.role.encloses();
    // An outline runs anticlockwise, and its holes clockwise.
    if is_area && geometry::area(&shape.line()) < 0.0 {
        vertices.reverse();
    }
    let line: Vec<_> = vertices.iter().map(|vertex| point(vertex.place, vertex.height)).collect();
    let hole = |ring: &Vec<Vec2>| {
        let mut points: Vec<_> = ring.iter().map(|place| point(*place, shape.level())).collect();
        if geometry::area(ring) > 0.0 {
            points.reverse();
        }
        points
    };
    let mut properties = json!({"role": shape.role.name(), "name": shape.name});
    let geometry = if is_area {
        json!({"type": "Polygon", "coordinates": Vec::from_iter([line].into_iter().chain(shape.holes.iter().map(hole)))})
    } else if line.len() == 1 {
        json!({"type": "Point", "coordinates": line[0]})
    } else {
        let widths: Vec<_> = vertices.iter().map(|vertex| rounded(vertex.width)).collect();
        properties["width"] = rounded(widths.iter().sum::<f64>() / widths.len() as f64).into();
        properties["widths"] = widths.into();
        json!({"type": "LineString", "coordinates": line})
    };
    if shape.role.is_point() || shape.role.is_level_area() {
        properties["height"] = rounded(shape.level()).into();
    }
    json!({"type": "Feature", "properties": properties, "geometry": geometry})
}

/// Writes one feature on each line. `placed` gives the coordinates of a position.
pub fn write(out: &mut dyn Write, shapes: &Shapes, placed: &dyn Fn(Vec2) -> [f64; 2]) -> io::Result<()> {
    write!(out, "{{\"type\":\"FeatureCollection\",\"features\":[")?;
    for (index, shape) in shapes.list.iter().enumerate() {
        write!(out, "{}\n{}", if index == 0 { "" } else { "," }, feature(shape, placed))?;
    }
    writeln!(out, "\n]}}")
}

/// The text that [`write`] gives for positions in metres from the world's centre.
pub fn in_metres(shapes: &Shapes) -> String {
    let mut text = Vec::new();
    write(&mut text, shapes, &|place| place.to_array().map(rounded)).expect("writing to memory cannot fail");
    String::from_utf8(text).expect("JSON is UTF-8")
}
