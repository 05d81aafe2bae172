//! GL's textures, renderbuffers, buffers and default framebuffers.

use alloc::collections::BTreeMap;

use super::{
    Texture, TextureKind, View,
    scan::{Scan, handlers},
    texture::Patch,
};
use crate::{
    Blob, Capture, ResourceId,
    api::gl::{GLenum as Gl, *},
    format::{Format, Numeric},
    meaning::gl::{cube_face, dimension},
};

/// A call's width, height and depth, or its three offsets. Those that it lacks are 0.
macro_rules! triple {
    ($call:ident: $($member:ident),*) => {{
        let given = [$($call.$member.max(0).cast_unsigned()),*];
        core::array::from_fn::<u32, 3, _>(|axis| given.get(axis).copied().unwrap_or(0))
    }};
}

/// What a call says of a texture's storage.
struct Storage {
    id: ResourceId,
    target: Gl,
    internal_format: Gl,
    size: [u32; 3],
}

pub(super) fn scan(capture: &Capture, scan: &mut Scan) {
    // Direct state access names no target, so each texture's is remembered.
    let mut targets = BTreeMap::new();
    let mut window = GLInitParams::default();
    macro_rules! storage {
        ($call:ident: $($member:ident),*) => {{
            let target = targets.get(&$call.texture).copied().unwrap_or(Gl::GL_NONE);
            Storage { id: $call.texture, target, internal_format: $call.internal_format, size: triple!($call: $($member),*) }
        }};
    }
    macro_rules! image {
        ($scan:ident, $call:ident, $format:expr, $($size:ident),*) => {{
            let storage = storage!($call: $($size),*);
            let (target, size) = (if storage.target == Gl::GL_NONE { $call.target } else { storage.target }, storage.size);
            Storage { target, ..storage }.specify($scan, $call.level);
            // A texture keeps its first shape, so an image of another size is not followed.
            let mip = $call.level.cast_unsigned();
            let fits = |it: &Texture| !$scan.in_frame || it.size(mip)[..2] == [size[0], size[1].max(1)];
            let format = $format.filter(|_| $scan.contents.texture($call.texture).is_some_and(fits));
            upload($scan, $call.texture, $call.target, $call.level, [[0; 3], size], format, $call.pixels);
        }};
    }
    macro_rules! part {
        ($scan:ident, $call:ident, $format:expr, $($offset:ident $size:ident),*) => {{
            let region = [triple!($call: $($offset),*), triple!($call: $($size),*)];
            upload($scan, $call.texture, $call.target, $call.level, region, $format, $call.pixels);
        }};
    }
    let plain = |format: Gl, kind: Gl| Format::from_gl_pixels(format.0, kind.0);
    let internal = |format: Gl| Format::from_gl_internal(format.0);
    handlers!(capture, scan, |call| {
        DriverInit => window = call.init_params,
        DeviceInitialisation | ContextInit => back_buffer(scan, call.framebuffer, &window),
        ContextConfiguration | ImplicitThreadSwitch => back_buffer(scan, call.framebuffer, &call.init_params),
        GlCreateTextures | GlBindTexture | GlBindMultiTextureEXT => targets.entry(call.texture).or_insert(call.target),
        GlTextureStorage1DEXT => storage!(call: width).allocate(scan, call.levels, 1),
        GlTextureStorage2DEXT | GlTextureStorageMem2DEXT => storage!(call: width, height).allocate(scan, call.levels, 1),
        GlTextureStorage3DEXT | GlTextureStorageMem3DEXT => {
            storage!(call: width, height, depth).allocate(scan, call.levels, 1);
        },
        GlTextureStorage2DMultisampleEXT | GlTextureStorageMem2DMultisampleEXT => {
            storage!(call: width, height).allocate(scan, 1, call.samples);
        },
        GlTextureStorage3DMultisampleEXT | GlTextureStorageMem3DMultisampleEXT => {
            storage!(call: width, height, depth).allocate(scan, 1, call.samples);
        },
        GlNamedRenderbufferStorageEXT => {
            renderbuffer(call.renderbuffer, call.internal_format, triple!(call: width, height)).allocate(scan, 1, 1);
        },
        GlNamedRenderbufferStorageMultisampleEXT | GlRenderbufferStorageMultisampleEXT => {
            let size = triple!(call: width, height);
            renderbuffer(call.renderbuffer, call.internal_format, size).allocate(scan, 1, call.samples);
        },
        GlTextureImage1DEXT => image!(scan, call, plain(call.format, call.type_), width),
        GlTextureImage2DEXT => image!(scan, call, plain(call.format, call.type_), width, height),
        GlTextureImage3DEXT => image!(scan, call, plain(call.format, call.type_), width, height, depth),
        GlCompressedTextureImage2DEXT => image!(scan, call, internal(call.internal_format), width, height),
        GlCompressedTextureImage3DEXT => image!(scan, call, internal(call.internal_format), width, height, depth),
        GlCopyTextureImage1DEXT => storage!(call: width).specify(scan, call.level),
        GlCopyTextureImage2DEXT => storage!(call: width, height).specify(scan, call.level),
        GlTextureSubImage1DEXT => part!(scan, call, plain(call.format, call.type_), xoffset width),
        GlTextureSubImage2DEXT => part!(scan, call, plain(call.format, call.type_), xoffset width, yoffset height),
        GlTextureSubImage3DEXT => {
            part!(scan, call, plain(call.format, call.type_), xoffset width, yoffset height, zoffset depth);
        },
        GlCompressedTextureSubImage2DEXT => part!(scan, call, internal(call.format), xoffset width, yoffset height),
        GlCompressedTextureSubImage3DEXT => {
            part!(scan, call, internal(call.format), xoffset width, yoffset height, zoffset depth);
        },
        GlTextureView => view(scan, &call),
        GlTextureBufferEXT => buffer_texture(scan, call.texture, texels(call.buffer, call.internal_format, 0, u64::MAX)),
        GlTextureBufferRangeEXT => {
            buffer_texture(scan, call.texture, texels(call.buffer, call.internal_format, call.offset, call.size));
        },
        InitialContents => match call.kind {
            GLNamespace::Buffer => scan.buffer(call.id, call.size.into()),
            GLNamespace::Texture => initial_texture(scan, &call),
            _ => {}
        },
        GlNamedBufferStorageEXT | GlNamedBufferDataEXT | GlNamedBufferStorageMemEXT => scan.buffer(call.buffer, call.size),
        GlImportMemoryFdEXT | GlImportMemoryWin32HandleEXT | GlImportMemoryWin32NameEXT => scan.memory(call.memory, call.size),
    });
}

