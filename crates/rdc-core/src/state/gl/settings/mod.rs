//! GL's fixed-function state, as its calls set it and as a context saves it.

mod calls;
mod capabilities;
mod saved;
mod viewports;

use alloc::{collections::BTreeSet, rc::Rc, vec};

use crate::{
    api::gl::{GLblendfactor, GLenum, GLstencilop},
    state::model::*,
};

/// RenderDoc saves the blending of this many colour targets.
const TARGETS: usize = 8;

#[derive(Clone)]
pub struct Settings {
    fixed: Rc<FixedFunction>,
    /// Of the capabilities that have no flag of their own in `fixed`, those that are on.
    enabled: BTreeSet<GLenum>,
    // `fixed` holds these only while they are on.
    coverage: Coverage,
    raster_samples: u32,
    restart_index: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fixed: Rc::new(initial()),
            enabled: BTreeSet::new(),
            coverage: Coverage { value: 1.0, is_inverted: false },
            raster_samples: 0,
            restart_index: 0,
        }
    }
}

/// What a new context has, where the model's default is another.
fn initial() -> FixedFunction {
    let mut fixed = FixedFunction::default();
    fixed.tessellation.patch_size.value = 3;
    fixed.tessellation.is_domain_lower_left.value = true;
    fixed.viewports = vec![Viewport { scissor_test: Traced::implied(false), ..Viewport::default() }];
    fixed.rasteriser.culling.value = false;
    fixed.rasteriser.cull_mode.value = CullMode::Back;
    fixed.rasteriser.clip_depth.value = ClipDepth::NegativeOneToOne;
    fixed.rasteriser.clip_distances.value = 0;
    fixed.rasteriser.provoking_vertex.value = ProvokingVertex::Last;
    fixed.multisampling.mask_test.value = false;
    fixed.depth_stencil.depth_write.value = true;
    fixed.blending.targets = vec![TargetBlending::default(); TARGETS];
    fixed.blending.srgb_writes.value = false;
    fixed.blending.dither.value = true;
    fixed
}

impl Settings {
    fn edit(&mut self) -> &mut FixedFunction {
        Rc::make_mut(&mut self.fixed)
    }

    /// Edits one colour target, or with no index all of them.
    fn edit_targets(&mut self, index: Option<u32>, edit: impl Fn(&mut TargetBlending)) {
        let targets = (0..).zip(&mut self.edit().blending.targets);
        targets.filter(|(at, _)| index.is_none_or(|index| index == *at)).for_each(|(_, target)| edit(target));
    }

    fn edit_faces(&mut self, face: GLenum, edit: impl Fn(&mut StencilFace)) {
        let tests = &mut self.edit().depth_stencil;
        if matches!(face, GLenum::GL_FRONT | GLenum::GL_FRONT_AND_BACK) {
            edit(&mut tests.front);
        }
        if matches!(face, GLenum::GL_BACK | GLenum::GL_FRONT_AND_BACK) {
            edit(&mut tests.back);
        }
    }

    /// GL clamps the reference to the stencil's 8 bits, where it cuts the masks.
    fn set_stencil_test(&mut self, face: GLenum, function: GLenum, reference: i32, mask: u32, origin: Origin) {
        self.edit_faces(face, |face| {
            face.function = origin.sets(function.into());
            face.reference = origin.sets(reference.clamp(0, 0xFF).cast_unsigned());
            face.read_mask = origin.sets(mask & 0xFF);
        });
    }

    fn set_stencil_write_mask(&mut self, face: GLenum, mask: u32, origin: Origin) {
        self.edit_faces(face, |face| face.write_mask = origin.sets(mask & 0xFF));
    }

    fn set_stencil_ops(&mut self, face: GLenum, [fail, depth_fail, pass]: [GLstencilop; 3], origin: Origin) {
        self.edit_faces(face, |face| {
            face.fail = origin.sets(fail.into());
            face.depth_fail = origin.sets(depth_fail.into());
            face.pass = origin.sets(pass.into());
        });
    }

    /// The factors are in the order of `glBlendFuncSeparate`.
    fn set_factors(&mut self, index: Option<u32>, factors: [GLblendfactor; 4], origin: Origin) {
        let [source, destination, source_alpha, destination_alpha] = factors.map(|it| origin.sets(it.into()));
        self.edit_targets(index, |target| {
            target.colour.source = source;
            target.colour.destination = destination;
            target.alpha.source = source_alpha;
            target.alpha.destination = destination_alpha;
        });
    }

    fn set_equations(&mut self, index: Option<u32>, colour: GLenum, alpha: GLenum, origin: Origin) {
        self.edit_targets(index, |target| {
            target.colour.operation = origin.sets(colour.into());
            target.alpha.operation = origin.sets(alpha.into());
        });
    }

    fn set_write_mask(&mut self, index: Option<u32>, channels: [bool; 4], origin: Origin) {
        let mask = (0..).zip(channels).map(|(bit, is_on)| u8::from(is_on) << bit).sum();
        self.edit_targets(index, |target| target.write_mask = origin.sets(mask));
    }

    pub fn fixed(&self) -> &FixedFunction {
        &self.fixed
    }

    pub fn are_cubes_seamless(&self) -> bool {
        self.is_on(GLenum::GL_TEXTURE_CUBE_MAP_SEAMLESS)
    }

    pub fn patch_size(&self) -> u32 {
        self.fixed.tessellation.patch_size.value
    }

    /// For indices of `width` bytes, or of 0 where the last draw had none. The fixed index wins over the program's own.
    pub fn restart_index(&self, width: u8) -> Option<u32> {
        if self.is_on(GLenum::GL_PRIMITIVE_RESTART_FIXED_INDEX) {
            u32::MAX.checked_shr(32 - 8 * u32::from(width))
        } else {
            self.is_on(GLenum::GL_PRIMITIVE_RESTART).then_some(self.restart_index)
        }
    }

    pub fn describe(&self, state: &mut State) {
        state.fixed_function = self.fixed.clone();
        if capabilities::LEGACY.into_iter().any(|capability| self.is_on(capability)) {
            state.omissions.push(Omission::LegacyRasterisation);
        }
    }

    pub fn weight(&self) -> usize {
        size_of::<FixedFunction>() + size_of_val(&*self.fixed.viewports) + size_of_val(&*self.fixed.blending.targets)
    }
}

/// GL clamps depths as they are given.
fn depths(near: f64, far: f64) -> [f32; 2] {
    [near, far].map(|depth| depth.clamp(0.0, 1.0) as f32)
}
