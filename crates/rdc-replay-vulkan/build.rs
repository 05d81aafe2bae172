//! Writes two files from the capture's schema: the conversions from its Vulkan structures to ash's, for
//! `objects::lower`, and the table of feature structures, for `driver::features`.

use std::{
    collections::BTreeSet,
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use rdc_schema::{
    Record, RecordKind, Schema, Type,
    compile::{Member, compile_folders, members},
};

const SCHEMA: &str = "../rdc-calls/schema";

/// The structures that replay converts, with all that they hold. So do the arguments of every `vkCmdSet…` call.
const ROOTS: &str = "BufferCopy BufferCopy2 BufferImageCopy BufferImageCopy2 ClearAttachment ClearRect \
    ComputePipelineCreateInfo DescriptorSetLayoutCreateInfo GraphicsPipelineCreateInfo ImageBlit ImageBlit2 ImageCopy \
    ImageCopy2 ImageResolve ImageResolve2 ImageViewCreateInfo PipelineLayoutCreateInfo QueryPoolCreateInfo \
    RenderPassCreateInfo RenderPassCreateInfo2 RenderingInfo SamplerCreateInfo SamplerYcbcrConversionCreateInfo \
    ShaderCreateInfoEXT SpecializationInfo";

/// Structures that stay in a pNext chain, if the device has their extension.
struct Links {
    extension: Option<&'static str>,
    names: &'static str,
}

const LINKS: &[Links] = &[
    Links {
        extension: None,
        names: "AttachmentDescriptionStencilLayout AttachmentReferenceStencilLayout \
            DescriptorSetLayoutBindingFlagsCreateInfo ImageFormatListCreateInfo ImageViewUsageCreateInfo \
            MemoryBarrier2 PipelineShaderStageRequiredSubgroupSizeCreateInfo \
            PipelineTessellationDomainOriginStateCreateInfo SamplerReductionModeCreateInfo \
            SamplerYcbcrConversionInfo SubpassDescriptionDepthStencilResolve",
    },
    Links { extension: Some("astc_decode_mode"), names: "ImageViewASTCDecodeModeEXT" },
    Links { extension: Some("border_color_swizzle"), names: "SamplerBorderColorComponentMappingCreateInfoEXT" },
    Links { extension: Some("color_write_enable"), names: "PipelineColorWriteCreateInfoEXT" },
    Links {
        extension: Some("conservative_rasterization"),
        names: "PipelineRasterizationConservativeStateCreateInfoEXT",
    },
    Links { extension: Some("custom_border_color"), names: "SamplerCustomBorderColorCreateInfoEXT" },
    Links { extension: Some("depth_clip_control"), names: "PipelineViewportDepthClipControlCreateInfoEXT" },
    Links { extension: Some("depth_clip_enable"), names: "PipelineRasterizationDepthClipStateCreateInfoEXT" },
    Links { extension: Some("discard_rectangles"), names: "PipelineDiscardRectangleStateCreateInfoEXT" },
    Links { extension: Some("dynamic_rendering"), names: "PipelineRenderingCreateInfo" },
    Links {
        extension: Some("dynamic_rendering_local_read"),
        names: "RenderingAttachmentLocationInfo RenderingInputAttachmentIndexInfo",
    },
    Links { extension: Some("fragment_density_map"), names: "RenderingFragmentDensityMapAttachmentInfoEXT" },
    Links {
        extension: Some("fragment_shading_rate"),
        names: "FragmentShadingRateAttachmentInfoKHR PipelineFragmentShadingRateStateCreateInfoKHR \
            RenderingFragmentShadingRateAttachmentInfoKHR",
    },
    Links {
        extension: Some("graphics_pipeline_library"),
        names: "GraphicsPipelineLibraryCreateInfoEXT PipelineLibraryCreateInfoKHR",
    },
    Links { extension: Some("image_view_min_lod"), names: "ImageViewMinLodCreateInfoEXT" },
    Links { extension: Some("line_rasterization"), names: "PipelineRasterizationLineStateCreateInfo" },
    Links { extension: Some("maintenance5"), names: "PipelineCreateFlags2CreateInfo" },
    Links {
        extension: Some("multisampled_render_to_single_sampled"),
        names: "MultisampledRenderToSingleSampledInfoEXT",
    },
    Links { extension: Some("mutable_descriptor_type"), names: "MutableDescriptorTypeCreateInfoEXT" },
    Links { extension: Some("pipeline_robustness"), names: "PipelineRobustnessCreateInfo" },
    Links { extension: Some("provoking_vertex"), names: "PipelineRasterizationProvokingVertexStateCreateInfoEXT" },
    Links {
        extension: Some("sample_locations"),
        names: "PipelineSampleLocationsStateCreateInfoEXT RenderPassSampleLocationsBeginInfoEXT",
    },
    Links { extension: Some("transform_feedback"), names: "PipelineRasterizationStateStreamCreateInfoEXT" },
    Links { extension: Some("vertex_attribute_divisor"), names: "PipelineVertexInputDivisorStateCreateInfo" },
];

/// Words in the names of chained structures that are read elsewhere, or change nothing. They are left out with no note.
const HARMLESS_LINKS: &str = "CreationFeedback DebugUtils DeviceGroup InputAttachmentAspect MultiviewCreateInfo \
    OpaqueCapture PipelineRenderingCreateInfo RenderPassAttachmentBeginInfo ShaderModule";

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
    println!("cargo::rerun-if-changed={SCHEMA}/common");
    println!("cargo::rerun-if-changed={SCHEMA}/vulkan");
    let schema = compile_folders(Path::new(SCHEMA), &["common", "vulkan"])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("lower.rs"), conversions(&schema)? + &link_function() + &harmless_links(&schema))?;
    fs::write(out.join("features.rs"), features(&schema))?;
    Ok(())
}

