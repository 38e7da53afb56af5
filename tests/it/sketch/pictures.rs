//! Reading pictures: photos of paper, painted greys, fine lines, large SVGs and file formats.

use super::*;

/// A photo of the sheet lying askew on a table, with a shadow across both. `table` maps a random number to a colour.
fn on_table(sheet: &RgbImage, seed: u32, table: impl Fn(f32) -> [f32; 3]) -> RgbImage {
    let (turn, lean) = (Vec2::from_angle(0.5 * random(seed, 0) - 0.25), 0.3 * random(seed, 1) - 0.15);
    RgbImage::from_fn(700, 600, |x, y| {
        let seen = turn.rotate(vec2(x as f32 - 350.0, y as f32 - 300.0) / 400.0);
        let place = seen / (1.0 + lean * seen.y) + 0.5;
        let color = match (place - 0.5).abs().max_element() < 0.5 {
            true => image::imageops::sample_bilinear(sheet, place.x, place.y)
                .unwrap()
                .0
                .map(|value| 0.92 * f32::from(value)),
            false => table(random(seed, y / 3 * 700 + x / 3)),
        };
        let light = 1.0 - 0.2 * ((x + y / 3) as f32 / 20.0 - 27.0).clamp(0.0, 1.0);
        Rgb(color.map(|value| (value * light) as u8))
    })
}

#[test]
fn paper_on_a_table_reads_like_the_paper_alone() {
    let folder = folder();
    let sheet = inked(&hill(), 400, 2.5);
    let land = |picture: &RgbImage| {
        evaluate(&world(sketch(&saved(&folder, "p.png", picture), "contours").param("fit", "stretch")), "it")
    };
    let alone = land(&sheet);
    let tables: [fn(f32) -> [f32; 3]; 3] = [
        |speck| [20.0 + 180.0 * speck; 3],
        |speck| [if speck < 0.3 { 90.0 } else { 225.0 }; 3],
        |grain| [225.0, 180.0, 120.0].map(|wood| wood + 20.0 * grain),
    ];
    for (table, seed) in sweep(3, tables.into_iter().zip(1..)) {
        let apart = difference(&alone, &land(&on_table(&sheet, seed, table)));
        assert!(apart < 0.025, "table {seed}: {apart}");
    }
}

#[test]
fn a_frame_a_large_shape_or_a_shadow_is_not_taken_for_the_edge_of_the_paper() {
    let folder = folder();
    let stroke = ([208, 32, 32], vec![vec2(0.4, 0.45), vec2(0.6, 0.55)]);
    let tinted = |lines: &[Line], tint: &dyn Fn(Vec2) -> [f32; 3]| {
        let paper = inked(lines, 400, 3.0);
        RgbImage::from_fn(400, 400, |x, y| {
            let tint = tint(vec2(x as f32, y as f32) / 400.0);
            Rgb([0, 1, 2].map(|channel| (f32::from(paper[(x, y)][channel]) * tint[channel]) as u8))
        })
    };
    let is_outside = |at: Vec2| (at - 0.5).abs().max_element() > 0.3;
    let thick: Vec<_> = (0..6).map(|line| frame(0.03 + 0.005 * line as f32)).chain([stroke.clone()]).collect();
    let cases = [
        ("strokes", inked(&thick, 400, 3.0)),
        (
            "strokes",
            tinted(&[frame(0.2), stroke.clone()], &|at| if is_outside(at) { [0.7, 0.85, 1.0] } else { [1.0; 3] }),
        ),
        ("strokes", tinted(&[stroke], &|at| [if at.x + 0.2 * at.y > 0.85 { 0.5 } else { 0.9 }; 3])),
        ("brightness", tinted(&[], &|at| [if is_outside(at) { 0.1 } else { 0.9 }; 3])),
    ];
    for (index, (mode, picture)) in sweep(4, cases.into_iter().enumerate()) {
        let node = sketch(&saved(&folder, "p.png", &picture), mode);
        let whole = node.clone().param("top_left", (0, 0)).param("top_right", (1, 0));
        let whole = whole.param("bottom_right", (1, 1)).param("bottom_left", (0, 1));
        assert!(evaluate(&world(node), "it").bits() == evaluate(&world(whole), "it").bits(), "case {index}");
    }
}

