// The tuning of `erode`. `src/solvers/erode/level.rs` sets how many rounds and sweeps each level runs.
//
// Terms used here:
//
//     depth            0 on the coarsest level, and one more each time the cell size halves. With `reshape` off, the
//                      first level has depth 3. A vec4f with no other meaning holds a value for depths 0, 1, 2 and
//                      all later ones.
//     typical slope    the mean slope of the whole input, weighted by slope
//     local slope      the slope of the land around a sample
//     drop             a slope times one cell
//     hillslopes       a length, in multiples of `hillslope`
//     stream size      a catchment, in squares of one hillslope
//     guide            the guide map: 1 on a drawn ridge, -1 on a drawn river
//
// Slopes are rise over run. Lengths and catchments are in cells of the current level unless stated. A pair named
// `_RANGE` holds the edges of a smoothstep, and a pair named `_LIMITS` holds the bounds of a clamp.

// ---- Sizes (common.wgsl) ----

// The typical slope of a world of mountains.
const MOUNTAIN_SLOPE = 0.55;
// A hillslope is at most this fraction of the world.
const MAX_HILLSLOPE_SHARE = 0.33;
// With `reshape` off, it is at most this many cells of the first level.
const DETAIL_HILLSLOPE_CELLS = 2.0;
// New valleys form at half strength on the level that has this many cells to a hillslope.
const ACTIVE_HILLSLOPE_CELLS = 10.0;
// After depth 3 they have only this fraction of their strength, so that a build stays close to its preview.
const LATE_ACTIVITY = 0.55;
// A world counts as small over this range of first-level cells to a hillslope.
const SMALL_WORLD_RANGE = vec2f(3.0, 8.0);
// Sediment this many typical drops deep weakens erosion by a factor of e.
const COVER_DROPS = 0.1;

// ---- Measuring the input (survey.wgsl) ----

// An uplifted range is assumed to rise over this many cells, which gives it a slope before it exists.
const UPLIFT_FLANK_CELLS = 9.0;
// 2σ² of the Gaussian that blurs the input's slope.
const STEEPNESS_BLUR = 13.0;
// A summit is the highest ground within this distance.
const SUMMIT_CELLS = 3;
// It also stands this many typical drops above the ground at that distance, on average.
const SUMMIT_PROMINENCE_DROPS = 0.15;

// ---- Starting from the coarser level (start.wgsl) ----

