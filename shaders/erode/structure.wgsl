// The beds of the rock that `erode` cuts.

#import beds

// The default of `strata`, so that the same settings give the same beds in both nodes.
const BED_UNEVENNESS = 0.7;

fn rock_beds() -> Beds {
    return Beds(
        2.0 * params.bed_thickness, BED_UNEVENNESS, cuesta_compass(params.dip_direction), tan(radians(params.dip)),
        params.folding, params.fold_size, params.seed,
    );
}
