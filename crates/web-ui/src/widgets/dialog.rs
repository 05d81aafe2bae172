//! A box in front of the page.

use web_sys::HtmlDialogElement;

use crate::prelude::*;

/// `content` exists only while it is open. Escape closes it.
pub fn dialog(title: &'static str, is_open: Signal<bool>, content: impl Fn() -> View + 'static) -> View {
    let shown = create_selector(move || is_open.get());
    View::from_dynamic(move || {
        shown.get().then(|| {
            let node = create_node_ref();
            let element = move || node.get().unchecked_into::<HtmlDialogElement>();
            on_mount(move || _ = element().show_modal());
            let close = button("✕", move || element().close()).class("quiet").attr("aria-label", "Close");
            let head = tags::header().children((tags::h2().children(title), close));
            let dialog =
                tags::dialog().r#ref(node).attr("aria-label", title).on(on::close, move |_| is_open.set(false));
            View::from(dialog.children((head, untrack(&content))))
        })
    })
}
