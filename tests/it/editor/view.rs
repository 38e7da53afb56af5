//! What the view shows, and how it keeps up.

use std::time::{Duration, Instant};

use egui::{Key, Modifiers, PointerButton, Pos2, vec2};

use super::CHAIN;
use super::driver::User;
use crate::support::*;

/// A plane that rises from 0 in the west to 500 m in the east, and the same 100 m higher.
pub const RAMP: &str = r#"
    "shape": (kind: "gradient", params: {"start": 0, "end": 500}),
    "zero": (kind: "noise", params: {"height": 0}),
    "land": (kind: "combine", inputs: {"a": "zero", "b": "shape"}),
    "high": (kind: "combine", inputs: {"a": "land"}, params: {"value": 100}),
    "wet": (kind: "flow", inputs: {"height": "land"}),"#;

/// The number after `name` in the readout for `at`.
#[track_caller]
pub fn read_out(user: &mut User, at: Pos2, name: &str) -> f32 {
    user.hover(at);
    let readout = user.texts().into_iter().find(|text| text.starts_with("east ")).expect("the pointer is over land");
    readout.split_whitespace().skip_while(|word| *word != name).nth(1).unwrap().trim_end_matches('°').parse().unwrap()
}

/// How far the land in view stands above the ramp.
#[track_caller]
pub fn lift(user: &mut User, offset: egui::Vec2) -> f32 {
    user.settle();
    let at = user.at("Land view") + offset;
    (read_out(user, at, "height") - (read_out(user, at, "east") + 500.0) / 2.0).round()
}

#[test]
fn the_readout_and_the_section_agree_with_the_land() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, RAMP);
    user.click("Node land");
    for _ in ["3D", "2D"] {
        assert_eq!(lift(&mut user, vec2(40.0, 10.0)), 0.0);
        let centre = user.at("Land view");
        assert_eq!(read_out(&mut user, centre, "slope"), 0.5f32.atan().to_degrees().round());
        assert!(read_out(&mut user, centre + vec2(50.0, 0.0), "east") > read_out(&mut user, centre, "east") + 50.0);
        assert!(read_out(&mut user, centre - vec2(0.0, 30.0), "north") > read_out(&mut user, centre, "north") + 30.0);
        user.key(Key::V);
    }
    user.key(Key::V);
    user.key(Key::X);
    let (view, points_a_metre) = (user.rect("Land view"), user.rect("Land view").height() / 1060.0);
    user.drag(view.center(), view.center() + vec2(400.0 * points_a_metre, 0.0));
    user.expect("A to B: 400 m, from 250 to 450 m");
}

#[test]
fn rescaled_land_shows_as_land_and_a_legend_spans_all_values() {
    let folder = folder();
    let nodes = r#""land": (kind: "noise", params: {"wavelength": 500}),
        "level": (kind: "auto_level", inputs: {"field": "land"}, params: {"range": (-210, 900)}),
        "share": (kind: "auto_level", inputs: {"field": "land"}),
        "again": (kind: "remap", inputs: {"field": "share"}, params: {"to_range": (50, 400)}),
        "peak": (kind: "formula", inputs: {"a": "land"}, params: {"type": "data", "expression": "700.0 / (1.0 + length(here))"}),"#;
    let mut user = User::with_nodes(&folder, nodes);
    user.key(Key::V);
    for (node, legend, is_land) in [
        ("level", "-210 to 900 m", true),
        ("again", "50 to 400 m", true),
        ("share", "0 to 1", false),
        ("peak", " to 700", false),
    ] {
        user.click(&format!("Node {node}"));
        user.settle();
        user.hover(user.at("Land view") + vec2(60.0, 0.0));
        let texts = user.texts();
        assert!(texts.iter().any(|text| text.starts_with("Legend") && text.ends_with(legend)), "{node}: {texts:?}");
        let readout = texts.iter().find(|text| text.starts_with("east ")).unwrap();
        assert_eq!(!readout.contains("value"), is_land, "{node}: {readout}");
    }
}

#[test]
fn the_view_follows_the_selection_unless_it_is_pinned_and_wipes_between_before_and_after() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, RAMP);
    let (left, right) = (vec2(-40.0, 0.0), vec2(40.0, 0.0));
    user.key(Key::V);
    user.click("Node high");
    user.key(Key::C);
    assert_eq!([lift(&mut user, left), lift(&mut user, right)], [0.0, 100.0]);
    user.drag(user.at("Wipe"), user.at("Wipe") + right * 2.0);
    assert_eq!(lift(&mut user, right), 0.0);
    user.key(Key::C);

    user.key(Key::P);
    user.click("Node zero");
    user.fill("base", "7");
    assert_eq!(lift(&mut user, left), 107.0);
    user.key(Key::P);

    // Another output lies on the land that it came from. Each sample drains the row to its east.
    user.click("Output wet.area");
    assert_eq!(lift(&mut user, left), 7.0);
    let centre = user.at("Land view");
    assert!(read_out(&mut user, centre + left, "value") > read_out(&mut user, centre + right, "value") + 100.0);
}

