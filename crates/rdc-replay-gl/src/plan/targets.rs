//! What an event draws into.

use rdc_core::{
    ResourceId,
    api::gl::{Call, Layout},
};

use super::{Operation, Plan};

#[derive(Clone, Copy)]
pub enum Target {
    BoundFramebuffer,
    /// A null ID is the current window.
    Framebuffer(ResourceId),
    Texture {
        texture: ResourceId,
        level: u32,
        layer: u32,
    },
}

impl Target {
    pub fn of(plan: &mut Plan, chunk: u32) -> Self {
        if matches!(plan.layout(chunk), Some(Layout::Present | Layout::CaptureEnd)) {
            return Self::Framebuffer(ResourceId::NULL);
        }
        let Operation::Call { call, .. } = plan.operation(chunk) else { return Self::BoundFramebuffer };
        match call {
            Call::GlBlitNamedFramebuffer(call) => Self::Framebuffer(call.draw_framebuffer),
            Call::GlClearNamedFramebufferfv(call) => Self::Framebuffer(call.framebuffer),
            Call::GlClearNamedFramebufferiv(call) => Self::Framebuffer(call.framebuffer),
            Call::GlClearNamedFramebufferuiv(call) => Self::Framebuffer(call.framebuffer),
            Call::GlClearNamedFramebufferfi(call) => Self::Framebuffer(call.framebuffer),
            Call::GlClearTexImage(call) => Self::texture(call.texture, call.level, 0),
            Call::GlClearTexSubImage(call) => Self::texture(call.texture, call.level, call.zoffset),
            Call::GlCopyImageSubData(call) => Self::texture(call.destination, call.dst_level, call.dst_z),
            Call::GlGenerateTextureMipmapEXT(call) => Self::texture(call.texture, 0, 0),
            _ => Self::BoundFramebuffer,
        }
    }

    fn texture(texture: ResourceId, level: i32, layer: i32) -> Self {
        Self::Texture { texture, level: level.cast_unsigned(), layer: layer.cast_unsigned() }
    }
}
