//! Framebuffers, and the calls that reach images through them.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use crate::{
    ResourceId,
    api::gl::{Call, FramebufferInitialData, GLNamespace, GLRenderState, GLenum, GLframebufferbitfield as Mask},
    contents::Contents,
    state::{Attachment, Objects, Origin, Role, Target, View, bind},
};

const COLOUR: GLenum = GLenum::GL_COLOR_ATTACHMENT0;
const DEPTH: GLenum = GLenum::GL_DEPTH_ATTACHMENT;
const STENCIL: GLenum = GLenum::GL_STENCIL_ATTACHMENT;

#[derive(Clone)]
struct Framebuffer {
    images: BTreeMap<GLenum, (View, Origin)>,
    draw_buffers: Vec<GLenum>,
    read_buffer: GLenum,
}

impl Default for Framebuffer {
    fn default() -> Self {
        Self { images: BTreeMap::new(), draw_buffers: vec![COLOUR], read_buffer: COLOUR }
    }
}

/// The attachments that a name stands for. A window has one colour buffer, whatever it is called.
fn attachments(name: GLenum) -> Vec<GLenum> {
    match name {
        GLenum::GL_NONE => vec![],
        GLenum::GL_DEPTH | DEPTH => vec![DEPTH],
        GLenum::GL_STENCIL | STENCIL => vec![STENCIL],
        GLenum::GL_DEPTH_STENCIL | GLenum::GL_DEPTH_STENCIL_ATTACHMENT => vec![DEPTH, STENCIL],
        _ if (COLOUR.0..COLOUR.0 + 32).contains(&name.0) => vec![name],
        _ => vec![COLOUR],
    }
}

impl Framebuffer {
    fn attach(&mut self, name: GLenum, image: ResourceId, mip: i32, layer: i32, origin: Origin) {
        let view = View { mip: mip.cast_unsigned(), layer: layer.cast_unsigned(), ..View::whole(image) };
        attachments(name).into_iter().for_each(|name| bind(&mut self.images, name, image, (view, origin)));
    }

    fn restore(&mut self, saved: &FramebufferInitialData, origin: Origin) {
        let names = (0..8).map(|index| GLenum(COLOUR.0 + index)).chain([DEPTH, STENCIL]);
        for (name, it) in names.zip(&saved.attachments) {
            self.attach(name, it.object, it.level, it.layer.max(it.first_view), origin);
        }
        (self.draw_buffers, self.read_buffer) = (saved.draw_buffers.into(), saved.read_buffer);
    }

    fn images(&self, name: GLenum) -> impl Iterator<Item = (View, Origin)> {
        attachments(name).into_iter().filter_map(|name| self.images.get(&name).copied())
    }
}

#[derive(Clone, Default)]
pub struct Framebuffers {
    all: Objects<Framebuffer>,
    /// The current context's default framebuffer, which a null ID means.
    window: ResourceId,
    /// Whether the first window has depth, in captures that describe it only once.
    has_depth: bool,
    draw: (ResourceId, Origin),
    read: ResourceId,
}

impl Framebuffers {
    fn edit(&mut self, id: ResourceId) -> &mut Framebuffer {
        self.all.edit(id.non_null().unwrap_or(self.window))
    }

    fn get(&self, id: ResourceId) -> Option<&Framebuffer> {
        self.all.get(id.non_null().unwrap_or(self.window)).map(|framebuffer| &**framebuffer)
    }

    fn bound(&self, target: GLenum) -> ResourceId {
        if target == GLenum::GL_READ_FRAMEBUFFER { self.read } else { self.draw.0 }
    }

    fn use_window(&mut self, id: ResourceId, has_depth: bool, origin: Origin) {
        self.window = id;
        let window = self.edit(id);
        window.attach(COLOUR, id, 0, 0, origin);
        window.attach(GLenum::GL_DEPTH_STENCIL, if has_depth { id } else { ResourceId::NULL }, 0, 0, origin);
    }

