//! The panels that a link or a finding hands over: those that were last on show, apart from Share and Notes.

use crate::{prelude::*, session::Beside};

#[derive(Clone, Copy, PartialEq)]
pub struct Layout {
    pub panel: Panel,
    beside: Beside,
}

/// Share and Notes tell of the evidence, and are none themselves.
pub fn is_evidence(panel: Panel) -> bool {
    !matches!(panel, Panel::Share | Panel::Notes)
}

impl Layout {
    /// It follows the panels from the first call on.
    pub fn of(session: Session) -> ReadSignal<Self> {
        session.shared(|| {
            let layout = create_signal(Self::alone(Panel::Overview));
            create_effect(move || {
                let Place { panel, beside, .. } = session.place.get();
                // Share takes the place of the panel that is to be shared.
                let shown = Self { panel, beside }.only(is_evidence).filter(|_| panel != Panel::Share);
                if let Some(shown) = shown.filter(|&shown| shown != layout.get_untracked()) {
                    layout.set(shown);
                }
            });
            *layout
        })
    }

    /// The reader of a link has only one of a diff's captures.
    pub fn for_link(self) -> Self {
        self.only(|panel| panel != Panel::Diff).unwrap_or(Self::alone(Panel::Event))
    }

    /// `place`, with these panels.
    pub fn at(self, place: Place) -> Place {
        Place { panel: self.panel, beside: self.beside, ..place }
    }

    fn alone(panel: Panel) -> Self {
        Self { panel, beside: Beside::Nothing }
    }

    /// `None` if neither panel is kept.
    fn only(self, is_kept: fn(Panel) -> bool) -> Option<Self> {
        match self.beside {
            Beside::Panel(second) if !(is_kept(self.panel) && is_kept(second)) => {
                [self.panel, second].into_iter().find(|&panel| is_kept(panel)).map(Self::alone)
            }
            _ => is_kept(self.panel).then_some(self),
        }
    }
}
