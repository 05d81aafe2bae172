//! Every call but draws and dispatches, in a module for each of GL's subjects.

mod buffers;
mod clears;
mod contexts;
mod feedback;
mod fixed_function;
mod framebuffers;
mod initial_contents;
mod parameters;
mod programs;
mod queries;
mod textures;
mod transfers;
mod uniforms;
mod vertex_arrays;

use std::sync::LazyLock;

use rdc_core::api::gl::{Call, Layout};
use rdc_replay::{Result, fault};

use super::state::State;

type Handler = fn(&Call, &mut State) -> Result<()>;

const SUBJECTS: &[fn(Layout) -> Option<Handler>] = &[
    buffers::handler,
    clears::handler,
    contexts::handler,
    feedback::handler,
    fixed_function::handler,
    framebuffers::handler,
    initial_contents::handler,
    parameters::handler,
    programs::handler,
    queries::handler,
    textures::handler,
    transfers::handler,
    uniforms::handler,
    vertex_arrays::handler,
];

/// The handlers that the subjects declare for a kind of call. There is at most one.
fn handlers(layout: Layout) -> impl Iterator<Item = Handler> {
    SUBJECTS.iter().filter_map(move |subject| subject(layout))
}

pub fn replay(state: &mut State, layout: Layout, call: &Call) -> Result<()> {
    // A measured run pays for this look-up at every call, so it is an index.
    static BY_LAYOUT: LazyLock<Vec<Option<Handler>>> =
        LazyLock::new(|| Layout::ALL.iter().map(|&layout| handlers(layout).next()).collect());

    let handler = BY_LAYOUT[layout as usize].ok_or_else(|| fault!(Unsupported, "rdscope does not replay it"))?;
    handler(call, state)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::coverage::{has_no_effect, is_draw_or_dispatch, unsupported};

    #[test]
    fn every_chunk_is_replayed_or_has_no_effect_or_is_declared_unsupported() {
        let fates = |layout| {
            let others = [is_draw_or_dispatch(layout), has_no_effect(layout), unsupported(layout).is_some()];
            handlers(layout).count() + others.into_iter().filter(|&holds| holds).count()
        };
        let unsettled: Vec<_> = Layout::ALL.iter().filter(|&&layout| fates(layout) != 1).collect();
        assert!(unsettled.is_empty(), "{unsettled:?}");
    }

    #[test]
    fn a_layout_is_its_own_index() {
        assert!(Layout::ALL.iter().enumerate().all(|(index, &layout)| layout as usize == index));
    }
}
