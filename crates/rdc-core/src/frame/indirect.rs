//! Calls that take their arguments, and perhaps their number of draws, from a buffer.

use alloc::{boxed::Box, rc::Rc};

use super::{
    Draw, Kind, Part, Work,
    builder::{Builder, Step},
};
use crate::ResourceId;

/// What one set of arguments asks for. Every API lays these out alike.
#[derive(Clone, Copy)]
pub enum Command {
    Draw,
    DrawIndexed,
    Mesh,
    Dispatch,
    /// D3D12's, whose size follows the shader tables.
    Rays,
    /// As many vertices as a transform feedback counter has bytes for.
    ByteCount {
        instances: u32,
        first_instance: u32,
        skipped: u32,
        stride: u32,
    },
}

impl Command {
    fn size(self) -> u64 {
        match self {
            Self::Draw => 16,
            Self::DrawIndexed => 20,
            Self::Mesh | Self::Dispatch => 12,
            Self::Rays => 100,
            Self::ByteCount { .. } => 4,
        }
    }

    fn kind(self) -> Kind {
        if matches!(self, Self::Dispatch | Self::Rays) { Kind::Dispatch } else { Kind::Draw }
    }

    fn work(self, bytes: &[u8]) -> Option<Work> {
        let word = |index: usize| bytes.as_chunks().0.get(index).copied().map(u32::from_le_bytes);
        Some(match self {
            Self::Draw => Work::Draw(Draw::of(word(0)?, word(1)?, word(2)?, word(3)?)),
            Self::DrawIndexed => {
                Work::Draw(Draw::of(word(0)?, word(1)?, word(2)?, word(4)?).indexed(word(3)?.cast_signed()))
            }
            Self::Mesh | Self::Dispatch => Work::Groups([word(0)?, word(1)?, word(2)?]),
            Self::Rays => Work::Groups([word(22)?, word(23)?, word(24)?]),
            Self::ByteCount { instances, first_instance, skipped, stride } => {
                let vertices = word(0)?.saturating_sub(skipped).checked_div(stride)?;
                Work::Draw(Draw::of(vertices, instances, 0, first_instance))
            }
        })
    }
}

/// The events of an indirect call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// The action alone.
    Single,
    /// An event for the arguments, then the action.
    Fetched,
    /// A parent and its draws.
    Open,
    /// A parent, its draws and an end.
    Closed,
}

/// A buffer, and an offset in it.
pub type Location = (ResourceId, u64);

/// The arguments of one D3D12 command: each with its offset, and none for one that only sets state.
pub type Signature = Rc<[(u64, Option<Command>)]>;

pub struct Indirect {
    shape: Shape,
    signature: Signature,
    arguments: Location,
    stride: u64,
    /// The number of commands, or the most that there may be.
    count: u32,
    counter: Option<Location>,
}

impl Indirect {
    pub fn single(command: Command, arguments: Location) -> Self {
        Self::several(Shape::Single, command, arguments, 1, 0)
    }

    /// A `stride` of 0 means that the commands are packed.
    pub fn several(shape: Shape, command: Command, arguments: Location, count: u32, stride: u32) -> Self {
        let stride = if stride == 0 { command.size() } else { stride.into() };
        Self { shape, signature: Rc::new([(0, Some(command))]), arguments, stride, count, counter: None }
    }

    pub fn execute(signature: Signature, arguments: Location, count: u32, stride: u32) -> Self {
        Self { shape: Shape::Closed, signature, arguments, stride: stride.into(), count, counter: None }
    }

    pub fn counted(self, counter: Location) -> Self {
        Self { counter: Some(counter), ..self }
    }

    pub fn number(&self, builder: &mut Builder, chunk: u32) {
        let count = self.fetch_count(builder);
        let last_size = self.signature.last().map_or(0, |(at, command)| at + command.map_or(0, Command::size));
        let size =
            count.unwrap_or(self.count).checked_sub(1).map_or(0, |last| u64::from(last) * self.stride + last_size);
        let bytes = builder.fetch(self.arguments.0, self.arguments.1, size).unwrap_or_default();
        if count.is_none() {
            builder.mark_provisional();
        }
        if self.signature.iter().any(|(_, command)| command.is_none()) {
            builder.keep_arguments(&bytes);
        }

        let is_group = matches!(self.shape, Shape::Open | Shape::Closed);
        if is_group {
            builder.push(chunk, None);
        } else if self.shape == Shape::Fetched {
            builder.event(chunk, Part::Arguments(0));
        }
        let commands = if self.signature.is_empty() { 0 } else { count.unwrap_or(0) };
        let arguments = (0..commands).flat_map(|index| self.signature.iter().map(move |argument| (index, argument)));
        for (index, &(at, command)) in arguments {
            if builder.is_full() {
                break;
            }
            let Some(command) = command else {
                builder.event(chunk, Part::Arguments(index));
                continue;
            };
            let start = usize::try_from(u64::from(index) * self.stride + at).ok();
            let work = start.and_then(|start| command.work(bytes.get(start..)?)).unwrap_or(Work::Unknown);
            builder.action(chunk, if is_group { Part::Draw(index) } else { Part::Call }, command.kind(), work);
        }
        match self.shape {
            Shape::Open => builder.close(),
            Shape::Closed => builder.pop(chunk, Part::Close),
            Shape::Single | Shape::Fetched => {}
        }
    }

    fn fetch_count(&self, builder: &mut Builder) -> Option<u32> {
        let Some((buffer, offset)) = self.counter.filter(|_| self.count > 0) else { return Some(self.count) };
        let bytes = builder.fetch(buffer, offset, 4)?;
        Some(bytes.first_chunk().map_or(0, |word| u32::from_le_bytes(*word).min(self.count)))
    }
}

impl From<Indirect> for Step {
    fn from(call: Indirect) -> Self {
        Self::Indirect(Box::new(call))
    }
}
