//! The panel's settings. A change of side takes them along.

use std::collections::BTreeMap;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Choices {
    pub tab: Signal<Tab>,
    pub filter: Signal<String>,
    /// How many rows are on show, for each list that the user has lengthened.
    pub lengths: Signal<BTreeMap<String, usize>>,
    pub scroll: Signal<u32>,
    pub figures_scroll: Signal<u32>,
    pub subject: Signal<Subject>,
    pub mode: Signal<Mode>,
    /// The bar's place, from 0 to 1.
    pub wipe: Signal<f64>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    Changes,
    Pictures,
    Counters,
}

/// Which two pictures are compared.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Frame,
    Divergence,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    A,
    B,
    Wipe,
    Difference,
}

impl Choices {
    pub fn of(session: Session) -> Self {
        Self {
            tab: session.setting("diff.tab", Tab::Changes),
            filter: session.setting("diff.filter", String::new()),
            lengths: session.setting("diff.lengths", BTreeMap::new()),
            scroll: session.setting("diff.scroll", 0),
            figures_scroll: session.setting("diff.counters_scroll", 0),
            subject: session.setting("diff.subject", Subject::Frame),
            mode: session.setting("diff.mode", Mode::Wipe),
            wipe: session.setting("diff.wipe", 0.5),
        }
    }

    /// Another pair of captures has other changes.
    pub fn forget_rows(self) {
        self.lengths.set(BTreeMap::new());
        self.scroll.set(0);
    }
}
