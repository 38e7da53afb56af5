// Marks the lakes that shapes give, with their levels.

#import shapes/near
#output pool

struct Found { level: f32 }
var<private> found: Found;

fn add_segment(shape: Shape, near: Near) {}

fn add_shape(shape: Shape, near: Near) {
    found.level = select(found.level, near.vertex.height, near.inside);
}

@compute @workgroup_size(32, 8)
fn find_pools(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    if !cuesta_outside(at) {
        found = Found(DRY);
        visit_shapes(home_of(at));
        put_pool(at, select(DRY, found.level, found.level > in_height(at)));
    }
}
