//! Which topics are on show. Each panel says so by having [`controls`](super::controls) for them.

use rdc_views::notes::{Located, Subject};

use super::{Notes, Topic, book::replace_if_changed};
use crate::{panels::share, prelude::*};

#[derive(Clone, Copy)]
pub struct Shown {
    /// Those of the controls on the page. The `Rc` tells equal ones apart.
    present: Signal<Vec<Rc<Topic>>>,
    /// Those that were on the page before the user turned to Share or Notes.
    earlier: Signal<Vec<Topic>>,
}

impl Shown {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let shown = Self { present: create_signal(Vec::new()), earlier: create_signal(Vec::new()) };
            create_effect(move || {
                let present = shown.present();
                if share::is_evidence(session.place.get().panel) {
                    replace_if_changed(shown.earlier, present);
                }
            });
            shown
        })
    }

    /// The topic is on show for as long as the current scope lives.
    pub fn add(self, topic: ReadSignal<Option<Topic>>) {
        create_effect(move || {
            let Some(topic) = topic.get().map(Rc::new) else { return };
            self.present.update(|present| present.push(topic.clone()));
            on_cleanup(move || {
                // Scopes end in the middle of other updates, so the change comes afterwards.
                wasm_bindgen_futures::spawn_local(async move {
                    if self.present.is_alive() {
                        self.present.update(|present| present.retain(|other| !Rc::ptr_eq(other, &topic)));
                    }
                });
            });
        });
    }

    /// It is tracked.
    pub fn present(self) -> Vec<Topic> {
        self.present.with(|present| present.iter().map(|topic| **topic).collect())
    }
}

/// The subjects on show that have a note: pixels, then the selected event, then resources. A pin stays as events change,
/// so its notes at every event count. It is tracked.
pub fn subjects(notes: Notes) -> Vec<Subject> {
    let shown = Shown::of(notes.session);
    let topics = [shown.present(), shown.earlier.get_clone()].concat();
    let eid = notes.session.eid.get();
    let rank = |located: &Located| match located.subject {
        Subject::Pixel(_, pixel) if topics.iter().any(|topic| topic.pixel() == Some(pixel)) => Some(0),
        Subject::Resource(id) => {
            let is_of_it = |topic: &Topic| topic.pixel().is_some_and(|pixel| pixel.image.resource == id);
            topics.iter().any(|topic| *topic == Topic::Resource(id) || is_of_it(topic)).then_some(2)
        }
        _ => (located.eid() == Some(eid)).then_some(1),
    };
    let located = notes.located.get().unwrap_or_default();
    let mut ranked: Vec<_> = located.iter().filter_map(|located| Some((rank(located)?, located.subject))).collect();
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, subject)| subject).collect()
}
