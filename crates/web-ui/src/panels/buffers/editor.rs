//! The text of a layout, and what cannot be read in it.

use rdc_views::buffer::Fault;
use wasm_bindgen::JsValue;
use web_sys::HtmlTextAreaElement;

use crate::prelude::*;

const EXAMPLE: &str = "Paste a struct or a block in GLSL or HLSL, or type: vec3 position; uint id; stride 32";
/// It grows with its text up to so many lines, and can be dragged further.
const LINES: usize = 6;

pub fn view(text: ReadSignal<String>, fault: ReadSignal<Option<Fault>>, edited: impl Fn(String) + 'static) -> View {
    let node = create_node_ref();
    let element = move || node.get().unchecked_into::<HtmlTextAreaElement>();
    let editor = tags::textarea()
        .r#ref(node)
        .class("layout mono")
        .attr("aria-label", "Layout")
        .attr("spellcheck", "false")
        .attr("placeholder", EXAMPLE)
        .attr("rows", move || text.with(|text| text.split('\n').count().clamp(2, LINES)).to_string())
        .flag("aria-invalid", move || fault.with(Option::is_some))
        .prop("value", move || JsValue::from(text.get_clone()))
        .on(on::input, move |_| edited(element().value()));
    let message = move || {
        let Fault { line, column, message, span, .. } = fault.get_clone()?;
        let select = move || {
            // The browser counts in UTF-16.
            let units = |end: usize| text.with(|text| text.get(..end).map_or(0, |it| it.encode_utf16().count() as u32));
            _ = element().set_selection_range(units(span.start), units(span.end));
            _ = element().focus();
        };
        let place = link(format!("Line {line}, column {column}"), select);
        let words = format!(": {message}. The table keeps the last layout that could be read.");
        Some(View::from(tags::p().class("failure").attr("role", "alert").children((place, words))))
    };
    (editor, message).into()
}
