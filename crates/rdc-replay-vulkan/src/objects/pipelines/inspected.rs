//! Copies of pipelines for which the driver keeps its compiler's output. That can change the code, so none is bound.
//!
//! Soundness: a copy shares its original's recipe, and keeps the original. Only its chain is changed, and that is
//! converted from the capture anew, into an arena that it keeps.

use std::rc::Rc;

use ash::vk::{self, PipelineCreateFlags as Flags, TaggedStructure};
use rdc_replay::{Result, fault};

use super::{Pipeline, Recipe, compile};
use crate::{
    driver::Arena,
    objects::store::{Object, Objects},
};

const KEEP_OUTPUT: Flags =
    Flags::from_raw(Flags::CAPTURE_STATISTICS_KHR.as_raw() | Flags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR.as_raw());

pub struct Inspected {
    pub pipeline: Rc<Pipeline>,
    _libraries: Vec<Inspected>,
    _chain: Arena,
    _original: Rc<Pipeline>,
}

impl Inspected {
    /// Its libraries are copied too, as Vulkan wants the flags on all of a linked pipeline or on none of it.
    pub fn compile(objects: &mut Objects, original: &Rc<Pipeline>) -> Result<Self> {
        let libraries: Vec<_> =
            original.libraries.iter().map(|library| Self::compile(objects, library)).collect::<Result<_>>()?;
        let (fresh, arena) = objects.with_own_arena(|objects| Pipeline::create(objects, original.id));
        let p_next = match fresh?.recipe {
            Recipe::Graphics(info) => info.p_next,
            Recipe::Compute(info) => info.p_next,
        };
        unsafe { add_to_wide_flags(p_next.cast_mut().cast()) };
        let recipe = match original.recipe {
            Recipe::Graphics(info) => {
                Recipe::Graphics(vk::GraphicsPipelineCreateInfo { p_next, flags: info.flags | KEEP_OUTPUT, ..info })
            }
            Recipe::Compute(info) => {
                Recipe::Compute(vk::ComputePipelineCreateInfo { p_next, flags: info.flags | KEEP_OUTPUT, ..info })
            }
        };
        let linked = libraries.iter().map(|library| library.pipeline.clone()).collect();
        let pipeline = Rc::new(Pipeline { libraries: linked, ..Pipeline::new(original.id, recipe) });
        if let Some(failed) = compile(objects, std::slice::from_ref(&pipeline), || ())?.failed.first() {
            return Err(fault!(Driver, "it needs a copy of {failed}"));
        }
        Ok(Self { pipeline, _libraries: libraries, _chain: arena, _original: original.clone() })
    }
}

/// Flags in a chain take the place of a recipe's own.
///
/// # Safety
/// `link` is null or starts a valid chain, which nothing else refers to.
unsafe fn add_to_wide_flags(mut link: *mut vk::BaseOutStructure) {
    type WideFlags<'a> = vk::PipelineCreateFlags2CreateInfoKHR<'a>;
    while !link.is_null() {
        unsafe {
            if (*link).s_type == WideFlags::STRUCTURE_TYPE {
                (*link.cast::<WideFlags>()).flags |= vk::PipelineCreateFlags2KHR::from_raw(KEEP_OUTPUT.as_raw().into());
            }
            link = (*link).p_next;
        }
    }
}
