//! Third parties' decoders can panic on damaged input. Natively, that costs only the one shader or texture.

use std::{
    cell::Cell,
    panic::{self, UnwindSafe},
};

thread_local!(static IS_CONTAINED: Cell<bool> = const { Cell::new(false) });

/// `None` if `decode` panics. The caller reports that as an error of its own.
pub fn contain<T>(decode: impl FnOnce() -> T + UnwindSafe) -> Option<T> {
    let was_contained = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(decode);
    IS_CONTAINED.set(was_contained);
    outcome.ok()
}

/// Keeps the process from printing the panics that [`contain`] catches, which would read as a crash.
pub fn silence() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_CONTAINED.get() {
            print(panic);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_panic_inside_counts_as_contained() {
        assert_eq!(contain(|| IS_CONTAINED.get()), Some(true));
        assert_eq!(contain(|| panic!("damaged")), None::<()>);
        assert!(!IS_CONTAINED.get());
    }
}
