//! What a draw is, and the choices of what to show of it.

use rdc_session::queries::{Named, identity::Identify, mesh::Description};
use wasm_bindgen::JsValue;
use web_sys::{Event, HtmlInputElement};

use super::{Remarks, Shown, saving};
use crate::{panels::buffers, prelude::*};

pub fn view(shown: Shown, shows_inputs: ReadSignal<bool>, remarks: Remarks) -> View {
    let session = shown.session;
    let summary = move || shown.draw.get_clone().map(|draw| View::from(txt("summary", size(&draw))));
    let is_instanced = create_selector(move || shown.instances() > 1);
    let instance = move || is_instanced.get().then(|| instance(shown));

    let names = create_selector(move || shown.draw.get_clone().map(|draw| draw.attributes).unwrap_or_default());
    let position = move || {
        let names = Some(names.get_clone()).filter(|names| shows_inputs.get() && !names.is_empty())?;
        let options = names.iter().map(|name| printable(name)).enumerate().collect();
        let choose = move |index: usize| shown.chosen_position.set(names.get(index).cloned());
        let list = untrack(|| choice_of("Position", options, move || shown.position(), choose));
        Some(View::from(tags::label().children(("Position", list))))
    };

    let buffer =
        move |Named { id, name }| -> View { link(printable(&name), move || buffers::show(session, id, "", 0)).into() };
    let buffers = move || Vec::from_iter(shown.draw.get_clone().into_iter().flat_map(|it| it.buffers).map(buffer));
    let actions = (pin(shown), saving::button(shown, remarks), el("bound").children(buffers));
    el("toolbar").children((summary, instance, position, actions)).into()
}

/// `36 indices, triangles`
fn size(draw: &Description) -> String {
    let noun = if draw.is_indexed { "indices" } else { "vertices" };
    let topology = draw.topology.as_ref().map(|topology| format!(", {topology}")).unwrap_or_default();
    let instances = if draw.instances == 0 { ", but no instances, so it draws nothing" } else { "" };
    format!("{} {noun}{topology}{instances}", text::count(draw.vertices.into()))
}

fn instance(shown: Shown) -> View {
    let edited = move |event: Event| {
        let typed = event.target().map_or(f64::NAN, |it| it.unchecked_into::<HtmlInputElement>().value_as_number());
        if typed.is_finite() {
            shown.chosen_instance.set(typed as u32);
        }
    };
    let input = tags::input()
        .r#type("number")
        .min("0")
        .attr("max", move || shown.instances().saturating_sub(1).to_string())
        .attr("aria-label", "Instance")
        .prop("value", move || JsValue::from(shown.instance().to_string()))
        .on(on::input, edited);
    let of = move || format!("of {}", text::count(shown.instances().into()));
    tags::label().children(("Instance", input, of)).into()
}

fn pin(shown: Shown) -> View {
    let Shown { session, eid, pinned, .. } = shown;
    let is_pinned = move || pinned.get().is_some();
    let toggle = move || {
        if is_pinned() {
            return pinned.set(None);
        }
        let identity = session.ask(Identify { eid: eid.get() });
        session.attempt(async move { identity.await.map(|identity| pinned.set(Some(identity))) });
    };
    let label = move || match eid.get() {
        eid @ 1.. if is_pinned() => format!("Pinned to event {eid}"),
        _ => "Pin".to_owned(),
    };
    button(label, toggle)
        .class("pin")
        .title("Keep this draw here while other events are selected")
        .flag("aria-pressed", is_pinned)
        .disabled(move || !is_pinned() && shown.draw.with(Option::is_none))
        .into()
}
