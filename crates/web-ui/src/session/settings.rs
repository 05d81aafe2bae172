//! The choices that make up a view. They outlive their panel, and the address and links carry them.

use std::{any::Any, collections::BTreeMap};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub(super) struct Settings {
    /// Those that are not at their defaults, also of panels that have not been shown yet.
    pub values: Signal<BTreeMap<String, Value>>,
    bindings: Signal<BTreeMap<String, Binding>>,
}

/// A setting that a view has asked for.
#[derive(Clone)]
struct Binding {
    signal: Rc<dyn Any>,
    /// Gives the signal the setting's stored value.
    reload: Rc<dyn Fn()>,
}

impl Settings {
    pub fn new() -> Self {
        Self { values: create_signal(BTreeMap::new()), bindings: create_signal(BTreeMap::new()) }
    }

    /// Every signal has its new value before any view hears of one, so no view writes an old value back.
    pub fn restore(self, values: BTreeMap<String, Value>) {
        batch(|| {
            self.values.set(values);
            self.bindings.get_clone_untracked().values().for_each(|binding| (binding.reload)());
        });
    }

    fn get(self, name: &str) -> Option<Value> {
        self.values.with_untracked(|values| values.get(name).cloned())
    }

    fn set(self, name: &str, value: Option<Value>) {
        if self.get(name) != value {
            self.values.update(|values| match value {
                Some(value) => values.insert(name.into(), value),
                None => values.remove(name),
            });
        }
    }
}

impl Session {
    /// One choice of the user's, such as `textures.filter`. The part before the dot is its panel's name, if it has one.
    ///
    /// Links store the name and the value's JSON, so both must keep their meaning. `default` must not depend on what is
    /// selected: use an `Option`. A link can hold any value of the type, so check an index before use.
    pub fn setting<T>(self, name: &str, default: T) -> Signal<T>
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned + 'static,
    {
        let bindings = self.settings.bindings;
        let binding = bindings.with_untracked(|bindings| bindings.get(name).cloned()).unwrap_or_else(|| {
            let binding = self.store.run(|| self.bind_setting(name.into(), default));
            bindings.update_silent(|bindings| bindings.insert(name.into(), binding.clone()));
            binding
        });
        *binding.signal.downcast_ref().expect("a setting has one type")
    }

    /// Gives the settings whose names `is_shared` accepts the values that they have in another session.
    pub fn adopt_settings(self, from: Session, is_shared: fn(&str) -> bool) {
        let mut values = self.settings.values.get_clone_untracked();
        values.retain(|name, _| !is_shared(name));
        values.extend(from.settings.values.get_clone_untracked().into_iter().filter(|(name, _)| is_shared(name)));
        self.settings.restore(values);
    }

    fn bind_setting<T>(self, name: Rc<str>, default: T) -> Binding
    where
        T: Clone + PartialEq + Serialize + DeserializeOwned + 'static,
    {
        let signal = create_signal(default.clone());
        let (own_name, own_default) = (name.clone(), default.clone());
        let reload = move || {
            let value = self.stored_setting(&own_name).unwrap_or_else(|| own_default.clone());
            if signal.with_untracked(|current| *current != value) {
                signal.set(value);
            }
        };
        reload();
        create_effect(move || {
            let value = signal.with(|value| (*value != default).then(|| serde_json::to_value(value)));
            self.settings.set(&name, value.map(|value| value.expect("a setting has a form in JSON")));
        });
        Binding { signal: Rc::new(signal), reload: Rc::new(reload) }
    }

    /// A value that cannot be read is reported and forgotten, so that no link passes it on.
    fn stored_setting<T: DeserializeOwned>(self, name: &str) -> Option<T> {
        let stored = self.settings.get(name)?;
        let forget = |cause: &serde_json::Error| {
            self.pass_over(name, cause);
            self.settings.set(name, None);
        };
        T::deserialize(&stored).inspect_err(forget).ok()
    }

    pub(super) fn pass_over(self, name: &str, cause: &dyn std::fmt::Display) {
        let message = format!("The view's \"{name}\" cannot be read, and was left at its default: {cause}");
        // A view may be in the making, so the page changes afterwards.
        self.spawn(async move { self.app.report(message.into()) });
    }
}