#[test]
fn the_camera_orbits_zooms_pans_and_flies_and_the_sun_moves() {
    let folder = folder();
    let mut user = User::with_nodes(&folder, RAMP);
    let (centre, aside) = (user.at("Land view"), user.at("Land view") + vec2(40.0, 0.0));
    let place = |user: &mut User, at| vec2(read_out(user, at, "east"), read_out(user, at, "north"));
    let across = |user: &mut User| place(user, aside) - place(user, centre);
    let (first, held) = (across(&mut user), place(&mut user, aside));
    user.scroll(aside, 200.0);
    assert!(across(&mut user).length() < 0.7 * first.length() && (place(&mut user, aside) - held).length() < 5.0);

    let start = place(&mut user, centre);
    user.carry(centre, aside, PointerButton::Middle);
    user.button(aside, PointerButton::Middle, false);
    assert!(place(&mut user, centre).x < start.x - 20.0);

    let wide = across(&mut user).length();
    user.button(centre, PointerButton::Secondary, true);
    user.hold(Key::W, Modifiers::NONE, true);
    user.steps(6);
    user.hold(Key::W, Modifiers::NONE, false);
    user.button(centre, PointerButton::Secondary, false);
    assert!(across(&mut user).length() < 0.8 * wide);

    user.key(Key::F);
    user.drag(centre, centre + vec2(200.0, 0.0));
    assert!(first.x > 0.0 && across(&mut user).y < -across(&mut user).x.abs());

    user.key(Key::V);
    let brightness = [-15.0, 15.0].map(|east| {
        user.drag(user.at("Sun"), user.at("Sun") + vec2(east, 0.0));
        let picture = user.picture("Land view");
        (0..20).map(|x| picture.brightness(picture.width / 2 + x, 100)).sum::<i32>()
    });
    assert!(brightness[0] > brightness[1] + 400, "the ramp faces west: {brightness:?}");
}

#[test]
fn an_error_stops_only_what_depends_on_it() {
    let folder = folder();
    write(&folder, "bad.png", "not a picture");
    let more = r#""file": (kind: "import", params: {"path": "bad.png"}),
        "after": (kind: "export", inputs: {"field": "file"}, params: {"path": "f.png"}),"#;
    let mut user = User::with_nodes(&folder, &format!("{CHAIN}{more}"));
    user.expect("2 to fix");
    user.click("Node after");
    user.expect("Waiting for node \"file\"");
    user.click("Node soft");
    user.settle();
    let centre = user.at("Land view");
    assert!(read_out(&mut user, centre, "height") > 0.0);
    // Only a node that ran has a thumbnail, where the others have a dark square.
    let [soft, after] = ["Node soft", "Node after"]
        .map(|name| user.picture(name))
        .map(|card| card.brightness(card.width / 2, card.width / 3));
    assert!(soft > 60 && after < 40, "{soft} {after}");
    user.control(Key::B);
    user.click("Build now");
    user.wait_until(|user| user.sees("Built in"));
    user.expect("\"after\" is left out");
    assert!(folder.path().join("out/h.r32").exists());
}

#[test]
fn frames_go_on_while_the_worker_runs_stale_work_is_cancelled_and_then_all_is_still() {
    let folder = folder();
    let slow = r#""slow": (kind: "thermal", inputs: {"height": "land"}, params: {"sweeps": 2, "angle": 5}),"#;
    write(&folder, "g.ron", graph_text(&format!("{RAMP}{slow}")).replace("resolution: 33", "resolution: 257"));
    let mut user = User::start(&folder, Some("g.ron"));
    user.click("Node slow");
    user.settle();
    user.fill("sweeps", "1000000");
    user.wait_until(|user| user.sees("Running slow") || user.sees("Ready"));
    let started = Instant::now();
    user.key(Key::B);
    assert_eq!(lift(&mut user, vec2(0.0, 0.0)), 0.0);
    assert!(started.elapsed() < Duration::from_secs(20));
    user.send(egui::Event::PointerGone);
    user.wait_until(|user| !user.is_restless());
    user.steps(5);
    assert!(!user.is_restless());
}

