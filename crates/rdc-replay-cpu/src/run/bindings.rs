//! Turns what a state binds into what each shader's resources stand for.

use std::sync::Arc;

use rdc_core::{
    Api, ResourceId,
    state::{Binding, Class, DescriptorArray, Lack, Shader, Stage, State, View},
};
use rdc_pipeline::{
    Backing, BufferView, Descriptor, Resources, Storage, Table,
    machine::{Access, Program},
    texture::{Texture, TextureView},
};
use rdc_replay::{Result, require};
use rdc_shader::{Kind, Resource};

use super::{Runner, Turn, operations::COPIED_BYTES};
use crate::{
    memory::{Data, Key, Span},
    pipeline_fault,
    player::Subject,
    script::counter_place,
    shaders::{Linked, Translated},
};

/// Constants up to this size are copied out of a large buffer, so that its next upload need not wait for the draw.
const COPIED_CONSTANT_BYTES: usize = 16 << 10;

/// More than any driver has.
const GL_TEXTURE_UNITS: u32 = 256;

/// A binding that a program uses.
pub struct Used {
    /// An index of the shader's resources.
    pub resource: usize,
    pub element: u32,
    pub binding: Binding,
}

/// The keys that a draw or dispatch writes, in the order in which a [`Storage`] will hold them.
#[derive(Default)]
pub struct Written {
    buffers: Vec<Key>,
    textures: Vec<ResourceId>,
}

impl Written {
    pub fn add(&mut self, key: Key) {
        match key {
            Key::Texture(id) if !self.textures.contains(&id) => self.textures.push(id),
            Key::Store(_) | Key::Hidden(_) if !self.buffers.contains(&key) => self.buffers.push(key),
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.buffers.is_empty() && self.textures.is_empty()
    }
}

impl Runner {
    /// The resources of each program. It adds what they write to `written`.
    pub(super) fn bind(
        &mut self,
        turn: &mut Turn,
        state: &State,
        linked: &Linked,
        written: &mut Written,
    ) -> Result<Vec<Resources>> {
        let stages = || linked.stages.iter().zip(linked.programs());
        let used: Vec<_> = stages().map(|(shader, program)| self.used(turn.subject, state, shader, program)).collect();
        for ((_, program), used) in stages().zip(&used) {
            self.note_written(turn, program, used, written);
        }
        let bind =
            |((shader, program), used): (_, Vec<Used>)| self.bind_stage(turn, state, shader, program, &used, written);
        stages().map(|(shader, program)| (&**shader, program)).zip(used).map(bind).collect()
    }

    pub fn used(&mut self, subject: &Subject, state: &State, shader: &Translated, program: &Program) -> Vec<Used> {
        self.bound_to(subject, state, shader, |resource| program.access(resource) != Access::None)
    }