// How far noise warps the coarser landform, up to depth 3 and after it.
const WARP_CELLS = vec4f(0.0, 0.8, 0.7, 0.5);
const FINE_WARP_CELLS = 0.3;
const WARP_WAVELENGTH = 13.0;
// The amplitude of the warp's second octave, relative to the first.
const WARP_DETAIL_GAIN = 0.5;
// The warp weakens on levels with more cells than this to a hillslope, down to LEAST_WARP of its strength.
const WARP_HILLSLOPE_CELLS = 5.0;
const LEAST_WARP = 0.1;
// The warp fades out over this distance from the edge of the world or of a planet's face.
const WARP_EDGE_CELLS = 8.0;
// The warp fades out over this range of |guide|, so that drawn ridges and rivers stay in place.
const WARP_GUIDE_RANGE = vec2f(0.0, 0.8);
// On this many levels after the first, a spur starts at most this many of the first level's typical drops above the
// input. It is a spur as far as it stands above the ground this many of that level's cells away.
const SPUR_DEPTHS = 3u;
const SPUR_DROPS = 1.0;
const SPUR_CELLS = 3.0;
// From this |guide| up, a level starts no higher than the input.
const DRAWN_GUIDE = 0.3;
// Near masked ground, warping and sharpening fade out where the height may change by less than this many typical drops.
const WORKABLE_MASK_DROPS = 4.0;
// The radius of the ring of six taps that an unsharp mask compares a sample with.
const RING_CELLS = 1.6;
// The ring is rotated by this many radians, so that no tap lies along the grid.
const RING_ANGLE = 0.3;
// The gains of that mask on crests and in hollows. A negative gain smooths.
const CREST_SHARPENING = vec4f(0.4, 0.0, 0.0, 0.0);
const HOLLOW_SHARPENING = vec4f(0.4, -0.1, -0.3, -0.4);
// The radius in hillslopes over which creep rounds a crest, and what `rounding` 1 adds to it.
const CREST_RADIUS = 0.095;
const ROUNDED_CREST_RADIUS = 0.5;
// The first of those shrinks by this fraction over this range of the input's steepness, in talus slopes.
const STEEP_CREST_SHRINKING = 0.75;
const STEEP_CREST_RANGE = vec2f(0.7, 1.2);
// The fraction of the input's newly resolved detail that bare ground keeps.
const INPUT_DETAIL = 0.25;
// It keeps less on levels with more cells than this to a hillslope, down to LEAST_INPUT_DETAIL of that fraction.
const INPUT_DETAIL_CELLS = 4.0;
const LEAST_INPUT_DETAIL = 0.2;
// A neighbour stops counting as level over this range of typical slopes. Ground is a plain over this range of level
// neighbours, and then has this many typical drops of sediment.
const PLAIN_SLOPE_RANGE = vec2f(0.1, 0.3);
const PLAIN_NEIGHBOURS_RANGE = vec2f(3.0, 6.0);
const PLAIN_COVER_DROPS = 0.45;
// Next to masked ground, the height may change by this much per metre of distance, times the typical slope up to 1.
const MASK_SLOPE = 0.35;
// With `reshape` off, ground flatter than this fraction of the typical slope counts as water and is left alone.
const WATER_SLOPE = 1e-3;
// Land stays at least this many quanta above the sea.
const SHORE_QUANTA = 16;
// Except where it is breached, it stays this many typical drops above the sea.
const SHORE_DROPS = 0.02;

// ---- Rain and routing (routing.wgsl) ----

// Each border sample gets a stream from outside of relative size 1 / (this + a random number from 0 to 1). A smaller
// value makes the few largest streams larger.
const BORDER_STREAM_TAIL = 0.02;
// The catchment of a border stream of relative size 1.
const BORDER_STREAM_GAIN = 0.5;
// On small grids, that catchment is at most this much per sample along the shorter side.
const BORDER_STREAM_GAIN_PER_CELL = 0.03;
// On a planet, a pit within this many first-level typical drops of the lowest height is an outlet.
const PLANET_SINK_DROPS = 0.5;
// Water takes no way down that is gentler than this fraction of the steepest. A higher value gives straighter streams.
const RIVER_LEAST_FALL = 0.45;
const GULLY_LEAST_FALL = 0.5;
// The least slope of a river in a world of mountains. It falls where the first level's cells are larger than this many
// hillslopes, and by this factor with each level, because a finer river is longer.
const LEAST_RIVER_SLOPE = 0.011;
const STEEP_RIVER_HILLSLOPES = 1.6;
const LEAST_SLOPE_DECAY = 0.82;
// Rivers get gentler than that within this many breach units of sea level.
const SHORE_BREACH_UNITS = 2048;
// Debris fills a pocket in rock up to this many hillslopes deep, on a slope of 1.
const POCKET_HILLSLOPES = 0.35;

// ---- The steepness of slopes (slopes.wgsl, valleys.wgsl) ----

