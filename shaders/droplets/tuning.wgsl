// The tuning of `droplets`. A "cell height" is a height equal to the width of one cell.

// ---- A drop (walk.wgsl) ----

// The load, in cell heights, of a drop with `capacity` 1 at speed 1 on a slope of 1.
const CAPACITY = 0.1;
// The smallest slope that counts, so that a drop on level ground still carries a little.
const MIN_SLOPE = 0.01;
// The fraction of a drop's kinetic energy that friction leaves after one step.
const ENERGY_KEPT = 0.8;
// The energy gained per cell height of descent. With ENERGY_KEPT, this holds the speed at 1 on a slope of 1/4.
const ENERGY_GAIN = 0.8;
// The length of a drop's first heading: just enough to choose a direction on level ground.
const STARTING_PUSH = 1e-3;
// The largest value of the input `rain` that counts.
const MAX_RAIN_MAP = 100.0;
// How many times more readily soil erodes than soft rock.
const SOIL_ERODIBILITY = 3.0;

// ---- A batch of drops (walk.wgsl, ground.wgsl) ----

// The fraction of the descent to the next sample that a whole batch may erode.
const MAX_CUT = 0.8;
// The most that a batch may raise a sample, in cell heights. The rest stays suspended, and is spread again with the
// next batch.
const MAX_FILL = 0.1;
// The weight of each batch in the running mean of traffic.
const STREAM_RENEWAL = 0.25;
// The slope at which wet soil comes to rest.
const SOIL_SLOPE = 0.03;
// A summit crumbles until it stands at most this many cell heights above its highest neighbour.
const MAX_NEEDLE = 0.5;
// The output `paths` is 0.5 where the traffic is this many times that of an even slope.
const PATHS_MIDPOINT = 3.0;
