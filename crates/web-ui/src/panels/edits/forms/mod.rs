//! The controls that state an edit. Each stands where its subject is shown, and again in the list.

pub mod constant;
pub mod state;
pub mod texture;

use rdc_protocol::edits::{Change, Events, StateChange};
use web_sys::{Event, HtmlInputElement};

use super::Edits;
use crate::prelude::*;

/// Changes the entry `id` of the list.
pub fn view(edits: Edits, id: u32) -> View {
    let change = create_selector(move || edits.entry(id).map(|entry| entry.change));
    let rewrite = move |rewrite: &dyn Fn(&mut Change)| {
        if let Some(mut change) = change.get_clone_untracked().map(Rc::unwrap_or_clone) {
            rewrite(&mut change);
            edits.put(Some(id), change);
        }
    };
    let events =
        move || events_box(move || events_of(&*change.get_clone()?), move |it| rewrite(&|own| move_to(own, &it)));
    let fields: View = match change.get_clone().as_deref() {
        Some(Change::Constant { values, .. }) => {
            let columns = if values.len() == 9 { 3 } else { values.len().min(4) };
            let numbers =
                create_selector(move || change.get_clone().map(|it| constant::numbers(&it)).unwrap_or_default());
            let set = move |new: Vec<f64>| {
                rewrite(&|own| {
                    if let Change::Constant { values, .. } = own {
                        values.clone_from(&new);
                    }
                });
            };
            (constant::grid(numbers, columns, set), events()).into()
        }
        Some(Change::State { .. }) => {
            let get = move || change.get_clone().map(|it| state::of(&it)).unwrap_or_default();
            let set = move |new: StateChange| {
                rewrite(&|own| {
                    if let Change::State { set, .. } = own {
                        *set = new;
                    }
                });
            };
            (state::fields(create_selector(get), set), events()).into()
        }
        Some(&Change::Texture { texture, .. }) => texture::replace_button(edits.session, move || Some(texture)),
        _ => events(),
    };
    el("edit-form").children(fields).into()
}

fn events_of(change: &Change) -> Option<Events> {
    match change {
        Change::Skip { events } | Change::Isolate { events } | Change::State { events, .. } => Some(events.clone()),
        Change::Constant { events, .. } => events.clone(),
        _ => None,
    }
}

/// With no events, a constant is set in the whole frame.
fn move_to(change: &mut Change, new: &Events) {
    match change {
        Change::Skip { events } | Change::Isolate { events } | Change::State { events, .. } => events.clone_from(new),
        Change::Constant { events, .. } => *events = Some(new.clone()).filter(|new| !new.is_empty()),
        _ => (),
    }
}

fn events_box(events: impl Fn() -> Option<Events> + 'static, set: impl Fn(Events) + 'static) -> View {
    let text = move || events().map(String::from).unwrap_or_default();
    let take = move |typed: &str| typed.parse().map(&set).map_err(|cause| format!("{cause}"));
    tags::label().children(("Events", text_box("Events", "120,130-140", text, take))).into()
}

/// Shows `text`, which is tracked, and gives `take` what the user has typed once they finish. That can refuse it.
fn text_box(
    label: &'static str,
    placeholder: &'static str,
    text: impl Fn() -> String + 'static,
    take: impl Fn(&str) -> std::result::Result<(), String> + 'static,
) -> View {
    let text = create_selector(text);
    let finish = move |event: Event| {
        let input: HtmlInputElement = event.target().expect("a change has a target").unchecked_into();
        input.set_custom_validity(&take(input.value().trim()).err().unwrap_or_default());
        input.report_validity();
    };
    let input = tags::input().attr("aria-label", label).placeholder(placeholder).attr("spellcheck", "false");
    input.prop("value", move || wasm_bindgen::JsValue::from(text.get_clone())).on(on::change, finish).into()
}
