//! Descriptor sets, their layouts and samplers, and push constants.

use alloc::{collections::BTreeMap, rc::Rc, vec::Vec};

use super::{Point, Vulkan, pipelines::stages, point_of};
use crate::{
    Blob, Capture, ResourceId,
    api::vulkan::{self as vk, Call, VkDescriptorType as Type, VkShaderStageFlags},
    state::{
        Binding, Class, LISTED_DESCRIPTORS, Origin, Sampler, Setting, Settings, Stage, Stages, State, Value, View,
        settings::{WRAPS, symbols},
        slots,
    },
};

const INLINE: Type = Type::VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
/// No driver has more push constants, or a larger inline block.
const INLINE_BYTES: u64 = 1 << 16;

/// By binding.
type SetLayout = BTreeMap<u32, vk::VkDescriptorSetLayoutBinding>;

#[derive(Default)]
pub struct Layouts {
    of_sets: BTreeMap<ResourceId, SetLayout>,
    /// The layouts of its sets, and the stages that have push constants.
    of_pipelines: BTreeMap<ResourceId, (Vec<ResourceId>, VkShaderStageFlags)>,
    /// The layout of each set.
    sets: BTreeMap<ResourceId, ResourceId>,
    template_points: BTreeMap<ResourceId, usize>,
    samplers: BTreeMap<ResourceId, Rc<Settings>>,
}

impl Layouts {
    pub fn create(&mut self, call: &Call, origin: Origin) {
        match call {
            Call::VkCreateDescriptorSetLayout(c) => {
                let bindings = c.create_info.p_bindings.iter().filter(|it| it.descriptor_count > 0);
                self.of_sets.insert(c.set_layout, bindings.map(|it| (it.binding, it.clone())).collect());
            }
            Call::VkCreatePipelineLayout(c) => {
                let ranges = c.create_info.p_push_constant_ranges.iter();
                let pushed = ranges.fold(VkShaderStageFlags(0), |all, range| all | range.stage_flags);
                self.of_pipelines.insert(c.pipeline_layout, (c.create_info.p_set_layouts.clone(), pushed));
            }
            Call::VkAllocateDescriptorSets(c) => {
                self.sets.extend(c.allocate_info.p_set_layouts.first().map(|&layout| (c.descriptor_set, layout)));
            }
            Call::VkCreateDescriptorUpdateTemplate(c) => {
                self.template_points.insert(c.descriptor_update_template, point_of(c.create_info.pipeline_bind_point));
            }
            Call::VkCreateSampler(c) => {
                self.samplers.insert(c.sampler, Rc::new(sampler(&c.create_info, origin)));
            }
            _ => {}
        }
    }

    fn of_set(&self, set: ResourceId) -> Option<&SetLayout> {
        self.of_sets.get(self.sets.get(&set)?)
    }
}

fn sampler(info: &vk::VkSamplerCreateInfo, origin: Origin) -> Settings {
    let mut settings = Settings::default();
    let mut set = settings.by(origin);
    set.all(symbols([Setting::MinFilter, Setting::MagFilter], [info.min_filter, info.mag_filter]));
    set.all(symbols(WRAPS, [info.address_mode_u, info.address_mode_v, info.address_mode_w]));
    set.all([
        (Setting::MipFilter, Value::symbol(info.mipmap_mode)),
        (Setting::Compare, Value::flag(info.compare_enable)),
        (Setting::CompareFunction, Value::symbol(info.compare_op)),
        (Setting::Anisotropy, Value::numbers(&[if info.anisotropy_enable == 0 { 1.0 } else { info.max_anisotropy }])),
        (Setting::MinLod, Value::numbers(&[info.min_lod])),
        (Setting::MaxLod, Value::numbers(&[info.max_lod])),
        (Setting::LodBias, Value::numbers(&[info.mip_lod_bias])),
    ]);
    settings
}

