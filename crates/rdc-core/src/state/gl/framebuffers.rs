//! Framebuffers, and the images that are attached to them.

use alloc::{collections::BTreeMap, vec, vec::Vec};

use crate::{
    ResourceId,
    api::gl::{Call, FramebufferInitialData, GLNamespace, GLRenderState, GLenum},
    contents::{Aspect, Contents},
    meaning::gl::cube_face,
    state::{Attachment, Objects, Origin, Rectangle, RenderPass, State, Target, View, bind},
};

pub const COLOUR: GLenum = GLenum::GL_COLOR_ATTACHMENT0;
pub const DEPTH: GLenum = GLenum::GL_DEPTH_ATTACHMENT;
pub const STENCIL: GLenum = GLenum::GL_STENCIL_ATTACHMENT;
/// GL has names for so many colour attachments.
const COLOURS: u32 = 32;

/// An attached texture, renderbuffer or window.
#[derive(Clone, Copy)]
struct Image {
    id: ResourceId,
    mip: u32,
    layers: Layers,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Layers {
    /// A layer, a cube face or a slice.
    One(u32),
    /// The shaders choose among them.
    All,
    /// Multiview draws to each.
    Views { first: u32, count: u32 },
}

impl Layers {
    fn at(layer: i32) -> Self {
        Self::One(layer.cast_unsigned())
    }

    fn views(first: i32, count: i32) -> Self {
        Self::Views { first: first.cast_unsigned(), count: count.cast_unsigned() }
    }
}

#[derive(Clone)]
pub struct Framebuffer {
    images: BTreeMap<GLenum, Image>,
    pub draw_buffers: Vec<GLenum>,
    pub read_buffer: GLenum,
    /// The size that it has with no attachments.
    default_area: Rectangle,
}

impl Default for Framebuffer {
    fn default() -> Self {
        let default_area = Rectangle { x: 0, y: 0, width: 0, height: 0 };
        Self { images: BTreeMap::new(), draw_buffers: vec![COLOUR], read_buffer: COLOUR, default_area }
    }
}

/// The attachments that a name stands for. A window has one colour buffer, whatever it is called.
pub fn attachments(name: GLenum) -> Vec<GLenum> {
    match name {
        GLenum::GL_NONE => vec![],
        GLenum::GL_DEPTH | DEPTH => vec![DEPTH],
        GLenum::GL_STENCIL | STENCIL => vec![STENCIL],
        GLenum::GL_DEPTH_STENCIL | GLenum::GL_DEPTH_STENCIL_ATTACHMENT => vec![DEPTH, STENCIL],
        _ if (COLOUR.0..COLOUR.0 + COLOURS).contains(&name.0) => vec![name],
        _ => vec![COLOUR],
    }
}

impl Framebuffer {
    fn attach(&mut self, name: GLenum, image: Image) {
        attachments(name).into_iter().for_each(|name| bind(&mut self.images, name, image.id, image));
    }

    fn restore(&mut self, saved: &FramebufferInitialData, origin: Origin) {
        let names = (0..8).map(|index| GLenum(COLOUR.0 + index)).chain([DEPTH, STENCIL]);
        for (name, it) in names.zip(&saved.attachments) {
            let layers = match it.views {
                1.. => Layers::views(it.first_view, it.views),
                _ if it.layered => Layers::All,
                _ => Layers::at(it.layer),
            };
            self.attach(name, Image { id: it.object, mip: it.level.cast_unsigned(), layers, origin });
        }
        self.draw_buffers = saved.draw_buffers.into();
        self.read_buffer = saved.read_buffer;
    }

