//! Writes the conversions from the capture's Vulkan structures to ash's. `lower` includes them.

use std::{
    collections::BTreeSet,
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use rdc_schema::{
    Record, Schema, Type,
    compile::{Member, compile_folders, members},
};

const SCHEMA: &str = "../rdc-calls/schema";

/// The structures that replay converts, with all that they hold. So do the arguments of every `vkCmdSet…` call.
const ROOTS: &str = "BufferCopy BufferCopy2 BufferImageCopy BufferImageCopy2 ClearAttachment ClearRect \
    ComputePipelineCreateInfo DescriptorSetLayoutCreateInfo GraphicsPipelineCreateInfo ImageBlit ImageBlit2 ImageCopy \
    ImageCopy2 ImageResolve ImageResolve2 ImageViewCreateInfo PipelineLayoutCreateInfo QueryPoolCreateInfo \
    RenderPassCreateInfo RenderPassCreateInfo2 RenderingInfo SamplerCreateInfo SamplerYcbcrConversionCreateInfo \
    ShaderCreateInfoEXT SpecializationInfo";

/// The structures that stay in a pNext chain, under the extension that they need.
const LINKS: &[(&str, &str)] = &[
    (
        "",
        "AttachmentDescriptionStencilLayout AttachmentReferenceStencilLayout \
         DescriptorSetLayoutBindingFlagsCreateInfo ImageFormatListCreateInfo ImageViewUsageCreateInfo MemoryBarrier2 \
         PipelineRenderingCreateInfo PipelineShaderStageRequiredSubgroupSizeCreateInfo \
         PipelineTessellationDomainOriginStateCreateInfo SamplerReductionModeCreateInfo SamplerYcbcrConversionInfo \
         SubpassDescriptionDepthStencilResolve",
    ),
    ("astc_decode_mode", "ImageViewASTCDecodeModeEXT"),
    ("border_color_swizzle", "SamplerBorderColorComponentMappingCreateInfoEXT"),
    ("color_write_enable", "PipelineColorWriteCreateInfoEXT"),
    ("conservative_rasterization", "PipelineRasterizationConservativeStateCreateInfoEXT"),
    ("custom_border_color", "SamplerCustomBorderColorCreateInfoEXT"),
    ("depth_clip_control", "PipelineViewportDepthClipControlCreateInfoEXT"),
    ("depth_clip_enable", "PipelineRasterizationDepthClipStateCreateInfoEXT"),
    ("discard_rectangles", "PipelineDiscardRectangleStateCreateInfoEXT"),
    ("dynamic_rendering_local_read", "RenderingAttachmentLocationInfo RenderingInputAttachmentIndexInfo"),
    ("fragment_density_map", "RenderingFragmentDensityMapAttachmentInfoEXT"),
    (
        "fragment_shading_rate",
        "FragmentShadingRateAttachmentInfoKHR PipelineFragmentShadingRateStateCreateInfoKHR \
         RenderingFragmentShadingRateAttachmentInfoKHR",
    ),
    ("graphics_pipeline_library", "GraphicsPipelineLibraryCreateInfoEXT PipelineLibraryCreateInfoKHR"),
    ("image_view_min_lod", "ImageViewMinLodCreateInfoEXT"),
    ("line_rasterization", "PipelineRasterizationLineStateCreateInfo"),
    ("maintenance5", "PipelineCreateFlags2CreateInfo"),
    ("multisampled_render_to_single_sampled", "MultisampledRenderToSingleSampledInfoEXT"),
    ("mutable_descriptor_type", "MutableDescriptorTypeCreateInfoEXT"),
    ("pipeline_robustness", "PipelineRobustnessCreateInfo"),
    ("provoking_vertex", "PipelineRasterizationProvokingVertexStateCreateInfoEXT"),
    ("sample_locations", "PipelineSampleLocationsStateCreateInfoEXT RenderPassSampleLocationsBeginInfoEXT"),
    ("transform_feedback", "PipelineRasterizationStateStreamCreateInfoEXT"),
    ("vertex_attribute_divisor", "PipelineVertexInputDivisorStateCreateInfo"),
];

/// These adapt to the device, or are unions.
const BY_HAND: &str = "ClearColorValue ClearValue Format ImageLayout ImageUsageFlags PipelineCreateFlags \
    PipelineCreateFlags2 PipelineShaderStageCreateInfo SampleCountFlags Viewport";

/// Where Vulkan has two forms of a structure, both become one: the older for copies, and the newer for passes.
const TO_FIRST_FORM: &str = "BufferCopy2 BufferImageCopy2 ImageBlit2 ImageCopy2 ImageResolve2";
const TO_SECOND_FORM: &str = "AttachmentDescription AttachmentReference RenderPassCreateInfo SubpassDependency \
    SubpassDescription";

/// Vulkan 1.4 promoted these, and ash knows them by their extension's name.
const STILL_KHR: &str = "LineRasterizationMode PipelineRasterizationLineStateCreateInfo \
    PipelineVertexInputDivisorStateCreateInfo RenderingAttachmentLocationInfo RenderingInputAttachmentIndexInfo \
    VertexInputBindingDivisorDescription PipelineCreateFlags2CreateInfo";
const STILL_EXT: &str = "PipelineRobustnessBufferBehavior PipelineRobustnessCreateInfo PipelineRobustnessImageBehavior";

/// Arrays that may be null whatever their count is. Any other array sets its count.
const OPTIONAL: &str = "p_color_attachment_input_indices p_color_attachment_locations p_color_write_enables \
    p_discard_rectangles p_immutable_samplers p_resolve_attachments p_scissors p_viewports";

/// Members that are not passed on, and sizes that come from their bytes.
const LEFT_OUT: &str = "base_pipeline_handle base_pipeline_index code_size data_size repeated_constant_id";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed={SCHEMA}/vulkan");
    let schema = compile_folders(Path::new(SCHEMA), &["common", "vulkan"])?;
    let mut writer = Writer { schema: &schema, seen: BTreeSet::new(), out: String::new() };
    let links = LINKS.iter().flat_map(|(_, names)| names.split_whitespace());
    for name in ROOTS.split_whitespace().chain(links) {
        let found = schema.records.iter().position(|record| record.ident.strip_prefix("Vk") == Some(name));
        writer.convert(&Type::Record(found.ok_or(format!("the schema has no Vk{name}"))?));
    }
    let sets_state = |name: &str| name.starts_with("vkCmdSet") && !name.contains("Event") && !name.contains("Descr");
    for layout in schema.records.iter().filter(|record| sets_state(&record.ident)) {
        members(layout)
            .iter()
            .filter(|member| !member.field.hidden)
            .for_each(|member| writer.convert(&member.field.ty));
    }
    Ok(fs::write(out.join("vulkan.rs"), writer.out + &link_function() + &features(&schema))?)
}