// The local slope is at most this multiple of the slope of the nearest samples, so that plains stay flat.
const PLAIN_SLOPE_GAIN = 3.0;
// On levels that form few valleys, the local slope is still blurred by this fraction, which keeps faces plane.
const LEAST_SLOPE_BLUR = 0.3;
// The local slope is at least this fraction of the slope of the nearest samples.
const STEEP_FACE_SHARE = 1.15;
// Walls are steeper than the local slope by this fraction. The land must fold into valleys to become that steep.
const WALL_GAIN = vec4f(0.45, 0.33, 0.22, 0.1);
// That gain is scaled by the ratio of the typical to the local slope, within these limits and to this power.
const GENTLE_GAIN_LIMITS = vec2f(0.5, 4.0);
const GENTLE_GAIN_POWER = 0.5;
// At `keep` 0, the first level's walls are instead this fraction of the local slope, so the land wears down.
const WORN_WALL = 0.65;
// How much of `detail` applies, and its power in the gain of the walls.
const DETAIL_SHARE = vec4f(0.0, 0.6, 1.0, 1.0);
const WALL_DETAIL_POWER = 1.5;
// Walls are no steeper than the greater of these multiples of the talus slope and of the input's steepness.
const MAX_WALL_TALUS_SLOPES = 1.4;
const MAX_WALL_INPUT_SLOPES = 1.15;
// The catchment at which a slope becomes a stream is the sum of an area in square hillslopes and one in cells.
const ONSET_HILLSLOPES = 0.4;
const ONSET_CELLS = vec4f(4.0, 18.0, 13.0, 7.0);
// θ in graded slope ∝ catchment^-θ. Holding the land takes back some of it, and leaves a concavity of 0.3 to 0.6.
const CONCAVITY = 0.48;
// A stream's graded slope halves this many times as `downcutting` goes from 0 to 1, and as `strength` doubles.
const DOWNCUTTING_STOPS = 2.0;
const STRENGTH_STOPS = 0.8;
// At `plateaus` 1, no slope gentler than this many typical slopes is cut.
const PLATEAU_WALL_SLOPES = 2.2;
// Streams ignore this fraction of that protection, in its logarithm.
const PLATEAU_STREAM_SHARE = 0.5;
// At `plateaus` 1, the noise on the land and the building up of river beds shrink by these fractions.
const PLATEAU_SMOOTHNESS = 0.85;
const PLATEAU_FILL_LOSS = 0.7;

// ---- The strength of the rock (slopes.wgsl, valleys.wgsl) ----

// The largest wavelength of the rock noise, and the amplitude of each finer octave relative to the one before.
const ROCK_CELLS = 32.0;
const ROCK_OCTAVE_GAIN = 1.22;
// What one unit of rock noise, a fault, hardness 1 and a hard bed each add to the logarithm of the wall's slope.
const ROCK_WALL_EFFECT = 0.14;
const FAULT_WALL_EFFECT = 0.7;
const HARD_WALL_EFFECT = 1.0;
const BED_WALL_EFFECT = 2.0;
// The steepest stable slope of rock with hardness 1.
const HARD_CLIFF_SLOPE = 5.7;
// The onset of streams varies in patches of this size, and by this much in its logarithm. Some faces so stay plain.
const ONSET_PATCH_CELLS = 32.0;
const ROCK_ONSET_EFFECT = 1.15;
// It also varies in patches of this many first-level cells, with this relative amplitude.
const FACE_PATCH_CELLS = 11.0;
const FACE_PATCH_GAIN = 0.7;
// The noise that seeds new valleys: its wavelength, and its height in local drops without and with `rock_variation`.
const SEED_CELLS = 6.0;
const LEAST_SEED_DROPS = 0.08;
const SEED_DROPS = 0.35;
// Each family of faults: its bearing from the dip, its spacing, its width as a range of noise, and its rarity.
const STRIKE_FAULTS = vec4f(90.0, 16.0, 0.22, -0.5);
const CROSS_FAULTS = vec4f(145.0, 22.0, 0.17, -0.1);
// Faults are this many times longer than they are far apart, and come and go in patches of this size.
const FAULT_STRETCH = 8.0;
const FAULT_PATCH_CELLS = 40.0;
// The depth in local drops of the groove that a fault starts with.
const FAULT_DROPS = 1.2;
// Hard beds differ in hardness by this fraction, so that only some of them form cliffs.
const BED_VARIETY = 0.75;
// Beds fade out over this range of pairs to a cell.
const BED_SPAN_RANGE = vec2f(0.3, 0.7);

// ---- Grading and holding (valleys.wgsl, hold.wgsl) ----