impl Storage {
    fn texture(&self, mips: u32, samples: u32) -> Texture {
        let [width, height, depth] = self.size;
        let (kind, height, depth, layers) = match self.target {
            Gl::GL_TEXTURE_1D => (TextureKind::D1, 1, 1, 1),
            Gl::GL_TEXTURE_1D_ARRAY => (TextureKind::D1, 1, 1, height),
            Gl::GL_TEXTURE_3D => (TextureKind::D3, height, depth, 1),
            Gl::GL_TEXTURE_CUBE_MAP_ARRAY => (TextureKind::Cube, height, 1, depth),
            target if target == Gl::GL_TEXTURE_CUBE_MAP || cube_face(target).is_some() => {
                (TextureKind::Cube, height, 1, 6)
            }
            _ => (TextureKind::D2, height, 1, depth),
        };
        let empty = Texture::new(self.id, kind, Format::from_gl_internal(self.internal_format.0), self.internal_format);
        Texture { width, height, depth, mips: mips.max(1), layers, samples, is_bottom_up: true, ..empty }
            .within_limits()
    }

    fn allocate(&self, scan: &mut Scan, mips: i32, samples: i32) {
        scan.texture(self.texture(mips.max(1).cast_unsigned(), samples.max(1).cast_unsigned()));
    }

    /// One image of a texture that is given its storage a level at a time.
    fn specify(&self, scan: &mut Scan, level: i32) {
        let new = self.texture(1, 1);
        let is_like = |old: &Texture| (old.size(0), old.layers, old.format) == (new.size(0), new.layers, new.format);
        match scan.at_start(self.id) {
            Some(old) if level != 0 => {
                old.mips = old.mips.max(level.cast_unsigned().saturating_add(1)).min(old.whole_chain())
            }
            Some(old) if is_like(old) => {}
            _ if level == 0 => scan.texture(new),
            _ => {}
        }
    }
}

fn renderbuffer(id: ResourceId, internal_format: Gl, size: [u32; 3]) -> Storage {
    Storage { id, target: Gl::GL_RENDERBUFFER, internal_format, size }
}

fn back_buffer(scan: &mut Scan, id: ResourceId, window: &GLInitParams) {
    let format = match (window.is_srgb != 0, window.color_bits) {
        (true, _) => Gl::GL_SRGB8_ALPHA8,
        (_, 10) => Gl::GL_RGB10_A2,
        (_, 16) => Gl::GL_RGB565,
        (_, 24) => Gl::GL_RGB8,
        _ => Gl::GL_RGBA8,
    };
    if !id.is_null() && window.width > 0 {
        let texture = renderbuffer(id, format, [window.width, window.height, 1]).texture(1, window.multi_samples);
        let window_depth = window_depth(window);
        scan.texture(Texture { is_back_buffer: true, window_depth, is_bottom_up: !window.is_y_flipped, ..texture });
    }
}