    /// What is at one of the [`attachments`]. It has only the aspect that the attachment is for.
    pub fn view(&self, contents: &Contents, name: GLenum) -> Option<View> {
        let image = self.images.get(&name)?;
        let whole = View::of(contents, image.id);
        let texture = contents.texture(whole.resource);
        let mip = whole.mip.saturating_add(image.mip);
        let (first, layers) = match image.layers {
            Layers::One(layer) => (layer, Some(1)),
            Layers::Views { first, count } => (first, Some(count)),
            Layers::All => {
                let slices = texture.map(|texture| texture.slices(mip));
                (0, whole.layers.into_iter().chain(slices).min())
            }
        };
        let aspect = match name {
            DEPTH => Aspect::Depth,
            STENCIL => Aspect::Stencil,
            _ => Aspect::All,
        };
        let mut view = View { mip, mips: Some(1), layer: whole.layer.saturating_add(first), layers, aspect, ..whole };
        // A window's depth and stencil go by its own ID, and need not exist.
        let is_window = texture.map_or(self.is_window(image), |texture| texture.is_back_buffer);
        if is_window && aspect != Aspect::All {
            let format = texture?.window_depth?;
            let exists = if name == DEPTH { format.has_depth() } else { format.has_stencil() };
            view.format = Some(exists.then_some(format)?);
        }
        Some(view)
    }

    /// Only a window is its own colour and its own depth.
    fn is_window(&self, image: &Image) -> bool {
        self.images.get(&COLOUR).is_some_and(|colour| colour.id == image.id)
    }

    fn view_mask(&self) -> u32 {
        let views = |image: &Image| if let Layers::Views { count, .. } = image.layers { Some(count) } else { None };
        let count = self.images.values().find_map(views).unwrap_or(0);
        1_u32.checked_shl(count).map_or(u32::MAX, |bit| bit - 1)
    }
}

#[derive(Clone, Default)]
pub struct Framebuffers {
    all: Objects<Framebuffer>,
    /// The current context's default framebuffer, which a null ID means.
    pub window: ResourceId,
    pub draw: ResourceId,
    pub read: ResourceId,
    /// The call that bound `draw`.
    bound_by: Origin,
}

impl Framebuffers {
    fn edit(&mut self, id: ResourceId) -> &mut Framebuffer {
        self.all.edit(id.non_null().unwrap_or(self.window))
    }

    pub fn get(&self, id: ResourceId) -> Option<&Framebuffer> {
        self.all.get(id.non_null().unwrap_or(self.window)).map(|framebuffer| &**framebuffer)
    }

    fn bound(&self, target: GLenum) -> ResourceId {
        if target == GLenum::GL_READ_FRAMEBUFFER { self.read } else { self.draw }
    }

    fn use_window(&mut self, id: ResourceId, origin: Origin) {
        self.window = id;
        for name in [COLOUR, DEPTH, STENCIL] {
            self.edit(id).attach(name, Image { id, mip: 0, layers: Layers::One(0), origin });
        }
    }

