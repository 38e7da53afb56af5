//! Choosing the layout of a raw file from thumbnails.

use std::collections::HashSet;

use egui::Key;

use super::driver::{User, node};
use crate::support::*;

#[test]
fn an_unclear_raw_file_shows_its_candidates_and_a_click_chooses_one() {
    let folder = folder();
    // Heights below 256 in big-endian are also 8 bits that were widened to little-endian.
    let land = Map::from_fn(60, 40, |x, y| 120.0 + 60.0 * (x as f32 / 7.0).sin() + 50.0 * (y as f32 / 6.0).cos());
    write(&folder, "a.raw", land.values.iter().flat_map(|level| (*level as u16).to_be_bytes()).collect::<Vec<_>>());
    let mut user = User::with_nodes(&folder, r#""file": (kind: "import", params: {"path": "a.raw"}),"#);
    user.click("Node file");
    user.settle();
    let big = "60 × 40, 16-bit big-endian";
    user.expect("60 × 40, 16-bit little-endian");
    assert!(user.picture(big).pixels.iter().collect::<HashSet<_>>().len() > 300);

    user.click(big);
    user.settle();
    assert!(!user.sees(big) && !user.sees("no layout"), "{:?}", user.texts());
    user.expect("raw, 16-bit big-endian");
    assert_mentions(node(&user.saved(), "file"), &[r#""size": (60"#, r#""bits": 16"#, r#""byte_order": "big""#]);

    user.control(Key::Z);
    user.settle();
    user.expect(big);
}
