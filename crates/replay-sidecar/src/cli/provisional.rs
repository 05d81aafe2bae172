//! How subcommands mark the event IDs and the counts that replay may change: with `?` in text, and with keys in JSON.

use std::fmt::Display;

use rdc_core::{Api, frame::Eid};
use rdc_session::Session;
use rdc_views::share::Summary;
use serde::Serialize;

use super::output::tell;

#[derive(Clone, Copy)]
pub struct Marks {
    /// The first call whose number of draws only the GPU knows.
    after: Option<Eid>,
    /// Some draws' sizes are in buffers that only replay can read.
    lacks_sizes: bool,
    /// Only D3D12 can take a number of dispatches from a buffer.
    may_lack_dispatches: bool,
    can_replay: bool,
}

/// The keys that a JSON object gains if it holds a provisional ID or count.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Keys<After = Eid> {
    provisional: bool,
    provisional_after: After,
}

impl<After> Keys<After> {
    pub fn new(provisional_after: After) -> Self {
        Self { provisional: true, provisional_after }
    }
}

impl Marks {
    pub fn of(session: &Session) -> Self {
        let after = session.provisional_after();
        let extent = session.extent();
        Self {
            after,
            lacks_sizes: extent.wants_readbacks && !extent.is_settled,
            may_lack_dispatches: after.is_some() && extent.api == Api::D3d12,
            can_replay: extent.can_replay(),
        }
    }

    /// Of the frame that a report sums up. Nothing can settle that.
    pub fn of_summary(summary: &Summary) -> Self {
        let after = summary.handover.as_ref().and_then(|handover| handover.provisional_after);
        let may_lack_dispatches = after.is_some() && summary.api == "D3D12";
        Self { after, lacks_sizes: false, may_lack_dispatches, can_replay: false }
    }

    pub fn after(self) -> Option<Eid> {
        self.after
    }

    pub fn covers(self, eid: Eid) -> bool {
        self.after.is_some_and(|call| eid > call)
    }

    /// `85?`
    pub fn id(self, eid: Eid) -> String {
        marked(eid, self.covers(eid))
    }

    /// Whether replay may raise one of the frame's totals, by its key in JSON.
    pub fn covers_total(self, key: &str) -> bool {
        match key {
            "events" | "draws" => self.after.is_some(),
            "dispatches" => self.may_lack_dispatches,
            "vertices" => self.after.is_some() || self.lacks_sizes,
            _ => false,
        }
    }

    /// `12?`
    pub fn total(self, key: &str, count: impl Display) -> String {
        marked(count, self.covers_total(key))
    }

    /// The keys for an object about the whole frame.
    pub fn keys(self) -> Option<Keys> {
        self.after.map(Keys::new)
    }

    /// The keys for an object about one event.
    pub fn keys_at(self, eid: Eid) -> Option<Keys> {
        self.keys().filter(|_| self.covers(eid))
    }

    /// Why IDs are provisional and how to settle them, if any are.
    pub fn explanation(self) -> Option<String> {
        let call = self.after?;
        let remedy = if self.can_replay { " until --replay" } else { "" };
        Some(format!("only the GPU knows how many draws event {call} has, so later IDs are provisional{remedy}"))
    }

    /// Puts the [`explanation`](Self::explanation) on standard error.
    pub fn explain(self) {
        if let Some(explanation) = self.explanation() {
            tell(format_args!("note: {explanation}"));
        }
    }
}

fn marked(value: impl Display, is_provisional: bool) -> String {
    format!("{value}{}", if is_provisional { "?" } else { "" })
}
