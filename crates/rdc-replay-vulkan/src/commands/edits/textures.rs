//! Puts stand-ins in the descriptors that sample replaced textures.
//!
//! Soundness: a write of images points to as many as it counts, and all of them are alike.

use std::{collections::HashMap, rc::Rc};

use ash::vk::{self, DescriptorType as Type};
use rdc_core::{ResourceId, api::vulkan::VkCreateSampler};
use rdc_replay::edits::{Culprit, Patches, Refusal, StandIn};

use super::Made;
use crate::{
    commands::bindings::{Call, IndexedSet},
    contents::stand_ins::{STAND_IN_LAYOUT, StandIns, check_replaceable},
    objects::{ImageView, LiveSet, Objects, descriptors::Write},
};

pub struct TextureEditor<'a> {
    stand_ins: &'a mut StandIns,
    /// The views of replaced textures, by their handles.
    views: HashMap<vk::ImageView, Replaced>,
    /// What is bound in place of each set, or `None` if it holds no replaced texture.
    sets: HashMap<vk::DescriptorSet, Option<Rc<LiveSet>>>,
    /// Some sampler counts in texels, and such a one takes only views that have one mip.
    has_unnormalised_sampler: bool,
}

struct Replaced {
    texture: ResourceId,
    view: Rc<ImageView>,
    texels: Rc<StandIn>,
    /// It is made when a descriptor first samples the view.
    stand_in: Option<vk::ImageView>,
}

impl<'a> TextureEditor<'a> {
    pub fn new(objects: &Objects, patches: &Patches, stand_ins: &'a mut StandIns) -> Result<Self, Refusal> {
        for &id in patches.textures.keys() {
            let checked = objects.image(id).and_then(|image| check_replaceable(&image));
            checked.map_err(|fault| Culprit::Texture(id).refusal(fault))?;
        }
        let replaced = |view: Rc<ImageView>| {
            let ids = [view.first.resource, view.image.id];
            let (&texture, texels) = ids.iter().find_map(|id| patches.textures.get_key_value(id))?;
            Some((*view.handle, Replaced { texture, view, texels: texels.clone(), stand_in: None }))
        };
        let samplers = objects.definitions.all::<VkCreateSampler>();
        Ok(Self {
            stand_ins,
            views: objects.all::<ImageView>().filter_map(replaced).collect(),
            sets: HashMap::new(),
            has_unnormalised_sampler: samplers.iter().any(|call| call.create_info.unnormalized_coordinates != 0),
        })
    }

    /// Gives `None` for a call that binds no replaced texture.
    pub fn edit(&mut self, made: &mut Made, call: &Call) -> Result<Option<Call>, Refusal> {
        Ok(match *call {
            _ if self.views.is_empty() => None,
            Call::Sets { points, layout, ref sets } => {
                let mut sets = sets.clone();
                let mut is_edited = false;
                for IndexedSet { live, .. } in &mut sets {
                    if let Some(edited) = self.edit_set(made, live)? {
                        *live = edited;
                        is_edited = true;
                    }
                }
                is_edited.then_some(Call::Sets { points, layout, sets })
            }
            Call::PushedSet { function, points, layout, index, ref writes } => {
                let edited = self.edit_writes(made, writes)?;
                edited.map(|writes| Call::PushedSet { function, points, layout, index, writes })
            }
            _ => None,
        })
    }

    fn edit_set(&mut self, made: &mut Made, set: &LiveSet) -> Result<Option<Rc<LiveSet>>, Refusal> {
        if let Some(known) = self.sets.get(&set.handle) {
            return Ok(known.clone());
        }
        let writes = self.edit_writes(made, &set.writes)?;
        let edited = writes.map(|writes| set.with_writes(&mut made.pools, writes)).transpose()?;
        self.sets.insert(set.handle, edited.clone());
        Ok(edited)
    }

    fn edit_writes(&mut self, made: &mut Made, writes: &[Write]) -> Result<Option<Vec<Write>>, Refusal> {
        let mut edited = None;
        for (index, write) in writes.iter().enumerate() {
            if !matches!(write.descriptor_type, Type::COMBINED_IMAGE_SAMPLER | Type::SAMPLED_IMAGE) {
                continue;
            }
            let info = unsafe { write.p_image_info.read() };
            if let Some(view) = self.stand_in(made, info.image_view)? {
                let infos = vec![info.image_view(view).image_layout(STAND_IN_LAYOUT); write.descriptor_count as usize];
                edited.get_or_insert_with(|| writes.to_vec())[index].p_image_info = made.arena.keep(&infos);
            }
        }
        Ok(edited)
    }

    fn stand_in(&mut self, made: &mut Made, view: vk::ImageView) -> Result<Option<vk::ImageView>, Refusal> {
        let Some(Replaced { texture, view, texels, stand_in }) = self.views.get_mut(&view) else { return Ok(None) };
        if stand_in.is_none() {
            let has_mips = view.range.level_count > 1 || !self.has_unnormalised_sampler;
            let new = self.stand_ins.view(view, texels, has_mips);
            let new = new.map_err(|fault| Culprit::Texture(*texture).refusal(fault))?;
            *stand_in = Some(*new.handle);
            made.views.push(new);
        }
        Ok(*stand_in)
    }
}
