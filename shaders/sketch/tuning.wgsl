// The tuning of `sketch` and `curves`.
//
// Lengths are fractions of the world's longer side, and heights are fractions of `limits.height_span`, unless stated.
//
// The solver works with weighted constraints, and there are three basic weights. The "line" weight acts on a curve
// itself. The "band" weight acts on the flanks, out to the curve's width. The "background" weight acts everywhere and
// is weak. A constant named `_WEIGHT` multiplies one of these.

// ---- Lines and bands (solve.wgsl) ----

// Half the width of a drawn line.
const LINE_HALF_WIDTH = 0.003;
// The strength of the line weight.
const LINE_WEIGHT = 1.5;
// The line weight is a Gaussian that is cut off at this many half-widths.
const LINE_CUTOFF = 4.0;
// The band weight dominates over this fraction of the curve's width.
const BAND_REACH = 0.08;
// The ridge and river masks fade out at this many half-widths from the line.
const MASK_HALF_WIDTHS = 3.0;
// The distance over which protection fades out, and over which a cliff fades out near a river.
const FEATHER = 0.015;
// The distance over which the protection of a summit or a pass fades out.
const POINT_FEATHER = 0.03;

// ---- Ridges and plateaus ----

// The roughness on a ridge line.
const RIDGE_ROUGHNESS = 0.2;
// The roughness on a ridge's flanks...
const FLANK_ROUGHNESS = 0.4;
// ...and its weight, in bands.
const FLANK_ROUGHNESS_WEIGHT = 0.05;
// The roughness on a plateau's edge.
const PLATEAU_EDGE_ROUGHNESS = 0.1;
// The roughness on top of a plateau.
const PLATEAU_ROUGHNESS = 0.06;
// The constraint on a plateau's top dominates over this many line half-widths.
const PLATEAU_HALF_WIDTHS = 4.0;
// Where two high curves overlap, the higher one wins. They blend where their heights differ by less than this.
const HIGH_GROUND_BLEND = 0.01;
// The fraction of its weight that the lower curve keeps.
const HIGH_GROUND_LEAK = 0.02;
// The wavelength of the noise that varies how far a ridge guides erosion.
const BUTTRESS_WAVELENGTH = 0.055;
// One unit of that noise raises the logarithm of the guide's falloff exponent by this much.
const BUTTRESS_GAIN = 5.0;
// The falloff exponent where the noise is 0.
const RIDGE_GUIDE_EXPONENT = 0.9;
// The limit of the falloff exponent.
const MAX_RIDGE_GUIDE_EXPONENT = 1.5;

// ---- Water ----

// How strongly a river holds the relief at 0, in lines.
const RIVER_WEIGHT = 4.0;
// The same for a dry valley.
const VALLEY_WEIGHT = 0.3;
// How strongly a coast holds the floor at its height and the relief at 0, in lines.
const COAST_WEIGHT = 4.0;
// The weight of the slopes on both sides of a coast, in bands.
const SHORE_SLOPE_WEIGHT = 0.3;
// The roughness on rivers, valleys and coasts.
const WATER_ROUGHNESS = 1.0;
// At sea: the weights of the floor, the depth, the roughness and the coverage, in backgrounds.
const SEA_WEIGHTS = vec4f(30.0, 6.0, 1.0, 30.0);

// ---- Sites ----

// How strongly a site holds its height, in lines, and the ground around it, in bands.
const SITE_WEIGHT = 4.0;
const APRON_WEIGHT = 0.15;

// ---- Cliffs, outlines and painted heights ----

// The smallest slope of a cliff's face, so that a cliff with no slope still has a finite width.
const MIN_CLIFF_SLOPE = 0.05;
// The roughness on a cliff line.
const CLIFF_ROUGHNESS = 0.6;
// Hard rock fades out at this many half-widths of the face from a cliff line.
const CLIFF_HARD_WIDTHS = 3.0;
// The hardness of cliffs and plateaus.
const HARDNESS = 0.65;
// The roughness on an outline, times `drawing.outline_roughness`.
const OUTLINE_ROUGHNESS = 0.3;
// The roughness inside an outline, times `drawing.outline_roughness`.
const ENCLOSED_ROUGHNESS = 0.25;
// The weight of the roughness on any curve, in lines.
const LINE_ROUGHNESS_WEIGHT = 0.3;
// The constraint of an opaque painted height dominates over this many line half-widths.
const PAINT_HALF_WIDTHS = 0.3;
// The roughness of painted ground.
const PAINT_ROUGHNESS = 0.25;

// ---- Land where nothing is drawn ----

// The weight that pulls the floor to the lowland, in backgrounds.
const LOWLAND_FLOOR_WEIGHT = 0.03;
// The weight that pulls the floor to a wired base, in backgrounds.
const BASE_FLOOR_WEIGHT = 4.0;
// The weight of the roughness, in backgrounds.
const LAND_ROUGHNESS_WEIGHT = 3.0;
// The weight that pulls the coverage to 0, in backgrounds.
const UNDRAWN_WEIGHT = 4.0;
// The drawing replaces a base over this range of coverage.
const DRAWN_RANGE = vec2f(0.03, 0.6);
// The smallest radius of the blur that rounds off creases, in cells.
const MIN_ROUNDING_CELLS = 0.05;
// A base may exceed the top limit. Land drawn on it can still rise by this fraction of `height`.
const MIN_HEADROOM = 0.25;

// ---- Noise (height.wgsl) ----

// The automatic wavelength is the world's longer side divided by this.
const NOISE_FEATURES = 7.0;
// The number of octaves of the noise that scales the relief.
const NOISE_OCTAVES = 12;
// One unit of noise raises the logarithm of the relief by this much at roughness 1.
const NOISE_GAIN = 1.1;
// Bumps are eased over this fraction of the distance to a height limit, for each unit of their strength.
const LIMIT_EASING = 0.3;
// The shore's own noise fades out at this relief.
const SHORE_HEIGHT = 0.004;
// The amplitude of the shore's noise at roughness 1.
const SHORE_NOISE_HEIGHT = 0.0009;
// A higher `roughness` than this makes the shore no rougher.
const MAX_SHORE_ROUGHNESS = 0.6;
// The wavelength of the shore's noise is the world's longer side divided by this.
const SHORE_NOISE_FEATURES = 30.0;
// The number of octaves of the shore's noise.
const SHORE_NOISE_OCTAVES = 8;
