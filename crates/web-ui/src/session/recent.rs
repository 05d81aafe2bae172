//! A setting with a value for each of several things, such as a range for each texture.

use serde::de::DeserializeOwned;

use crate::prelude::*;

/// More would make the address long.
const KEPT: usize = 8;

/// The latest change comes first, and the oldest is forgotten.
pub struct Recent<K: 'static, V: 'static>(Signal<Vec<(K, V)>>);

impl<K, V> Clone for Recent<K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, V> Copy for Recent<K, V> {}

impl<K, V> Recent<K, V>
where
    K: Copy + PartialEq + Serialize + DeserializeOwned,
    V: Clone + Default + PartialEq + Serialize + DeserializeOwned,
{
    /// `name` is that of a [setting](Session::setting).
    pub fn of(session: Session, name: &str) -> Self {
        Self(session.setting(name, Vec::new()))
    }

    /// It is tracked.
    pub fn get(self, key: K) -> V {
        self.0.with(|all| all.iter().find(|(own, _)| *own == key).map(|(_, value)| value.clone())).unwrap_or_default()
    }

    pub fn update(self, key: K, change: impl FnOnce(&mut V)) {
        let mut value = untrack(|| self.get(key));
        change(&mut value);
        let changed = (value != V::default()).then_some((key, value));
        let others = self.0.get_clone_untracked().into_iter().filter(|(own, _)| *own != key);
        self.0.set(changed.into_iter().chain(others).take(KEPT).collect());
    }
}
