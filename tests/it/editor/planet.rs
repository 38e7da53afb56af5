//! A flight from orbit to the ground.

use egui::{Key, Modifiers, PointerButton, Vec2};

use super::driver::*;
use crate::support::*;

/// The number and the unit that follow `word` in the view's readout.
fn readout(user: &User, word: &str) -> (f64, String) {
    let line = user.texts().into_iter().find(|text| text.contains("altitude ")).unwrap();
    let mut words = line.split_once(word).unwrap().1.split_whitespace();
    (words.next().unwrap().trim_end_matches('°').parse().unwrap(), words.next().unwrap().to_owned())
}

#[test]
fn a_world_becomes_a_planet_and_the_camera_lands_on_it_flies_and_cuts_a_region_out() {
    let folder = folder();
    let mut user = User::with_nodes(
        &folder,
        r#""land": (kind: "noise", params: {"height": 4000, "wavelength": 900000, "octaves": 3}),"#,
    );
    // Every frame draws the whole planet again while new tiles arrive.
    user.least_pause = std::time::Duration::from_secs(1);
    user.key(Key::W);
    user.click("shape");
    user.click("planet");
    user.settle();
    assert_eq!(readout(&user, "altitude"), (10_831.0, "km".to_owned()));
    let orbit = user.picture("Land view");
    assert!(
        orbit.brightness(orbit.width / 2, orbit.pixels.len() / orbit.width / 2) > 40
            && orbit.brightness(orbit.width / 5, 100) < 5
    );

    // Each turn of the wheel takes the same share of the way, and the last stops short of the ground.
    let (centre, mut altitudes) = (user.at("Land view"), Vec::new());
    for _ in 0..2 {
        user.scroll(centre, 400.0);
        altitudes.push(readout(&user, "altitude").0);
    }
    assert!((altitudes[0] / 10_831.0 / (altitudes[1] / altitudes[0]) - 1.0).abs() < 0.05, "{altitudes:?}");
    user.scroll(centre, 4000.0);
    user.settle();
    user.scroll(centre, 4000.0);
    user.settle();
    assert_eq!(readout(&user, "altitude"), (1.0, "m".to_owned()));

    let start = readout(&user, "").0;
    user.carry(centre, centre + Vec2::new(0.0, -20.0), PointerButton::Secondary);
    user.hold(Key::W, Modifiers::NONE, true);
    user.steps(20);
    user.hold(Key::W, Modifiers::NONE, false);
    user.button(centre, PointerButton::Secondary, false);
    let metres = (readout(&user, "").0 - start) * 111e3;
    assert!((1.0..10.0).contains(&metres), "{metres}");

    user.click("Cut out");
    let saved = user.saved();
    assert_mentions(&saved, &["shape: Planet(radius: 6371000"]);
    assert_mentions(
        node(&saved, "export_region"),
        &[r#""field": "land""#, r#""latitude": 20.0000"#, r#""size": (1000, 1000)"#],
    );
}