    /// The bindings of some of a shader's resources.
    pub fn bound_to(
        &mut self,
        subject: &Subject,
        state: &State,
        shader: &Translated,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<Used> {
        let capture = &subject.capture;
        let mut used = Vec::new();
        for (resource, declared) in shader.ir.resources.iter().enumerate() {
            if !is_wanted(resource) || declared.kind == Kind::Uniforms {
                continue;
            }
            let mut consider = |binding: &Binding| {
                let element = element_of(declared, capture.api(), shader, binding);
                used.extend(element.map(|element| Used { resource, element, binding: binding.clone() }));
            };
            state.bindings.iter().for_each(&mut consider);
            for array in state.arrays.iter().filter(|array| array.space == declared.set) {
                self.arrays.read(capture, array).iter().for_each(&mut consider);
            }
        }
        used
    }

    fn note_written(&self, turn: &Turn, program: &Program, used: &[Used], written: &mut Written) {
        let mut keys = Vec::new();
        for Used { binding, .. } in used.iter().filter(|used| program.access(used.resource) == Access::Writes) {
            keys.extend(self.memory.key_of(binding.view.resource));
            keys.extend(counter_place(&binding.view).and_then(|place| self.memory.stores.rest(place)).map(|it| it.key));
        }
        if program.address_access() == Access::Writes {
            keys.extend(turn.subject.addresses.iter().filter_map(|&(_, buffer)| self.memory.key_of(buffer)));
        }
        // What is bound for reading stays as it is, whatever a shader tries.
        keys.into_iter().filter(|key| turn.step.outputs.binary_search(key).is_ok()).for_each(|key| written.add(key));
    }

    fn bind_stage(
        &mut self,
        turn: &mut Turn,
        state: &State,
        shader: &Translated,
        program: &Program,
        used: &[Used],
        written: &Written,
    ) -> Result<Resources> {
        shader.ir.assumptions.iter().for_each(|assumption| turn.note(assumption));
        let mut tables = vec![Table::default(); shader.ir.resources.len()];
        for Used { resource, element, binding } in used {
            if !is_incomplete(state, binding) || turn.subject.patches.textures.contains_key(&binding.view.resource) {
                tables[*resource].0.push((*element, self.describe(turn, binding, written)?));
            }
        }
        for (index, (table, declared)) in tables.iter_mut().zip(&shader.ir.resources).enumerate() {
            if declared.kind == Kind::Uniforms && program.access(index) != Access::None {
                let buffer = Some(BufferView::of(shader.uniforms.pack(state)));
                table.0.push((0, Descriptor { buffer, ..Descriptor::default() }));
            }
            if table.0.is_empty() && program.access(index) != Access::None {
                note_new_use(turn, state, shader.ir.stage, declared);
            }
            let is_gl_sampler = declared.kind == Kind::Texture && turn.subject.capture.api() == Api::Gl;
            if is_gl_sampler && !declared.is_storage && program.access(index) != Access::None {
                let empty = Descriptor {
                    is_opaque_when_empty: true,
                    sampling: Some(Default::default()),
                    ..Descriptor::default()
                };
                for element in 0..declared.count.unwrap_or(1).min(GL_TEXTURE_UNITS) {
                    if table.0.iter().all(|&(bound, _)| bound != element) {
                        table.0.push((element, empty.clone()));
                    }
                }
            }
            table.0.sort_by_key(|&(element, _)| element);
        }

        let mut addressed = Vec::new();
        if program.address_access() != Access::None {
            let lack = "its shader follows pointers, and the capture does not hold its buffers' addresses";
            require!(!turn.subject.addresses.is_empty(), Unsupported, "{lack}");
            for &(address, buffer) in &turn.subject.addresses {
                addressed.extend(self.buffer_view(turn, buffer, 0, None, written)?.map(|view| (address, view)));
            }
        }
        Ok(Resources { tables: tables.into_iter().map(Arc::new).collect(), addressed })
    }

    fn describe(&mut self, turn: &mut Turn, binding: &Binding, written: &Written) -> Result<Descriptor> {
        let view = &binding.view;
        let sampling = binding.sampler.as_ref().map(|sampler| *sampler.sampling);
        let mut descriptor = Descriptor { sampling, ..Descriptor::default() };
        let patches = &turn.subject.patches;
        if let Some(bytes) = &binding.bytes {
            descriptor.buffer = Some(BufferView::of(bytes.to_vec()));
        } else if let Some(stand_in) = patches.textures.get(&view.resource).filter(|_| binding.class == Class::Resource)
        {
            descriptor.texture = Some(self.stand_in_view(view, stand_in)?);
        } else if patches.changes_constants(turn.step.eid, binding) {
            let bound = self.buffer_view(turn, view.resource, view.offset, view.size, &Written::default())?;
            let mut bytes = bound.map(|bound| bound.bytes(&Storage::default()).to_vec()).unwrap_or_default();
            patches.change_constants(turn.step.eid, binding, &mut bytes);
            descriptor.buffer = Some(BufferView::of(bytes));
        } else if self.memory.contents.texture(view.resource).is_some() {
            descriptor.texture = Some(self.texture_view(turn, view, written)?);
            self.watch_lookups(turn, view.resource, &mut descriptor);
        } else {
            if view.resource != ResourceId::NULL && self.memory.key_of(view.resource).is_none() {
                turn.note(format!("resource {} has no size in the capture, so shaders read zeros", view.resource));
            }
            descriptor.format = view.format;
            descriptor.buffer = self.buffer_view(turn, view.resource, view.offset, view.size, written)?;
            if binding.class == Class::Constants {
                descriptor.buffer = descriptor.buffer.map(detached);
            }
            if let Some(span) = counter_place(view).and_then(|place| self.memory.stores.rest(place)) {
                descriptor.counter = Some(self.lend(turn, span, written)?);
            }
        }
        descriptor.check(&Storage::default()).map_err(pipeline_fault)?;
        Ok(descriptor)
    }

    fn texture_view(&mut self, turn: &mut Turn, view: &View, written: &Written) -> Result<TextureView> {
        self.open(turn, Key::Texture(view.resource));
        let texture = self.memory.texture(view.resource)?;
        let stored = written.textures.iter().position(|&id| id == view.resource);
        let from = |first: u32, count: Option<u32>| first..first.saturating_add(count.unwrap_or(u32::MAX));
        Ok(TextureView {
            backing: stored.map_or_else(|| Backing::Shared(texture.clone()), Backing::Stored),
            format: view.format,
            aspect: view.aspect,
            dimension: view.dimension,
            mips: from(view.mip, view.mips),
            layers: from(view.layer, view.layers),
            swizzle: view.swizzle,
            min_lod: view.min_lod,
        })
    }

    /// `None` where no buffer is bound.
    pub(super) fn buffer_view(
        &mut self,
        turn: &mut Turn,
        buffer: ResourceId,
        offset: u64,
        size: Option<u64>,
        written: &Written,
    ) -> Result<Option<BufferView>> {
        self.memory.stores.span(buffer, offset, size).map(|span| self.lend(turn, span, written)).transpose()
    }

    pub(super) fn lend(&mut self, turn: &mut Turn, span: Span, written: &Written) -> Result<BufferView> {
        let mut view = self.share(turn, span)?;
        if let Some(index) = written.buffers.iter().position(|&key| key == span.key) {
            view.backing = Backing::Stored(index);
            // A count that the frame has not set starts from zero.
            if matches!(span.key, Key::Hidden(_)) {
                Arc::make_mut(self.memory.bytes(span.key)?).resize(span.size as usize, 0);
                view.size = span.size as usize;
            }
        }
        Ok(view)
    }

    pub(super) fn share(&mut self, turn: &mut Turn, span: Span) -> Result<BufferView> {
        self.open(turn, span.key);
        let bytes = self.memory.bytes(span.key)?;
        let range = span.within(bytes);
        Ok(BufferView { backing: Backing::Shared(bytes.clone()), offset: range.start, size: range.len() })
    }

    /// Lends all that is written to `work`.
    pub(super) fn with_storage<T>(
        &mut self,
        written: &Written,
        work: impl FnOnce(&mut Self, &mut Storage) -> T,
    ) -> Result<T> {
        let textures = self.take_textures(&written.textures)?;
        let take = |&key: &Key| match self.memory.take(key) {
            Data::Bytes(bytes) => Arc::unwrap_or_clone(bytes),
            _ => Vec::new(),
        };
        let mut storage = Storage { buffers: written.buffers.iter().map(take).collect(), textures };
        let outcome = work(self, &mut storage);
        for (&key, bytes) in written.buffers.iter().zip(storage.buffers) {
            self.memory.put(key, Data::Bytes(Arc::new(bytes)));
        }
        self.put_textures(&written.textures, storage.textures);
        Ok(outcome)
    }

    /// Takes all or none.
    pub(super) fn take_textures(&mut self, ids: &[ResourceId]) -> Result<Vec<Texture>> {
        let shared = ids.iter().map(|&id| self.memory.texture(id).cloned()).collect::<Result<Vec<_>>>()?;
        ids.iter().for_each(|&id| drop(self.memory.take(Key::Texture(id))));
        Ok(shared.into_iter().map(Arc::unwrap_or_clone).collect())
    }

    pub(super) fn put_textures(&mut self, ids: &[ResourceId], textures: Vec<Texture>) {
        for (&id, texture) in ids.iter().zip(textures) {
            self.memory.put(Key::Texture(id), Data::Texture(Arc::new(texture)));
        }
    }
}

fn element_of(declared: &Resource, api: Api, shader: &Translated, binding: &Binding) -> Option<u32> {
    if declared.set != DescriptorArray::HEAP {
        return declared.element(api, shader.ir.stage, binding);
    }
    let is_same_heap = (declared.kind == Kind::Sampler) == (binding.class == Class::Sampler);
    (binding.space == DescriptorArray::HEAP && is_same_heap).then_some(binding.slot)
}

/// GL's state holds only the bindings that the captured program read.
fn note_new_use(turn: &Turn, state: &State, stage: Stage, declared: &Resource) {
    let is_edited = |shader: &Shader| turn.subject.patches.shaders.contains_key(&(shader.resource, stage));
    let is_known_to_be_empty = state.unsupplied.iter().any(|it| declared.element_named(&it.name).is_some());
    if turn.subject.capture.api() == Api::Gl && state.shaders.iter().any(is_edited) && !is_known_to_be_empty {
        turn.note(format!(
            "the cpu device binds nothing to {}, as the captured program did not use it",
            declared.label()
        ));
    }
}

/// Whether GL samples opaque black in place of the binding's texture.
fn is_incomplete(state: &State, binding: &Binding) -> bool {
    state.unsupplied.iter().any(|it| it.cause == Lack::Incomplete && binding.name.as_ref() == Some(&it.name))
}

fn detached(view: BufferView) -> BufferView {
    match &view.backing {
        Backing::Shared(whole) if whole.len() > COPIED_BYTES && view.size <= COPIED_CONSTANT_BYTES => {
            BufferView::of(view.bytes(&Storage::default()).to_vec())
        }
        _ => view,
    }
}
