//! What version 2 of links and reports adds to a [`Summary`](super::Summary): the sender's view and note.
//!
//! A link stores these fields by position, so none may be added, removed or moved.

use std::cmp::Reverse;

use rdc_core::frame::Eid;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::viewpoint::{self, Viewpoint};

pub const MOST_NOTE_BYTES: usize = 16 << 10;
const MOST_VIEW_BYTES: usize = 64 << 10;
/// The settings that say which panels are on show. They are never dropped.
const LAYOUT: [&str; 3] = ["panel", "beside", "chunk"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Handover {
    /// The text of a [`Viewpoint`], or nothing.
    pub view: String,
    pub note: String,
    /// The sender had no replay, and only the GPU knows how many draws this event has.
    pub provisional_after: Option<Eid>,
    pub settings_left_out: u32,
    pub is_note_cut: bool,
}

impl Handover {
    pub fn new(viewpoint: Option<&Viewpoint>, note: &str, provisional_after: Option<Eid>) -> Self {
        let view = viewpoint.map(Viewpoint::to_string).unwrap_or_default();
        let mut handover = Self { view, note: note.trim().into(), provisional_after, ..Self::default() };
        handover.cut_note(MOST_NOTE_BYTES);
        while !handover.is_within_limits() && handover.drop_largest_settings() {}
        handover
    }

    /// `None` if the sender gave no view.
    pub fn viewpoint(&self) -> Option<Result<Viewpoint, viewpoint::Error>> {
        (!self.view.is_empty()).then(|| self.view.parse())
    }

    /// The view's choices, each as its name and its value.
    pub fn settings(&self) -> Vec<(String, Value)> {
        let settings = self.viewpoint().and_then(Result::ok).unwrap_or_default().settings;
        settings.into_iter().filter(|(name, _)| !LAYOUT.contains(&name.as_str())).collect()
    }

    pub(super) fn is_within_limits(&self) -> bool {
        self.note.len() <= MOST_NOTE_BYTES && self.view.len() <= MOST_VIEW_BYTES
    }

    /// Takes some of the note or of the view, whichever is longer. Gives whether there was anything to take.
    pub(super) fn shrink(&mut self) -> bool {
        let cut_note = |it: &mut Self| it.cut_note(it.note.len() * 9 / 10);
        if self.note.len() > self.view.len() { cut_note(self) } else { self.drop_largest_settings() || cut_note(self) }
    }

    /// Filters and open rows can hold the program's names.
    pub(super) fn drop_text_settings(&mut self) {
        let names = self.settings().into_iter().filter(|(_, value)| holds_text(value)).map(|(name, _)| name);
        self.drop_settings(&names.collect::<Vec<_>>());
    }

    fn drop_largest_settings(&mut self) -> bool {
        let mut settings = self.settings();
        settings.sort_by_cached_key(|(_, value)| Reverse(value.to_string().len()));
        settings.truncate(settings.len().div_ceil(10));
        self.drop_settings(&settings.into_iter().map(|(name, _)| name).collect::<Vec<_>>())
    }

    fn drop_settings(&mut self, names: &[String]) -> bool {
        let Some(Ok(mut viewpoint)) = self.viewpoint().filter(|_| !names.is_empty()) else { return false };
        for name in names {
            viewpoint.settings.remove(name);
        }
        self.view = viewpoint.to_string();
        self.settings_left_out = self.settings_left_out.saturating_add(names.len() as u32);
        true
    }

    fn cut_note(&mut self, bytes: usize) -> bool {
        let is_cut = self.note.len() > bytes;
        self.note.truncate(self.note.floor_char_boundary(bytes));
        self.is_note_cut |= is_cut;
        is_cut
    }
}

fn holds_text(value: &Value) -> bool {
    match value {
        Value::String(_) => true,
        Value::Array(items) => items.iter().any(holds_text),
        Value::Object(fields) => fields.values().any(holds_text),
        _ => false,
    }
}
