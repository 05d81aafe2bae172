//! A button that opens a short list of actions.

use web_sys::{Element, HtmlDialogElement, HtmlElement, KeyboardEvent, MouseEvent};

use crate::prelude::*;

/// The least distance from a menu to the window's edge, in CSS pixels.
const MARGIN: f64 = 8.0;

pub struct MenuItem {
    label: String,
    hint: String,
    is_refused: bool,
    action: Box<dyn Fn()>,
}

impl MenuItem {
    /// The menu closes once `action` has run, so give a task to the session, which outlives it.
    pub fn new(label: impl Into<String>, action: impl Fn() + 'static) -> Self {
        Self { label: label.into(), hint: String::new(), is_refused: false, action: Box::new(action) }
    }

    /// A few words under the label.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Leaves the item in the list, with the reason that it cannot be chosen.
    pub fn refused(self, reason: impl Into<String>) -> Self {
        Self { is_refused: true, ..self.hint(reason) }
    }
}

/// `items` is called when the menu opens. It is tracked while it stays open.
pub fn menu(label: &'static str, items: impl Fn() -> Vec<MenuItem> + 'static) -> View {
    menu_if(label, || true, items)
}

/// A [`menu`] whose button is disabled unless `is_enabled`, which is tracked.
pub fn menu_if(
    label: &'static str,
    is_enabled: impl Fn() -> bool + 'static,
    items: impl Fn() -> Vec<MenuItem> + 'static,
) -> View {
    let is_open = create_signal(false);
    let anchor = create_node_ref();
    let opener = button(label, move || is_open.set(true))
        .r#ref(anchor)
        .class("opens-menu")
        .attr("aria-haspopup", "menu")
        .flag("aria-expanded", move || is_open.get())
        .disabled(move || !is_enabled());
    let list = move || is_open.get().then(|| list(label, anchor, is_open, items()));
    (opener, list).into()
}

/// It is a modal dialog, so no pane clips it, Escape closes it, and the focus returns to its button.
fn list(label: &'static str, anchor: NodeRef, is_open: Signal<bool>, items: Vec<MenuItem>) -> View {
    let node = create_node_ref();
    let element = move || node.get().unchecked_into::<HtmlDialogElement>();
    on_mount(move || {
        _ = element().show_modal();
        place(&element(), anchor.get().unchecked_ref());
    });
    let row = |MenuItem { label, hint, is_refused, action }| -> View {
        let choose = move || {
            if !is_refused {
                element().close();
                action();
            }
        };
        let item = button((txt("label", label), txt("hint", hint)), choose);
        item.attr("role", "menuitem").flag("aria-disabled", move || is_refused).into()
    };
    let rows: Vec<_> = items.into_iter().map(row).collect();
    let close_from_outside = move |event: MouseEvent| {
        if event.target() == Some(element().into()) {
            element().close();
        }
    };
    tags::dialog()
        .r#ref(node)
        .class("menu")
        .on(on::close, move |_| is_open.set(false))
        .on(on::click, close_from_outside)
        .on(on::keydown, move_focus)
        .children(tags::div().attr("role", "menu").attr("aria-label", label).children(rows))
        .into()
}

/// Under the button, or over it where there is no room, and inside the window.
fn place(list: &HtmlElement, anchor: &Element) {
    let Some(page) = document().document_element() else { return };
    let button = anchor.get_bounding_client_rect();
    let own = list.get_bounding_client_rect();
    let left = button.left().min(f64::from(page.client_width()) - own.width() - MARGIN);
    let fits_below = button.bottom() + own.height() + MARGIN <= f64::from(page.client_height());
    let top = if fits_below { button.bottom() + 2.0 } else { button.top() - own.height() - 2.0 };
    list.style().set_css_text(&format!("left: {}px; top: {}px", left.max(MARGIN), top.max(MARGIN)));
}

fn move_focus(event: KeyboardEvent) {
    let Some(item) = document().active_element().filter(|item| item.tag_name() == "BUTTON") else { return };
    let first = item.parent_element().and_then(|list| list.first_element_child());
    let last = item.parent_element().and_then(|list| list.last_element_child());
    let next = match event.key().as_str() {
        "ArrowDown" => item.next_element_sibling().or(first),
        "ArrowUp" => item.previous_element_sibling().or(last),
        "Home" => first,
        "End" => last,
        _ => return,
    };
    event.prevent_default();
    if let Some(next) = next {
        _ = next.unchecked_into::<HtmlElement>().focus();
    }
}
