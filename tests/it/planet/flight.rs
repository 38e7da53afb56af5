//! A camera's patches, from orbit to the ground.

use std::time::Duration;

use cuesta::{Control, Engine, EngineOptions, Planet, PlanetOptions, Sky, Viewpoint, wgpu};

use super::*;

const SIZE: [u32; 2] = [96, 64];
const MARKER: [f32; 3] = [50.0, 0.0, 50.0];
const LOWEST_M: f64 = -4000.0;

/// Steep at every scale, from continents to pebbles.
fn rough_earth() -> Graph {
    let land = formula("2000.0 * noise(here, 3000000.0, 8, 1) + 1000.0 * noise(here, 8000.0, 16, 2)");
    planet(EARTH_M, 9, [("land", land)])
}

fn small_tiles() -> PlanetOptions {
    PlanetOptions::default().tile_cells(8).error(16.0)
}

/// An engine, and its device for reading textures back.
struct Rig {
    engine: Engine,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Rig {
    fn new() -> Self {
        let (device, queue) = crate::library::plain_device();
        Self {
            engine: Engine::with_device(device.clone(), queue.clone(), EngineOptions::default()).unwrap(),
            device,
            queue,
        }
    }

    /// Each pixel's place and its four bytes.
    fn read(&self, texture: &wgpu::Texture) -> Vec<([f64; 2], [u8; 4])> {
        let row_bytes = (4 * texture.width()).next_multiple_of(256);
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor {
            label: None,
            size: (row_bytes * texture.height()).into(),
            usage,
            mapped_at_creation: false,
        };
        let (buffer, mut encoder) =
            (self.device.create_buffer(&descriptor), self.device.create_command_encoder(&Default::default()));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let bytes = buffer.get_mapped_range(..).unwrap();
        let pixel = |x: u32, y: u32| {
            ([x, y].map(|at| f64::from(at) + 0.5), bytes.as_chunks().0[(y * row_bytes / 4 + x) as usize])
        };
        (0..texture.height())
            .flat_map(|y| (0..texture.width()).map(move |x| (x, y)))
            .map(|(x, y)| pixel(x, y))
            .collect()
    }
}

/// Whether a ray meets the ball that lies within any mesh whose vertices are `spacing` apart.
fn meets_the_ground(view: &Viewpoint, pixel: [f64; 2], spacing: f64) -> bool {
    let (eye, ray) = (DVec3::from(view.eye()), DVec3::from(view.ray(pixel)).normalize());
    eye.dot(ray) < 0.0
        && eye.reject_from_normalized(ray).length() < EARTH_M + LOWEST_M - 2.0 * spacing * spacing / EARTH_M
}

/// Tiles arrive one to a frame, far too slowly for the camera, and it comes down on a corner of the cube.
#[test]
fn a_descent_shows_no_crack_however_late_its_tiles_are() {
    let mut rig = Rig::new();
    let mut planet =
        Planet::new(&mut rig.engine, &rough_earth(), "land", small_tiles().frame_time(Duration::ZERO)).unwrap();
    let size = if rig.engine.adapter().device_type == wgpu::DeviceType::Cpu { SIZE } else { [960, 640] };
    let (sky, mut judged, mut markers) = (Sky::new(direction(30.0, 40.0).into()).haze(0.0).space(MARKER), 0, 0);
    for frame in 0..900 {
        let share = f64::from(frame.min(700)) / 700.0;
        let (altitude, [latitude, longitude]) = (1e7f64.powf(1.0 - share), [CORNER + 1e-5, 45.0 - 2e-5]);
        let place = [latitude, longitude, planet.drawn_height(latitude, longitude) + altitude];
        let [bearing, pitch] = [f64::from(frame), 55.0 + 35.0 * (f64::from(frame) / 20.0).cos()];
        let held = planet.bytes();
        planet.update(&mut rig.engine, &planet.viewpoint(place, bearing, pitch, SIZE), 0.07).unwrap();
        assert!(planet.bytes() <= held + 1500, "one tile to a frame");
        if frame % 9 == 0 {
            let view = planet.viewpoint(place, bearing, pitch, size);
            planet.update(&mut rig.engine, &view, 0.0).unwrap();
            let spacing = planet.patches().iter().map(cuesta::Patch::spacing).fold(0.0, f64::max);
            for (pixel, [red, green, blue, _]) in rig.read(&planet.draw(&rig.engine, &sky).unwrap().color) {
                let is_marker = red > 250 && green < 5 && blue > 250;
                assert!(
                    !(is_marker && meets_the_ground(&view, pixel, spacing)),
                    "a crack at {pixel:?} in frame {frame}"
                );
                (judged, markers) =
                    (judged + usize::from(meets_the_ground(&view, pixel, spacing)), markers + usize::from(is_marker));
            }
        }
    }
    assert!(judged > 300_000 && markers > 10_000, "{judged} {markers}");
    assert!(planet.patches().iter().any(|patch| patch.spacing() < 0.5));
}

/// Pixels could miss a hairline. Here every side of every triangle must have another that runs back along it.
#[test]
fn the_meshes_of_the_patches_are_watertight_while_they_morph() {
    let graph = planet(100.0, 9, [("land", formula("8.0 * noise(here, 40.0, 8, 1)"))]);
    with_engine(|engine| {
        let mut planet = Planet::new(engine, &graph, "land", small_tiles().error(3.0)).unwrap();
        let (near, far) = (
            planet.viewpoint([CORNER, 40.0, 12.0], 70.0, 40.0, SIZE),
            planet.viewpoint([0.0, 0.0, 1e4], 0.0, 90.0, SIZE),
        );
        planet.settle(engine, &near, &Control::default()).unwrap();
        for _ in 0..12 {
            planet.update(engine, &far, 0.13).unwrap();
            let mut sides = Vec::new();
            for mesh in planet.patches().iter().map(cuesta::Patch::mesh) {
                let place = |corner: u32| {
                    DVec3::from(mesh.origin) + glam::Vec3::from(mesh.positions[corner as usize]).as_dvec3()
                };
                // The far side is culled, and this cap is well in sight.
                sides.extend(
                    mesh.triangles
                        .iter()
                        .flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]].map(|ends| ends.map(|end| place(*end)))),
                );
            }
            sides.sort_by(|one, other| one[0].z.total_cmp(&other[0].z));
            for [start, end] in sides.iter().filter(|[start, end]| start.x > 30.0 && start != end) {
                let starts_near = sides[sides.partition_point(|side| side[0].z < end.z - 1e-4)..]
                    .iter()
                    .take_while(|side| side[0].z < end.z + 1e-4);
                assert!(
                    starts_near
                        .into_iter()
                        .any(|side| side[0].distance(*end) < 1e-4 && side[1].distance(*start) < 1e-4),
                    "{start} to {end}"
                );
            }
        }
    });
}

