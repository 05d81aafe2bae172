//! The box that selects an event by its ID.

use rdc_session::{
    Extent,
    queries::events::{Position, Subject},
};
use web_sys::KeyboardEvent;

use super::Navigator;
use crate::prelude::*;

impl Navigator {
    /// Sets `refusal` to why the text names no event, until that text is changed or another event is selected.
    pub(super) fn go_to(self, refusal: Signal<Option<Failure>>) -> View {
        let session = self.session;
        let typed = create_signal(String::new());
        create_effect(on((typed, session.eid), move || refusal.set(None)));
        let go = move || match read(&typed.get_clone(), session.extent.get()) {
            Ok(eid) => {
                typed.set(String::new());
                self.select(Position { subject: Subject::Event(eid), is_pass: false }, true);
                self.list.focus();
            }
            Err(cause) => refusal.set(Some(cause)),
        };
        let key = move |event: KeyboardEvent| match event.key().as_str() {
            "Enter" => go(),
            "Escape" => typed.set(String::new()),
            _ => (),
        };
        tags::input()
            .class("go-to")
            .placeholder("Go to EID")
            .title(move || format!("Go to an event from 1 to {} (g)", session.extent.get().last_eid))
            .attr("aria-label", "Go to event")
            .attr("data-key", "g")
            .flag("aria-invalid", move || refusal.with(Option::is_some))
            .bind(bind::value, typed)
            .on(on::keydown, key)
            .into()
    }
}

fn read(typed: &str, extent: Extent) -> Result<Eid> {
    let eid = text::parse_eid(typed)?;
    let is_provisional = extent.wants_readbacks && !extent.is_settled;
    let hope = if is_provisional { ". Replay may find more, as only the GPU knows some counts of draws" } else { "" };
    match extent.last_eid {
        last if eid <= last => Ok(eid),
        0 => Err("this capture has chunks, and no events".into()),
        last => Err(format!("the frame has no event {eid}: its last is {last}{hope}").into()),
    }
}