    pub fn apply(&mut self, call: &Call, origin: Origin) {
        let face = |target: GLenum| {
            let face = target.0.wrapping_sub(GLenum::GL_TEXTURE_CUBE_MAP_POSITIVE_X.0);
            if face < 6 { face.cast_signed() } else { 0 }
        };
        macro_rules! attach {
            ($framebuffer:expr, $c:ident, $layer:expr) => {
                self.edit($framebuffer).attach($c.attachment, $c.texture, $c.level, $layer, origin)
            };
        }
        match call {
            Call::DriverInit(c) => self.has_depth = c.init_params.depth_bits > 0,
            Call::DeviceInitialisation(c) => self.use_window(c.framebuffer, self.has_depth, origin),
            Call::ContextInit(c) => {
                let shared = self.get(self.window).cloned().unwrap_or_default();
                *self.edit(c.framebuffer) = shared;
            }
            Call::ContextConfiguration(c) if !c.framebuffer.is_null() => {
                self.use_window(c.framebuffer, c.init_params.depth_bits > 0, origin);
            }
            Call::ImplicitThreadSwitch(c) if !c.framebuffer.is_null() => {
                self.use_window(c.framebuffer, c.init_params.depth_bits > 0, origin);
            }
            Call::InitialContents(c) if c.kind == GLNamespace::Framebuffer && c.framebuffer.valid => {
                self.edit(c.id).restore(&c.framebuffer, origin);
            }
            Call::GlBindFramebuffer(c) => {
                if c.target != GLenum::GL_READ_FRAMEBUFFER {
                    self.draw = (c.framebuffer, origin);
                }
                if c.target != GLenum::GL_DRAW_FRAMEBUFFER {
                    self.read = c.framebuffer;
                }
            }
            Call::GlFramebufferReadBufferEXT(c) => self.edit(c.framebuffer).read_buffer = c.buffer,
            Call::GlFramebufferDrawBufferEXT(c) => self.edit(c.framebuffer).draw_buffers = vec![c.buffer],
            Call::GlFramebufferDrawBuffersEXT(c) => {
                self.edit(c.framebuffer).draw_buffers = c.buffers.iter().copied().take(32).collect();
            }
            Call::GlNamedFramebufferTextureEXT(c) => attach!(c.framebuffer, c, 0),
            Call::GlNamedFramebufferTexture1DEXT(c) => attach!(c.framebuffer, c, 0),
            Call::GlNamedFramebufferTexture2DEXT(c) => attach!(c.framebuffer, c, face(c.textarget)),
            Call::GlFramebufferTexture2DMultisampleEXT(c) => attach!(c.framebuffer, c, face(c.textarget)),
            Call::GlNamedFramebufferTexture3DEXT(c) => attach!(c.framebuffer, c, c.zoffset),
            Call::GlNamedFramebufferTextureLayerEXT(c) => attach!(c.framebuffer, c, c.layer),
            Call::GlFramebufferTextureMultiviewOVR(c) => attach!(self.bound(c.target), c, c.base_view_index),
            Call::GlFramebufferTextureMultisampleMultiviewOVR(c) => attach!(self.bound(c.target), c, c.base_view_index),
            Call::GlNamedFramebufferRenderbufferEXT(c) => {
                self.edit(c.framebuffer).attach(c.attachment, c.renderbuffer, 0, 0, origin);
            }
            _ => {}
        }
    }

    pub fn restore(&mut self, state: &GLRenderState, origin: Origin) {
        (self.draw, self.read) = ((state.draw_framebuffer, origin), state.read_framebuffer);
    }