fn window_depth(window: &GLInitParams) -> Option<Format> {
    let format = match (window.depth_bits, window.stencil_bits > 0) {
        (0, false) => return None,
        (0, true) => Gl::GL_STENCIL_INDEX8,
        (1..=16, false) => Gl::GL_DEPTH_COMPONENT16,
        // GL has no name for it, though a window can have it.
        (1..=16, true) => return Some(const { Format::plain("D16S8", Numeric::Unorm) }),
        (17..=24, false) => Gl::GL_DEPTH_COMPONENT24,
        (17..=24, true) => Gl::GL_DEPTH24_STENCIL8,
        (_, false) => Gl::GL_DEPTH_COMPONENT32F,
        (_, true) => Gl::GL_DEPTH32F_STENCIL8,
    };
    Format::from_gl_internal(format.0)
}

/// `region` is an origin and a size, as the call has them.
fn upload(
    scan: &mut Scan,
    id: ResourceId,
    target: Gl,
    level: i32,
    region: [[u32; 3]; 2],
    format: Option<Format>,
    data: Blob,
) {
    let [mut origin, mut size] = [region[0], region[1].map(|side| side.max(1))];
    origin[2] = cube_face(target).unwrap_or(origin[2]);
    scan.patch(id, data, |texture| {
        if texture.kind == TextureKind::D1 {
            origin.swap(1, 2);
            size.swap(1, 2);
        }
        Some(Patch::tight(level.try_into().ok()?, origin, size, format?, data))
    });
}

/// Initial contents state the texture's shape anew, and have an image for each mip, or for each face of each mip.
fn initial_texture(scan: &mut Scan, call: &InitialContents) {
    let state = &call.texture;
    if state.target == Gl::GL_TEXTURE_BUFFER {
        let size = if state.buffer_size == 0 { u64::MAX } else { state.buffer_size.into() };
        return scan.view(call.id, texels(state.buffer, state.internal_format, state.buffer_offset.into(), size));
    }
    if state.is_view || state.internal_format == Gl::GL_NONE {
        return;
    }
    let size = [state.width, state.height, state.depth];
    let storage = Storage { id: call.id, target: state.target, internal_format: state.internal_format, size };
    let mut texture = storage.texture(state.mips.max(1).cast_unsigned(), state.samples);
    // Only the levels up to `GL_TEXTURE_MAX_LEVEL` are saved, and the storage can have more.
    if let Some(allocated) = scan.at_start(call.id).filter(|allocated| allocated.size(0) == texture.size(0)) {
        texture.mips = texture.mips.max(allocated.mips);
    }
    let faces = if state.target == Gl::GL_TEXTURE_CUBE_MAP { 6 } else { 1 };
    for (index, data) in (0..).zip(&call.images) {
        let (mip, Some(format)) = (index / faces, texture.format) else { break };
        let ([width, height, _], slices) = (texture.size(mip), texture.slices(mip).saturating_mul(texture.samples));
        texture.add(Patch::tight(mip, [0, 0, index % faces], [width, height, slices / faces], format, *data));
    }
    scan.texture(texture);
}

/// A view of a view has no more mips or layers than that one leaves.
fn view(scan: &mut Scan, call: &GlTextureView) {
    let original = scan.contents.view(call.original);
    let view = View {
        resource: call.original,
        format: Format::from_gl_internal(call.internal_format.0),
        first_mip: call.first_level,
        mips: original.map_or(call.levels, |it| call.levels.min(it.mips.saturating_sub(call.first_level))),
        first_layer: call.first_layer,
        layers: original.map_or(call.layers, |it| call.layers.min(it.layers.saturating_sub(call.first_layer))),
        dimension: dimension(call.target),
        ..View::default()
    };
    scan.view(call.texture, view);
}

/// As with a texture's shape, the buffer is the one at the frame's start. The state follows later changes.
fn buffer_texture(scan: &mut Scan, id: ResourceId, texels: View) {
    if !(scan.in_frame && scan.contents.view(id).is_some_and(|view| !view.resource.is_null())) {
        scan.view(id, texels);
    }
}

fn texels(buffer: ResourceId, internal_format: Gl, offset: u64, size: u64) -> View {
    View { resource: buffer, format: Format::from_gl_internal(internal_format.0), offset, size, ..View::default() }
}
