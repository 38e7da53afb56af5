// The tuning of `lava`.
//
// Lengths are fractions of the world's shorter side, unless stated. One unit of time is as many steps as that side has
// cells. Heat is 1 at the vent and 0 at the solidus. The thickness of melt is measured in typical flows.

// ---- Temperatures, which only the outputs use ----

const ERUPTION_CELSIUS = 1087.0;
const SOLIDUS_CELSIUS = 897.0;
const AIR_CELSIUS = 15.0;

// ---- The sea floor, when no height is wired ----

// The mean depth of the sea floor.
const SEA_DEPTH = 0.008;
// The amplitude of its noise, as a fraction of that depth.
const SEA_FLOOR_VARIATION = 0.5;
// The wavelength of its noise.
const SEA_FLOOR_WAVELENGTH = 0.22;

// ---- Flow (flow.wgsl) ----

// The thickness of a typical flow.
const TYPICAL_FLOW = 0.001;
// The slope of a typical flow at `viscosity` 1. It grows as the cube root of the viscosity.
const TYPICAL_SLOPE = 0.52;
// The yield stress at the vent and at the solidus.
const YIELD = vec2f(0.14, 0.45);
// The mobility at the vent and at the solidus.
const MOBILITY = vec2f(3.0, 0.6);
// Lava uses only this fraction of the pipes' PUSH, so that it stays stable at the speed limit.
const PUSH_FRACTION = 0.45;
// The wavelength of the noise in the crust's strength, which sets the size of lobes.
const CRUST_WAVELENGTH = 0.05;
// The longest time that a step takes, on very coarse grids.
const MAX_TIME_STEP = 1.0 / 16.0;

// ---- Cooling and solidifying (flow.wgsl) ----

// How many times faster lava cools in the sea.
const QUENCHING = 2.0;
// Thin lava cools faster, by a factor of 1 + this / thickness.
const THIN_COOLING = 0.5;
// Added to the thickness where cooling and crusting divide by it, so that the rates stay finite.
const THICKNESS_OFFSET = 0.1;
// The typical flows of thickness that solidify in a unit of time, on any slope...
const CRUSTING = 2.5;
// ...times (this - heat). It is above 1, so that even the hottest lava grows some crust.
const CRUSTING_HEAT = 1.15;
// The rate, per unit of time, at which a sheet on level ground solidifies.
const STAGNATION = 60.0;
// A sheet stagnates only where it is thicker than this times its heat.
const STAGNANT_THICKNESS = 0.7;
// Cold lava stagnates on beds flatter than this, in typical slopes. For hot lava the value is 1.
const COLD_RESTING_SLOPE = 0.55;
// The same for lava in the sea.
const SEA_RESTING_SLOPE = 1.2;
// The most that solidifies in one step, as a fraction of the typical drop over a cell.
const MAX_SOLIDIFYING = 0.2;
// Lava with no heat left solidifies at once if it is thinner than this.
const MIN_COLD_THICKNESS = 0.02;

// ---- Weathering and plants (weather.wgsl) ----

// Rock has lost most of its heat after this fraction of a run.
const COOLING_AGE = 0.006;
// Nothing grows on rock that is younger than this many cooling ages.
const SCORCHED_AGES = 3.0;
// Plants cover rock after about this fraction of a run.
const GREENING_AGE = 0.1;
// The relative rate at which plants grow on bare rock and on full soil.
const GROWTH_RATE = vec2f(0.7, 2.0);
// The depth of full soil, in typical flows. Soil this deep slows the weathering under it by a factor of e.
const SOIL_DEPTH = 0.2;
// The steepest stable slopes of rock and of soil.
const STABLE_SLOPES = vec2f(0.72, 0.55);
// Those slopes are this many times steeper under melt.
const MELT_STEEPENING = 1.5;
// The fraction of the drop to a neighbour that soil creeps down in one pass, on the reference grid.
const SOIL_CREEP = 0.1;
// The cells along the shorter side of the grid for which creep and stream power are given.
const REFERENCE_CELLS = 1024.0;

// ---- Streams (weather.wgsl) ----

// A stream's size is the square root of its catchment area.

// K of the stream power law, at `weathering` 1.
const STREAM_POWER = 7.5;
// A stream covers only part of a coarse cell, so its power is scaled by (cells / REFERENCE_CELLS) to this power.
const COARSE_CELL_EXPONENT = 0.85;
// How many times more readily deep soil erodes than rock.
const SOIL_ERODIBILITY = 3.0;
// Soil counts as deep from this many typical flows.
const DEEP_SOIL = 0.3;
// The resting slope of a stream of the reference size.
const STREAM_RESTING_SLOPE = 0.06;
// That reference size.
const REFERENCE_STREAM = 0.02;
// The resting slope falls as this power of the stream's size, which is half that power of its catchment.
const STREAM_CONCAVITY = 0.8;
// The bounds of the resting slope on land.
const STREAM_RESTING_LIMITS = vec2f(0.004, 0.22);
// The resting slope of sediment in the sea.
const SEDIMENT_SEA_SLOPE = 0.3;
// The fraction of the gap to the resting slope that one pass fills.
const DEPOSITION_RATE = 0.3;
// The fraction of eroded ground that is fine enough to be carried out to sea.
const FINES = 0.4;
// The fraction of the load that the sea removes in one pass.
const SEA_DISPERSAL = 0.3;
// Streams first cut towards a sea that is this much lower. When it rises, their mouths become bays.
const LOW_SEA = 0.0025;
// The fractions of a run at which that rise starts and ends.
const SEA_RISE = vec2f(0.7, 0.8);
