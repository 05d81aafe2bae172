//! Edits of constants: in push constants, in inline blocks, and in uniform buffers of allocated or pushed sets.
//!
//! Soundness: a write's pointers lead into an arena, to as many items as it counts. An edited write takes the place
//! of one that was checked, in the same binding.

use std::collections::{BTreeMap, HashMap};

use ash::vk::{self, DescriptorType as Type};
use rdc_core::state::Class;
use rdc_replay::{Result, edits::ConstantPatch, fault, require};

use super::{
    Change, Made, Run,
    blocks::{BlockCopies, NewBytes},
    bound::{BoundSet, Contents, Point, PushedWord, WORD_BYTES},
};
use crate::{
    commands::bindings::{Call, IndexedSet, Points},
    driver::{array_at, find_in_chain},
    objects::{descriptors::Write, mirrors::Origin},
};

/// One descriptor of a set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Element {
    binding: u32,
    index: u32,
}

/// Adds the calls for edited constants to a run.
pub struct ConstantEditor<'a> {
    pub made: &'a mut Made,
    pub blocks: &'a mut BlockCopies,
    /// By the handles that descriptors hold.
    pub origins: &'a HashMap<vk::Buffer, Origin>,
    pub points: Points,
    /// The last step before the run that is outside any pass.
    pub copy_step: usize,
    pub run: &'a mut Run,
}

