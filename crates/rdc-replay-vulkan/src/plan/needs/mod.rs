//! The features and extensions that the frame uses, whether or not the program enabled them. Many drivers do not check,
//! so programs get away with it.
//!
//! This is found before there is a device. What cannot be read is passed over here, and reported when the frame's calls
//! are checked.

mod calls;
mod pipelines;
pub mod portability;
mod resources;
mod shaders;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use ash::vk;
use rdc_core::{
    Blob, Capture, ResourceId,
    api::vulkan::*,
    frame::{Eid, Frame, Part},
};
use rdc_replay::{Journal, Result};
use rdc_shader::spirv::Module;

pub use self::{pipelines::of_fixed_state, resources::of_set_layout, shaders::of_module};
use super::{definitions::Definitions, dynamic_states::OptionalState, timeline::steps};
use crate::driver::Need;

/// Each need, with the first event that has it. There is no event for those of objects other than pipelines and shaders.
pub type Needs = BTreeMap<Need, Option<Eid>>;

/// A list of needs that is being gathered.
#[derive(Default)]
struct List(Vec<Need>);

impl List {
    fn feature_if(&mut self, is_used: bool, feature: &'static str) {
        self.0.extend(is_used.then_some(Need::Feature(feature)));
    }

    fn extension_if(&mut self, is_used: bool, extension: &'static str) {
        self.0.extend(is_used.then_some(Need::Extension(extension)));
    }
}

pub fn find(capture: &Capture, frame: &Frame, definitions: &Definitions, journal: &Journal) -> Needs {
    let mut finder = Finder {
        capture,
        definitions,
        has_shader_objects: !definitions.all::<VkCreateShadersEXT>().is_empty(),
        needs: Needs::new(),
        seen: HashSet::new(),
        code: Vec::new(),
    };
    for (eid, event) in steps(frame).filter(|(_, event)| event.part == Part::Call) {
        journal.progress(eid.into(), frame.last_eid().into());
        // A call that is damaged is left out of the frame, so it needs nothing.
        _ = finder.add_call(event.chunk, eid);
    }
    finder.add_code(journal);
    for need in resources::of_all(definitions) {
        finder.needs.entry(need).or_insert(None);
    }
    finder.needs
}

/// The format of every vertex attribute that a pipeline or a command names.
pub fn vertex_formats(capture: &Capture, definitions: &Definitions) -> BTreeSet<vk::Format> {
    let live = |format: VkFormat| vk::Format::from_raw(format.0.cast_signed());
    let mut formats = BTreeSet::new();
    for call in definitions.all::<VkCreateGraphicsPipelines>() {
        let attributes =
            call.create_info.p_vertex_input_state.iter().flat_map(|it| &it.p_vertex_attribute_descriptions);
        formats.extend(attributes.map(|attribute| live(attribute.format)));
    }
    let commands = capture.chunks_where(|id| Layout::of(id) == Some(Layout::VkCmdSetVertexInputEXT));
    for call in commands.filter_map(|chunk| chunk.read::<VkCmdSetVertexInputEXT>().ok()) {
        formats.extend(call.p_vertex_attribute_descriptions.iter().map(|attribute| live(attribute.format)));
    }
    formats
}

struct Finder<'a> {
    capture: &'a Capture,
    definitions: &'a Definitions,
    has_shader_objects: bool,
    needs: Needs,
    /// The pipelines, modules and shader objects that have been looked at.
    seen: HashSet<ResourceId>,
    code: Vec<BoundCode>,
}

struct BoundCode {
    spirv: Blob,
    eid: Eid,
}

impl Finder<'_> {
    fn add(&mut self, needs: impl IntoIterator<Item = Need>, eid: Eid) {
        for need in needs {
            let first = self.needs.entry(need).or_insert(Some(eid));
            *first = (*first).min(Some(eid));
        }
    }

    fn add_call(&mut self, chunk: u32, eid: Eid) -> Result<()> {
        let capture = self.capture;
        let Some(layout) = Layout::of(capture.chunk_ids()[chunk as usize]) else { return Ok(()) };
        self.add(calls::of_function(layout), eid);
        // Shader objects bring the functions of the extended dynamic states with them.
        if !self.has_shader_objects
            || matches!(layout, Layout::VkCmdSetColorWriteEnableEXT | Layout::VkCmdSetLineStipple)
        {
            self.add(OptionalState::set_by(layout).map(|row| row.need), eid);
        }
        match layout {
            Layout::VkCmdBindPipeline => {
                self.add_pipeline(capture.chunk(chunk).read::<VkCmdBindPipeline>()?.pipeline, eid);
            }
            Layout::VkCmdBindShadersEXT => {
                for id in capture.chunk(chunk).read::<VkCmdBindShadersEXT>()?.p_shaders {
                    self.add_shader_object(id, eid);
                }
            }
            _ => self.add(calls::of_arguments(layout, capture, chunk)?, eid),
        }
        Ok(())
    }

    fn add_pipeline(&mut self, id: ResourceId, eid: Eid) {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            if !self.seen.insert(id) {
                continue;
            }
            if let Some(call) = self.definitions.find::<VkCreateComputePipelines>(id) {
                self.add(pipelines::of_pipeline_chain(&call.create_info.next), eid);
                self.add_stage(&call.create_info.stage, eid);
            } else if let Some(call) = self.definitions.find::<VkCreateGraphicsPipelines>(id) {
                let info = &call.create_info;
                self.add(pipelines::of_graphics(info), eid);
                info.p_stages.iter().for_each(|stage| self.add_stage(stage, eid));
                if let Some(list) = info.next.find::<VkPipelineLibraryCreateInfoKHR>() {
                    pending.extend(&list.p_libraries);
                }
            }
        }
    }

    fn add_stage(&mut self, stage: &VkPipelineShaderStageCreateInfo, eid: Eid) {
        self.add(pipelines::of_stage(stage), eid);
        if let Some(inline) = stage.next.find::<VkShaderModuleCreateInfo>().filter(|_| stage.module.is_null()) {
            self.code.push(BoundCode { spirv: inline.p_code, eid });
        } else if self.seen.insert(stage.module)
            && let Some(call) = self.definitions.find::<VkCreateShaderModule>(stage.module)
        {
            self.code.push(BoundCode { spirv: call.create_info.p_code, eid });
        }
    }

    fn add_shader_object(&mut self, id: ResourceId, eid: Eid) {
        if self.seen.insert(id)
            && let Some(call) = self.definitions.find::<VkCreateShadersEXT>(id)
        {
            self.add(pipelines::of_stage_kind(call.create_info.stage), eid);
            self.code.push(BoundCode { spirv: call.create_info.p_code, eid });
        }
    }

    /// Reads the code in the order of the stream, which is then decompressed only once.
    fn add_code(&mut self, journal: &Journal) {
        let mut code = std::mem::take(&mut self.code);
        code.sort_by_key(|bound| bound.spirv.offset);
        for (done, &BoundCode { spirv, eid }) in (0..).zip(&code) {
            journal.progress(done, code.len() as u64);
            if let Ok(bytes) = self.capture.bytes(spirv)
                && let Ok(module) = Module::parse(&bytes)
            {
                self.add(of_module(module), eid);
                self.add(shaders::of_annotations(module), eid);
            }
        }
    }
}
