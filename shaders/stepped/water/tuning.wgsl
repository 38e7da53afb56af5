// The tuning of `water`. Speeds are in cells per step. The "pipe depth" is the depth above which water flows no faster.

// ---- Flow ----

// The pipe depth is the world's longer side divided by this. In deeper water, waves would outrun the time step.
const PIPE_DEPTHS_PER_SIDE = 1024.0;
// The coefficient of bed friction, which is proportional to speed² / depth.
const FRICTION = 0.08;
// The fraction of a current that remains after one step. It calms the waves on a lake.
const DAMPING = 0.998;
// The speed limit at the pipe depth. Deep water has the fastest waves, and so the least room for a current.
const MAX_DEEP_SPEED = 0.34;
// Water counts as standing if its surface slopes less than this...
const STILL_SLOPE = 0.002;
// ...and it is deeper than this fraction of the pipe depth.
const STILL_DEPTH = 0.05;

// ---- Erosion and deposition ----

// The load per unit of water depth, at a tilt of 1 and a speed of 1.
const CAPACITY = 100.0;
// The limit that the load per unit of water depth approaches.
const MAX_CONCENTRATION = 6.0;
// The smallest sine of the slope that counts, so that water on level ground still carries a little.
const MIN_TILT = 0.02;
// Deep water hardly touches its bed: the depth that counts approaches the pipe depth divided by this.
const DEPTH_SHIELDING = 4.0;
// The fraction of the spare capacity that is filled while water travels one pipe depth, at `dissolving` 1.
const DISSOLVING_RATE = 0.05;
// How many times more readily soil erodes than soft rock.
const SOIL_ERODIBILITY = 3.0;
// The fraction of the excess load that settles while water travels one pipe depth, at `deposition` 1.
const DEPOSITION_RATE = 0.2;
// One step deposits at most this fraction of the rise to the highest neighbour...
const MAX_FILL = 0.25;
// ...plus this fraction of the water's depth.
const MAX_FILL_OF_DEPTH = 0.01;
// One step erodes at most the drop to the lowest neighbour divided by this.
const CUT_DIVISOR = 4;
// Soft rock stands at this multiple of the slope of `talus_angle`.
const ROCK_SLOPE = 1.6;

// ---- Rain ----

// The largest value of the input `rain` that counts.
const MAX_RAIN_MAP = 100.0;
// The automatic shower radius is the world's longer side divided by this.
const AUTO_SHOWERS_PER_SIDE = 25.0;
// The radius is at most the longer side divided by this. Wider showers might all miss the world.
const MIN_SHOWERS_PER_SIDE = 4.0;
// A shower lasts this many steps for each cell of its radius.
const SHOWER_STEPS_PER_CELL = 12.0;
// A run has at least this many showers in turn. Longer showers might all miss the world.
const MIN_SHOWERS_PER_RUN = 12.0;
