//! A home for signals and tasks that outlive the view that made them.

use std::any::Any;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Store {
    scope: NodeHandle,
    values: Signal<Vec<Rc<dyn Any>>>,
    /// Tells stores apart, even once they have been disposed of.
    id: u32,
}

impl PartialEq for Store {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Store {
    /// It lives as long as the current scope.
    pub fn here() -> Self {
        static STORES: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        let id = STORES.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        Self { scope: use_current_scope(), values: create_signal(Vec::new()), id }
    }

    /// A store that ends with this one, or sooner.
    pub fn child(self) -> Self {
        self.run(|| create_child_scope(|| ()).run_in(Self::here))
    }

    /// The signals and effects that `make` makes live as long as the store.
    pub fn run<T>(self, make: impl FnOnce() -> T) -> T {
        self.scope.run_in(|| untrack(make))
    }

    /// The store's one value of type `T`.
    pub fn shared<T: Clone + 'static>(self, make: impl FnOnce() -> T) -> T {
        let found = self.values.with_untracked(|all| all.iter().find_map(|value| value.downcast_ref::<T>().cloned()));
        found.unwrap_or_else(|| {
            let value = self.run(make);
            self.values.update_silent(|all| all.push(Rc::new(value.clone())));
            value
        })
    }

    pub fn spawn(self, task: impl Future<Output = ()> + 'static) {
        self.scope.run_in(|| spawn_local_scoped(task));
    }

    /// Ends it once the views that read it have gone, which may be only after the current batch.
    pub fn dispose(self) {
        wasm_bindgen_futures::spawn_local(async move {
            if self.values.is_alive() {
                self.scope.dispose();
            }
        });
    }
}
