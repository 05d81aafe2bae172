//! Command buffers and command lists. Their commands are read once, and become events each time they are submitted.

use alloc::{collections::BTreeMap, vec::Vec};

use super::{
    Kind, Part, Work,
    builder::{Builder, Step},
};
use crate::{Api, ResourceId};

/// Secondaries nested deeper are listed with no commands.
const NESTING: usize = 32;

struct Recording {
    begin: u32,
    is_ended: bool,
    commands: Vec<(u32, Step)>,
}

pub struct Recordings {
    all: Vec<Recording>,
    latest: BTreeMap<ResourceId, usize>,
    /// By chunk ID.
    is_command: Vec<bool>,
}

impl Recordings {
    /// The chunks whose names start with `prefix` are commands, with or without a layout.
    pub fn new(api: Api, prefix: &str) -> Self {
        let chunks = &api.schema().chunks;
        let mut is_command =
            alloc::vec![false; chunks.iter().map(|chunk| usize::from(chunk.id) + 1).max().unwrap_or(0)];
        for chunk in chunks {
            is_command[usize::from(chunk.id)] = chunk.name.starts_with(prefix);
        }
        Self { all: Vec::new(), latest: BTreeMap::new(), is_command }
    }

    pub fn is_command(&self, id: u16) -> bool {
        self.is_command.get(usize::from(id)) == Some(&true)
    }

    /// `ids` are the program's, and the one that RenderDoc gave this recording.
    pub fn begin(&mut self, chunk: u32, ids: [ResourceId; 2]) {
        self.latest.extend(ids.map(|id| (id, self.all.len())));
        self.all.push(Recording { begin: chunk, is_ended: false, commands: Vec::new() });
    }

    /// The recording that a command belongs to: every command starts with its ID.
    fn owner(&mut self, builder: &mut Builder, chunk: u32) -> Option<&mut Recording> {
        let at = *self.latest.get(&builder.read(chunk)?)?;
        Some(&mut self.all[at]).filter(|recording| !recording.is_ended)
    }

    pub fn record(&mut self, builder: &mut Builder, chunk: u32, step: Step) {
        if let Some(recording) = self.owner(builder, chunk) {
            recording.commands.push((chunk, step));
        }
    }

    pub fn end(&mut self, builder: &mut Builder, chunk: u32) {
        if let Some(recording) = self.owner(builder, chunk) {
            recording.is_ended = true;
            recording.commands.shrink_to_fit();
        }
    }

    /// Only a finished recording can be executed, so none can come to hold itself.
    pub fn execute(&self, ids: &[ResourceId]) -> Step {
        let ended = |id| self.latest.get(id).copied().filter(|&at| self.all[at].is_ended);
        Step::Execute(ids.iter().map(|id| ended(id).unwrap_or(usize::MAX)).collect())
    }

    pub fn submit(&self, builder: &mut Builder, chunk: u32, id: ResourceId) {
        self.play(builder, chunk, self.latest.get(&id).copied().unwrap_or(usize::MAX), 0);
    }

    /// A recording that the capture lacks still has its two ends, which then belong to the `caller`'s chunk.
    fn play(&self, builder: &mut Builder, caller: u32, at: usize, depth: usize) {
        let recording = self.all.get(at).filter(|_| depth < NESTING);
        let begin = recording.map_or(caller, |recording| recording.begin);
        builder.action(begin, Part::Begin, Kind::Boundary, Work::None);
        for (chunk, step) in recording.iter().flat_map(|recording| &recording.commands) {
            if builder.is_full() {
                return;
            }
            if let Step::Execute(secondaries) = step {
                builder.push(*chunk, None);
                for &secondary in secondaries {
                    self.play(builder, *chunk, secondary, depth + 1);
                }
                builder.pop(*chunk, Part::Close);
            } else {
                builder.step(*chunk, step);
            }
        }
        builder.action(begin, Part::End, Kind::Boundary, Work::None);
    }
}
