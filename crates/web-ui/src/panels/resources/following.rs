//! Stepping through one resource's uses while other panels are on show.

use std::collections::VecDeque;

use rdc_session::queries::resources::{LocateUse, LocatedUse, Names, NextUse, UseListing};

use super::reached::Reached;
use crate::prelude::*;

fn followed(session: Session) -> Signal<Option<UseListing>> {
    session.setting("uses.followed", None)
}

/// Shows the strip and State, at the selected event if that is a use, and otherwise at the nearest.
pub fn follow(session: Session, listing: UseListing) {
    let eid = session.eid.get();
    let followed = followed(session);
    session.attempt(async move {
        let later = session.ask(NextUse { listing, eid: eid.saturating_sub(1), is_later: true }).await?;
        let earlier = session.ask(NextUse { listing, eid, is_later: false }).await?;
        session.go_to(Panel::State, |place| {
            followed.set(Some(listing));
            place.select(later.or(earlier).unwrap_or(eid));
        });
        Ok(())
    });
}

/// The line under the tabs, while a resource is followed.
pub fn strip(session: Session) -> View {
    let followed = followed(session);
    let listing = create_selector(move || followed.get());
    View::from_dynamic(move || listing.get().map(|listing| untrack(|| line(session, listing))))
}

fn line(session: Session, listing: UseListing) -> View {
    let names = session.query(move || Names { ids: vec![listing.id] });
    let name = move || names.get().map(|names| resource_link(session, listing.id, names.concat()));
    let reached = Reached::follow(session);
    let located = session.query(move || {
        reached.track();
        LocateUse { listing, eid: session.eid.get() }
    });
    let position = move || match located.outcome.get_clone() {
        Some(Ok(located)) => position(&located),
        Some(Err(Failure(cause))) => cause,
        None => String::new(),
    };
    let title = if listing.writes_only { "Writes to " } else { "Uses of " };
    let words = tags::span().class("grow").attr("role", "status").children((title, name, ": ", position));
    let close = dismiss_button(move || followed(session).set(None)).title("Stop following it");
    el("toolbar following")
        .children((steppers(session, move || listing, located), located.marking(words), close))
        .into()
}

/// `3 of 20, as colour target`
fn position(&LocatedUse { role, events, earlier_events, .. }: &LocatedUse) -> String {
    let [total, before, next] = [events, earlier_events, earlier_events + 1].map(|count| text::count(count.into()));
    match role {
        Some(role) => format!("{next} of {total} ({})", role.name()),
        None if events == 0 => "none in this frame".into(),
        None if earlier_events == 0 => format!("before the first of {total}"),
        None if earlier_events == events => format!("after the last of {total}"),
        None => format!("between {before} and {next} of {total}"),
    }
}

/// The buttons for the previous and the next use. The first pair on the page has the keys.
pub fn steppers(
    session: Session,
    listing: impl Fn() -> UseListing + Copy + 'static,
    located: Loaded<LocatedUse>,
) -> View {
    let stepper = |label, key, name: &'static str, is_later| {
        let is_at_end = move || {
            let later_events = |it: &LocatedUse| it.events - it.earlier_events - u32::from(it.role.is_some());
            located.get().is_some_and(|it| if is_later { later_events(&it) == 0 } else { it.earlier_events == 0 })
        };
        // A disabled button would lose a key that is pressed before the answer to the one before.
        let stepper = button(label, move || Steps::of(session).take(session, Step { listing: listing(), is_later }));
        stepper
            .attr("data-key", key)
            .attr("aria-label", name)
            .title(format!("{name} ({key})"))
            .flag("aria-disabled", is_at_end)
    };
    let buttons = (stepper("‹", "[", "Previous use", false), stepper("›", "]", "Next use", true));
    el("segments steppers").children(buttons).into()
}

#[derive(Clone, Copy)]
struct Step {
    listing: UseListing,
    is_later: bool,
}

/// The steps that have not been taken yet. Each starts where the one before ends.
#[derive(Clone, Copy)]
struct Steps(Signal<VecDeque<Step>>);

impl Steps {
    fn of(session: Session) -> Self {
        session.shared(|| Self(create_signal(VecDeque::new())))
    }

    fn take(self, session: Session, step: Step) {
        self.0.update(|steps| steps.push_back(step));
        if self.0.with(VecDeque::len) == 1 {
            session
                .attempt(async move { self.take_all(session).await.inspect_err(|_| self.0.update(VecDeque::clear)) });
        }
    }

    async fn take_all(self, session: Session) -> Result<()> {
        while let Some(Step { listing, is_later }) = self.0.with(|steps| steps.front().copied()) {
            if let Some(eid) = session.ask(NextUse { listing, eid: session.eid.get(), is_later }).await? {
                session.step(|place| place.select(eid));
            }
            self.0.update(VecDeque::pop_front);
        }
        Ok(())
    }
}
