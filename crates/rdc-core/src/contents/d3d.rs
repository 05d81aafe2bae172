//! The subresources and views of D3D11 and D3D12, whose descriptions differ in little but name.

use super::{Aspect, Dimension, Texture, TextureKind, View};
use crate::{
    ResourceId,
    api::{d3d11::*, d3d12::*, dxgi::DXGI_FORMAT},
    format::{Channel, Format},
};

/// What the number of a subresource stands for.
pub(crate) struct Numbered {
    pub mip: u32,
    pub layer: u32,
    /// Only D3D12 numbers planes.
    pub plane: u32,
}

impl Texture {
    pub(crate) fn numbered(&self, subresource: u32) -> Numbered {
        let layers_before = subresource / self.mips;
        Numbered {
            mip: subresource % self.mips,
            layer: layers_before % self.layers,
            plane: layers_before / self.layers,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Shape {
    /// The program gave no description, and so asked for the default view.
    #[default]
    Unstated,
    Buffer,
    Texture(Dimension),
}

impl Shape {
    /// Shader resource, render target and unordered access views number their dimensions alike.
    fn of(dimension: u32) -> Self {
        match dimension {
            1 | 11 => Self::Buffer,
            2 => Self::Texture(Dimension::D1),
            3 => Self::Texture(Dimension::D1Array),
            4 | 6 => Self::Texture(Dimension::D2),
            5 | 7 => Self::Texture(Dimension::D2Array),
            8 => Self::Texture(Dimension::D3),
            9 => Self::Texture(Dimension::Cube),
            10 => Self::Texture(Dimension::CubeArray),
            _ => Self::Unstated,
        }
    }
}

/// The description of a view of any kind. Members that its dimension lacks are zero.
#[derive(Clone, Copy, Default)]
pub(crate) struct ViewDescription {
    format: DXGI_FORMAT,
    shape: Shape,
    is_shader_resource: bool,
    first_mip: u32,
    mips: u32,
    first_layer: u32,
    layers: u32,
    plane: u32,
    first_element: u64,
    elements: u32,
}

impl ViewDescription {
    /// The view of `resource`. `stride` is that of a structured buffer. Without `texture`, all the rest is `MAX`.
    pub fn view(&self, resource: ResourceId, texture: Option<&Texture>, stride: u32) -> View {
        let format = Format::from_dxgi(self.format.0);
        let mut view = View { resource, format, first_mip: self.first_mip, ..View::default() };
        match self.shape {
            Shape::Buffer => {
                let element = u64::from(format.map_or(stride.max(1), Format::block_bytes));
                view.offset = self.first_element.saturating_mul(element);
                view.size = u64::from(self.elements) * element;
            }
            Shape::Texture(dimension) => {
                view.dimension = Some(dimension);
                view.mips = self.mips.max(1);
                view.first_layer = self.first_layer;
                view.layers = if dimension == Dimension::Cube { 6 } else { self.layers.max(1) };
            }
            Shape::Unstated => {
                view.dimension = texture.map(|texture| self.default_dimension(texture));
                view.mips = if self.is_shader_resource { u32::MAX } else { 1 };
                let samples_volume = self.is_shader_resource && view.dimension == Some(Dimension::D3);
                view.layers = if samples_volume { 1 } else { u32::MAX };
                view.size = u64::MAX;
            }
        }
        view.aspect = self.aspect(texture);
        if let Some(texture) = texture {
            view.mips = view.mips.min(texture.mips.saturating_sub(view.first_mip));
            view.layers = view.layers.min(texture.slices(view.first_mip).saturating_sub(view.first_layer));
        }
        view
    }

    pub fn is_of_buffer(&self) -> bool {
        self.shape == Shape::Buffer
    }

    fn default_dimension(&self, texture: &Texture) -> Dimension {
        match texture.kind {
            TextureKind::D1 if texture.layers > 1 => Dimension::D1Array,
            TextureKind::D1 => Dimension::D1,
            TextureKind::D3 => Dimension::D3,
            TextureKind::Cube if self.is_shader_resource && texture.layers > 6 => Dimension::CubeArray,
            TextureKind::Cube if self.is_shader_resource => Dimension::Cube,
            _ if texture.layers > 1 => Dimension::D2Array,
            _ => Dimension::D2,
        }
    }

    fn aspect(&self, texture: Option<&Texture>) -> Aspect {
        let is_planar = |format: Format| format.planes().count() > 1;
        match self.format {
            DXGI_FORMAT::DXGI_FORMAT_R24_UNORM_X8_TYPELESS | DXGI_FORMAT::DXGI_FORMAT_R32_FLOAT_X8X24_TYPELESS => {
                Aspect::Depth
            }
            DXGI_FORMAT::DXGI_FORMAT_X24_TYPELESS_G8_UINT | DXGI_FORMAT::DXGI_FORMAT_X32_TYPELESS_G8X24_UINT => {
                Aspect::Stencil
            }
            _ if self.plane > 0 => Aspect::Plane(self.plane.try_into().unwrap_or(u8::MAX)),
            _ if texture.and_then(|texture| texture.format).is_some_and(is_planar) => {
                // Before descriptions named a plane, a format of two channels chose the chroma.
                let format = Format::from_dxgi(self.format.0).filter(|&format| !is_planar(format));
                format.map_or(Aspect::All, |format| Aspect::Plane(format.has(Channel::Green).into()))
            }
            _ => Aspect::All,
        }
    }
}

/// A description is a union of which one arm is read. The others are zero, so a member is that of all arms together.
macro_rules! any {
    ($it:ident: $($($arm:ident)|+ . $member:ident),+) => { 0 $($(| $it.$arm.$member)+)+ };
}

macro_rules! shader_resource {
    ($it:ident, $($buffer:ident)|+) => {
        ViewDescription {
            format: $it.format,
            shape: Shape::of($it.view_dimension.0),
            is_shader_resource: true,
            first_mip: any!($it: texture1_d | texture1_d_array | texture2_d | texture2_d_array | texture3_d
                | texture_cube | texture_cube_array.most_detailed_mip),
            mips: any!($it: texture1_d | texture1_d_array | texture2_d | texture2_d_array | texture3_d
                | texture_cube | texture_cube_array.mip_levels),
            first_layer: any!($it: texture1_d_array | texture2_d_array | texture2_dms_array.first_array_slice,
                texture_cube_array.first2_d_array_face),
            layers: any!($it: texture1_d_array | texture2_d_array | texture2_dms_array.array_size)
                | $it.texture_cube_array.num_cubes.saturating_mul(6),
            plane: 0,
            first_element: u64::from(any!($it: $($buffer)|+.first_element)),
            elements: any!($it: $($buffer)|+.num_elements),
        }
    };
}

/// A render target or unordered access view, given the arms that are arrays.
macro_rules! writable {
    ($it:ident, $($array:ident)|+) => {
        ViewDescription {
            format: $it.format,
            shape: Shape::of($it.view_dimension.0),
            first_mip: any!($it: texture1_d | texture1_d_array | texture2_d | texture2_d_array | texture3_d.mip_slice),
            first_layer: any!($it: $($array)|+.first_array_slice, texture3_d.first_w_slice),
            layers: any!($it: $($array)|+.array_size, texture3_d.w_size),
            first_element: u64::from($it.buffer.first_element),
            elements: $it.buffer.num_elements,
            ..ViewDescription::default()
        }
    };
}

macro_rules! depth_stencil {
    ($it:ident) => {
        ViewDescription {
            format: $it.format,
            // Its dimensions have no number for a buffer.
            shape: match $it.view_dimension.0 {
                dimension @ 1..=6 => Shape::of(dimension + 1),
                _ => Shape::Unstated,
            },
            first_mip: any!($it: texture1_d | texture1_d_array | texture2_d | texture2_d_array.mip_slice),
            first_layer: any!($it: texture1_d_array | texture2_d_array | texture2_dms_array.first_array_slice),
            layers: any!($it: texture1_d_array | texture2_d_array | texture2_dms_array.array_size),
            ..ViewDescription::default()
        }
    };
}

macro_rules! with_plane {
    ($it:ident, $description:expr) => {
        ViewDescription { plane: any!($it: texture2_d | texture2_d_array.plane_slice), ..$description }
    };
}

macro_rules! descriptions {
    (|$it:ident| $($structure:ty => $description:expr,)*) => {$(
        impl From<&$structure> for ViewDescription {
            fn from($it: &$structure) -> Self {
                $description
            }
        }
    )*};
}

descriptions! { |it|
    D3D11_SHADER_RESOURCE_VIEW_DESC => shader_resource!(it, buffer | buffer_ex),
    D3D11_SHADER_RESOURCE_VIEW_DESC1 => with_plane!(it, shader_resource!(it, buffer | buffer_ex)),
    D3D12_SHADER_RESOURCE_VIEW_DESC => with_plane!(it, shader_resource!(it, buffer)),
    D3D11_RENDER_TARGET_VIEW_DESC => writable!(it, texture1_d_array | texture2_d_array | texture2_dms_array),
    D3D11_RENDER_TARGET_VIEW_DESC1 =>
        with_plane!(it, writable!(it, texture1_d_array | texture2_d_array | texture2_dms_array)),
    D3D12_RENDER_TARGET_VIEW_DESC =>
        with_plane!(it, writable!(it, texture1_d_array | texture2_d_array | texture2_dms_array)),
    D3D11_UNORDERED_ACCESS_VIEW_DESC => writable!(it, texture1_d_array | texture2_d_array),
    D3D11_UNORDERED_ACCESS_VIEW_DESC1 => with_plane!(it, writable!(it, texture1_d_array | texture2_d_array)),
    D3D12_UNORDERED_ACCESS_VIEW_DESC =>
        with_plane!(it, writable!(it, texture1_d_array | texture2_d_array | texture2_dms_array)),
    D3D11_DEPTH_STENCIL_VIEW_DESC => depth_stencil!(it),
    D3D12_DEPTH_STENCIL_VIEW_DESC => depth_stencil!(it),
}
