//! The `gl_Max…` constants. A capture does not hold its driver's, so these are those of a desktop GPU.

use crate::translate::glsl::{
    compiler::Compiler,
    types::{Datum, INT},
};

pub const MAX_PATCH_VERTICES: u32 = 32;
pub const MAX_DRAW_BUFFERS: u32 = 8;
/// Of clip distances, and of cull distances.
pub const MAX_DISTANCES: u32 = 8;
pub const MAX_TEXTURE_COORDINATES: u32 = 8;

/// The limit whose name is `gl_Max` and then `name`.
fn limit(name: &str) -> Option<&'static [u32]> {
    Some(match name {
        "PatchVertices" => &[MAX_PATCH_VERTICES],
        "DrawBuffers" => &[MAX_DRAW_BUFFERS],
        "ClipDistances" | "CullDistances" | "CombinedClipAndCullDistances" | "ClipPlanes" => &[MAX_DISTANCES],
        "TextureCoords" => &[MAX_TEXTURE_COORDINATES],
        "ComputeWorkGroupCount" => &[0x7fff_ffff, 65_535, 65_535],
        "ComputeWorkGroupSize" => &[1024, 1024, 64],
        "DualSourceDrawBuffers" => &[1],
        "TextureUnits" | "TransformFeedbackBuffers" | "VertexStreams" => &[4],
        "ProgramTexelOffset" => &[7],
        "Lights" | "ImageUnits" | "AtomicCounterBindings" => &[8],
        "VertexAttribs" | "Viewports" | "CombinedImageUnitsAndFragmentOutputs" | "CombinedShaderOutputResources" => {
            &[16]
        }
        "VaryingVectors" => &[31],
        "Samples" | "ImageSamples" | "VertexOutputVectors" | "FragmentInputVectors" => &[32],
        "CombinedImageUniforms" | "CombinedAtomicCounterBuffers" => &[48],
        "TessGenLevel" => &[64],
        "TessPatchComponents" => &[120],
        "VaryingFloats" | "VaryingComponents" | "GeometryVaryingComponents" => &[124],
        "TransformFeedbackInterleavedComponents" => &[128],
        "CombinedTextureImageUnits" => &[192],
        "GeometryOutputVertices" | "GeometryTotalOutputComponents" => &[1024],
        "TessControlTotalOutputComponents" => &[4096],
        "AtomicCounterBufferSize" => &[65_536],
        _ => return limit_of_any_stage(name),
    })
}

fn limit_of_any_stage(name: &str) -> Option<&'static [u32]> {
    const ENDINGS: [(&str, &[u32]); 8] = [
        ("TextureImageUnits", &[32]),
        ("UniformComponents", &[4096]),
        ("UniformVectors", &[1024]),
        ("InputComponents", &[128]),
        ("OutputComponents", &[128]),
        ("ImageUniforms", &[8]),
        ("AtomicCounters", &[16_384]),
        ("AtomicCounterBuffers", &[8]),
    ];
    ENDINGS.into_iter().find_map(|(ending, limit)| name.ends_with(ending).then_some(limit))
}

impl Compiler<'_> {
    pub(super) fn built_in_constant(&mut self, name: &str) -> Option<Datum> {
        const LEAST_OFFSET: u32 = (-8_i32).cast_unsigned();
        let values =
            if name == "gl_MinProgramTexelOffset" { &[LEAST_OFFSET] } else { limit(name.strip_prefix("gl_Max")?)? };
        let words: Vec<_> = values.iter().map(|&value| self.builder.constant(value)).collect();
        Some(Datum::of_words(INT, &words))
    }
}