#[derive(Clone, Copy, Default)]
struct Descriptor {
    kind: Type,
    /// A view, buffer or acceleration structure.
    resource: ResourceId,
    sampler: ResourceId,
    offset: u64,
    size: u64,
    origin: Origin,
}

#[derive(Clone, Default)]
pub struct Set {
    /// By binding and element. Empty ones are left out.
    descriptors: BTreeMap<(u32, u32), Descriptor>,
    inline: BTreeMap<u32, (Rc<[u8]>, Origin)>,
}

/// The places that an update covers: it runs on from the end of one binding into the next.
fn places(layout: &SetLayout, binding: u32, element: u32) -> impl Iterator<Item = (u32, u32)> {
    let mut skipped = element;
    layout.range(binding..).flat_map(move |(&binding, it)| {
        let first = skipped;
        skipped = skipped.saturating_sub(it.descriptor_count);
        (first..it.descriptor_count).map(move |element| (binding, element))
    })
}

/// `bytes` with `new` at `offset`.
fn patched(bytes: Option<&(Rc<[u8]>, Origin)>, offset: u32, new: &[u8], origin: Origin) -> (Rc<[u8]>, Origin) {
    let mut bytes = bytes.map_or(Vec::new(), |(bytes, _)| bytes.to_vec());
    if u64::from(offset) <= INLINE_BYTES {
        let range = offset as usize..offset as usize + new.len();
        bytes.resize(bytes.len().max(range.end), 0);
        bytes[range].copy_from_slice(new);
    }
    (bytes.into(), origin)
}

fn small(capture: &Capture, blob: Option<Blob>) -> Vec<u8> {
    blob.filter(|blob| blob.size <= INLINE_BYTES).and_then(|blob| capture.bytes(blob).ok()).unwrap_or_default()
}

impl Set {
    pub fn weight(&self) -> usize {
        96 * (self.descriptors.len() + 11)
    }

    fn put(&mut self, place: (u32, u32), descriptor: Descriptor) {
        let held = descriptor.resource.non_null().unwrap_or(descriptor.sampler);
        crate::state::bind(&mut self.descriptors, place, held, descriptor);
    }

    fn write(&mut self, capture: &Capture, layout: &SetLayout, write: &vk::VkWriteDescriptorSet, origin: Origin) {
        if let Some(block) = write.next.find::<vk::VkWriteDescriptorSetInlineUniformBlock>() {
            let new = small(capture, Some(block.p_data));
            let bytes = patched(self.inline.get(&write.dst_binding), write.dst_array_element, &new, origin);
            self.inline.insert(write.dst_binding, bytes);
        }
        let plain = Descriptor { kind: write.descriptor_type, origin, ..Descriptor::default() };
        let images =
            write.p_image_info.iter().map(|it| Descriptor { resource: it.image_view, sampler: it.sampler, ..plain });
        let buffers = write.p_buffer_info.iter().map(|it| Descriptor {
            resource: it.buffer,
            offset: it.offset,
            size: it.range,
            ..plain
        });
        let structures = write.next.find::<vk::VkWriteDescriptorSetAccelerationStructureKHR>();
        let others =
            write.p_texel_buffer_view.iter().chain(structures.iter().flat_map(|it| &it.p_acceleration_structures));
        let written = images.chain(buffers).chain(others.map(|&resource| Descriptor { resource, ..plain }));
        written
            .zip(places(layout, write.dst_binding, write.dst_array_element))
            .for_each(|(it, place)| self.put(place, it));
    }

    fn restore(&mut self, capture: &Capture, layout: &SetLayout, saved: &vk::InitialContents, origin: Origin) {
        let mut slots = saved.bindings.iter();
        for (&binding, of) in layout {
            let count = if of.descriptor_type == INLINE { 1 } else { of.descriptor_count };
            for (element, slot) in (0..count).zip(slots.by_ref()) {
                if of.descriptor_type == INLINE {
                    let start = slot.offset.max(slot.inline_data_offset.into());
                    let size = u64::from(of.descriptor_count).min(saved.inline_data.size.saturating_sub(start));
                    self.inline.insert(binding, (small(capture, saved.inline_data.slice(start, size)).into(), origin));
                } else {
                    self.put((binding, element), saved_descriptor(capture.version(), of.descriptor_type, slot, origin));
                }
            }
        }
    }
}