#[test]
fn the_ground_changes_only_as_time_passes_and_little_in_a_frame() {
    with_engine(|engine| {
        let mut planet = Planet::new(engine, &rough_earth(), "land", small_tiles().tile_cells(128).error(0.3)).unwrap();
        let heights = |planet: &Planet| {
            (0..30).map(|step| planet.drawn_height(10.0 + 0.37 * f64::from(step), 44.0)).collect::<Vec<_>>()
        };
        let (mut jump, mut moved) = (0f64, vec![0.0; 30]);
        for altitude in [3e5, 2e7] {
            let view = planet.viewpoint([15.0, 44.0, altitude], 0.0, 90.0, SIZE);
            while {
                let before = heights(&planet);
                planet.update(engine, &view, 0.0).unwrap();
                let shown = heights(&planet);
                // A new tile's vertices lie on its parent's triangles, to a ten-thousandth of their width.
                before
                    .iter()
                    .zip(&shown)
                    .for_each(|(before, after)| assert!((before - after).abs() < 30.0, "{before} to {after}"));
                let is_settled = planet.update(engine, &view, 0.01).unwrap();
                for ((before, after), moved) in shown.iter().zip(heights(&planet)).zip(&mut moved) {
                    (jump, *moved) = (jump.max((after - before).abs()), *moved + (after - before).abs());
                }
                !is_settled
            } {}
        }
        let most = moved.into_iter().fold(0.0, f64::max);
        assert!(most > 500.0 && jump < most / 30.0, "{jump} of {most}");
    });
}