impl ConstantEditor<'_> {
    pub fn add(&mut self, bound: &Point, constants: &[ConstantPatch]) -> Result<()> {
        let mut pushed = NewBytes::new();
        let mut by_set = BTreeMap::<u32, BTreeMap<Element, NewBytes>>::new();
        for constant in constants {
            let ConstantPatch::Bytes { slot, offset, bytes } = constant else {
                return Err(fault!(BadRequest, "Vulkan has no uniforms outside blocks"));
            };
            let element = Element { binding: slot.slot, index: slot.element };
            let block = match slot.class {
                Class::PushConstants => &mut pushed,
                Class::Constants => by_set.entry(slot.space).or_default().entry(element).or_default(),
                _ => return Err(fault!(Unsupported, "only uniform blocks and push constants can be edited")),
            };
            block.extend((*offset..=u64::MAX).zip(bytes.iter().copied()));
        }
        self.push_words(bound, &pushed)?;
        for (index, blocks) in by_set {
            let set = bound.sets.get(&index).ok_or_else(|| fault!(BadRequest, "no set {index} is bound"))?;
            self.edit_set(index, set, blocks)?;
        }
        Ok(())
    }

    /// Each word is pushed as the program pushed it, so it has the stages that its layout asks for.
    fn push_words(&mut self, bound: &Point, bytes: &NewBytes) -> Result<()> {
        let mut edited = BTreeMap::<u32, PushedWord>::new();
        for (&at, &byte) in bytes {
            let in_word = at % u64::from(WORD_BYTES);
            let word = u32::try_from(at - in_word).ok().and_then(|offset| bound.words.get_key_value(&offset));
            let (&offset, &word) = word.ok_or_else(|| fault!(Unsupported, "the program never pushes that constant"))?;
            edited.entry(offset).or_insert(word).bytes[in_word as usize] = byte;
        }
        for (offset, word) in edited {
            let call =
                |PushedWord { layout, stages, bytes }| Call::Constants { layout, stages, offset, bytes: bytes.into() };
            self.swap(call(word), call(bound.words[&offset]));
        }
        Ok(())
    }

    fn edit_set(&mut self, index: u32, set: &BoundSet, blocks: BTreeMap<Element, NewBytes>) -> Result<()> {
        let (points, layout) = (self.points, set.layout);
        match set.contents {
            Contents::Allocated(ref original) => {
                let edited = self.edited_set(original, blocks)?;
                let call = |set| Call::Sets { points, layout, sets: vec![set] };
                self.swap(call(edited), call(original.clone()));
            }
            Contents::Pushed { function, ref writes } => {
                for (element, bytes) in blocks {
                    let original = write_of(writes, element)?;
                    let edited = self.with_copy(original, 0, bytes)?;
                    let call = |write| Call::PushedSet { function, points, layout, index, writes: vec![write] };
                    self.swap(call(edited), call(original));
                }
            }
        }
        Ok(())
    }

    fn edited_set(&mut self, original: &IndexedSet, blocks: BTreeMap<Element, NewBytes>) -> Result<IndexedSet> {
        let mut writes = original.live.writes.clone();
        let mut dynamic_offsets = original.dynamic_offsets.clone();
        for (element, bytes) in blocks {
            let is_inline = |it: &&mut Write| it.descriptor_type == Type::INLINE_UNIFORM_BLOCK;
            if let Some(write) = writes.iter_mut().filter(is_inline).find(|it| it.dst_binding == element.binding) {
                self.edit_inline_block(write, &bytes)?;
                continue;
            }
            // The copy begins where the dynamic offset led.
            let place = original.live.dynamic_place(element.binding, element.index);
            let dynamic_offset = place.and_then(|place| dynamic_offsets.get_mut(place)).map_or(0, std::mem::take);
            writes.push(self.with_copy(write_of(&writes, element)?, dynamic_offset, bytes)?);
        }
        let live = original.live.with_writes(&mut self.made.pools, writes)?;
        Ok(IndexedSet { index: original.index, live, dynamic_offsets })
    }

    fn edit_inline_block(&self, write: &mut Write, bytes: &NewBytes) -> Result<()> {
        let block = unsafe { find_in_chain::<vk::WriteDescriptorSetInlineUniformBlock>(write.p_next) };
        let mut block = block.unwrap_or_default();
        let mut data = unsafe { array_at(block.p_data.cast::<u8>(), block.data_size) }.to_vec();
        for (&offset, &byte) in bytes {
            require!(offset < data.len() as u64, BadRequest, "the edited constant lies past its inline block");
            data[offset as usize] = byte;
        }
        block.p_data = self.made.arena.keep_bytes(&data);
        write.p_next = self.made.arena.keep(&[block]).cast();
        Ok(())
    }

    /// The same write of one uniform buffer, of a patched copy.
    fn with_copy(&mut self, mut write: Write, dynamic_offset: u32, bytes: NewBytes) -> Result<Write> {
        let info = unsafe { write.p_buffer_info.read() };
        let Some(Origin { buffer, shift }) = self.origins.get(&info.buffer) else {
            return Err(fault!(BadRequest, "the edited block has no buffer"));
        };
        let offset = info.offset + shift + u64::from(dynamic_offset);
        let copy = self.blocks.add(self.copy_step, buffer, offset, info.range, bytes)?;
        write.p_buffer_info = self.made.arena.keep(&[copy]);
        Ok(write)
    }

    fn swap(&mut self, edited: Call, original: Call) {
        self.run.before.push(Change::Bind(edited));
        self.run.after.push(Change::Bind(original));
    }
}

/// The write of a uniform buffer to `element` alone. All the descriptors of one of ours are alike.
fn write_of(writes: &[Write], element: Element) -> Result<Write> {
    let Element { binding, index } = element;
    let covers = |write: &&Write| {
        write.dst_binding == binding
            && index.checked_sub(write.dst_array_element).is_some_and(|it| it < write.descriptor_count)
    };
    let is_uniform =
        |write: &&Write| matches!(write.descriptor_type, Type::UNIFORM_BUFFER | Type::UNIFORM_BUFFER_DYNAMIC);
    let write = writes.iter().rfind(covers).filter(is_uniform);
    let write = write.ok_or_else(|| fault!(BadRequest, "binding {binding} holds no uniform buffer"))?;
    Ok(write.dst_array_element(index).descriptor_count(1))
}