    pub fn apply(&mut self, call: &Call, origin: Origin) {
        self.apply_attachment(call, origin);
        match call {
            Call::DeviceInitialisation(c) => self.use_window(c.framebuffer, origin),
            Call::ContextInit(c) => {
                let shared = self.get(self.window).cloned().unwrap_or_default();
                *self.edit(c.framebuffer) = shared;
            }
            Call::ContextConfiguration(c) if !c.framebuffer.is_null() => self.use_window(c.framebuffer, origin),
            Call::ImplicitThreadSwitch(c) if !c.framebuffer.is_null() => self.use_window(c.framebuffer, origin),
            Call::InitialContents(c) if c.kind == GLNamespace::Framebuffer && c.framebuffer.valid => {
                self.edit(c.id).restore(&c.framebuffer, origin);
            }
            Call::GlBindFramebuffer(c) => {
                if c.target != GLenum::GL_READ_FRAMEBUFFER {
                    self.draw = c.framebuffer;
                    self.bound_by = origin;
                }
                if c.target != GLenum::GL_DRAW_FRAMEBUFFER {
                    self.read = c.framebuffer;
                }
            }
            Call::GlFramebufferReadBufferEXT(c) => self.edit(c.framebuffer).read_buffer = c.buffer,
            Call::GlFramebufferDrawBufferEXT(c) => self.edit(c.framebuffer).draw_buffers = vec![c.buffer],
            Call::GlFramebufferDrawBuffersEXT(c) => {
                self.edit(c.framebuffer).draw_buffers = c.buffers.iter().copied().take(COLOURS as usize).collect();
            }
            Call::GlNamedFramebufferParameteriEXT(c) => {
                let area = &mut self.edit(c.framebuffer).default_area;
                match c.pname {
                    GLenum::GL_FRAMEBUFFER_DEFAULT_WIDTH => area.width = c.param.cast_unsigned(),
                    GLenum::GL_FRAMEBUFFER_DEFAULT_HEIGHT => area.height = c.param.cast_unsigned(),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn apply_attachment(&mut self, call: &Call, origin: Origin) {
        let in_face = |target| Layers::One(cube_face(target).unwrap_or(0));
        macro_rules! attach {
            ($framebuffer:expr, $c:ident, $layers:expr) => {{
                let image = Image { id: $c.texture, mip: $c.level.cast_unsigned(), layers: $layers, origin };
                self.edit($framebuffer).attach($c.attachment, image);
            }};
        }
        match call {
            Call::GlNamedFramebufferTextureEXT(c) => attach!(c.framebuffer, c, Layers::All),
            Call::GlNamedFramebufferTexture1DEXT(c) => attach!(c.framebuffer, c, Layers::One(0)),
            Call::GlNamedFramebufferTexture2DEXT(c) => attach!(c.framebuffer, c, in_face(c.textarget)),
            Call::GlFramebufferTexture2DMultisampleEXT(c) => attach!(c.framebuffer, c, in_face(c.textarget)),
            Call::GlNamedFramebufferTexture3DEXT(c) => attach!(c.framebuffer, c, Layers::at(c.zoffset)),
            Call::GlNamedFramebufferTextureLayerEXT(c) => attach!(c.framebuffer, c, Layers::at(c.layer)),
            Call::GlFramebufferTextureMultiviewOVR(c) => {
                attach!(self.bound(c.target), c, Layers::views(c.base_view_index, c.num_views));
            }
            Call::GlFramebufferTextureMultisampleMultiviewOVR(c) => {
                attach!(self.bound(c.target), c, Layers::views(c.base_view_index, c.num_views));
            }
            Call::GlNamedFramebufferRenderbufferEXT(c) => {
                let image = Image { id: c.renderbuffer, mip: 0, layers: Layers::One(0), origin };
                self.edit(c.framebuffer).attach(c.attachment, image);
            }
            _ => {}
        }
    }

    pub fn restore(&mut self, state: &GLRenderState, origin: Origin) {
        self.draw = state.draw_framebuffer;
        self.read = state.read_framebuffer;
        self.bound_by = origin;
    }

    pub fn targets(&self, contents: &Contents) -> Vec<Target> {
        let Some(framebuffer) = self.get(self.draw) else { return Vec::new() };
        let target = |attachment, name| {
            let attached_by = framebuffer.images.get(&name)?.origin;
            let origin = if attached_by.eid > self.bound_by.eid { attached_by } else { self.bound_by };
            Some(Target::new(attachment, framebuffer.view(contents, name)?, origin))
        };
        let colour = |(index, &name)| target(Attachment::Colour(index), *attachments(name).first()?);
        let mut targets: Vec<_> = (0..).zip(&framebuffer.draw_buffers).filter_map(colour).collect();
        match (target(Attachment::Depth, DEPTH), target(Attachment::Stencil, STENCIL)) {
            (Some(mut depth), Some(stencil)) if depth.view == (View { aspect: Aspect::Depth, ..stencil.view }) => {
                depth.view.aspect = Aspect::All;
                targets.push(depth);
            }
            (depth, stencil) => targets.extend(depth.into_iter().chain(stencil)),
        }
        targets.iter_mut().for_each(|target| target.view = target.view.with_plain_aspect(contents));
        targets
    }

    pub fn describe(&self, contents: &Contents, state: &mut State) {
        state.targets = self.targets(contents);
        let framebuffer = self.get(self.draw);
        state.render_pass = Some(RenderPass {
            framebuffer: self.draw.non_null().unwrap_or(self.window),
            area: framebuffer.filter(|it| it.images.is_empty()).map(|it| it.default_area),
            view_mask: framebuffer.map_or(0, Framebuffer::view_mask),
            origin: self.bound_by,
            ..RenderPass::default()
        });
    }

    pub fn weight(&self) -> usize {
        self.all.weight(|_| 1024)
    }
}
