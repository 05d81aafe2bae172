//! Pipelines, and what the fake [`compiler`] says of them.

use ash::vk;

use super::intercept::{Callbacks, Commands, fakes, list};
use crate::tests::compiler;

fakes! { fake, next;
    fn vkGetPipelineExecutablePropertiesKHR(
        device: vk::Device,
        info: *const vk::PipelineInfoKHR,
        count: *mut u32,
        out: *mut vk::PipelineExecutablePropertiesKHR<'static>,
    ) -> vk::Result {
        fake.require(fake.compiler.is_enabled, "03270: the feature is not enabled");
        list(&[compiler::executable()], count, out)
    }

    fn vkGetPipelineExecutableStatisticsKHR(
        device: vk::Device,
        info: *const vk::PipelineExecutableInfoKHR,
        count: *mut u32,
        out: *mut vk::PipelineExecutableStatisticKHR<'static>,
    ) -> vk::Result {
        let keeps = compiler::keeps(device, (*info).pipeline, vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
        fake.require(keeps, "03274: the pipeline keeps no statistics");
        list(&compiler::statistics(), count, out)
    }

    fn vkGetPipelineExecutableInternalRepresentationsKHR(
        device: vk::Device,
        info: *const vk::PipelineExecutableInfoKHR,
        count: *mut u32,
        out: *mut vk::PipelineExecutableInternalRepresentationKHR,
    ) -> vk::Result {
        let flag = vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
        fake.require(compiler::keeps(device, (*info).pipeline, flag), "03278: the pipeline keeps no code");
        *count = 1;
        out.as_mut().map_or(vk::Result::SUCCESS, |form| compiler::write_assembly(form))
    }

    fn vkCreateGraphicsPipelines(
        device: vk::Device,
        cache: vk::PipelineCache,
        count: u32,
        info: *const vk::GraphicsPipelineCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::Pipeline,
    ) -> vk::Result {
        compiler::add(device, (*info).flags, (*info).p_next, out, || next(device, cache, count, info, callbacks, out))
    }

    fn vkCreateComputePipelines(
        device: vk::Device,
        cache: vk::PipelineCache,
        count: u32,
        info: *const vk::ComputePipelineCreateInfo,
        callbacks: Callbacks,
        out: *mut vk::Pipeline,
    ) -> vk::Result {
        compiler::add(device, (*info).flags, (*info).p_next, out, || next(device, cache, count, info, callbacks, out))
    }

    fn vkCmdBindPipeline(commands: Commands, point: u32, pipeline: vk::Pipeline) {
        let keeps = compiler::keeps(fake.seen.device, pipeline, vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
        fake.require(!keeps, "a pipeline that was compiled to be inspected is run");
        next(commands, point, pipeline)
    }
}