    pub fn targets(&self, contents: &Contents) -> Vec<Target> {
        let Some(framebuffer) = self.get(self.draw.0) else { return Vec::new() };
        let colours = (0..).map(Attachment::Colour).zip(framebuffer.draw_buffers.iter().copied());
        let image = |name| framebuffer.images.get(&name).map(|(view, _)| view);
        let stencil = (image(STENCIL) != image(DEPTH)).then_some((Attachment::Stencil, STENCIL));
        let target = |(attachment, name)| {
            let (part, attached) = framebuffer.images(name).next()?;
            let whole = View::of(contents, part.resource);
            let view = View {
                mip: whole.mip.saturating_add(part.mip),
                layer: whole.layer.saturating_add(part.layer),
                ..whole
            };
            Some(Target::new(attachment, view, if attached.eid > self.draw.1.eid { attached } else { self.draw.1 }))
        };
        colours.chain([(Attachment::Depth, DEPTH)]).chain(stencil).filter_map(target).collect()
    }

    pub fn touched(&self, call: &Call) -> Option<Vec<(ResourceId, Role)>> {
        let named = |id, names: &[GLenum], role| -> Vec<_> {
            let images = self.get(id).into_iter().flat_map(|it| names.iter().flat_map(|&name| it.images(name)));
            images.map(|(view, _)| (view.resource, role)).collect()
        };
        let masked = |id, mask: Mask, role| {
            let mut names = self.get(id).filter(|_| mask.contains(Mask::GL_COLOR_BUFFER_BIT)).map_or(vec![], |it| {
                if role == Role::CopySource { vec![it.read_buffer] } else { it.draw_buffers.clone() }
            });
            names.extend(mask.contains(Mask::GL_DEPTH_BUFFER_BIT).then_some(DEPTH));
            names.extend(mask.contains(Mask::GL_STENCIL_BUFFER_BIT).then_some(STENCIL));
            named(id, &names, role)
        };
        let cleared = |id, buffer, index: i32| {
            let colour = || self.get(id)?.draw_buffers.get(usize::try_from(index).ok()?).copied();
            named(id, if buffer == GLenum::GL_COLOR { colour() } else { Some(buffer) }.as_slice(), Role::Clear)
        };
        let copied = |texture| {
            [masked(self.read, Mask::GL_COLOR_BUFFER_BIT, Role::CopySource), vec![(texture, Role::CopyDestination)]]
                .concat()
        };
        Some(match call {
            Call::GlClear(c) => masked(self.draw.0, c.mask, Role::Clear),
            Call::GlClearNamedFramebufferfv(c) => cleared(c.framebuffer, c.buffer, c.draw_buffer),
            Call::GlClearNamedFramebufferiv(c) => cleared(c.framebuffer, c.buffer, c.draw_buffer),
            Call::GlClearNamedFramebufferuiv(c) => cleared(c.framebuffer, c.buffer, c.draw_buffer),
            Call::GlClearNamedFramebufferfi(c) => cleared(c.framebuffer, c.buffer, c.draw_buffer),
            Call::GlInvalidateNamedFramebufferData(c) => named(c.framebuffer, &c.attachments, Role::Clear),
            Call::GlInvalidateNamedFramebufferSubData(c) => named(c.framebuffer, &c.attachments, Role::Clear),
            Call::GlBlitNamedFramebuffer(c) => {
                let sources = masked(c.read_framebuffer, c.mask, Role::CopySource);
                [sources, masked(c.draw_framebuffer, c.mask, Role::CopyDestination)].concat()
            }
            Call::GlCopyTextureImage1DEXT(c) => copied(c.texture),
            Call::GlCopyTextureImage2DEXT(c) => copied(c.texture),
            Call::GlCopyTextureSubImage1DEXT(c) => copied(c.texture),
            Call::GlCopyTextureSubImage2DEXT(c) => copied(c.texture),
            Call::GlCopyTextureSubImage3DEXT(c) => copied(c.texture),
            Call::Present(_) | Call::CaptureEnd(_) => vec![(self.window, Role::Present)],
            _ => return None,
        })
    }

    pub fn weight(&self) -> usize {
        self.all.weight(|_| 1024)
    }
}
