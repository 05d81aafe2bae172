//! The keys and values that a program attaches to its objects and commands, from RenderDoc v1.43 on.

use std::collections::BTreeMap;

use rdc_core::{
    Api, Capture, Chunk, ResourceId,
    api::{
        common::{RENDERDOC_AnnotationType as Type, SDBasic, SDObject},
        d3d11, d3d12, gl, vulkan,
    },
    system,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Annotation {
    /// A path with dots.
    pub key: String,
    /// Empty where a command removes the key.
    pub value: String,
}

/// Those on objects when the frame begins.
pub fn object_annotations(capture: &Capture) -> BTreeMap<ResourceId, Vec<Annotation>> {
    let trees = capture.chunks_where(|id| id == system::CAPTURE_BEGIN).next().and_then(|chunk| match capture.api() {
        Api::Vulkan => chunk.read().map(|begin: vulkan::CaptureBegin| (begin.annotated, begin.annotation)).ok(),
        Api::Gl => chunk.read().map(|begin: gl::CaptureBegin| (begin.annotated, begin.annotation)).ok(),
        Api::D3d11 => chunk.read().map(|begin: d3d11::CaptureBegin| (begin.annotated, begin.annotation)).ok(),
        Api::D3d12 => chunk.read().map(|begin: d3d12::CaptureBegin| (begin.annotated, begin.annotation)).ok(),
        _ => None,
    });
    let (ids, trees) = trees.unwrap_or_default();
    let flatten = |tree: &SDObject| {
        let mut annotations = Vec::new();
        tree.children.iter().for_each(|child| leaves(child, &child.name, &mut annotations));
        annotations
    };
    ids.into_iter().zip(trees.iter().map(flatten)).collect()
}

/// What this chunk sets for the commands after it, if it is an annotation.
pub fn command_annotation(chunk: &Chunk) -> Option<Annotation> {
    macro_rules! read {
        ($api:ident :: $layout:ident) => {
            ($api::Layout::of(chunk.id) == Some($api::Layout::$layout)).then(|| chunk.read().ok()).flatten().map(
                |set: $api::$layout| {
                    let value = if set.value_type == Type::string {
                        set.text
                    } else {
                        vector(set.value_type, set.value_vector_width, set.value.words)
                    };
                    Annotation { key: set.key, value }
                },
            )
        };
    }
    match chunk.capture.api() {
        Api::Vulkan => read!(vulkan::SetCommandAnnotation).or_else(|| read!(vulkan::SetQueueAnnotation)),
        Api::D3d12 => read!(d3d12::SetCommandAnnotation).or_else(|| read!(d3d12::SetQueueAnnotation)),
        Api::D3d11 => read!(d3d11::SetCommandAnnotation),
        Api::Gl => read!(gl::SetCommandAnnotation),
        _ => None,
    }
}

fn leaves(node: &SDObject, key: &str, out: &mut Vec<Annotation>) {
    let bits = node.data.basic.u;
    let value = match node.type_.basetype {
        SDBasic::String => Some(node.data.str.clone()),
        SDBasic::Boolean => Some((bits & 0xff != 0).to_string()),
        SDBasic::UnsignedInteger => Some(bits.to_string()),
        SDBasic::SignedInteger => Some(bits.cast_signed().to_string()),
        SDBasic::Float if node.type_.byte_size == 4 => Some((f64::from_bits(bits) as f32).to_string()),
        SDBasic::Float => Some(f64::from_bits(bits).to_string()),
        SDBasic::Resource => Some(format!("Resource {bits}")),
        _ => None,
    };
    out.extend(value.map(|value| Annotation { key: key.into(), value }));
    for (index, child) in node.children.iter().enumerate() {
        let step = if child.name == "$el" { index.to_string() } else { child.name.clone() };
        leaves(child, &format!("{key:.1024}.{step}"), out);
    }
}

/// Up to four values, packed at their own width into `words`.
fn vector(ty: Type, width: u32, words: [u64; 4]) -> String {
    let bytes = words.map(u64::to_le_bytes).concat();
    let element = |index: usize| {
        let (narrow, wide) = (u32::from_le_bytes(bytes.as_chunks().0[index]), words[index]);
        match ty {
            Type::bool => (bytes[index] != 0).to_string(),
            Type::int32 => narrow.cast_signed().to_string(),
            Type::uint32 => narrow.to_string(),
            Type::float => f32::from_bits(narrow).to_string(),
            Type::int64 => wide.cast_signed().to_string(),
            Type::double => f64::from_bits(wide).to_string(),
            Type::ApiObject => format!("Resource {wide}"),
            Type::empty => String::new(),
            _ => wide.to_string(),
        }
    };
    (0..width.clamp(1, 4) as usize).map(element).collect::<Vec<_>>().join(", ")
}
