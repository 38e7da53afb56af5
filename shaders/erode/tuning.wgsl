// The tuning of `erode`. `src/solvers/erode.rs` sets how many rounds, steps and sweeps each level runs.
//
// Terms used here:
//
//     depth            0 on the coarsest level, and one more each time the cell size halves. Depth 0 lays out the
//                      main valleys, 1 and 2 bend and branch them, and later ones add gullies of their own size.
//                      With `reshape` off, the first level has depth 3.
//     typical slope    the mean slope of the whole input, weighted by slope
//     typical drop     the typical slope times one cell
//     local slope      the input's slope, blurred over a few cells of the first level
//     guide            the guide map: 1 on a drawn ridge, -1 on a drawn river
//
// Slopes are rise over run. Lengths and catchments are in cells of the current level unless stated. A pair named
// `_RANGE` holds the edges of a smoothstep, and a pair named `_LIMITS` holds the bounds of a clamp.

// A value for each of the depths 0 to 3, and one for all later depths.
struct PerDepth { first: vec4f, later: f32 }

// ---- Measuring the input (survey.wgsl) ----

// An uplifted range is assumed to rise over this many cells, which gives it a slope before it exists.
const UPLIFT_FLANK_CELLS = 7.0;
// 2σ² of the Gaussian that blurs the local slope, so σ is 3 cells. Its taps reach 6 cells.
const LOCAL_SLOPE_BLUR = 18.0;
// The fraction of the typical slope that is added to the local slope, so that it is never 0 on plains.
const LOCAL_SLOPE_FLOOR = 0.05;

// ---- Starting from the coarser level (level.wgsl) ----

// How far noise warps the coarser result. The warp makes valleys wind and hides the grid.
const WARP_CELLS = PerDepth(vec4f(0.0, 1.0, 1.0, 0.6), 0.15);
// The wavelength of the warp.
const WARP_WAVELENGTH = PerDepth(vec4f(0.0, 16.0, 14.0, 10.0), 9.0);
// The amplitude of the warp's second octave, relative to the first.
const WARP_DETAIL_GAIN = 0.4;
// The wavelength of the warp's second octave, relative to the first.
const WARP_DETAIL_SCALE = 0.45;
// The warp fades out over this distance from the edge of the world or of a planet's face.
const WARP_EDGE_CELLS = 8.0;
// The warp fades out over this range of |guide|, so that drawn ridges and rivers stay in place.
const WARP_GUIDE_RANGE = vec2f(0.0, 0.8);
// The warp is scaled by this × (1 - `keep`), up to 1, so it weakens only where `keep` is above 0.5.
const WARP_KEEP_GAIN = 2.0;
// Near masked ground, the warp fades out where the height may change by less than this many typical drops.
const WARP_MASK_DROPS = 4.0;
// The gain of the unsharp mask that restores bare crests, which interpolation rounds off.
const CREST_SHARPENING = PerDepth(vec4f(0.0, 0.4, 0.7, 0.85), 0.62);
// The radius of the ring of six taps that the unsharp mask compares a crest with.
const CREST_RADIUS = 1.7;
// The ring is rotated by this many radians, so that no tap lies along the grid.
const CREST_RING_ANGLE = 0.3;
// Soil this many typical drops deep weakens the sharpening and the input's detail by a factor of e.
const CREST_SOIL_DROPS = 0.15;
// The fraction of the input's newly resolved detail that bare rock keeps. With `reshape` off, all ground keeps all.
const INPUT_DETAIL = 0.25;
// Next to masked ground, the height may change by this much per metre of distance, times the typical slope up to 1.
const MASK_SLOPE = 0.35;
// With `reshape` off, ground flatter than this fraction of the typical slope counts as water and is left alone.
const WATER_SLOPE = 1e-3;
// Land stays at least this many quanta above the sea.
const SHORE_QUANTA = 16;

// ---- Rock (level.wgsl) ----

