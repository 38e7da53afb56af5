//! The measures, on shapes whose answers can be worked out by hand.

use std::f32::consts::TAU;

use super::measures::*;
use crate::support::*;

#[test]
fn only_closed_hollows_deeper_than_a_centimetre_are_ponded() {
    let depth = |x: usize, y: usize| match (x, y) {
        (2..7, 2..6) => 3.0,
        (10..15, 2..6) => 0.005,
        // This trench is open to the border.
        (0..8, 12) => 3.0,
        _ => 0.0,
    };
    assert_eq!(ponded(&Map::from_fn(20, 20, |x, y| 10.0 - depth(x, y))), 20.0 / 400.0);
}

#[test]
fn ground_is_dead_flat_below_a_tenth_of_a_degree() {
    let diagonal_ramp = |degrees: f32| {
        Map::from_fn(20, 20, move |x, y| (x + y) as f32 * CELL_M * degrees.to_radians().tan() / 2f32.sqrt())
    };
    assert_eq!([0.09, 0.11].map(|degrees| flat_share(&diagonal_ramp(degrees), CELL_M.into())), [1.0, 0.0]);
    // The slope starts at column 5, so columns 0 to 4 are flat.
    assert_eq!(flat_share(&Map::from_fn(20, 20, |x, _| x.saturating_sub(5) as f32), CELL_M.into()), 0.25);
}

#[test]
fn concavity_is_the_exponent_that_a_river_was_built_with() {
    // One river runs east between steep walls. Three rows drain into it, so its catchment is three cells a column.
    let river = |exponent: f32| {
        let fall = |x: usize| 5.0 * (x as f32).powf(-exponent);
        let bed: Vec<f32> = (0..1370).map(|x| (x.max(1)..1370).map(fall).sum()).collect();
        Map::from_fn(1370, 5, |x, y| bed[x] + 100.0 * y.abs_diff(2) as f32)
    };
    for exponent in [0.0, 0.3, 0.6] {
        let found = concavity(&river(exponent)).unwrap();
        assert!((found - f64::from(exponent)).abs() < 0.01, "{found} for {exponent}");
    }
    // A dam makes a lake, whose level surface is left out, and whose water still reaches the river below.
    let mut dammed = river(0.3);
    (0..5).for_each(|y| dammed.values[y * 1370 + 300] += 20.0);
    assert!(ponded(&dammed) > 0.0 && (concavity(&dammed).unwrap() - 0.3).abs() < 0.01);
    assert_eq!(concavity(&Map::from_fn(40, 40, |x, _| x as f32)), None);
}

#[test]
fn a_cone_has_no_grid_bias_and_pyramids_have_nearly_all() {
    let bias = |distance: fn(f32, f32) -> f32| {
        grid_bias(&[Map::from_fn(161, 161, |x, y| (70.0 - distance(x as f32 - 80.0, y as f32 - 80.0)).max(0.0))])
    };
    assert!(bias(f32::hypot) < 0.005, "{}", bias(f32::hypot));
    assert!(bias(|x, y| x.abs().max(y.abs())) > 0.85);
    // The faces of an octagon cancel in the fourth harmonic, so only the eighth finds them.
    assert!(bias(|x, y| x.abs().max(y.abs()).max((x.abs() + y.abs()) / 2f32.sqrt())) > 0.7);
}

#[test]
fn agreement_finds_an_offset_and_a_shift_of_the_detail() {
    // Waves 8 cells of the preview long and 2 m from trough to crest, shifted by a share of their length.
    let waves = |step: usize, shift: f32| {
        let side = 128 * step + 1;
        Map::from_fn(side, side, move |x, _| (TAU * (x as f32 / (8 * step) as f32 + shift)).cos())
    };
    let build = waves(2, 0.0);
    for shift in [0.0, 1.0 / 6.0, 0.25, 0.5] {
        let found = agreement(&waves(1, shift), &build);
        assert!((found.correlation - f64::from(TAU * shift).cos()).abs() < 0.02, "{shift}: {found:?}");
    }
    let raised = waves(1, 0.0).minus(&Map::from_fn(129, 129, |_, _| -0.5));
    let found = agreement(&raised, &build);
    assert!((found.rms_share - 0.25).abs() < 0.002 && found.correlation > 0.999, "{found:?}");
}
