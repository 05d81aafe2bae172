//! Chooses the enum in which each API names a term.

use core::fmt::Display;

use super::Value;
use crate::{
    Api,
    api::{d3d11::*, d3d12::*, gl::*, vulkan::*},
    state::{model::*, spelling::Spelled},
    typed::{Computed, Operand},
};

pub trait Term: Copy {
    /// In the API's own words, or else in the model's.
    fn shown(self, api: Api) -> Value;
}

pub fn symbol<E: Operand + Computed + Display>(term: impl Spelled<E>) -> Option<Value> {
    term.spelled().map(Value::symbol)
}

macro_rules! named_by {
    ($($term:ident: $($api:ident $spelling:ident),*;)*) => {$(
        impl Term for $term {
            fn shown(self, api: Api) -> Value {
                let spelled = match api {
                    $(Api::$api => symbol::<$spelling>(self),)*
                    _ => None,
                };
                spelled.unwrap_or(Value::Name(self.name()))
            }
        }
    )*};
}

named_by! {
    CompareOp: Gl GLenum, Vulkan VkCompareOp, D3d11 D3D11_COMPARISON_FUNC, D3d12 D3D12_COMPARISON_FUNC;
    StencilOp: Gl GLstencilop, Vulkan VkStencilOp, D3d11 D3D11_STENCIL_OP, D3d12 D3D12_STENCIL_OP;
    BlendFactor: Gl GLblendfactor, Vulkan VkBlendFactor, D3d11 D3D11_BLEND, D3d12 D3D12_BLEND;
    BlendOp: Gl GLenum, Vulkan VkBlendOp, D3d11 D3D11_BLEND_OP, D3d12 D3D12_BLEND_OP;
    LogicOp: Gl GLenum, Vulkan VkLogicOp, D3d11 D3D11_LOGIC_OP, D3d12 D3D12_LOGIC_OP;
    FillMode: Gl GLenum, Vulkan VkPolygonMode, D3d11 D3D11_FILL_MODE, D3d12 D3D12_FILL_MODE;
    CullMode: Gl GLenum, Vulkan VkCullModeFlags, D3d11 D3D11_CULL_MODE, D3d12 D3D12_CULL_MODE;
    Winding: Gl GLenum, Vulkan VkFrontFace;
    ClipOrigin: Gl GLenum;
    ClipDepth: Gl GLenum;
    ProvokingVertex: Gl GLenum, Vulkan VkProvokingVertexModeEXT;
    Conservative: Vulkan VkConservativeRasterizationModeEXT, D3d11 D3D11_CONSERVATIVE_RASTERIZATION_MODE, D3d12 D3D12_CONSERVATIVE_RASTERIZATION_MODE;
    LineMode: Vulkan VkLineRasterizationMode, D3d12 D3D12_LINE_RASTERIZATION_MODE;
    Filter: Gl GLenum, Vulkan VkFilter;
    Reduction: Gl GLenum, Vulkan VkSamplerReductionMode;
    AddressMode: Gl GLenum, Vulkan VkSamplerAddressMode, D3d11 D3D11_TEXTURE_ADDRESS_MODE, D3d12 D3D12_TEXTURE_ADDRESS_MODE;
}