// The fraction of the way to the graded slope that one sweep moves a stream.
const PACE = 0.5;
// The fractions of that pace on a slope and under deep sediment.
const SLOPE_PACE = vec4f(0.1, 0.3, 0.5, 1.0);
const COVERED_PACE = 0.04;
// Slopes reach the full pace over this range of cells to a hillslope.
const PLANING_RANGE = vec2f(0.5, 3.0);
// The fraction of the pace at which ground rises.
const RISE_SHARE = vec4f(0.1, 0.6, 0.7, 0.7);
// Ground counts as a crest in full where it stands this many walls above its four neighbours together.
const CREST_WALLS = 0.3;
// Where crests are rounded, ground rises at this fraction of that.
const LEAST_CREST_RISE = 0.3;
// On depths below this, streams are also graded along their length, at this multiple of the pace.
const GRADED_RIVER_DEPTHS = 3u;
const RIVER_PACE_GAIN = 1.5;
// How far downstream that looks, on the first level and on later ones.
const FIRST_DOWNSTREAM_CELLS = 64;
const DOWNSTREAM_CELLS = 12;
// On steep ground it stops earlier, once the weight of the next sample falls below this.
const LEAST_WEIGHT = 0.02;
// It must then also be lower than the steepest fill could rise over this distance.
const FILL_SEARCH_CELLS = 16.0;
// A stream builds its bed up to this fraction of its graded slope, but to at most this many typical slopes.
const FILL_GRADE = 0.42;
const MAX_FILL_SLOPES = 0.2;
// That fraction falls on levels where streams start at a larger size than this.
const FILL_ONSET_SIZE = 12.0;
const FILL_ONSET_POWER = 0.7;
// In a small world it falls to this share, because all of its streams are short and would fill their valleys.
const SMALL_WORLD_FILL = 0.2;
const FILL_PACE = 0.85;
// On the first level, that starts in this round, once the outlets of hollows have been cut.
const FIRST_FILLING_ROUND = 3u;
// The catchment of a trunk river is the sum of an area in cells and one in square hillslopes.
const TRUNK_CELLS = vec4f(150.0, 200.0, 200.0, 200.0);
const TRUNK_HILLSLOPES = 2.0;
// A slope collapses at this pace where it exceeds the graded slope by this multiple of the wall.
const COLLAPSE_PACE = 0.7;
const COLLAPSE_WALLS = 0.6;
// Slopes that face along a diagonal count as steeper by this fraction. It cancels the grid's preference for them.
const DIAGONAL_GAIN = 0.032;
// The same for slopes that face between an axis and a diagonal.
const OBLIQUE_GAIN = 0.012;
// The fraction of the drop to each neighbour that creeps down in a sweep, and the further fraction on rounded crests.
const CREEP = vec4f(0.002, 0.006, 0.012, 0.02);
const CREST_CREEP = 0.12;
// Replaces CREEP on sediment.
const SEDIMENT_CREEP = 0.06;
// Sediment in a hollow is levelled at this pace, down to this fraction of the wall's slope.
const FLOOR_PACE = 0.4;
const FLOOR_WALLS = 0.15;
// The first level gives back only this fraction of its loss in each round, so that main valleys can deepen.
const FIRST_HOLD = 0.4;
// The fractions of its own loss that a sample gets back in each round at `keep` 1 and at `strength` 0.
const KEEP_PULL = 0.6;
const WEAK_PULL = 0.7;
// The same for hard rock, from this hardness up. Slowing its erosion is not enough, because there are many rounds.
const HARD_PULL = 0.9;
const HARD_PULL_HARDNESS = 0.7;
// An uplifted border sinks as if the land reached the input's lowest height this far out.
const OUTLET_RUN_CELLS = 6.4;
// The noise that is left on graded slopes: its wavelength, and the amplitude of its second octave.
const ROUGH_CELLS = 5.0;
const ROUGH_GAIN = 0.75;
// Its height in local drops at `rock_variation` 1, and what `crags` 1 adds over this range of talus slopes.
const ROUGH_DROPS = 0.06;
const ROUGH_CRAG_DROPS = 0.2;
const ROUGH_SLOPE_RANGE = vec2f(0.65, 1.4);

