//! The kinds that compute a node's layers with the shader that its manifest names as `layer_shader`. Only the resolver
//! adds nodes of them, so no graph can name them.

use std::path::Path;
use std::sync::Arc;

use super::{Body, Input, Kind, Layer, Output, Param, ParamType};
use crate::base::embedded;

/// A kind for each layer that is a map, in the order of [`Layer::all`]. Returns `None` if there is no such built-in shader.
pub(super) fn kinds_for(kind: &Kind, shader: &str) -> Option<Vec<Arc<Kind>>> {
    let (path, text) = (Path::new("shaders").join(shader), embedded::shader(shader)?);
    Some(Layer::all().filter(|layer| layer.is_map()).map(|layer| kind_for(kind, layer, &path, text).into()).collect())
}

/// The kind has the inputs and parameters of `kind`. Before those inputs comes `layer_NAME` for each input that the
/// first output continues, so a mask blends the result with the first input's layer. After those parameters come
/// `layer` and `neutral`.
fn kind_for(kind: &Kind, layer: Layer, path: &Path, text: &str) -> Kind {
    let carried = kind.inputs_continued(0).into_iter().map(|input| {
        Input::plain(&format!("layer_{}", kind.inputs[input].name), layer.port_type(), "", Some(layer.neutral()))
    });
    let which = Param {
        choices: Layer::all().map(|layer| layer.name().to_owned()).collect(),
        ..Param::plain("layer", ParamType::Choice, Some(layer.name().into()), "")
    };
    let neutral = Param::plain("neutral", ParamType::Number, Some(layer.neutral().into()), "");
    let mut hasher = blake3::Hasher::new();
    hasher.update(kind.hash.as_bytes()).update(&[layer as u8]).update(text.as_bytes());
    Kind {
        inputs: carried.chain(kind.inputs.iter().cloned()).collect(),
        outputs: vec![Output::plain(layer.name(), layer.port_type(), "")],
        params: kind.params.iter().cloned().chain([which, neutral]).collect(),
        body: Body::Shader { path: path.to_owned(), text: text.to_owned() },
        hash: hasher.finalize(),
        ..kind.clone()
    }
}