fn saved_descriptor(version: u64, kind: Type, slot: &vk::DescriptorSetSlot, origin: Origin) -> Descriptor {
    if version >= 0x15 {
        let (resource, sampler) = (slot.resource, slot.sampler);
        return Descriptor { kind: slot.type_, resource, sampler, offset: slot.offset, size: slot.range, origin };
    }
    let (buffer, image) = (&slot.buffer_info, &slot.image_info);
    let resource = match kind {
        Type::VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER | Type::VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER => {
            slot.texel_buffer_view
        }
        _ if is_buffer(kind) => buffer.buffer,
        _ => image.image_view,
    };
    Descriptor { kind, resource, sampler: image.sampler, offset: buffer.offset, size: buffer.range, origin }
}

fn is_buffer(kind: Type) -> bool {
    (Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER..=Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC).contains(&kind)
}

fn is_dynamic(kind: Type) -> bool {
    matches!(kind, Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC | Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC)
}

/// A set in one of a bind point's places.
#[derive(Clone, Default)]
pub struct Bound {
    layout: ResourceId,
    /// Null for pushed descriptors.
    set: ResourceId,
    pushed: Rc<Set>,
    dynamic_offsets: BTreeMap<(u32, u32), u32>,
    origin: Origin,
}

/// The bind points of some stages.
fn points_of(flags: VkShaderStageFlags) -> impl Iterator<Item = usize> {
    let is_graphics = stages(flags).any(|stage| stage != Stage::Compute);
    [is_graphics.then_some(0), (!is_graphics || stages(flags).any(|stage| stage == Stage::Compute)).then_some(1)]
        .into_iter()
        .flatten()
}

