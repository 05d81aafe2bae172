//! What the top bar and the event tree show of the profiler. It is in the page's first download, so it only holds what
//! the rest of the profiler gives it.

use rdc_core::Progress;

use crate::{later::Later, navigator::CounterColumn, prelude::*};

#[derive(Clone, Copy)]
pub struct Indicators {
    /// Setting it starts measuring, and clearing it cancels that.
    pub is_measuring: Signal<bool>,
    pub progress: Signal<Option<Progress>>,
    /// A few words on results that should not be taken as they stand.
    pub warning: Signal<Option<&'static str>>,
    pub columns: Signal<Vec<CounterColumn>>,
}

impl Indicators {
    pub fn of(session: Session) -> Self {
        session.shared(|| Self {
            is_measuring: create_signal(false),
            progress: create_signal(None),
            warning: create_signal(None),
            columns: create_signal(Vec::new()),
        })
    }
}

/// The event tree's counter columns. It is tracked.
pub fn columns(session: Session) -> Vec<CounterColumn> {
    Indicators::of(session).columns.get_clone()
}

/// The Measure button, for the top bar.
pub fn toolbar(session: Session) -> View {
    let Indicators { is_measuring, progress, warning, .. } = Indicators::of(session);
    let show_panel = move || session.go_to(Panel::Profiler, |_| ());
    let start = move || match session.replay.absence() {
        // The panel says why there is no replay.
        Some(_) => show_panel(),
        None => session.attempt(async move { Later::fetch().await.map(|later| (later.measure)(session)) }),
    };
    let measure = button("Measure", start).class("primary").attr("data-key", "m");
    let measure = measure.title("Replay the frame and measure every draw (M)").disabled(move || is_measuring.get());
    let state = move || -> View {
        if is_measuring.get() {
            return (progress_bar(*progress), button("Stop", move || is_measuring.set(false))).into();
        }
        warning.get().map(|warning| View::from(link(warning, show_panel).class("warn"))).into()
    };
    // Measure keeps its place, so that the second click of a double click cannot land on Stop.
    el("measure").children((state, measure)).into()
}