// ---- Guidance from a sketch ----

// The guide steers depths below this, which are the ones that lay out the valleys.
const GUIDED_DEPTHS = 2u;
// A drawn ridge raises the logarithm of the wall's slope by this much.
const GUIDE_RIDGE_STEEPENING = 0.7;
// It also gets back this fraction of its own loss in each round.
const GUIDE_RIDGE_PULL = 0.6;
// The range of -guide over which ground counts as a drawn river.
const GUIDE_RIVER_RANGE = vec2f(0.3, 0.9);
// A drawn river's graded slope halves this many times.
const GUIDE_RIVER_STOPS = 1.0;
// In a drawn river, the resting slope of sediment falls by this fraction, so that the channel does not silt up.
const GUIDE_RESTING_CUT = 0.85;

// ---- Sediment (sediment.wgsl) ----

// The fraction of eroded ground that travels as sediment at `sediment` 0.5. It grows as the square of `sediment`.
const SEDIMENT_YIELD = vec4f(0.03, 0.08, 0.1, 0.0);
// Sediment starts to settle at this multiple of the catchment at which a slope becomes a stream.
const SEDIMENT_ONSETS = 0.3;
// Sediment rests at `sediment_angle` under this discharge per unit of width, in hillslopes.
const RESTING_DISCHARGE = 10.0;
// θ in resting slope ∝ discharge^-θ.
const RESTING_CONCAVITY = 0.6;
// Bounds the resting slope, as multiples of the slope of `sediment_angle`.
const RESTING_LIMITS = vec2f(0.1, 2.4);
// The fraction of the difference from the resting slope that one sweep deposits.
const EXCHANGE_RATE = 0.15;
// The fraction of a pit's depth that one sweep fills in addition.
const PIT_FILL_RATE = 0.7;
// Rivers level their own floors over this range of half-widths, in hillslopes. They do so at this pace, and leave this
// slope across the floor and gravel this many typical drops deep.
const WIDE_FLOOR_RANGE = vec2f(0.38, 0.68);
const PLANING_PACE = 0.45;
const WIDE_FLOOR_SLOPE = 0.03;
const GRAVEL_DROPS = 0.3;
// Only depths below this do so, or a build's floors would differ from its preview's.
const PLANING_DEPTHS = 4u;

// ---- Summits (summits.wgsl) ----

// A peak is the highest ground within this distance.
const PEAK_CELLS = 4;
// A summit may differ from the input's by this fraction of its height above the lowest ground.
const SUMMIT_TOLERANCE = 0.005;
// A finer input's summit may lie this fraction of that height below the first level's.
const SUMMIT_SEARCH = 0.07;
// Its weight among its neighbours halves this many times over that range.
const SUMMIT_RANK_STOPS = 2.5;
// A lift is at most this many local slopes times the radius of the ground that it moves.
const MAX_LIFT_SLOPE = vec4f(1.0, 0.7, 0.45, 0.36);
// A summit is not lifted so far that the ground around it falls more steeply than this on average, unless it would
// then lose more than this fraction of its height.
const PEAK_SLOPE = 0.68;
const SUMMIT_SHORTFALL = 0.02;
// Within this distance of a summit, the first level leaves no steeper fall from it than that slope, or than this many
// times the input's.
const SHOULDER_CELLS = 8;
const SHOULDER_STEEPENING = 1.2;
// A summit's lift fades in over this range of its blurred weight, which starts where the brush is cut off.
const SUMMIT_WEIGHT_RANGE = vec2f(0.05, 1.1);
// It also fades in over this range of a sample's height, as a fraction of the summit's.
const SUMMIT_HEIGHT_RANGE = vec2f(0.45, 0.98);
// After the first level, that fade takes at most this fraction of the summit's height from the lift.
const MAX_STRETCH = 0.04;
// A lift allows for this multiple of its own weight, because other summits nearby add theirs.
const NEIGHBOUR_WEIGHT = 1.15;
// A crest that stands above the input nearby is lowered by at most this many local drops of the first level.
const CREST_LIMIT_DROPS = 1.0;