const PLACES: [[f64; 2]; 7] =
    [[3.0, 10.0], [-20.0, 100.0], [30.0, -170.0], [11.0, -90.0], [89.99999, 20.0], [-70.0, 50.0], [CORNER, 45.0]];

#[test]
fn on_the_ground_of_an_earth_heights_are_true_to_a_centimetre() {
    for [latitude, longitude] in sweep(4, PLACES) {
        // A plane that rises a metre for each metre east of the place.
        let origin = (EARTH_M * longitude.to_radians(), EARTH_M * latitude.to_radians());
        let waves =
            Node::new("noise").param("height", 60).param("base", 8000).param("wavelength", 80).param("octaves", 1);
        let graph = planet(EARTH_M, 9, [("ramp", formula("x").param("origin", origin)), ("waves", waves)]);
        let (centre, east) = (direction(latitude, longitude), direction(0.0, longitude + 90.0));
        with_engine(|engine| {
            let [mut ramp, mut waves] = ["ramp", "waves"]
                .map(|output| Planet::new(engine, &graph, output, small_tiles().tile_cells(16)).unwrap());
            let along = |planet: &mut Planet, engine: &mut Engine, metres: f64| {
                let [latitude, longitude, _] = planet.locate((centre * EARTH_M + east * metres).into());
                planet.height(engine, latitude, longitude).unwrap()
            };
            let first = along(&mut ramp, engine, 0.0);
            for metres in (-20..20).map(|step| 0.137 * f64::from(step)) {
                assert!(
                    (along(&mut ramp, engine, metres) - first - metres).abs() < 0.01,
                    "{latitude} {longitude} at {metres}"
                );
                // Waves this long bend by a few millimetres in a metre. A float's position would make steps of decimetres.
                let [before, here, after] = [-0.3, 0.0, 0.3].map(|offset| along(&mut waves, engine, metres + offset));
                assert!(((before + after) / 2.0 - here).abs() < 0.01, "{latitude} {longitude} at {metres}");
            }
        });
    }
}

#[test]
fn what_is_drawn_stands_still_and_is_what_is_read_back_on_every_face() {
    let mut rig = Rig::new();
    let mut graph = rough_earth();
    graph.world_mut().shape = Shape::Planet { radius: EARTH_M, flattening: 0.0034 };
    let mut planet = Planet::new(&mut rig.engine, &graph, "land", small_tiles().error(3.0)).unwrap();
    for [latitude, longitude] in sweep(4, PLACES) {
        let ground = planet.height(&mut rig.engine, latitude, longitude).unwrap();
        let mut underfoot = 0;
        for nudge in [0.0, 0.004, 0.31] {
            let view = planet.viewpoint([latitude - nudge / 111e3, longitude, ground + 1.0], 30.0, 85.0, [48, 32]);
            planet.settle(&mut rig.engine, &view, &Control::default()).unwrap();
            let frame = planet.draw(&rig.engine, &Sky::new([0.0, 0.0, 1.0])).unwrap();
            for (pixel, depth) in rig.read(&frame.depth).into_iter().step_by(7) {
                let drawn = DVec3::from(view.eye())
                    + DVec3::from(view.ray(pixel)) * f64::from(frame.near / f32::from_le_bytes(depth));
                let [north, east, height] = planet.locate(drawn.into());
                assert!((planet.drawn_height(north, east) - height).abs() < 0.01, "{latitude} {longitude}");
                // So few pixels need the finest level only underfoot.
                if drawn.distance(view.eye().into()) < 1.3 {
                    assert!(
                        (planet.height(&mut rig.engine, north, east).unwrap() - height).abs() < 0.01,
                        "{latitude} {longitude}"
                    );
                    underfoot += 1;
                }
            }
        }
        assert!(underfoot > 100, "{underfoot}");
    }
}

