//! A value that takes time to get, and that follows signals.

use crate::prelude::*;

/// How long a failure stays in sight during the next attempt. Most attempts end sooner, so nothing flickers.
const FAILURE_MS: i32 = 300;

pub struct Loaded<T: 'static> {
    /// The latest outcome. It stays while the next is on its way, so that nothing flickers, but a failure not for long.
    pub outcome: ReadSignal<Option<Result<Rc<T>>>>,
    pub is_busy: ReadSignal<bool>,
}

impl<T> Clone for Loaded<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Loaded<T> {}

/// Runs the future that `start` gives. When a signal changes that `start` read before it returned, that future is
/// dropped, which cancels it, and another is run.
pub fn load<T: 'static, F: Future<Output = Result<T>> + 'static>(mut start: impl FnMut() -> F + 'static) -> Loaded<T> {
    let (outcome, is_busy) = (create_signal(None), create_signal(true));
    create_effect(move || {
        let future = start();
        is_busy.set(true);
        if outcome.with_untracked(|outcome| matches!(outcome, Some(Err(_)))) {
            if_still_busy(*is_busy, Box::new(move || outcome.set(None)));
        }
        spawn_local_scoped(async move {
            let result = future.await.map(Rc::new);
            batch(|| {
                is_busy.set(false);
                outcome.set(Some(result));
            });
        });
    });
    Loaded { outcome: *outcome, is_busy: *is_busy }
}

fn if_still_busy(is_busy: ReadSignal<bool>, action: Box<dyn FnOnce()>) {
    spawn_local_scoped(async move {
        sleep(FAILURE_MS).await;
        if is_busy.get_untracked() {
            action();
        }
    });
}

impl<T> Loaded<T> {
    /// The latest value, unless that failed. It is tracked.
    pub fn get(self) -> Option<Rc<T>> {
        self.outcome.with(|outcome| outcome.as_ref()?.as_ref().ok().cloned())
    }

    /// Shows the failure while there is one, for a value that is shown by other means than [`view`](Self::view).
    pub fn failure(self) -> View {
        View::from_dynamic(move || self.outcome.get_clone()?.err().map(|cause| failure(&cause)))
    }

    /// Shows each value, or the failure. A value that is out of date fades. Signals that `show` reads are not tracked.
    pub fn view<V: Into<View>>(self, show: impl Fn(Rc<T>) -> V + 'static) -> View {
        self.marking(View::from_dynamic(move || match self.outcome.get_clone() {
            None => el("empty pending").into(),
            Some(Ok(value)) => untrack(|| show(value).into()),
            Some(Err(cause)) => failure(&cause),
        }))
    }

    /// Fades `content` while the value is out of date. It adds no box to the layout.
    pub fn marking(self, content: impl Into<View>) -> View {
        el("loaded").flag("aria-busy", move || self.is_busy.get()).children(content.into()).into()
    }
}