pub fn apply(vulkan: &mut Vulkan, capture: &Capture, call: &Call, origin: Origin) -> Option<()> {
    let Vulkan { fixed, sets, commands, .. } = vulkan;
    let layouts = &fixed.layouts;
    let bind = |point: &mut Point, first, ids: &[ResourceId], offsets: &[u32]| {
        let mut offsets = offsets.iter().copied();
        for (index, &set) in slots(first).zip(ids) {
            let dynamic = layouts.of_set(set).into_iter().flatten().filter(|(_, it)| is_dynamic(it.descriptor_type));
            let places =
                dynamic.flat_map(|(&binding, it)| (0..it.descriptor_count).map(move |element| (binding, element)));
            let layout = layouts.sets.get(&set).copied().unwrap_or_default();
            let dynamic_offsets = places.zip(offsets.by_ref()).collect();
            point.sets.insert(index, Bound { layout, set, dynamic_offsets, origin, ..Bound::default() });
        }
        point.has_descriptor_buffers = false;
    };
    let push = |point: &mut Point, of_pipeline, index: u32, writes: &[vk::VkWriteDescriptorSet]| {
        let layout = *layouts.of_pipelines.get(&of_pipeline)?.0.get(index as usize)?;
        let bound = point.sets.entry(index).or_default();
        let pushed = if bound.layout == layout { core::mem::take(&mut bound.pushed) } else { Rc::default() };
        *bound = Bound { layout, pushed, origin, ..Bound::default() };
        let layout = layouts.of_sets.get(&layout)?;
        writes.iter().for_each(|write| Rc::make_mut(&mut bound.pushed).write(capture, layout, write, origin));
        Some(())
    };
    let template = |id| layouts.template_points.get(id).copied();
    let points = &mut commands.points;
    match call {
        Call::InitialContents(c) => {
            let layout = layouts.of_set(c.id)?;
            sets.edit(c.id).restore(capture, layout, c, origin);
        }
        Call::VkUpdateDescriptorSets(c) => {
            for write in &c.p_descriptor_writes {
                let Some(layout) = layouts.of_set(write.dst_set) else { continue };
                sets.edit(write.dst_set).write(capture, layout, write, origin);
            }
            c.p_descriptor_copies.iter().for_each(|it| _ = copy(layouts, sets, it, origin));
        }
        Call::VkUpdateDescriptorSetWithTemplate(c) => {
            let layout = layouts.of_set(c.descriptor_set)?;
            c.writes.iter().for_each(|write| sets.edit(c.descriptor_set).write(capture, layout, write, origin));
        }
        Call::VkCmdBindDescriptorSets(c) => {
            bind(&mut points[point_of(c.pipeline_bind_point)], c.first_set, &c.p_descriptor_sets, &c.p_dynamic_offsets);
        }
        Call::VkCmdBindDescriptorSets2(c) => {
            let it = &c.bind_descriptor_sets_info;
            points_of(it.stage_flags)
                .for_each(|at| bind(&mut points[at], it.first_set, &it.p_descriptor_sets, &it.p_dynamic_offsets));
        }
        Call::VkCmdPushDescriptorSet(c) => {
            push(&mut points[point_of(c.pipeline_bind_point)], c.layout, c.set, &c.p_descriptor_writes)?
        }
        Call::VkCmdPushDescriptorSet2(c) => {
            let it = &c.push_descriptor_set_info;
            points_of(it.stage_flags)
                .try_for_each(|at| push(&mut points[at], it.layout, it.set, &it.p_descriptor_writes))?;
        }
        Call::VkCmdPushDescriptorSetWithTemplate(c) => {
            push(&mut points[template(&c.descriptor_update_template)?], c.layout, c.set, &c.writes)?;
        }
        Call::VkCmdPushDescriptorSetWithTemplate2(c) => {
            let it = &c.push_descriptor_set_with_template_info;
            push(&mut points[template(&it.descriptor_update_template)?], it.layout, it.set, &c.writes)?;
        }
        Call::VkCmdBindDescriptorBuffersEXT(_) => {
            for point in points {
                point.sets.retain(|_, bound| bound.set.is_null());
                point.has_descriptor_buffers = true;
            }
        }
        Call::VkCmdPushConstants(c) => {
            let new = small(capture, Some(c.values));
            commands.push_constants = Some(patched(commands.push_constants.as_ref(), c.start, &new, origin));
        }
        Call::VkCmdPushConstants2(c) => {
            let (offset, new) = (c.push_constants_info.offset, small(capture, Some(c.push_constants_info.p_values)));
            commands.push_constants = Some(patched(commands.push_constants.as_ref(), offset, &new, origin));
        }
        _ => {}
    }
    Some(())
}

fn copy(
    layouts: &Layouts,
    sets: &mut crate::state::Objects<Set>,
    it: &vk::VkCopyDescriptorSet,
    origin: Origin,
) -> Option<()> {
    let source = sets.get(it.src_set)?.clone();
    if let Some((bytes, _)) = source.inline.get(&it.src_binding) {
        let new = bytes.get(it.src_array_element as usize..)?.get(..it.descriptor_count as usize)?;
        let inline = &mut sets.edit(it.dst_set).inline;
        inline.insert(it.dst_binding, patched(inline.get(&it.dst_binding), it.dst_array_element, new, origin));
        return Some(());
    }
    // The count is not trusted far beyond what the two sets hold.
    let held = source.descriptors.len() + sets.get(it.dst_set).map_or(0, |set| set.descriptors.len());
    let count = (it.descriptor_count as usize).min(1024 + 16 * held);
    let from = places(layouts.of_set(it.src_set)?, it.src_binding, it.src_array_element).take(count);
    let copied: Vec<_> = from.map(|place| source.descriptors.get(&place).copied().unwrap_or_default()).collect();
    drop(source);
    let to = places(layouts.of_set(it.dst_set)?, it.dst_binding, it.dst_array_element);
    let target = sets.edit(it.dst_set);
    copied.into_iter().zip(to).for_each(|(descriptor, place)| target.put(place, Descriptor { origin, ..descriptor }));
    Some(())
}

