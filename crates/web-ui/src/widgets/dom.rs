//! The browser's own services, tied to the life of the current scope.

use std::{borrow::Cow, str::FromStr};

use sycamore::web::tags::{HtmlDiv, HtmlSpan};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, EventTarget, ResizeObserver};

use crate::prelude::*;

/// A `div` of a class.
pub fn el(class: &'static str) -> HtmlDiv {
    tags::div().class(class)
}

/// A `span` of a class, with text.
pub fn txt(class: &'static str, text: impl Into<Cow<'static, str>>) -> HtmlSpan {
    tags::span().class(class).children(text.into())
}

/// Text from a capture, with its control characters made visible.
pub fn printable(text: &str) -> String {
    text::printable(text).to_string()
}

pub trait Styled: GlobalAttributes {
    /// Sets the element's style. The content security policy forbids the `style` attribute, but not this.
    fn css(self, declarations: impl Fn() -> String + 'static) -> Self {
        self.prop("style", move || JsValue::from(declarations()))
    }

    /// Sets an attribute to `true` or `false`, as ARIA wants.
    fn flag(self, name: &'static str, is_set: impl Fn() -> bool + 'static) -> Self {
        self.attr(name, move || if is_set() { "true" } else { "false" })
    }
}

impl<T: GlobalAttributes> Styled for T {}

pub fn listen<E: JsCast>(target: &EventTarget, name: &'static str, handler: impl Fn(E) + 'static) {
    add_listener(target, name, false, Box::new(move |event| handler(event.unchecked_into())));
}

/// Hears an event on its way down, before its own element does.
pub fn listen_first<E: JsCast>(target: &EventTarget, name: &'static str, handler: impl Fn(E) + 'static) {
    add_listener(target, name, true, Box::new(move |event| handler(event.unchecked_into())));
}

fn add_listener(target: &EventTarget, name: &'static str, captures: bool, handler: Box<dyn Fn(Event)>) {
    let (target, scope) = (target.clone(), use_current_scope());
    let listener = Closure::<dyn Fn(Event)>::new(move |event| scope.run_in(|| handler(event)));
    _ = target.add_event_listener_with_callback_and_bool(name, listener.as_ref().unchecked_ref(), captures);
    on_cleanup(move || {
        _ = target.remove_event_listener_with_callback_and_bool(name, listener.as_ref().unchecked_ref(), captures);
    });
}

/// The inner width and height of an element, in CSS pixels. Both are 0 until it is on the page.
pub fn watch_size(node: NodeRef) -> ReadSignal<(f64, f64)> {
    let size = create_signal((0.0, 0.0));
    report_size(node, size);
    *size
}

/// Keeps `size` at that of an element, for as long as the current scope lives.
pub fn report_size(node: NodeRef, size: Signal<(f64, f64)>) {
    on_mount(move || {
        let Some(element) = node.try_get().map(JsCast::unchecked_into::<Element>) else { return };
        let measured = element.clone();
        let measure = move || size.set((measured.client_width().into(), measured.client_height().into()));
        measure();
        let listener = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(listener.as_ref().unchecked_ref()).expect("the listener is a function");
        observer.observe(&element);
        on_cleanup(move || {
            observer.disconnect();
            drop(listener);
        });
    });
}

/// A preference for every capture, which the browser keeps between visits where it allows that.
pub fn remembered<T: FromStr + ToString + 'static>(name: &str, default: T) -> Signal<T> {
    let (name, preference) = (name.to_owned(), create_signal(recall(name).unwrap_or(default)));
    create_effect(move || remember(&name, &preference.with(T::to_string)));
    preference
}

pub fn recall<T: FromStr>(name: &str) -> Option<T> {
    window().local_storage().ok()??.get_item(&format!("rdscope.{name}")).ok()??.parse().ok()
}

/// A browser that keeps nothing only starts from the defaults again.
pub fn remember(name: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        _ = storage.set_item(&format!("rdscope.{name}"), value);
    }
}

/// For the user's own work, of whose loss they must be told.
pub fn browser_storage() -> Result<web_sys::Storage> {
    Ok(window().local_storage().map_err(storage_refusal)?.ok_or("this browser has its storage turned off")?)
}

pub fn storage_refusal(error: JsValue) -> Failure {
    if error.dyn_ref::<js_sys::Error>().is_some_and(|error| error.name() == "QuotaExceededError") {
        return "the browser's storage for this address is full".into();
    }
    format!("the browser refuses to store anything for this address ({})", Failure::thrown(error).0).into()
}

pub async fn sleep(milliseconds: i32) {
    let timer = js_sys::Promise::new(&mut |done, _| {
        let _ = window().set_timeout_with_callback_and_timeout_and_arguments_0(&done, milliseconds);
    });
    let _ = JsFuture::from(timer).await;
}

/// Whether a key is pressed with Ctrl, Alt or Command, and so is the browser's.
pub fn is_chord(event: &web_sys::KeyboardEvent) -> bool {
    // AltGr, which some layouts need for plain characters, is reported as Ctrl and Alt together.
    event.meta_key() || event.ctrl_key() != event.alt_key()
}