#[test]
fn contours_a_three_hundredth_of_the_sheet_apart_are_each_a_step() {
    let folder = folder();
    let circle =
        |radius: f32| black((0..=360).map(|step| 0.5 + Vec2::from_angle((step % 360) as f32 / 360.0 * TAU) * radius));
    // Thirty close lines, and ten far apart within them.
    let radii = (0..30).map(|line| 0.45 - line as f32 / 300.0).chain((0..10).map(|line| 0.32 - 0.03 * line as f32));
    let picture = inked(&radii.map(circle).collect::<Vec<_>>(), 1800, 1.3);
    let land = evaluate(&world(sketch(&saved(&folder, "fine.png", &picture), "contours").param("roughness", 0)), "it");
    for (radius, level) in [(0.4, 16.0), (0.29, 32.0), (0.11, 38.0)] {
        for point in ring(Vec2::splat(0.5), radius) {
            let found = at(&land, point) / 1200.0 * 40.5;
            assert!((found - level).abs() < 1.2, "{found} steps for {level} at {point}");
        }
    }
}

#[test]
fn an_svg_of_ten_thousand_paths_is_read() {
    let folder = folder();
    // Short ridges cover the west and short rivers a strip in the east, with nothing between.
    let dash = |index: u32| {
        let is_river = index.is_multiple_of(10);
        let start = vec2(0.02 + 0.45 * random(1, index), 0.02 + 0.96 * random(2, index));
        let start = if is_river { vec2(0.85 + 0.2 * start.x, start.y) } else { start };
        let color = if is_river { [32, 72, 224] } else { [208, 32, 32] };
        (color, vec![start, start + 0.015 * Vec2::from_angle(TAU * random(3, index))])
    };
    let lines: Vec<_> = (0..10_000).map(dash).collect();
    let graph = world(sketch(&write(&folder, "many.svg", svg(&lines, 0.001)), "strokes").param("gap", 0));
    let [land, ridges, rivers] = ["it", "it.ridges", "it.rivers"].map(|output| evaluate(&graph, output));
    for (color, points) in &lines {
        let mask = if color[0] > 100 { &ridges } else { &rivers };
        assert!(at(mask, points[0].midpoint(points[1])) > 0.5, "{}", points[0]);
    }
    assert!((0..=256).all(|y| ridges.at(166, y) == 0.0 && rivers.at(166, y) == 0.0));
    assert!((20..236).all(|y| land.at(64, y) > 400.0) && land.max() <= 1200.0);
}

#[test]
fn contours_exported_segment_by_segment_read_like_whole_ones() {
    let folder = folder();
    let zigzag = |level: u32| {
        let radius = |step: u32| 0.03 + 0.04 * level as f32 + 0.001 * (step % 2) as f32;
        black((0..=1000).map(|step| 0.5 + radius(step) * Vec2::from_angle(TAU * (step % 1000) as f32 / 1000.0)))
    };
    let whole: Vec<_> = (0..11).map(zigzag).collect();
    let segments: Vec<_> = whole.iter().flat_map(|line| line.1.windows(2)).map(|ends| black(ends.to_vec())).collect();
    let [whole, segments] = [("whole.svg", whole), ("segments.svg", segments)]
        .map(|(name, lines)| evaluate(&world(sketch(&write(&folder, name, svg(&lines, 0.001)), "contours")), "it"));
    assert!(whole.max() > 1000.0 && difference(&whole, &segments) < 5.0);
}

#[test]
fn bmp_and_webp_give_the_same_land_as_png() {
    let folder = folder();
    let picture = inked(&hill(), 300, 2.0);
    let [png, bmp, webp] = ["h.png", "h.bmp", "h.webp"]
        .map(|name| evaluate(&world(sketch(&saved(&folder, name, &picture), "contours")), "it"));
    assert!(png.max() > 1000.0 && png.bits() == bmp.bits() && png.bits() == webp.bits());
}

