//! Variants of pipelines, with edited shaders or other fixed state. Of a linked one, only the libraries that an edit
//! touches are made again.
//!
//! Soundness: a variant is converted from the capture anew, into an arena that it keeps, so no other shares its recipe.

use std::{
    collections::{BTreeMap, HashMap},
    rc::{Rc, Weak},
};

use ash::vk;
use rdc_core::{ResourceId, api::vulkan::*, state::Stage};
use rdc_replay::{
    Result,
    edits::{Code, Culprit, Refusal},
    fault,
};

use super::{Baked, DEEPEST, Pipeline, Recipe, Settings, compile, fixed_state::array_to_change};
use crate::{
    driver::Arena,
    objects::{
        edited_shaders::{EditedShader, stage_of},
        store::Objects,
    },
};

/// A shader, as edits name it.
pub type ShaderKey = (ResourceId, Stage);

#[derive(Clone)]
pub struct Replacement {
    pub code: Rc<Code>,
    pub shader: Rc<EditedShader>,
}

/// What a variant's recipe points to.
pub(super) struct Backing {
    _arena: Arena,
    _shaders: Vec<Rc<EditedShader>>,
}

#[derive(PartialEq)]
struct Difference {
    baked: Option<Baked>,
    settings: Settings,
    code: Vec<(ShaderKey, Rc<Code>)>,
}

/// Every variant that is still in use, so that a later set of patches compiles only what is new to it.
#[derive(Default)]
pub struct Variants(HashMap<ResourceId, Vec<(Difference, Weak<Pipeline>)>>);

/// Makes the variants for one set of patches.
pub struct VariantMaker<'a> {
    known: &'a mut Variants,
    pub replacements: BTreeMap<ShaderKey, Replacement>,
    /// Each with the edit that it is for.
    uncompiled: Vec<(Rc<Pipeline>, Option<Culprit>)>,
}

impl<'a> VariantMaker<'a> {
    pub fn new(known: &'a mut Variants, replacements: BTreeMap<ShaderKey, Replacement>) -> Self {
        known.0.values_mut().for_each(|all| all.retain(|(_, variant)| variant.strong_count() > 0));
        Self { known, replacements, uncompiled: Vec::new() }
    }

    /// Gives `original` itself if nothing changes it. `event` is the one that has the `settings`.
    pub fn vary(
        &mut self,
        objects: &mut Objects,
        original: &Rc<Pipeline>,
        settings: Settings,
        event: Option<Culprit>,
    ) -> Result<Rc<Pipeline>, Refusal> {
        let settings = settings.filter(|state| original.is_dynamic(state) == Some(false));
        let replaced = |key| Some((key, self.replacements.get(&key)?.code.clone()));
        let code: Vec<_> = original.shaders(objects).into_iter().filter_map(replaced).collect();
        if settings == Settings::default() && code.is_empty() {
            return Ok(original.clone());
        }
        let culprit = event.or(code.last().map(|&((id, stage), _)| Culprit::Shader(id, stage)));
        let difference = Difference { baked: original.baked.clone(), settings, code };
        let mut known = self.known.0.get(&original.id).into_iter().flatten();
        if let Some(variant) = known.find_map(|(its, variant)| variant.upgrade().filter(|_| *its == difference)) {
            return Ok(variant);
        }

        let mut libraries = Vec::new();
        for library in &original.libraries {
            libraries.push(self.vary(objects, library, settings, event)?);
        }
        let (variant, arena) =
            objects.with_own_arena(|objects| Pipeline::bake(objects, original.id, original.baked.clone()));
        let mut variant = Pipeline { libraries, ..variant.map_err(|fault| Refusal { culprit, ..fault.into() })? };
        if let Recipe::Graphics(info) = &variant.recipe {
            unsafe { settings.apply(info) };
        }
        variant.mask_writes();
        let shaders = self.replace_shaders(objects, &mut variant, &arena)?;
        variant._backing = Some(Backing { _arena: arena, _shaders: shaders });

        let variant = Rc::new(variant);
        self.known.0.entry(original.id).or_default().push((difference, Rc::downgrade(&variant)));
        self.uncompiled.push((variant.clone(), culprit));
        Ok(variant)
    }

    /// Gives the shaders that the variant's own stages now name.
    fn replace_shaders(
        &self,
        objects: &mut Objects,
        variant: &mut Pipeline,
        arena: &Arena,
    ) -> Result<Vec<Rc<EditedShader>>, Refusal> {
        let (keys, layout) = variant.own_shaders(objects);
        let stages = match &mut variant.recipe {
            Recipe::Graphics(info) => unsafe { array_to_change(info.p_stages, info.stage_count) },
            Recipe::Compute(info) => std::slice::from_mut(&mut info.stage),
        };
        let mut shaders = Vec::new();
        for (stage, key) in stages.iter_mut().zip(keys) {
            let Some((&(id, kind), Replacement { shader, .. })) =
                key.and_then(|key| self.replacements.get_key_value(&key))
            else {
                continue;
            };
            shader.check_layout(objects, layout).map_err(|fault| Culprit::Shader(id, kind).refusal(fault))?;
            stage.module = *shader.module.handle;
            stage.p_name = arena.keep_text(&shader.entry_point);
            shaders.push(shader.clone());
        }
        Ok(shaders)
    }

    /// No variant can be bound before this.
    pub fn compile(self, objects: &Objects) -> Result<(), Refusal> {
        for depth in 0..=DEEPEST {
            let of_depth = || self.uncompiled.iter().filter(|(variant, _)| variant.depth == depth);
            let variants: Vec<_> = of_depth().map(|(variant, _)| variant.clone()).collect();
            if let Some(failed) = compile(objects, &variants, || ())?.failed.first() {
                let culprit = of_depth().find(|(variant, _)| variant.handle.get().is_none()).and_then(|(_, it)| *it);
                return Err(Refusal { culprit, ..fault!(Driver, "it needs a variant of {failed}").into() });
            }
        }
        Ok(())
    }
}

impl Pipeline {
    /// Its shaders, with those of its libraries.
    pub fn shaders(&self, objects: &Objects) -> Vec<ShaderKey> {
        let own = self.own_shaders(objects).0.into_iter().flatten();
        own.chain(self.libraries.iter().flat_map(|library| library.shaders(objects))).collect()
    }

    /// The shader of each stage of its recipe, and their layout. Code with no module goes by its pipeline's ID.
    fn own_shaders(&self, objects: &Objects) -> (Vec<Option<ShaderKey>>, ResourceId) {
        let key = |info: &VkPipelineShaderStageCreateInfo| {
            Some((info.module.non_null().unwrap_or(self.id), stage_of(vk::ShaderStageFlags::from_raw(info.stage.0))?))
        };
        if let Some(call) = objects.definitions.find::<VkCreateComputePipelines>(self.id) {
            return (vec![key(&call.create_info.stage)], call.create_info.layout);
        }
        let call = objects.definitions.find::<VkCreateGraphicsPipelines>(self.id);
        call.map(|call| (call.create_info.p_stages.iter().map(key).collect(), call.create_info.layout))
            .unwrap_or_default()
    }
}
