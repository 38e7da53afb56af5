// A person 1.8 m tall, for scale. The parts are ellipsoids, in metres to the right, ahead and up.

const PARTS = 8;
const PART_SIDE = 10;
const SKIN = vec3f(0.55, 0.33, 0.22);
const COAT = vec3f(0.75, 0.13, 0.04);
const TROUSERS = vec3f(0.04, 0.055, 0.1);

struct Part { centre: vec3f, radii: vec3f, color: vec3f }

fn part(index: i32) -> Part {
    var parts = array(
        Part(vec3f(0.0, 0.0, 1.68), vec3f(0.088, 0.1, 0.12), SKIN),
        Part(vec3f(0.0, 0.0, 1.4), vec3f(0.23, 0.11, 0.15), COAT),
        Part(vec3f(0.0, 0.0, 1.17), vec3f(0.19, 0.125, 0.36), COAT),
        Part(vec3f(0.0, 0.0, 0.9), vec3f(0.18, 0.12, 0.16), TROUSERS),
        Part(vec3f(-0.235, 0.0, 1.13), vec3f(0.05, 0.06, 0.37), COAT),
        Part(vec3f(0.235, 0.0, 1.13), vec3f(0.05, 0.06, 0.37), COAT),
        Part(vec3f(-0.1, 0.0, 0.46), vec3f(0.08, 0.09, 0.56), TROUSERS),
        Part(vec3f(0.1, 0.0, 0.46), vec3f(0.08, 0.09, 0.56), TROUSERS),
    );
    return parts[index];
}

fn figure_axes() -> mat3x3f {
    let up = up_at(view.figure.xyz);
    let right = normalize(cross(view.figure_ahead, up));
    return mat3x3f(right, cross(up, right), up);
}

// A vertex of the unit sphere, which is cut into `side` × `side` quads of two triangles.
fn on_sphere(index: i32, side: i32) -> vec3f {
    let quad = index / 6;
    let corner = vec2i(0x16 >> u32(index % 6), 0x34 >> u32(index % 6)) & vec2i(1);
    let round_it = heading(TURN * f32((quad % side + corner.x) % side) / f32(side));
    let up_it = heading(0.5 * TURN * f32(quad / side + corner.y) / f32(side));
    return vec3f(round_it * up_it.y, -up_it.x);
}

// A vertex of the figure, a tree or a rock.
struct OnThing {
    @builtin(position) pixel: vec4f,
    @location(0) normal: vec3f,
    // The colour, and the visible fraction of the sky.
    @location(1) color: vec4f,
    // The visible fraction of the sun, and the finish.
    @location(2) @interpolate(flat, either) rest: vec2f,
}

@vertex
fn figure_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) number: u32) -> OnThing {
    let own = part(i32(number));
    let way = on_sphere(i32(index), PART_SIDE);
    let position = view.figure.xyz + figure_axes() * (own.centre + own.radii * way);
    return OnThing(view.to_clip * vec4f(position, 1.0), figure_axes() * (way / own.radii), vec4f(own.color, 1.0), vec2f(1.0, f32(PLAIN)));
}

@fragment
fn thing_fragment(thing: OnThing) -> Stored {
    var spot = dry_spot(thing.color.rgb, normalize(thing.normal), u32(thing.rest.y));
    spot.open = thing.color.a;
    spot.sunlit = thing.rest.x;
    spot.mix.z = 1.0;
    return stored(spot, thing.pixel);
}

// The fraction of the sun that the figure leaves visible.
fn past_figure(position: vec3f) -> f32 {
    let local = (position - view.figure.xyz) * figure_axes();
    if view.figure.w == 0.0 || length(local) > 30.0 || (length(local.xy) < 0.32 && local.z > 0.15) {
        return 1.0;
    }
    var light = 1.0;
    for (var index = 0; index < PARTS; index++) {
        let own = part(index);
        let start = (local - own.centre) / own.radii;
        let way = normalize(view.sun * figure_axes() / own.radii);
        light *= smoothstep(0.8, 1.2, length(start + way * max(-dot(start, way), 0.0)));
    }
    return light;
}