// The wavelengths of the rock noise. Each is twice the last, so that neighbouring levels share octaves.
const ROCK_OCTAVE_CELLS = vec4f(4.0, 8.0, 16.0, 32.0);
// The amplitudes of those octaves. Rock varies most at the scale that the current level cuts.
const ROCK_OCTAVE_GAINS = vec4f(0.55, 0.45, 0.4, 0.3);
// The rock noise is scaled by this × `rock_variation`.
const ROCK_VARIATION_GAIN = 2.0;
// One unit of rock noise raises the logarithm of the erodibility by this much.
const ROCK_SOFTNESS_EFFECT = 0.3;
// One unit of rock noise lowers the logarithm of the steepest stable slope by this much.
const ROCK_SLOPE_EFFECT = 0.15;
// Soft rock stands this many degrees steeper than `talus_angle`.
const ROCK_EXTRA_DEGREES = 4.0;
// The limit of that sum, which keeps its tangent finite.
const MAX_SOFT_ROCK_DEGREES = 89.0;
// The steepest stable angle of rock with hardness 1.
const HARD_ROCK_DEGREES = 80.0;
// Soft rock also stands no steeper than this multiple of the local slope.
const ROCK_LOCAL_SLOPES = PerDepth(vec4f(1.5, 1.5, 1.6, 1.9), 2.3);
// With `reshape` off, rock stands at least this multiple of the input's own slope, because real ground is stable.
const ROCK_INPUT_SLOPES = 2.0;

// ---- Guidance from a sketch ----

// The guide changes the erodibility on depths below this, which are the ones that lay out the valleys.
const GUIDED_DEPTHS = 2u;
// A drawn ridge lowers the logarithm of the erodibility by this much.
const GUIDE_RIDGE_RESISTANCE = 2.5;
// A drawn river raises the logarithm of the erodibility by this much.
const GUIDE_RIVER_SOFTENING = 1.6;
// A drawn ridge raises the logarithm of the steepest stable slope by this much, so that it does not slide away.
const GUIDE_RIDGE_STEEPENING = 0.7;
// The bed of a drawn river loses this fraction of its rebound, so that no fan from the side can dam it.
const GUIDE_REBOUND_CUT = 0.6;
// The range of -guide over which that loss sets in.
const GUIDE_REBOUND_RANGE = vec2f(0.45, 0.9);
// In a drawn river, the resting slope of sediment falls by this fraction, so that the channel does not silt up.
const GUIDE_RESTING_CUT = 0.85;
// The range of -guide over which that fall sets in.
const GUIDE_RESTING_RANGE = vec2f(0.1, 1.0);

// ---- Rain and routing (common.wgsl, rivers.wgsl) ----

// Each border sample gets a stream from outside of relative size 1 / (this + a random number from 0 to 1). A smaller
// value makes the few largest streams larger.
const BORDER_STREAM_TAIL = 0.02;
// The catchment of a border stream of relative size 1.
const BORDER_STREAM_GAIN = 0.5;
// On small grids, that catchment is at most this much per sample along the shorter side.
const BORDER_STREAM_GAIN_PER_CELL = 0.03;
// On a planet, a pit within this many first-level typical drops of the lowest height is an outlet.
const PLANET_SINK_DROPS = 0.5;
// The border sinks as if the land went on beyond it, and reached the input's lowest height this far out.
const OUTLET_RUN_CELLS = 6.4;
// Damps that sinking: one step lowers an outlet by at most its excess slope × OUTLET_RUN_CELLS / this.
const OUTLET_DAMPING = 2.0;

// ---- River incision (rivers.wgsl) ----

// K × time of the stream power law for a whole level, at `strength` 1.
const EROSION_TIME = PerDepth(vec4f(2.8, 1.0, 0.5, 0.38), 0.4);
// From this depth on, `detail` also scales the erosion time.
const FIRST_DETAIL_DEPTH = 3u;
// From this depth on, large streams are damped and no valley floors are cut.
const FIRST_RILL_DEPTH = 4u;
// After depth 0, no stream counts as larger than this, so that each level cuts only at its own scale.
const MAX_CATCHMENT = 400.0;
// On the rill depths, erosion is divided by √(1 + this × catchment / MAX_CATCHMENT).
const LARGE_STREAM_DAMPING = 3.0;
// After depth 0, erosion fades out on ground flatter than this fraction of the local slope, so plains stay smooth.
const PLAIN_SLOPE = 0.6;
// The fraction of erosion that remains under deep soil.
const COVERED_EROSION = 0.2;
// Soil this many typical drops deep reduces the rest of the erosion by a factor of e.
const COVER_SOIL_DROPS = 0.055;
// The graded slope, below which rivers stop cutting, in local slopes at a catchment of one first-level cell.
const GRADE = 0.53;
// θ in graded slope ∝ catchment^-θ. The aim for the finished land is a concavity of 0.3 to 0.6.
const GRADE_CONCAVITY = 0.4;
// The graded slope halves this many times as `downcutting` goes from 0 to 1.
const GRADE_DOWNCUTTING_STOPS = 3.0;
// The graded slope halves this many times per rill depth. Otherwise upper slopes would get no rills of their own.
const GRADE_RELAXATION_STOPS = 0.25;
// Bounds the ratio of the true slope to the slope towards the receiver.
const SLOPE_CORRECTION_LIMITS = vec2f(0.5, 2.0);
// An implicit step looks this far downstream, which limits how fast a waterfall can retreat.
const DOWNSTREAM_CELLS = 8;
// The step stops looking earlier once the weight of the next sample falls below this.
const MIN_DOWNSTREAM_WEIGHT = 0.01;

