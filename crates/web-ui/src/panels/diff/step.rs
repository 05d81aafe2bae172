//! A piece of a diff's work, which runs whenever it is due. Its result is kept elsewhere, so no failure costs one.

use rdc_core::Progress;

use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Step {
    state: Signal<State>,
    pub progress: Signal<Option<Progress>>,
    is_stopped: Signal<bool>,
}

#[derive(Clone, PartialEq)]
enum State {
    Idle,
    Running,
    Stopped,
    Failed(Failure),
}

impl Step {
    pub fn new() -> Self {
        Self { state: create_signal(State::Idle), progress: create_signal(None), is_stopped: create_signal(false) }
    }

    /// `due` gives the work while there is any, and is tracked. When its signals change, the work that is running ends,
    /// and a failure is forgotten.
    pub fn follow<F: Future<Output = Result<()>> + 'static>(self, mut due: impl FnMut() -> Option<F> + 'static) {
        create_effect(move || {
            let Some(work) = due() else { return self.state.set(State::Idle) };
            if self.is_stopped.get() {
                return self.state.set(State::Stopped);
            }
            self.progress.set(None);
            self.state.set(State::Running);
            spawn_local_scoped(async move {
                if let Err(cause) = work.await {
                    self.state.set(State::Failed(cause));
                }
            });
        });
    }

    pub fn stop(self) {
        self.is_stopped.set(true);
    }

    /// After a stop or a failure.
    pub fn start_again(self) {
        self.is_stopped.set(false);
    }

    /// It is tracked.
    pub fn is_running(self) -> bool {
        self.state.with(|state| *state == State::Running)
    }

    /// It is tracked.
    pub fn failure(self) -> Option<Failure> {
        if let State::Failed(cause) = self.state.get_clone() { Some(cause) } else { None }
    }

    /// Nothing while it is idle. `doing` is what it does, such as `Replaying`.
    pub fn view(self, doing: &'static str) -> View {
        let again = move || button("Start again", move || self.start_again());
        View::from_dynamic(move || match self.state.get_clone() {
            State::Idle => View::new(),
            State::Running => self.progress_line(format!("{doing}…"), move || self.stop()),
            State::Stopped => el("step").children((txt("muted", format!("{doing} was stopped.")), again())).into(),
            State::Failed(cause) => el("step").children((failure(&cause), again())).into(),
        })
    }

    pub fn progress_line(self, label: String, stop: impl Fn() + 'static) -> View {
        let parts = (txt("muted", label), progress_bar(*self.progress), button("Stop", stop));
        el("step").attr("aria-busy", "true").children(parts).into()
    }
}
