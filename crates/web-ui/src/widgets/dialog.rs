//! A box in front of the page.

use web_sys::{Element, HtmlDialogElement, HtmlElement, KeyboardEvent};

use crate::prelude::*;

/// `content` exists only while it is open. Escape closes it, and Enter presses its button of the class `primary`.
pub fn dialog(title: &'static str, is_open: Signal<bool>, content: impl Fn() -> View + 'static) -> View {
    let shown = create_selector(move || is_open.get());
    View::from_dynamic(move || {
        shown.get().then(|| {
            let node = create_node_ref();
            let element = move || node.get().unchecked_into::<HtmlDialogElement>();
            on_mount(move || {
                _ = element().show_modal();
                // The browser would focus the close button, which Enter presses.
                let first = || find(&element(), "input, textarea, select, .primary");
                find(&element(), "[autofocus]").or_else(first).inspect(|field| _ = field.focus());
            });
            let close = button("✕", move || element().close()).class("quiet").attr("aria-label", "Close");
            let head = tags::header().children((tags::h2().children(title), close));
            let dialog = tags::dialog()
                .r#ref(node)
                .attr("aria-label", title)
                .on(on::close, move |_| is_open.set(false))
                .on(on::keydown, move |event| submit_on_enter(&element(), &event));
            View::from(dialog.children((head, untrack(&content))))
        })
    })
}

fn submit_on_enter(dialog: &Element, event: &KeyboardEvent) {
    // A tab that is already chosen has no use for Enter, and a text of several lines gives it up with Ctrl.
    const USES_ENTER: &str = "a, summary, textarea, button:not([aria-selected=true])";
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    let is_taken = target.is_some_and(|target| target.matches(USES_ENTER).unwrap_or(false));
    let is_forced = event.ctrl_key() || event.meta_key();
    if event.key() != "Enter" || event.is_composing() || event.default_prevented() || is_taken && !is_forced {
        return;
    }
    if let Some(primary) = find(dialog, "button.primary") {
        event.prevent_default();
        primary.click();
    }
}

fn find(dialog: &Element, selector: &str) -> Option<HtmlElement> {
    dialog.query_selector(selector).ok()?.map(JsCast::unchecked_into)
}
