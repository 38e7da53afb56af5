//! How a graph is first shown, by the editor and by `cuesta render`. It changes no result.

use crate::catalog::out_of_range;
use crate::syntax::{Breaks, Form, Group, Item, Reader};

/// How far a camera may be above a planet's ground or sea.
pub const ALTITUDES_M: [f64; 2] = [0.1, 1e10];

/// A graph's `view` field. Its fields match the options of `cuesta render`.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Shot {
    pub node: Option<String>,
    pub camera: Option<[f64; 2]>,
    pub target: Option<[f64; 2]>,
    pub distance: Option<f64>,
    pub sun: Option<[f64; 2]>,
    pub haze: Option<f64>,
    /// The camera's position over a planet.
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
        let shot = Self {
            node: reader.text(record.get("node"), "node"),
            camera,
            target,
            distance,
            sun,
            haze,
            latitude,
            longitude,
            altitude,
        };
        shot.faults(0.0).for_each(|message| reader.fault(item, message));
        shot
    }

    /// A message for each number that is out of range. A saved camera may not look up, so its `least_pitch` is 0.
    pub fn faults(&self, least_pitch: f64) -> impl Iterator<Item = String> {
        let Self { camera, target, distance, sun, haze, latitude, longitude, altitude, .. } = *self;
        let checks = [
            ("camera", camera.map(|[_, pitch]| pitch), [least_pitch, 90.0]),
            ("sun", sun.map(|[_, height]| height), [0.0, 90.0]),
            ("distance", distance, [1e-3, 1e10]),
            ("haze", haze, [0.0, 1.0]),
            ("latitude", latitude, [-90.0, 90.0]),
            ("longitude", longitude, [-360.0, 360.0]),
            ("altitude", altitude, ALTITUDES_M),
        ];
        let coordinates =
            [("camera", camera), ("sun", sun), ("target", target), ("target", target.map(|[x, y]| [y, x]))];
        let coordinates = coordinates.map(|(name, pair)| (name, pair.map(|[first, _]| first), [-1e9, 1e9]));
        checks.into_iter().chain(coordinates).filter_map(|(name, number, [low, high])| {
            let number = number.filter(|number| !(low..=high).contains(number))?;
            Some(format!("in `{name}`, {}", out_of_range(number, [low, high], "")))
        })
    }

    /// The value of the `view` field, or `None` if nothing is set.
    pub(super) fn to_form(&self) -> Option<Form> {
        let fields = [
            ("node", self.node.as_deref().map(Form::value)),
            ("latitude", self.latitude.map(Form::value)),
            ("longitude", self.longitude.map(Form::value)),
            ("altitude", self.altitude.map(Form::value)),
            ("camera", self.camera.map(Form::pair)),
            ("target", self.target.map(Form::pair)),
            ("distance", self.distance.map(Form::value)),
            ("sun", self.sun.map(Form::pair)),
            ("haze", self.haze.map(Form::value)),
        ];
        Group::record(Breaks::Never, fields).unless_empty()
    }
}
