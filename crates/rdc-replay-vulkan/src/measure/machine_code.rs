//! A pipeline's registers, spills and machine code, through `VK_KHR_pipeline_executable_properties`.
//!
//! Soundness: the extension's functions are called only if its feature is enabled, on a pipeline that was compiled for
//! them. Each buffer has the size that goes to the driver with it.

use ash::{
    khr::pipeline_executable_properties::Device as Extension,
    prelude::VkResult,
    vk::{self, PipelineExecutableStatisticFormatKHR as Format},
};
use rdc_core::frame::Eid;
use rdc_protocol::{
    counters::Value,
    machine_code::{Executable, Listing, MachineCode, Statistic, StatisticValue},
};
use rdc_replay::{Result, require};

use crate::{
    commands::Player,
    driver::{OrFault, text},
    objects::{edited_shaders::stage_of, pipelines::Inspected},
};

pub fn read(player: &mut Player, eid: Eid) -> Result<MachineCode> {
    let gpu = player.gpu().clone();
    let bound = player.pipeline_at(eid)?;
    require!(
        gpu.features.has("pipelineExecutableInfo"),
        Unsupported,
        "{} gives no machine code, as its driver lacks VK_KHR_pipeline_executable_properties",
        gpu.description.name
    );
    let copy = Inspected::compile(&mut player.objects, &bound)?;
    let executables = executables(&Extension::new(&gpu.instance, &gpu), copy.pipeline.handle()).or_fault()?;
    require!(!executables.is_empty(), Unsupported, "the driver describes no code for pipeline {}", bound.id);
    Ok(MachineCode { eid, pipeline: bound.id, executables })
}

fn executables(extension: &Extension, pipeline: vk::Pipeline) -> VkResult<Vec<Executable>> {
    let whole = vk::PipelineInfoKHR::default().pipeline(pipeline);
    let mut executables = Vec::new();
    for (index, listed) in (0..).zip(unsafe { extension.get_pipeline_executable_properties(&whole) }?) {
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
        let flags = (0..u32::BITS).map(|bit| vk::ShaderStageFlags::from_raw(1 << bit));
        executables.push(Executable {
            name: text(listed.name_as_c_str()),
            description: text(listed.description_as_c_str()),
            stages: flags.filter(|&flag| listed.stages.contains(flag)).filter_map(stage_of).collect(),
            subgroup_size: Some(listed.subgroup_size).filter(|&size| size > 0),
            statistics: unsafe { extension.get_pipeline_executable_statistics(&info) }?.iter().map(statistic).collect(),
            listings: listings(extension, &info)?,
        });
    }
    Ok(executables)
}

fn statistic(listed: &vk::PipelineExecutableStatisticKHR) -> Statistic {
    // SAFETY: the format names the member of the union.
    let value = unsafe {
        match listed.format {
            Format::BOOL32 => StatisticValue::Boolean(listed.value.b32 != vk::FALSE),
            Format::INT64 => StatisticValue::Number(Value::Integer(listed.value.i64)),
            Format::UINT64 => StatisticValue::Number(listed.value.u64.into()),
            Format::FLOAT64 if listed.value.f64.is_finite() => StatisticValue::Number(Value::Float(listed.value.f64)),
            _ => StatisticValue::Unknown,
        }
    };
    Statistic { name: text(listed.name_as_c_str()), description: text(listed.description_as_c_str()), value }
}

/// The list gives only sizes. One more call fills in the contents.
fn listings(extension: &Extension, info: &vk::PipelineExecutableInfoKHR) -> VkResult<Vec<Listing>> {
    let mut forms = unsafe { extension.get_pipeline_executable_internal_representations(info) }?;
    if forms.is_empty() {
        return Ok(Vec::new());
    }
    let mut buffers: Vec<_> = forms.iter().map(|form| vec![0_u8; form.data_size]).collect();
    for (form, buffer) in forms.iter_mut().zip(&mut buffers) {
        form.p_data = buffer.as_mut_ptr().cast();
    }
    let fill = extension.fp().get_pipeline_executable_internal_representations_khr;
    unsafe { fill(extension.device(), info, &mut (forms.len() as u32), forms.as_mut_ptr()) }.result()?;

    let listing = |(form, buffer): (&vk::PipelineExecutableInternalRepresentationKHR, &Vec<u8>)| {
        let before_nul = buffer.split(|&byte| byte == 0).next().unwrap_or_default();
        Listing {
            name: text(form.name_as_c_str()),
            description: text(form.description_as_c_str()),
            text: (form.is_text != vk::FALSE).then(|| String::from_utf8_lossy(before_nul).into_owned()),
        }
    };
    Ok(forms.iter().zip(&buffers).map(listing).collect())
}