// ---- Crests and gullies (gullies.wgsl) ----

// A crest rises at this pace where it stands this many local drops above its four neighbours together.
const FINE_CREST_PACE = 0.5;
const FINE_CREST_WALLS = 0.5;
// Water runs off over this range of the sum of: noise in patches of this size, the exposure above 1, and the logarithm
// of `detail`, less `rounding`. The gains weigh those terms.
const RUNOFF_RANGE = vec2f(0.0, 1.4);
const RUNOFF_PATCH_CELLS = 64.0;
const RUNOFF_PATCH_GAIN = 0.7;
const RUNOFF_EXPOSURE_GAIN = 2.5;
const RUNOFF_ROUNDING_LOSS = 3.0;
// It also needs a slope in this range, in talus slopes.
const RUNOFF_SLOPE_RANGE = vec2f(0.25, 0.7);
// A gully reaches its full depth over this range of the base-2 logarithm of its catchment.
const GULLY_STOPS_RANGE = vec2f(3.3, 7.2);
// The depth that each level adds, in drops, and the fraction of it that a neighbouring sample gets.
const GULLY_DROPS = 0.36;
const GULLY_SIDE_SHARE = 0.27;

// ---- Streams and valley floors (network.wgsl) ----

// Streams start at the first of these sizes, and have a full channel at the second.
const LEAST_STREAM_SIZE = 0.2;
const FULL_STREAM_SIZE = 1.5;
// The widths and depths below are those of a stream of this size.
const RIVER_SIZE = 100.0;
// Half the width of a floor in hillslopes at `sediment` 0.5, and c in width ∝ catchment^c.
const FLOOR_HALF_WIDTH = 0.27;
const FLOOR_WIDTH_POWER = 0.35;
// Floors appear over this range of sizes.
const FLOOR_SIZE_RANGE = vec2f(2.0, 14.0);
// A floor is half as wide where its river is this many local slopes steep.
const GORGE_SLOPES = 0.18;
// The limits of a floor's half-width. A narrower one counts as none.
const LEAST_FLOOR_CELLS = 0.02;
const MAX_FLOOR_CELLS = 6.0;
// The rock under a river is lowered by the floor's half-width times this many local slopes.
const FILL_SLOPES = 1.0;
// On plains, the local slope counts as at least this many typical slopes.
const LEAST_FILL_SLOPES = 0.6;
// That lowering fades out over this many half-widths plus this distance, and within WIDENING_CELLS.
const WIDENING_HALF_WIDTHS = 2.5;
const LEAST_WIDENING_CELLS = 1.5;
const WIDENING_CELLS = 14;
// Added to a half-width before a distance is divided by it.
const LEAST_LATERAL_CELLS = 0.3;
// Away from rivers, the floor lies this many local drops under the ground.
const BURIED_FLOOR_DROPS = 1.2;
// A floor rises away from its river at this slope, but at no more than this many local slopes.
const FLOOR_CROSS_SLOPE = 0.025;
const MAX_FLOOR_SLOPES = 0.4;
// Bounds the slope of a side stream's fan, as multiples of the slope of `sediment_angle`.
const FAN_LIMITS = vec2f(0.02, 1.0);
// A sample looks this far downstream for a floor, and gives up once that lies this many local drops lower.
const FLOOD_CELLS = 24;
const FLOOD_SEARCH_DROPS = 3.0;
// 2σ² of the Gaussian that smooths floors, and the most local drops that a higher tap counts for.
const FLOOR_BLUR = 1.6;
const FLOOR_BLUR_DROPS = 1.5;
// Exposure adds this multiple of the height in cells above the ground at this distance.
const EXPOSURE_CREST_GAIN = 0.5;
const EXPOSURE_CELLS = 3;
// The rest of it is the local slope, blended with the sample's own by this fraction.
const EXPOSURE_OWN_SHARE = 0.5;