/// With no pipeline layout, everything that is bound is listed.
pub fn describe(vulkan: &Vulkan, point: &Point, layout: Option<ResourceId>, state: &mut State) {
    let layout = layout.and_then(|layout| vulkan.fixed.layouts.of_pipelines.get(&layout));
    if let Some((bytes, origin)) =
        vulkan.commands.push_constants.clone().filter(|_| layout.is_none_or(|it| it.1.0 != 0))
    {
        let stages = layout.map_or(Stages::ALL, |it| stages(it.1).collect());
        state.bindings.push(Binding {
            bytes: Some(bytes),
            ..Binding::new(Class::PushConstants, stages, 0, View::default(), origin)
        });
    }
    state.has_unlisted_bindings = point.has_descriptor_buffers;
    for (&space, bound) in point.sets.range(..layout.map_or(u32::MAX, |it| it.0.len() as u32)) {
        describe_set(vulkan, space, bound, state);
    }
}

fn describe_set(vulkan: &Vulkan, space: u32, bound: &Bound, state: &mut State) {
    let (layouts, contents) = (&vulkan.fixed.layouts, &vulkan.fixed.contents);
    let set = vulkan.sets.get(bound.set).unwrap_or(&bound.pushed);
    for (&slot, of) in layouts.of_sets.get(&bound.layout).into_iter().flatten() {
        let new = |class, view, written: Origin| {
            let origin = if written.eid > 0 { written } else { bound.origin };
            Binding { space, ..Binding::new(class, stages(of.stage_flags).collect(), slot, view, origin) }
        };
        if let Some((bytes, origin)) = set.inline.get(&slot) {
            state
                .bindings
                .push(Binding { bytes: Some(bytes.clone()), ..new(Class::Constants, View::default(), *origin) });
        }
        let written = set.descriptors.range((slot, 0)..=(slot, u32::MAX)).map(|(&(_, element), it)| (element, *it));
        let is_immutable =
            of.descriptor_type == Type::VK_DESCRIPTOR_TYPE_SAMPLER && !of.p_immutable_samplers.is_empty();
        let immutable = (0..of.p_immutable_samplers.len() as u32).map(|element| (element, Descriptor::default()));
        let all: &mut dyn Iterator<Item = _> = if is_immutable { &mut { immutable } } else { &mut { written } };
        for (element, it) in all.take(LISTED_DESCRIPTORS) {
            let offset =
                it.offset.saturating_add(bound.dynamic_offsets.get(&(slot, element)).copied().unwrap_or(0).into());
            let view = if is_buffer(it.kind) {
                View::range(it.resource, offset, it.size)
            } else {
                View::of(contents, it.resource)
            };
            let id = of.p_immutable_samplers.get(element as usize).copied().unwrap_or(it.sampler);
            let settings =
                layouts.samplers.get(&id).filter(|_| it.kind <= Type::VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
            let sampler = settings.map(|settings| Sampler { id, settings: settings.clone(), ..Sampler::default() });
            state.bindings.push(Binding { element, sampler, ..new(class(it.kind), view, it.origin) });
        }
        state.has_unlisted_bindings |= all.next().is_some();
    }
}

fn class(kind: Type) -> Class {
    match kind {
        Type::VK_DESCRIPTOR_TYPE_SAMPLER => Class::Sampler,
        Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER | Type::VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC => Class::Constants,
        Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER | Type::VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC => Class::Storage,
        Type::VK_DESCRIPTOR_TYPE_STORAGE_IMAGE | Type::VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER => Class::Image,
        _ => Class::Resource,
    }
}
