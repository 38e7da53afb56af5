//! How a graph is first shown, by the editor and by `cuesta render`. It changes no result.

use crate::Value;
use crate::syntax::{Item, Reader};

/// How far a camera may be above a planet's ground or sea.
pub const ALTITUDES_M: [f64; 2] = [0.1, 1e10];

/// The fields are those of `cuesta render`'s options.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Shot {
    pub node: Option<String>,
    pub camera: Option<[f64; 2]>,
    pub target: Option<[f64; 2]>,
    pub distance: Option<f64>,
    pub sun: Option<[f64; 2]>,
    pub haze: Option<f64>,
    /// Where the camera is over a planet.
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    pub altitude: Option<f64>,
}

impl Shot {
    pub(super) fn read(reader: &mut Reader, item: &Item) -> Self {
        let record = reader.record(
            item,
            &["node", "camera", "target", "distance", "sun", "haze", "latitude", "longitude", "altitude"],
        );
        let [camera, target, sun] = ["camera", "target", "sun"].map(|name| reader.pair(record.get(name), name));
        let [distance, haze, latitude, longitude, altitude] =
            ["distance", "haze", "latitude", "longitude", "altitude"].map(|name| reader.number(record.get(name), name));
        let checks = [
            ("camera", camera.map(|[_, pitch]| pitch), [0.0, 90.0]),
            ("sun", sun.map(|[_, height]| height), [0.0, 90.0]),
            ("distance", distance, [1e-3, 1e10]),
            ("haze", haze, [0.0, 1.0]),
            ("latitude", latitude, [-90.0, 90.0]),
            ("longitude", longitude, [-360.0, 360.0]),
            ("altitude", altitude, ALTITUDES_M),
        ];
        let firsts = [("camera", camera), ("sun", sun), ("target", target), ("target", target.map(|[x, y]| [y, x]))];
        for (name, number, [low, high]) in
            checks.into_iter().chain(firsts.map(|(name, pair)| (name, pair.map(|[first, _]| first), [-1e9, 1e9])))
        {
            if let Some(number) = number.filter(|number| !(low..=high).contains(number)) {
                reader.fault(item, format!("in `{name}`, {}", crate::catalog::out_of_range(number, [low, high], "")));
            }
        }
        Self {
            node: reader.text(record.get("node"), "node"),
            camera,
            target,
            distance,
            sun,
            haze,
            latitude,
            longitude,
            altitude,
        }
    }

    /// Its line in a graph file; nothing if it says nothing.
    pub(super) fn to_text(&self) -> String {
        let pair = |pair: Option<[f64; 2]>| pair.map(|[first, second]| Value::from((first, second)));
        let fields = [
            ("node", self.node.clone().map(Value::from)),
            ("latitude", self.latitude.map(Value::from)),
            ("longitude", self.longitude.map(Value::from)),
            ("altitude", self.altitude.map(Value::from)),
            ("camera", pair(self.camera)),
            ("target", pair(self.target)),
            ("distance", self.distance.map(Value::from)),
            ("sun", pair(self.sun)),
            ("haze", self.haze.map(Value::from)),
        ];
        let set: Vec<_> = fields.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect();
        if set.is_empty() { String::new() } else { format!("    view: ({}),\n", set.join(", ")) }
    }
}