// ---- Channels and terraces (network.wgsl, channels.wgsl) ----

// A channel's half-width and depth in hillslopes, and their powers of the catchment.
const CHANNEL_HALF_WIDTH = 0.035;
const CHANNEL_WIDTH_POWER = 0.4;
const CHANNEL_DEPTH = 0.02;
const CHANNEL_DEPTH_POWER = 0.2;
// In the network's cells: the limit of that half-width, and how far the banks reach beyond it.
const MAX_CHANNEL_CELLS = 1.0;
const BANK_CELLS = 1.3;
// Banks have the greater of this slope and this many local slopes, and a height of at most this many of their drops.
const BANK_SLOPE = 0.5;
const BANK_LOCAL_SLOPES = 1.25;
const MAX_BANK_DROPS = 1.0;
// A steep stream's V is this many local drops deep. It becomes a channel over this range of gentleness.
const VEE_DROPS = 0.3;
const CHANNEL_GENTLENESS_RANGE = vec2f(0.2, 0.7);
// From this size on, a stream has a channel however steep it is.
const BEDDED_SIZE = 40.0;
// The noise that makes channels wind: its least wavelength in the network's cells and in hillslopes, and the gain of
// each finer octave.
const WINDING_CELLS = 5.0;
const WINDING_HILLSLOPES = 0.7;
const WINDING_GAIN = 0.3;
// Its amplitude is this fraction of the floor's half-width, up to a limit, plus a small constant.
const WINDING_FLOOR_SHARE = 0.3;
const MAX_WINDING_CELLS = 0.7;
const LEAST_WINDING_CELLS = 0.06;
// At `terraces` 1, a terrace is this fraction of the depth of the valley's fill high, up to a limit in hillslopes.
const TERRACE_DEPTH_SHARE = 0.25;
const MAX_TERRACE_HILLSLOPES = 0.08;
// Each terrace: where its edge lies and how far it wanders, in half-widths of the floor; the wavelength of that
// wandering in hillslopes; and its relative height.
const UPPER_TERRACE = vec4f(0.75, 0.3, 2.0, 1.0);
const LOWER_TERRACE = vec4f(0.5, 0.2, 1.5, 0.6);
// In half-widths: the width of a terrace's riser, and the range over which terraces fade in beside the river.
const TERRACE_RISER_WIDTH = 0.08;
const TERRACE_BANK_RANGE = vec2f(0.15, 0.35);
// Terraces appear over this range of the floor's half-width, in hillslopes.
const TERRACE_FLOOR_RANGE = vec2f(0.1, 0.3);

// ---- Bare rock (rock.wgsl, dress.wgsl) ----

