//! A table from kinds of chunk to the functions that take them.

/// Picks the function for a `Layout`, or returns `None`:
///
/// ```text
/// calls!(|call, state| match layout {
///     GlGenBuffers | GlCreateBuffers => create(state, call.buffer)?,
/// })
/// ```
///
/// Each arm becomes a function of a `&Call`, and of `state` if it is named, that gives the arm's value in a `Result`.
/// In an arm, `call` has the type of the arm's layout. Unlike a `match` on the call, the table can be asked what it
/// covers without running anything.
macro_rules! calls {
    (|$call:ident| match $layout:ident { $($($name:ident)|+ => $body:expr $(,)?)* }) => {
        Some(match $layout {
            $($(rdc_core::api::gl::Layout::$name => |call| match call {
                rdc_core::api::gl::Call::$name($call) => Ok($body),
                _ => Err(rdc_replay::fault!(Invalid, "it is not a {}", stringify!($name))),
            },)+)*
            _ => return None,
        })
    };
    (|$call:ident, $state:pat_param| match $layout:ident { $($($name:ident)|+ => $body:expr $(,)?)* }) => {
        Some(match $layout {
            // Few arms use all that the table names.
            $($(#[allow(unused_variables)] rdc_core::api::gl::Layout::$name => |call, $state| match call {
                rdc_core::api::gl::Call::$name($call) => Ok($body),
                _ => Err(rdc_replay::fault!(Invalid, "it is not a {}", stringify!($name))),
            },)+)*
            _ => return None,
        })
    };
}

pub(crate) use calls;