fn has(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

/// An `impl Lower` for each root and link, and for all that they hold.
fn conversions(schema: &Schema) -> Result<String, String> {
    let mut writer = Writer { schema, written: BTreeSet::new(), out: String::new() };
    let links = LINKS.iter().flat_map(|links| links.names.split_whitespace());
    for name in ROOTS.split_whitespace().chain(links) {
        let index = schema.records.iter().position(|record| record.ident.strip_prefix("Vk") == Some(name));
        writer.convert(&Type::Record(index.ok_or(format!("the schema has no Vk{name}"))?));
    }
    for call in schema.records.iter().filter(|record| sets_dynamic_state(&record.ident)) {
        for argument in members(call).iter().filter(|member| !member.field.hidden) {
            writer.convert(&argument.field.ty);
        }
    }
    Ok(writer.out)
}

fn sets_dynamic_state(call: &str) -> bool {
    call.starts_with("vkCmdSet") && !call.contains("Event") && !call.contains("Descriptor")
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
    written: BTreeSet<&'a str>,
    out: String,
}

impl<'a> Writer<'a> {
    fn convert(&mut self, ty: &Type) {
        match *ty {
            Type::Array { element: ref inner, .. } | Type::Nullable(ref inner) => self.convert(inner),
            Type::Enum(index) => {
                if let Some(name) = self.claim(&self.schema.enums[index].ident) {
                    let live = format!("vk::{}", ash_name(name));
                    self.implement(name, &live, &format!("Ok({live}::from_raw(self.0 as _))"));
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

    /// The type's name without its `Vk`, if its conversion is still to be written.
    fn claim(&mut self, ident: &'a str) -> Option<&'a str> {
        let name = &ident["Vk".len()..];
        let is_new = !has(BY_HAND, name) && self.written.insert(name);
        is_new.then_some(name)
    }

    fn implement(&mut self, name: &str, live: &str, body: &str) {
        self.out += &format!(
            "impl Lower for Vk{name} {{\ntype Live = {live};\n\
             fn lower(&self, objects: &mut Objects) -> Result<Self::Live> {{\n{body}\n}}\n}}\n"
        );
    }

    fn structure(&mut self, name: &str, record: &'a Record) {
        let is_chained = record.kind == RecordKind::Chained && !has(TO_FIRST_FORM, name);
        let mut body = String::from("let mut live = Self::Live::default();\n");
        if is_chained {
            body += "live.p_next = chain(objects, &self.next)?;\n";
        }
        let members = members(record);
        let mut last_count = "";
        for member in members.iter().filter(|member| !has(LEFT_OUT, &member.ident)) {
            self.convert(&member.field.ty);
            body += &assignment(member, last_count);
            if member.ident.ends_with("_count") {
                last_count = &member.ident;
            }
        }
        body += "Ok(live)";
        let has_lifetime = is_chained || has(TO_SECOND_FORM, name) || self.has_pointers(record);
        let lifetime = if has_lifetime { "<'static>" } else { "" };
        self.implement(name, &format!("vk::{}{lifetime}", ash_name(name)), &body);
    }

    fn has_pointers(&self, record: &Record) -> bool {
        members(record).iter().any(|member| match member.field.ty {
            Type::Array { fixed: None, .. } | Type::Nullable(_) | Type::Bytes => true,
            Type::Record(index) => self.has_pointers(&self.schema.records[index]),
            _ => false,
        })
    }
}

/// The statements that convert one member. An array belongs to `count`, the last count before it.
fn assignment(member: &Member, count: &str) -> String {
    let from = format!("self.{}", member.ident);
    let to = format!("live.{}", if member.ident == "type_" { "ty" } else { &member.ident });
    match &member.field.ty {
        Type::Number(_) | Type::Address => format!("{to} = {from} as _;\n"),
        Type::Handle(_) => format!("{to} = handle(objects, {from})?;\n"),
        Type::String => format!("{to} = objects.arena.keep_text(&{from});\n"),
        Type::Bytes => {
            let size = format!("live.{}_size", &member.ident["p_".len()..]);
            format!("{to} = bytes(objects, {from})?.cast();\n{size} = {from}.size as _;\n")
        }
        Type::Nullable(_) => format!("{to} = array(objects, {from}.as_slice())?;\n"),
        Type::Array { fixed: Some(_), .. } => format!("{to} = fixed_array(objects, &{from})?;\n"),
        Type::Array { element, .. } => {
            let convert = if matches!(**element, Type::Handle(_)) { "handles" } else { "array" };
            let counting = if has(OPTIONAL, &member.ident) {
                format!("plan::check_optional_array({from}.len(), live.{count})?")
            } else {
                format!("live.{count} = {from}.len() as u32")
            };
            format!("{counting};\n{to} = {convert}(objects, &{from})?;\n")
        }
        _ => format!("{to} = {from}.lower(objects)?;\n"),
    }
}

/// `lower_link`, which converts any of the [`LINKS`].
fn link_function() -> String {
    let mut cases = String::new();
    for Links { extension, names } in LINKS {
        for name in names.split_whitespace() {
            cases += &format!(
                "if let Some(known) = captured.downcast_ref::<Vk{name}>() {{\n\
                 return link(objects, known, {extension:?});\n}}\n"
            );
        }
    }
    format!(
        "pub(super) fn lower_link(objects: &mut Objects, captured: &dyn Any) -> Result<Option<Link>> {{\n\
         {cases}Ok(None)\n}}\n"
    )
}

/// The `sType` of each of the [`HARMLESS_LINKS`].
fn harmless_links(schema: &Schema) -> String {
    let mut s_types = Vec::new();
    for &(s_type, record) in &schema.chain {
        if HARMLESS_LINKS.split_whitespace().any(|word| schema.records[record].name.contains(word)) {
            s_types.push(s_type);
        }
    }
    format!("pub(super) const HARMLESS_LINKS: &[u32] = &{s_types:?};\n")
}

/// `FEATURE_STRUCTURES` and `captured_values`. Every such structure is a row of booleans, so none needs ash's type.
fn features(schema: &Schema) -> String {
    let mut table = String::new();
    let mut cases = String::new();
    for (index, record) in schema.records.iter().enumerate() {
        let ident = &record.ident;
        let Some(subject) = feature_subject(ident) else { continue };
        let members = members(record);
        if !members.iter().all(|member| matches!(member.field.ty, Type::Number(_))) {
            continue;
        }
        // The core features are in no chain themselves, but inside a structure that is.
        let s_type = match schema.chain.iter().find(|&&(_, record)| record == index) {
            Some((s_type, _)) => s_type.to_string(),
            None => "vk::StructureType::PHYSICAL_DEVICE_FEATURES_2.as_raw().cast_unsigned()".into(),
        };
        let names: Vec<_> = members.iter().map(|member| &member.field.name).collect();
        table += &format!("FeatureStructure {{ s_type: {s_type}, subject: {subject:?}, members: &{names:?} }},\n");
        let values: String = members.iter().map(|member| format!("known.{}, ", member.ident)).collect();
        cases += &format!("if let Some(known) = captured.downcast_ref::<{ident}>() {{ return vec![{values}]; }}\n");
    }
    format!(
        "static FEATURE_STRUCTURES: &[FeatureStructure] = &[\n{table}];\n\
         fn captured_values(captured: &dyn Any) -> Vec<u32> {{\n{cases}Vec::new()\n}}\n"
    )
}

/// `robustness2` for `VkPhysicalDeviceRobustness2FeaturesEXT`, and `None` for a structure that is not of features.
fn feature_subject(ident: &str) -> Option<String> {
    let (subject, _) = ident.strip_prefix("VkPhysicalDevice")?.split_once("Features")?;
    Some(subject.to_lowercase())
}
