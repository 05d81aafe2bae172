//! Transform feedback, or stream output.

use std::collections::BTreeMap;

use rdc_core::Api;
use rdc_shader::ir::Slot;

use super::{
    Feedback, FeedbackBuffer, Recorded,
    vertices::{Context, Primitives},
};
use crate::{Error, Result, Storage};

const WORD_BYTES: usize = 4;

/// What one buffer holds of each vertex.
#[derive(Default)]
struct Layout {
    stream: u32,
    stride: usize,
    words: Vec<Word>,
}

struct Word {
    output: usize,
    /// In bytes, from the vertex's start.
    offset: usize,
}

/// Appends a chunk's primitives to the buffers. `outputs` are the last vertex stage's. Chunks come in order.
pub fn record(feedback: &Feedback, outputs: &[Slot], streams: &[Primitives], context: &mut Context) -> Result<()> {
    // On GL, what the shader declares overrides the program's list.
    let mut layouts = declared_layouts(outputs);
    if layouts.is_empty() {
        layouts = listed_layouts(feedback, outputs, context.draw.api)?;
    }
    for (stream, primitives) in (0..).zip(streams) {
        let bound =
            feedback.buffers.iter().filter_map(|buffer| Some(Target { buffer, layout: layouts.get(&buffer.slot)? }));
        let targets: Vec<_> = bound.filter(|target| target.layout.stream == stream).collect();

        // Only whole primitives are recorded, and only while each of the stream's buffers has room.
        let corners = primitives.kind.corners();
        let Some(room) = targets.iter().map(|target| target.room(context.storage) / corners).min() else { continue };
        let count = room.min(primitives.count());
        for target in &targets {
            target.append(primitives, &primitives.corners[..count * corners], context.storage);
        }
        if stream == 0 {
            context.statistics.recorded_primitives += count as u64;
        }
    }
    Ok(())
}

/// By the buffers' slots.
fn declared_layouts(outputs: &[Slot]) -> BTreeMap<u32, Layout> {
    let mut layouts = BTreeMap::<u32, Layout>::new();
    for (output, slot) in outputs.iter().enumerate() {
        let Some(recording) = slot.recording else { continue };
        let layout = layouts.entry(recording.buffer).or_default();
        let offset = recording.offset as usize;
        layout.stream = slot.stream;
        layout.stride = layout.stride.max(recording.stride as usize).max(offset.saturating_add(WORD_BYTES));
        layout.words.push(Word { output, offset });
    }
    layouts
}

fn listed_layouts(feedback: &Feedback, outputs: &[Slot], api: Api) -> Result<BTreeMap<u32, Layout>> {
    let mut layouts = BTreeMap::<u32, Layout>::new();
    for recorded in &feedback.outputs {
        let layout = layouts.entry(recorded.slot).or_default();
        let Some(name) = &recorded.name else {
            layout.stride += WORD_BYTES * usize::from(recorded.components.unwrap_or(0));
            continue;
        };
        let mut named = (0..outputs.len()).filter(|&output| is_named(&outputs[output], name, recorded, api)).peekable();
        let unknown = || Error::Invalid(format!("it records `{name}`, which its shaders do not output"));
        layout.stream = outputs[*named.peek().ok_or_else(unknown)?].stream;
        for output in named.skip(recorded.component.into()).take(recorded.components.map_or(usize::MAX, usize::from)) {
            layout.words.push(Word { output, offset: layout.stride });
            layout.stride += WORD_BYTES;
        }
    }
    for (&slot, layout) in &mut layouts {
        layout.stride = layout.stride.max(feedback.strides.get(slot as usize).map_or(0, |&stride| stride as usize));
    }
    Ok(layouts)
}

/// One of GL's names can stand for a whole array, matrix or structure. D3D's semantics have no case.
fn is_named(output: &Slot, name: &str, recorded: &Recorded, api: Api) -> bool {
    match api {
        Api::Gl => output.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', '.'])),
        _ => output.stream == recorded.stream && output.name.eq_ignore_ascii_case(name),
    }
}

struct Target<'a> {
    buffer: &'a FeedbackBuffer,
    layout: &'a Layout,
}

impl Target<'_> {
    fn filled(&self, storage: &Storage) -> usize {
        self.buffer.filled.bytes(storage).first_chunk().map_or(0, |&count| u32::from_le_bytes(count) as usize)
    }

    /// In vertices.
    fn room(&self, storage: &Storage) -> usize {
        let free = self.buffer.buffer.bytes(storage).len().saturating_sub(self.filled(storage));
        free.checked_div(self.layout.stride).unwrap_or(usize::MAX)
    }

    /// Gaps keep their bytes.
    fn append(&self, primitives: &Primitives, vertices: &[u32], storage: &mut Storage) {
        let Layout { stride, words, .. } = self.layout;
        let filled = self.filled(storage);
        let free = self.buffer.buffer.bytes_mut(storage).get_mut(filled..).unwrap_or_default();
        for (record, &vertex) in free.chunks_exact_mut((*stride).max(1)).zip(vertices) {
            for word in words {
                if let Some(bytes) = record[word.offset..].first_chunk_mut() {
                    *bytes = primitives.vertices.word(vertex, word.output).to_le_bytes();
                }
            }
        }
        if let Some(count) = self.buffer.filled.bytes_mut(storage).first_chunk_mut() {
            *count = ((filled + vertices.len() * stride) as u32).to_le_bytes();
        }
    }
}
