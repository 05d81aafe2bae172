//! What the shaders need and nothing supplies: an empty slot, or a texture of another type than they declare.

use rdc_core::{
    Api,
    contents::{Aspect, Dimension, Texture, TextureKind},
    format::Numeric,
    state::{Binding, Class, Lack, Shader, Stages, State, Unsupplied, View},
};

use super::{Elements, Readers, Row, Sources, bindings::Slot};
use crate::shader::{Kind, Resource, Scalar, TextureType};

impl Sources<'_> {
    pub(super) fn add_unsupplied(self, state: &State, readers: &Readers, rows: &mut Elements) {
        // GLSL need not state its bindings, so only the driver's description says what such a program reads.
        let is_spirv = state.shaders.iter().any(|shader| shader.entry_point.is_some());
        if self.capture.api() == Api::Gl && !is_spirv {
            return state.unsupplied.iter().for_each(|slot| self.add_gl_slot(state, slot, &mut rows.resources));
        }
        if state.omissions.iter().any(|omission| omission.hides_bindings()) {
            return;
        }
        for (shader, reflection) in state.shaders.iter().zip(readers.reflections()) {
            let needed = reflection.iter().flat_map(|it| &it.resources).filter(|resource| resource.is_used);
            for resource in needed.filter(|resource| !self.is_supplied(state, shader, resource)) {
                let Some(row) = self.empty_slot(state, shader, resource) else { continue };
                let rows = if resource.kind == Kind::Sampler { &mut rows.samplers } else { &mut rows.resources };
                if !rows.iter().any(|known| known.name == row.name && known.shader_name == row.shader_name) {
                    rows.push(row);
                }
            }
        }
    }

    fn add_gl_slot(self, state: &State, it: &Unsupplied, rows: &mut Vec<Row>) {
        let problem = match it.cause {
            Lack::OtherTarget => {
                "The unit's texture is of another type than the sampler's, so the shader does not see it."
            }
            Lack::TypeConflict => "Samplers of two types name this unit, so GL refuses the draw.",
            Lack::Incomplete => "The texture's mips or format do not suit its filter, so it samples as black.",
            _ => "The program reads it, and nothing is bound.",
        };
        let slot = Slot { class: it.class, stages: Stages::ALL, space: 0, slot: it.slot, element: 0 };
        let row = Row { shader_name: Some((*it.name).into()), ..slot.row(Api::Gl, state, it.origin) };
        if let Some(listed) = rows.iter_mut().find(|it| it.name == row.name && it.shader_name == row.shader_name) {
            listed.problem = Some(problem.into());
            return;
        }
        let instead = it.resource.non_null().map(|id| format!("; the unit holds {}", self.resources.name(id)));
        rows.push(Row { value: format!("none{}", instead.unwrap_or_default()), problem: Some(problem.into()), ..row });
    }

    /// An array may be bound in part, so one element is enough.
    fn is_supplied(self, state: &State, shader: &Shader, resource: &Resource) -> bool {
        let holds_its_kind = |binding: &Binding| match resource.kind {
            Kind::Sampler => binding.sampler.is_some(),
            _ => binding.bytes.is_some() || !binding.view.resource.is_null(),
        };
        let fills = |binding: &Binding| resource.element(self.capture.api(), shader.stage, binding).is_some();
        let may_be_unlisted = state.arrays.iter().any(|array| array.space == resource.set);
        may_be_unlisted || state.bindings.iter().any(|binding| fills(binding) && holds_its_kind(binding))
    }

    fn empty_slot(self, state: &State, shader: &Shader, resource: &Resource) -> Option<Row> {
        let api = self.capture.api();
        let class = resource.class(api)?;
        let slot = if class == Class::PushConstants { 0 } else { resource.binding? };
        let slot = Slot { class, stages: [shader.stage].into_iter().collect(), space: resource.set, slot, element: 0 };
        Some(Row {
            shader_name: Some(resource.label().into()),
            value: "none".into(),
            problem: Some("A shader uses it, and nothing is bound.".into()),
            ..slot.row(api, state, shader.origin)
        })
    }

    /// Aliases may declare one slot with several types, so it is wrong only if it suits none.
    pub(super) fn mismatch(self, binding: &Binding, readers: &Readers) -> Option<String> {
        let texture = self.contents.texture(binding.view.resource)?;
        // An element of an array that the shader never picks may be of any type.
        let single = readers.declarations(binding).filter(|(it, _)| it.is_used && it.count == Some(1));
        let declared: Vec<_> = single.filter_map(|(resource, _)| Some((resource, resource.texture?))).collect();
        let mut differences = declared.iter().map(|(resource, wanted)| {
            let difference = texture_mismatch(*wanted, texture, &binding.view, self.capture.api())?;
            Some(format!("The shader declares {}, but {difference}.", resource.type_name))
        });
        let first = differences.next()??;
        differences.all(|difference| difference.is_some()).then_some(first)
    }
}

/// How a view of a texture differs from what a shader declares, as a clause.
pub fn texture_mismatch(wanted: TextureType, texture: &Texture, view: &View, api: Api) -> Option<&'static str> {
    if wanted.is_multisampled != (texture.samples > 1) && api == Api::Vulkan {
        return Some(if wanted.is_multisampled { "the image has one sample" } else { "the image is multisampled" });
    }
    if let Some((wanted, seen)) = wanted.dimension.zip(view.dimension)
        && kind_of(wanted) != kind_of(seen)
    {
        return Some("the view has another dimension");
    }
    let format = view.format.or(texture.format).filter(|format| format.numeric != Numeric::Typeless)?;
    // Which of depth and stencil a D3D view reads is in its format's name, and not in the format.
    let is_integer = if format.has_stencil() && format.has_depth() {
        (view.aspect != Aspect::All).then_some(view.aspect == Aspect::Stencil)?
    } else {
        format.is_integer()
    };
    match (wanted.scalar, is_integer) {
        (Scalar::Float(_), true) => Some("the format is of integers"),
        (Scalar::Int(_) | Scalar::Uint(_), false) => Some("the format is not of integers"),
        _ => None,
    }
}

/// An array and its element are alike, as drivers read one through the other.
fn kind_of(dimension: Dimension) -> TextureKind {
    match dimension {
        Dimension::D1 | Dimension::D1Array => TextureKind::D1,
        Dimension::D3 => TextureKind::D3,
        Dimension::Cube | Dimension::CubeArray => TextureKind::Cube,
        _ => TextureKind::D2,
    }
}