fn has(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

fn ash_name(name: &str) -> String {
    match name {
        _ if has(TO_FIRST_FORM, name) => name.trim_end_matches('2').into(),
        _ if has(TO_SECOND_FORM, name) => format!("{name}2"),
        _ if has(STILL_KHR, name) => format!("{name}KHR"),
        _ if has(STILL_EXT, name) => format!("{name}EXT"),
        _ => name.into(),
    }
}

struct Writer<'a> {
    schema: &'a Schema,
    seen: BTreeSet<&'a str>,
    out: String,
}

impl<'a> Writer<'a> {
    fn convert(&mut self, ty: &Type) {
        match *ty {
            Type::Array { element: ref inner, .. } | Type::Nullable(ref inner) => self.convert(inner),
            Type::Enum(index) => {
                if let Some(name) = self.claim(&self.schema.enums[index].ident) {
                    let live = format!("vk::{}", ash_name(name));
                    self.implement(name, &live, &format!("{live}::from_raw(self.0 as _)"));
                }
            }
            Type::Record(index) => {
                let record = &self.schema.records[index];
                if let Some(name) = self.claim(&record.ident) {
                    self.structure(name, record);
                }
            }
            _ => {}
        }
    }

    /// The name without its `Vk`, if it is still to be written.
    fn claim(&mut self, ident: &'a str) -> Option<&'a str> {
        Some(&ident[2..]).filter(|name| !has(BY_HAND, name) && self.seen.insert(name))
    }

    fn implement(&mut self, name: &str, live: &str, body: &str) {
        self.out += &format!(
            "impl Lower for Vk{name} {{\ntype Live = {live};\n\
             fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {{\nOk({body})\n}}\n}}\n"
        );
    }

    fn structure(&mut self, name: &str, record: &'a Record) {
        let is_chained = record.kind == rdc_schema::RecordKind::Chained && !has(TO_FIRST_FORM, name);
        let mut body = String::from("{\nlet mut live = Self::Live::default();\n");
        if is_chained {
            body += "live.p_next = objects.chain(&self.next)? as _;\n";
        }
        let mut count = "";
        let members = members(record);
        for member in members.iter().filter(|member| !has(LEFT_OUT, &member.ident)) {
            self.convert(&member.field.ty);
            body += &assignment(member, count);
            if member.ident.ends_with("_count") {
                count = &member.ident;
            }
        }
        let lifetime = if is_chained || has(TO_SECOND_FORM, name) || self.borrows(record) { "<'static>" } else { "" };
        self.implement(name, &format!("vk::{}{lifetime}", ash_name(name)), &(body + "live\n}"));
    }

    /// Whether ash's structure has pointers in it, and so a lifetime.
    fn borrows(&self, record: &Record) -> bool {
        members(record).iter().any(|member| match member.field.ty {
            Type::Array { fixed: None, .. } | Type::Nullable(_) | Type::Bytes => true,
            Type::Record(index) => self.borrows(&self.schema.records[index]),
            _ => false,
        })
    }
}

/// `count` is the last count before the member.
fn assignment(member: &Member, count: &str) -> String {
    let from = format!("self.{}", member.ident);
    let to = format!("live.{}", if member.ident == "type_" { "ty" } else { &member.ident });
    match &member.field.ty {
        Type::Number(_) | Type::Address => format!("{to} = {from} as _;\n"),
        Type::Handle(_) => format!("{to} = objects.handle({from})?;\n"),
        Type::String => format!("{to} = objects.text(&{from});\n"),
        Type::Bytes => {
            let size = format!("{}_size", &member.ident[2..]);
            format!("{to} = objects.bytes({from})?.cast();\nlive.{size} = {from}.size as _;\n")
        }
        Type::Nullable(_) => format!("{to} = objects.array({from}.as_slice())?;\n"),
        Type::Array { fixed: Some(_), .. } => format!("{to} = objects.fixed(&{from})?;\n"),
        Type::Array { element, .. } => {
            let convert = if matches!(**element, Type::Handle(_)) { "handles" } else { "array" };
            let counted = if has(OPTIONAL, &member.ident) {
                format!("check_optional(&{from}, live.{count})?")
            } else {
                format!("live.{count} = {from}.len() as u32")
            };
            format!("{counted};\n{to} = objects.{convert}(&{from})?;\n")
        }
        _ => format!("{to} = {from}.lower(objects)?;\n"),
    }
}

fn link_function() -> String {
    let mut out = String::from("fn lower_link(link: &dyn Any, objects: &mut Objects) -> Option<Result<Link>> {\n");
    for (extension, names) in LINKS {
        for name in names.split_whitespace() {
            out += &format!(
                "if let Some(link) = link.downcast_ref::<Vk{name}>() {{ return objects.link(link, {extension:?}); }}\n"
            );
        }
    }
    out + "None\n}\n"
}

/// Every structure of features is a row of booleans, so those need no types of ash's.
fn features(schema: &Schema) -> String {
    let (mut table, mut cases) = (String::new(), String::new());
    for (index, record) in schema.records.iter().enumerate() {
        let (ident, members) = (&record.ident, members(record));
        let Some((subject, _)) = ident.strip_prefix("VkPhysicalDevice").and_then(|rest| rest.split_once("Features"))
        else {
            continue;
        };
        if !members.iter().all(|member| matches!(member.field.ty, Type::Number(_))) {
            continue;
        }
        let names: Vec<_> = members.iter().map(|member| &member.field.name).collect();
        let s_type = match schema.chain.iter().find(|link| link.1 == index) {
            Some((s_type, _)) => s_type.to_string(),
            None => "vk::StructureType::PHYSICAL_DEVICE_FEATURES_2.as_raw() as u32".into(),
        };
        table += &format!("({s_type}, {:?}, &{names:?}),\n", subject.to_lowercase());
        let values: String = members.iter().map(|member| format!("f.{}, ", member.ident)).collect();
        cases += &format!("if let Some(f) = link.downcast_ref::<{ident}>() {{ return vec![{values}]; }}\n");
    }
    format!(
        "/// The `sType` of each structure of features, the middle of its name in lower case, and its members.\n\
         pub static FEATURES: &[(u32, &str, &[&str])] = &[\n{table}];\n\
         pub fn feature_values(link: &dyn Any) -> Vec<u32> {{\n{cases}Vec::new()\n}}\n"
    )
}
