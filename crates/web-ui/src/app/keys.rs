//! Keys that work anywhere. Each belongs to an element, which names it in `data-key`.

use web_sys::{HtmlElement, HtmlInputElement, KeyboardEvent};

use super::{App, intake::is_typing};
use crate::prelude::*;

const KEYS: &[(&str, &str)] = &[
    ("o", "Open a file"),
    ("e", "Go to the event list"),
    ("/", "Search names, arguments and resources"),
    ("g", "Go to an event by its ID"),
    ("j k", "Next and previous draw, dispatch, clear or copy, or search result"),
    ("1–9", "Show a panel"),
    ("b", "Bookmark the selected event"),
    (", .", "Previous and next bookmark"),
    ("n", "Write a note on the pinned pixel, or on the event"),
    ("m", "Measure"),
    ("Delete", "Skip the selected draw or region, or stop skipping it"),
    ("a z", "Turn all edits off or on; undo the last change to them"),
    ("Ctrl+Enter Ctrl+F", "In the shader editor: apply, and search"),
    ("d", "Debug the pinned pixel"),
    ("s i u c", "In the debugger: step over, into and out, and continue. With Shift, backwards"),
    ("F9", "Set or clear a breakpoint"),
    ("w", "Go to the previous writer of a texture or buffer"),
    ("[ ]", "Previous and next use of a resource"),
    ("x", "Show the other capture of a diff, at the matching event"),
    ("v", "Flip between two pictures that are compared"),
    ("↑ ↓ PgUp PgDn Home End", "Move in a list"),
    ("← →", "Close and open a row, or move a pane's bar"),
    ("Enter", "Follow the link in a row"),
    ("h", "Show the history of the pixel under the pointer, or of the pinned one"),
    ("y", "Choose a picture's overlay"),
    ("+ - f", "Zoom a picture in, out, and to fit"),
    ("↑ ↓ ← → Esc", "In a picture, move the pinned pixel, by ten with Shift, or let it go"),
    ("Alt+← Alt+→", "Back and Forward"),
    ("t", "Switch between light and dark"),
    ("Esc", "Clear a filter, or leave a text box or a dialog"),
    ("?", "Show these keys"),
];

/// Gives the dialog that lists the keys.
pub fn attach(app: App) -> View {
    // Alt with an arrow is the browser's Back and Forward, as Command with one is on a Mac. No widget hears of them.
    listen_first(&window(), "keydown", |event: KeyboardEvent| {
        if (event.alt_key() || event.meta_key()) && event.key().starts_with("Arrow") {
            event.stop_propagation();
        }
    });
    listen(&window(), "keydown", move |event: KeyboardEvent| {
        let key = event.key();
        if is_typing(&event) && key == "Escape" {
            owner("e").inspect(|list| _ = list.focus());
        }
        if event.default_prevented()
            || is_typing(&event)
            || is_chord(&event)
            || matches!(document().query_selector("dialog[open]"), Ok(Some(_)))
        {
            return;
        }
        match owner(&key) {
            Some(element) => activate(&element),
            None if key == "?" => app.shows_keys.set(true),
            None => return,
        }
        event.prevent_default();
    });
    dialog("Keys", app.shows_keys, || {
        let row = |&(keys, action): &(&'static str, &'static str)| -> View {
            let keys: Vec<View> = keys.split(' ').map(|key| tags::kbd().children(key).into()).collect();
            (tags::dt().children(keys), tags::dd().children(action)).into()
        };
        tags::dl().class("facts keys").children(KEYS.iter().map(row).collect::<Vec<_>>()).into()
    })
}

/// Where both panels have the key, it is that of the one under the pointer.
fn owner(key: &str) -> Option<HtmlElement> {
    let within = |scope| document().query_selector(&format!("{scope} [data-key={key:?}]")).ok()?;
    within(".panel:hover").or_else(|| within("")).map(JsCast::unchecked_into)
}

fn activate(element: &HtmlElement) {
    if element.matches("button, label, a").unwrap_or(false) {
        return element.click();
    }
    _ = element.focus();
    element.dyn_ref::<HtmlInputElement>().inspect(|input| input.select());
}