#[test]
fn imports_and_shaders_are_read_again_when_they_change() {
    let folder = folder();
    let level = |metres| Map::from_fn(9, 9, |_, _| metres);
    let shader = |factor: &str| {
        write(&folder, "k.wgsl", format!("fn node(at: vec2i) -> f32 {{ return in_height(at) * {factor}; }}"))
    };
    let ports = r#"[(name: "height", type: "height")]"#;
    let manifest = write(
        &folder,
        "k.ron",
        format!(r#"Kind(version: 1, name: "k", shader: "k.wgsl", inputs: {ports}, outputs: {ports})"#),
    );
    shader("2.0");
    level(10.0).import(&folder, "my map");
    let mut user = User::with_nodes(&folder, "");
    user.drop_file(&folder.path().join("my map.r32"));
    user.drop_file(&manifest);
    user.key(Key::L);
    user.wire("Output my_map.height", "Input k.height");
    assert_mentions(&user.saved(), &[r#""path": "my map.r32""#, r#"kind: "k.ron""#]);
    user.settle();
    user.hover(user.at("Land view"));
    user.wait_until(|user| user.sees("height 20.0 m"));
    level(15.0).import(&folder, "my map");
    user.wait_until(|user| user.sees("height 30.0 m"));
    shader("oops");
    user.wait_until(|user| user.sees("k.wgsl:1"));
    shader("3.0");
    user.wait_until(|user| user.sees("height 45.0 m"));
}

#[test]
fn a_region_is_shown_at_the_builds_resolution_and_a_world_can_wrap() {
    let folder = folder();
    // It is 0 on every sample of the preview, and rises to the east between them.
    let ripples = r#""land": (kind: "formula", params: {"type": "height", "expression": "f32(fract(x / 16.0) > 0.0) * 0.1 * x"}),"#;
    write(
        &folder,
        "g.ron",
        graph_text(ripples).replace("(1000, 1000), resolution: 33", "(4096, 4096), resolution: 16385"),
    );
    let mut user = User::start(&folder, Some("g.ron"));
    ["2D", "Preview size", "257"].into_iter().for_each(|label| user.click(label));
    user.settle();
    let (place, near) = (user.at("Land view") + vec2(80.0, -40.0), user.at("Land view") + vec2(20.0, 0.0));
    let chosen = ["east", "north", "height"].map(|name| read_out(&mut user, place, name));
    assert!(chosen[0] > 300.0 && chosen[2] == 0.0);
    user.click("Region");
    user.click_with(place, PointerButton::Primary);
    user.settle();
    let [east, north, height] = ["east", "north", "height"].map(|name| read_out(&mut user, near, name));
    assert!(
        (east - chosen[0]).abs() < 8.0 && (north - chosen[1]).abs() < 2.0 && (height - 0.1 * east).abs() < 0.2,
        "{east} {north} {height}"
    );
    user.click("Region");
    user.settle();
    assert_eq!(read_out(&mut user, place, "height"), 0.0);

    user.click("World");
    user.click("wrap");
    user.click("east to west");
    assert_mentions(&user.saved(), &[r#"wrap: "east_west""#]);
}

#[test]
fn a_walk_gets_the_builds_finest_level_and_moves_at_a_persons_pace() {
    let folder = folder();
    // Only the build's own level has the 5 m.
    let land = r#""land": (kind: "formula", params: {"type": "height", "expression": "0.01 * y + 5.0 * f32(cell_size() < 0.3)"}),"#;
    write(
        &folder,
        "g.ron",
        graph_text(land).replace("(1000, 1000), resolution: 33", "(4096, 4096), resolution: 16385"),
    );
    let mut user = User::start(&folder, Some("g.ron"));
    user.click("Node land");
    user.hover(user.at("Land view"));
    user.key(Key::T);
    user.wait_until(|user| user.sees("cell 0.25 m"));
    let centre = user.at("Land view");
    let [north, height] = ["north", "height"].map(|name| read_out(&mut user, centre, name));
    assert!((height - 0.01 * north - 5.0).abs() < 0.1, "{north} {height}");

    user.hold(Key::W, Modifiers::NONE, true);
    user.steps(20);
    user.hold(Key::W, Modifiers::NONE, false);
    let metres = read_out(&mut user, centre, "north") - north;
    assert!((6.0..13.0).contains(&metres) && !user.sees("sea level"), "{metres}");
    user.key(Key::Escape);
    user.settle();
    assert!(!user.sees("to walk"));
}
