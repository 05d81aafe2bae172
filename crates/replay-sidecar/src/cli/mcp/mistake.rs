//! A call that is wrong in itself.

/// It says how to mend the call, and holds nothing from a capture. The text of any other error may.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mistake(pub String);

/// Returns a [`Mistake`], as `bail!` does an error.
macro_rules! refuse {
    ($($words:tt)*) => {
        return Err($crate::cli::mcp::mistake::Mistake(format!($($words)*)).into())
    };
}
pub(super) use refuse;
