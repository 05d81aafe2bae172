//! A scrolling area that stays where the user left it, while its content is replaced and its panel comes and goes.

use sycamore::web::tags::HtmlDiv;
use wasm_bindgen::prelude::*;
use web_sys::{Element, MutationObserver, MutationObserverInit};

use crate::prelude::*;

/// `top` is how far down the user has scrolled, in CSS pixels: usually a [setting](Session::setting).
pub fn scroller(class: &'static str, top: Signal<u32>) -> HtmlDiv {
    let node = create_node_ref();
    let element = move || node.try_get().map(JsCast::unchecked_into::<Element>);
    let restore = move || {
        let wanted = top.get_untracked().cast_signed();
        element().filter(|it| it.scroll_top() != wanted).inspect(|it| it.set_scroll_top(wanted));
    };
    let follow = move |_| {
        let Some(element) = element() else { return };
        let (at, most) = (element.scroll_top(), element.scroll_height() - element.client_height());
        // Shorter content pulls the bar up, which is no choice of the user's.
        let is_pulled_up = at + 1 >= most && top.get_untracked().cast_signed() > most;
        if !is_pulled_up && top.get_untracked().cast_signed() != at {
            top.set(at.max(0).cast_unsigned());
        }
    };
    create_effect(on(top, restore));
    on_mount(move || {
        let Some(element) = element() else { return };
        restore();
        // Reading the scroll position lays the page out, which the top is not worth.
        let listener = Closure::<dyn Fn()>::new(move || {
            if top.get_untracked() > 0 {
                restore();
            }
        });
        let observer = MutationObserver::new(listener.as_ref().unchecked_ref()).expect("the listener is a function");
        let options = MutationObserverInit::new();
        options.set_child_list(true);
        options.set_subtree(true);
        observer.observe_with_options(&element, &options).expect("the options name a change");
        on_cleanup(move || {
            observer.disconnect();
            drop(listener);
        });
    });
    tags::div().class(format!("scroll {class}")).r#ref(node).on(on::scroll, follow)
}