// ---- Valley floors (rivers.wgsl, level.wgsl) ----

// Half the width of a valley floor, divided by the square root of its catchment.
const FLOOR_HALF_WIDTH = 0.06;
// The limit of that half-width. The search for a river covers only 5 × 5 samples.
const MAX_FLOOR_HALF_WIDTH = 2.3;
// A floor's edge fades over one cell, and the fade ends this far outside the half-width.
const FLOOR_EDGE_OFFSET = 0.2;
// The depth of gravel on the floor of a large river, in typical drops. It keeps the floor smooth on finer levels.
const GRAVEL_DROPS = 0.5;
// The catchment at which the gravel reaches its full depth.
const GRAVEL_CATCHMENT = 200.0;
// The gravel fades out over this range of slopes, in local slopes.
const GRAVEL_SLOPE_RANGE = vec2f(0.4, 0.8);
// The gravel is scaled by this × `sediment` × erodibility, up to 1.
const GRAVEL_SEDIMENT_GAIN = 2.0;

// ---- Rebound and uplift (rivers.wgsl) ----

// On depth 0, this × (1 - `keep`)² of the cut rock does not rebound. On later depths all of it does.
const REBOUND_LOSS = 0.4;
// Soil this many typical drops deep reduces the rebound that a sample accepts by a factor of e.
const REBOUND_SOIL_DROPS = 0.2;
// A sample accepts this × erodibility + hardness of its rebound, up to 1, so rebound fades out next to a mask.
const REBOUND_SOFTNESS_GAIN = 4.0;
// With `reshape` off, rebound fades out on ground flatter than this fraction of the typical slope.
const REBOUND_FLAT_SLOPE = 0.3;
// Uplifted ground is eroded this many times longer, so that it reaches a steady state.
const UPLIFT_TIME = 6.0;
// In the steady state, a range stands about this many times as high as the uplift during one unit of K × time.
const UPLIFT_RELIEF = 4.5;
// Scales the uplift rate.
const UPLIFT_GAIN = 2.0;

// ---- Sediment (common.wgsl, sediment.wgsl) ----

// The fraction of eroded ground that travels as sediment at `sediment` 0.5. It grows as the square of `sediment`.
const SEDIMENT_YIELD = PerDepth(vec4f(0.06, 0.12, 0.3, 0.5), 0.5);
// `sediment_angle` applies in full where the typical slope is at least this. Gentler worlds scale it down.
const RESTING_FULL_SLOPE = 0.55;
// Sediment rests at `sediment_angle` under this discharge per unit of width, in first-level cells.
const RESTING_DISCHARGE = 6.4;
// θ in resting slope ∝ discharge^-θ.
const RESTING_CONCAVITY = 0.6;
// Bounds the resting slope, as multiples of the slope of `sediment_angle`.
const RESTING_LIMITS = vec2f(0.035, 2.4);
// The fraction of the difference from the resting slope that one sweep deposits or picks up.
const EXCHANGE_RATE = 0.15;
// The fraction of a pit's depth that one sweep fills in addition.
const PIT_FILL_RATE = 0.7;

// ---- Creep and talus (sediment.wgsl, level.wgsl) ----

// The fraction of the drop to a neighbour that rock creeps down in one sweep.
const ROCK_CREEP = PerDepth(vec4f(0.01, 0.003, 0.002, 0.002), 0.002);
// Replaces ROCK_CREEP when `reshape` is off.
const DETAIL_ROCK_CREEP = 0.005;
// The fraction of the drop to a neighbour that soil creeps down in one sweep.
const SOIL_CREEP = 0.03;
// The creep on the first level at `rounding` 1. It grows fourfold with each level, up to MAX_CREEP.
const ROUNDING_CREEP = 0.03;
// Soil counts towards the `talus` output over this range of slopes, as fractions of the slope of `talus_angle`.
const TALUS_SLOPE_RANGE = vec2f(0.4, 0.7);