// Rock is bare above this exposure. `crags` 1 and hardness 1 each add this much to the exposure.
const BARE_EXPOSURE = 1.75;
const CRAGS_EXPOSURE = 1.1;
const HARD_EXPOSURE = 0.5;
// Rock of hardness 1 gets only this fraction of all crags, floors and channels.
const HARD_DRESSING = 0.4;
// In a small world, the exposure falls by up to this much where the input is gentler than talus.
const GENTLE_HILLS_EXPOSURE = 2.5;
// What large patches of noise, small mottling and a hard bed add to it.
const BARE_PATCH_GAIN = 0.1;
const BARE_MOTTLING = 0.08;
const BARE_BED_GAIN = 1.5;
// The limit of the mottling, and the exposure over which soil thins out.
const BARE_REACH = 0.25;
const BARE_FADE = 0.4;
// The sizes of those patches and of the mottling.
const PATCH_HILLSLOPES = 4.0;
const MOTTLING_HILLSLOPES = 0.6;
// The size of the largest blocks. Each further octave is smaller by this ratio, and lower by this gain.
const CRAG_HILLSLOPES = 0.9;
const CRAG_OCTAVES = 7u;
const CRAG_SIZE_RATIO = 2.4;
const CRAG_GAIN = 0.455;
// The height of a crag, as a fraction of its size.
const CRAG_RELIEF = 0.085;
// Crags shrink on a summit that is lower than this many hillslopes.
const CRAG_SUMMIT_HILLSLOPES = 7.0;
// How steeply a block's face may tilt, and how many times longer than wide a block is.
const BLOCK_TILT = 1.2;
const BLOCK_STRETCH = 1.7;
// In block widths: how far a joint bends, and the width of the step at it.
const JOINT_BEND = 0.1;
const JOINT_SOFTNESS = 0.06;
// A sample is a needle if it stands more than this many cell widths above all eight of its neighbours.
const NEEDLE_SLOPE = 1.2;
// Hard beds form ledges over this range of the sum of: the local slope in talus slopes, `bedding`, and the large
// patches of noise. The gains weigh the last two.
const LEDGE_SLOPE_RANGE = vec2f(0.8, 1.5);
const LEDGE_BEDDING_GAIN = 1.1;
const LEDGE_PATCH_GAIN = 0.15;
// Sediment this many pairs of beds deep weakens a ledge by a factor of e.
const LEDGE_COVER_PAIRS = 0.25;
// Steep ledges lower the ground by this many pairs on average, which is added back.
const LEDGE_MEAN_LOSS = 0.15;
// How much the joints vary a ledge.
const LEDGE_JOINT_GAIN = 0.07;
// Each bed contains this many thin ones. Their ledges have this steepness, and come and go with this multiple of the
// mottling.
const THIN_BEDS = 4.7;
const THIN_LEDGES = 0.8;
const THIN_LEDGE_MOTTLING = 3.0;

// ---- Loose ground (rock.wgsl, dress.wgsl, level.wgsl) ----

// In hillslopes: the half-width of a floor at which the rock around it is all covered, and the depth of sediment that
// hides rock by a factor of e.
const FOOT_HILLSLOPES = 0.2;
const COVER_HILLSLOPES = 0.04;
// A floor blends into its slope over this many local drops.
const FOOT_BLEND_DROPS = 0.25;
// Ground that is not bare is scree over this range of exposure. Scree is this many hillslopes deep.
const SCREE_EXPOSURE_RANGE = vec2f(0.9, 1.2);
const SCREE_DEPTH = 0.02;
// Hummocks roughen all ground: their height on a slope of 1 and their size, in hillslopes, and their octaves.
const HUMMOCK_HEIGHT = 0.0032;
const HUMMOCK_HILLSLOPES = 0.5;
const HUMMOCK_OCTAVES = 7;
const HUMMOCK_GAIN = 0.6;
// How much the large patches vary them, and the fraction of them that sediment has.
const HUMMOCK_PATCH_GAIN = 0.6;
const SEDIMENT_HUMMOCKS = 0.4;
// The streaks on fans, floors and scree: their height and length in hillslopes, and their octaves.
const STREAK_HEIGHT = 0.004;
const STREAK_HILLSLOPES = 0.8;
const STREAK_OCTAVES = 4u;
const STREAK_SIZE_RATIO = 2.7;
const STREAK_GAIN = 0.47;
// The fewest and the most streaks across their own length, how much they bend, and their spread in radians.
const STREAK_WAVES = vec2f(1.2, 2.8);
const STREAK_BEND = 0.06;
const STREAK_SPREAD = 0.5;
// Sediment shows streaks from this depth, in hillslopes.
const STREAK_SEDIMENT = 0.05;
// Streaks fade out on ground that is flatter than this, in a world of mountains.
const STREAK_SLOPE = 0.08;
// Soil counts towards the `talus` output over this range of slopes, in talus slopes.
const TALUS_SLOPE_RANGE = vec2f(0.4, 0.7);
// Erosion adds at most this many hillslopes to the `soil` output.
const MAX_SOIL_HILLSLOPES = 0.06;
