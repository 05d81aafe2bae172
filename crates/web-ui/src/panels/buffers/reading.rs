//! How the buffer on show is read: as it is bound, as a link asks, or as the user has typed.

use rdc_session::queries::buffers::{Buffer, Description};
use rdc_views::buffer::{Bound, Form, Rules};

use crate::prelude::*;

/// The edits of so many buffers are kept, because the address holds them.
const KEPT_EDITS: usize = 64;
/// A binding's table begins at its first attribute, which can lie this far into a vertex.
const VERTEX_BYTES: u64 = 256;

/// Which part of a buffer the user came for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entrance {
    /// One of its bindings, wherever the selected event has that.
    Role {
        buffer: ResourceId,
        role: String,
    },
    Link {
        buffer: ResourceId,
        layout: String,
        offset: u64,
    },
}

/// What the user has changed about one buffer in one role.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    buffer: ResourceId,
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub form: Option<Form>,
}

/// The buffer on show, with all the choices that apply to it.
#[derive(Clone, PartialEq)]
pub struct Reading {
    pub buffer: Buffer,
    pub role: Option<String>,
    /// The event that has it in that role, if the selected one does not.
    pub bound_at: Option<Eid>,
    /// The layout before any edit.
    pub given_layout: String,
    given_offset: u64,
    pub edit: Edit,
}

impl Reading {
    pub fn layout(&self) -> &str {
        self.edit.layout.as_ref().unwrap_or(&self.given_layout)
    }

    pub fn offset(&self) -> u64 {
        self.edit.offset.unwrap_or(self.given_offset).min(self.buffer.size)
    }

    pub fn is_edited(&self) -> bool {
        self.edit.layout.is_some() || self.edit.offset.is_some() || self.edit.rules.is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Choices {
    pub chosen: Signal<Option<ResourceId>>,
    /// The table's first row in sight.
    pub scroll: Signal<u32>,
    pub cursor: Signal<Option<u32>>,
    entrance: Signal<Option<Entrance>>,
    /// The latest comes last.
    edits: Signal<Vec<Edit>>,
}

impl Choices {
    pub fn of(session: Session) -> Self {
        Self {
            chosen: session.resource_in(Panel::Buffers),
            scroll: session.setting("buffers.scroll", 0),
            cursor: session.setting("buffers.row", None),
            entrance: session.setting("buffers.entrance", None),
            edits: session.setting("buffers.edits", Vec::new()),
        }
    }

    pub fn enter(self, buffer: ResourceId, entrance: Option<Entrance>) {
        let is_same = untrack(|| self.chosen.get() == Some(buffer) && self.entrance.get_clone() == entrance);
        if !is_same {
            self.chosen.set(Some(buffer));
            self.entrance.set(entrance);
            self.scroll.set(0);
            self.cursor.set(None);
        }
    }

    /// Lets the selected event choose the buffer again.
    pub fn follow_event(self) {
        self.chosen.set(None);
        self.entrance.set(None);
    }

    /// Turns a link to one of the buffer's bindings into its role, which holds at other events too.
    pub fn settle_link(self, description: &Description) {
        if let Some(Entrance::Link { buffer, layout, offset }) = self.entrance.get_clone_untracked()
            && buffer == description.buffer.id
            && let Some(binding) = linked_binding(description, &layout, offset)
        {
            self.entrance.set(Some(Entrance::Role { buffer, role: binding.role.clone() }));
        }
    }

    /// It is tracked.
    pub fn reading(self, description: &Description) -> Reading {
        let Description { buffer: Buffer { id, .. }, bindings, bound_at, .. } = description;
        let mut reading = Reading {
            buffer: description.buffer.clone(),
            role: None,
            bound_at: *bound_at,
            given_layout: String::new(),
            given_offset: 0,
            edit: Edit::default(),
        };
        let binding = match self.entrance.get_clone() {
            Some(Entrance::Role { buffer, role }) if buffer == *id => {
                bindings.iter().find(|it| it.role == role).or(bindings.first())
            }
            Some(Entrance::Link { buffer, layout, offset }) if buffer == *id => {
                let binding = linked_binding(description, &layout, offset);
                reading.given_layout = layout;
                reading.given_offset = offset;
                binding
            }
            _ => bindings.first(),
        };
        if let Some(binding) = binding {
            reading.role = Some(binding.role.clone());
            reading.given_layout.clone_from(&binding.layout);
            reading.given_offset = binding.offset;
        }
        // A buffer that has several roles at once holds several things, each with its own edits.
        let edits = self.edits.get_clone();
        let own = || edits.iter().rev().filter(|edit| edit.buffer == *id);
        let edit = own().find(|edit| edit.role == reading.role).or_else(|| own().next().filter(|_| bindings.len() < 2));
        reading.edit =
            edit.cloned().unwrap_or_else(|| Edit { buffer: *id, role: reading.role.clone(), ..Edit::default() });
        reading
    }

    pub fn change(self, reading: &Reading, change: impl FnOnce(&mut Edit)) {
        let mut edit = reading.edit.clone();
        change(&mut edit);
        let blank = Edit { buffer: edit.buffer, role: edit.role.clone(), ..Edit::default() };
        let mut edits = self.edits.get_clone_untracked();
        edits.retain(|other| other.buffer != edit.buffer || other.role != edit.role);
        edits.extend((edit != blank).then_some(edit));
        edits.drain(..edits.len().saturating_sub(KEPT_EDITS));
        self.edits.set(edits);
    }
}

/// The binding that a link means. One with no offset or layout means the buffer, and so its first.
fn linked_binding<'a>(description: &'a Description, layout: &str, offset: u64) -> Option<&'a Bound> {
    let suiting = || description.bindings.iter().filter(|it| layout.is_empty() || it.layout == layout);
    let near = suiting().filter(|it| it.offset.checked_sub(offset).is_some_and(|gap| gap < VERTEX_BYTES));
    near.min_by_key(|it| it.offset).or_else(|| suiting().next().filter(|_| offset == 0))
}
