// Copies from a window of one cube face into another window, for the samples that this face stores.

#output joined

struct Piece { face: i32, first: vec2i }
var<uniform> piece: Piece;
var samples: texture_2d<f32>;

@compute @workgroup_size(32, 8)
fn fold(@builtin(global_invocation_id) id: vec3u) {
    let at = cuesta_sample(id);
    let owner = cuesta_owner(cuesta_point(at, cuesta.cells), cuesta.cells);
    if !cuesta_outside(at) && owner.z == piece.face {
        put_joined(at, textureLoad(samples, owner.xy - piece.first, 0).x);
    }
}