#[test]
fn a_phone_photo_reads_like_the_clean_drawing() {
    let folder = folder();
    for (lines, mode) in sweep(2, [(island(), "strokes"), (hill(), "contours")]) {
        let [clean, photographed] = [sketch(&clean(&folder, &lines, 800), mode), photo(&folder, &lines, mode)]
            .map(|node| evaluate(&world(node), "it"));
        assert!(difference(&clean, &photographed) < 0.015, "{mode}: {}", difference(&clean, &photographed));
    }
    // Shading, under a lamp to one side.
    let shade = |at: Vec2| 1.0 - 0.6 * (-(at.distance(vec2(0.6, 0.4)) / 0.12).powi(2)).exp();
    let paper = |at: Vec2| {
        [240.0 * shade(at) * (1.0 - 0.4 * at.x * at.x - 0.15 * at.y)
            + ((at.dot(vec2(12_989.8, 78_233.0)).sin() * 43_758.5).fract()) * 5.0; 3]
    };
    drawn(&[], 900, |place| place, |_| 0.0, paper).save(folder.path().join("shaded.jpg")).unwrap();
    let land = evaluate(
        &world(sketch(&folder.path().join("shaded.jpg"), "brightness").param("invert", true).param("roughness", 0)),
        "it",
    );
    let meant = Map::from_fn(257, 257, |x, y| 1200.0 * (1.0 - shade(vec2(x as f32, y as f32) / 256.0)));
    assert!(difference(&meant, &land) < 0.03, "{}", difference(&meant, &land));
}

#[test]
fn painted_greys_have_no_terraces_and_the_base_shows_where_they_are_transparent() {
    let folder = folder();
    // Thirty greys from west to east, on the northern third.
    let picture = image::RgbaImage::from_fn(600, 600, |x, y| {
        image::Rgba([100 + (x / 20) as u8, 100 + (x / 20) as u8, 100 + (x / 20) as u8, u8::from(y < 200) * 255])
    });
    picture.save(folder.path().join("p.png")).unwrap();
    let mut graph =
        world(sketch(&folder.path().join("p.png"), "brightness").param("roughness", 0).input("base", "hills"));
    let [land, hills] = ["it", "hills"].map(|output| evaluate(graph.add("hills", Node::new("noise")), output));
    let slope = 30.0 / 255.0 * 1200.0 / 256.0;
    assert!((30..226).all(|x| ((land.at(x + 1, 30) - land.at(x, 30)) / slope - 1.0).abs() < 0.15));
    assert!((land.at(128, 30) - 114.5 / 255.0 * 1200.0).abs() < 3.0);
    assert!((0..257).all(|x| land.at(x, 230).to_bits() == hills.at(x, 230).to_bits()));
}

#[test]
fn a_blank_or_unreadable_sketch_says_what_was_looked_for() {
    let folder = folder();
    let (blank, text) = (clean(&folder, &[], 300), write(&folder, "t.png", "no picture"));
    let speckles = |side: u32| {
        let picture = RgbImage::from_fn(side, side, |x, y| Rgb([(255.0 * random(1, y * side + x)) as u8; 3]));
        saved(&folder, &format!("speckles{side}.png"), &picture)
    };
    let cut = write(&folder, "cut.png", &std::fs::read(&blank).unwrap()[..90]);
    let mut cases = vec![
        (sketch(&blank, "strokes"), "pencil lines and for the legend's colours"),
        (sketch(&blank, "brightness"), "painted greys"),
        (sketch(&text, "strokes"), "not a PNG, JPEG, BMP, WebP or SVG"),
        (sketch(&speckles(300), "contours"), "too many lines to be a drawing"),
        (sketch(&saved(&folder, "black.png", &RgbImage::new(8, 8)), "map"), "a coast, peaks and rivers"),
        (sketch(&cut, "strokes"), "cannot be read"),
        (sketch(&blank, "strokes").param("top_left", (1, 1)), "convex"),
        (
            Node::new("curves")
                .param("curves", list(r#"[{"points": [(0, 0)]}, {"role": "rigde", "points": [(0, 0)]}]"#)),
            "curve 2: unknown role",
        ),
    ];
    // Each of these is traced in full before it is refused, which takes seconds.
    if is_full_run() {
        let fine_speckles = speckles(900);
        cases.extend([
            (sketch(&blank, "contours"), "lines that close"),
            (sketch(&blank, "map"), "a coast, peaks and rivers"),
            (photo(&folder, &[], "strokes"), "no strokes were found"),
            (sketch(&fine_speckles, "contours"), "too many lines to be a drawing"),
            (sketch(&fine_speckles, "map"), "too many lines to be a drawing"),
        ]);
    }
    for (node, message) in cases {
        assert_mentions(
            &with_engine(|engine| engine.evaluate(&world(node), "it")).unwrap_err().to_string(),
            &["node \"it\"", message],
        );
    }
}