#[test]
fn tiles_keep_to_their_memory_and_to_what_can_be_seen() {
    with_engine(|engine| {
        let mut planet = Planet::new(engine, &rough_earth(), "land", small_tiles().error(4.0).memory(150_000)).unwrap();
        for place in [[0.0, 0.0, 5e4], [50.0, 170.0, 2e5]] {
            let view = planet.viewpoint(place, 90.0, 30.0, SIZE);
            planet.settle(engine, &view, &Control::default()).unwrap();
            assert!((75_000..=150_000).contains(&planet.bytes()), "{}", planet.bytes());
            for patch in planet.patches() {
                let (origin, width) = (DVec3::from(patch.mesh().origin), 4.0 * patch.spacing());
                let ahead = (origin - DVec3::from(view.eye())).dot(view.ray([48.0, 32.0]).into());
                assert!(
                    ahead > -width && origin.distance(view.eye().into()) < 2.2e6 + width,
                    "behind the eye or the horizon"
                );
            }
        }
        let refused = |engine: &mut Engine, graph: &Graph, options| {
            Planet::new(engine, graph, "land", options).unwrap_err().to_string()
        };
        assert_mentions(&refused(engine, &rough_earth(), small_tiles().memory(10)), &["at least"]);
        assert_mentions(&refused(engine, &rough_earth(), small_tiles().tile_cells(100)), &["power of two"]);
        assert_mentions(&refused(engine, &graph([9.0; 2], 9, [("land", formula("x"))]), small_tiles()), &["flat"]);
        let blind = Viewpoint::new([f64::NAN; 3], [0.0; 3], [0.0; 3], 0.0, [0; 2]);
        assert_mentions(&planet.update(engine, &blind, 0.0).unwrap_err().to_string(), &["viewpoint"]);

        let near_the_ground = super::planet(1e3, 9, [("land", formula("sqrt(cell_size() - 10.0)"))]);
        let mut planet = Planet::new(engine, &near_the_ground, "land", small_tiles()).unwrap();
        assert_mentions(&planet.height(engine, 0.0, 0.0).unwrap_err().to_string(), &["\"land\"", "not finite"]);
    });
}

#[test]
fn render_shows_a_disc_with_air_from_orbit_and_a_curved_horizon_over_the_sea() {
    let folder = folder();
    let land = r#""land": (kind: "formula", params: {"type": "height", "expression": "select(-900.0, 900.0, latitude > 0.0)"})"#;
    write(&folder, "g.ron", planet_text("radius: 6371000", land));
    let render = |options: &str| {
        cuesta(&folder, &format!("render g.ron --out p.png --size 96x64 {options}"), 0);
        Picture::read(&folder.path().join("p.png"))
    };
    let orbit = render("--latitude 0 --longitude -120 --sun 0,90");
    let ([land_red, _, land_blue], [sea_red, _, sea_blue]) = (orbit.at(48, 22), orbit.at(40, 44));
    assert!(orbit.brightness(3, 3) < 3 && land_red > land_blue && sea_blue > sea_red + 20);

    let high = render("--latitude -40 --longitude 10 --altitude 400000 --haze 0 --sun 0,60");
    let horizon = |x| (0..64).position(|y| high.brightness(x, y) > 3).unwrap();
    assert!(horizon(48) + 3 < horizon(1).min(horizon(94)));
    let [red, _, blue] = render("--latitude -40 --altitude 5000").at(48, 2);
    assert!(blue > 100 && blue > red + 20, "a blue sky");
    assert_mentions(&cuesta(&folder, "render g.ron --out p.png --distance 9", 1).1, &["--altitude"]);
    assert_mentions(&cuesta(&folder, "render g.ron --out p.png --latitude 91", 2).1, &["-90 to 90"]);
}
