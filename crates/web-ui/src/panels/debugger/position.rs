//! Where the user is in a trace: the current step, the chosen value and the breakpoints.
//!
//! Each is a setting that also says where in the shader it is, so it carries over to another invocation.

use std::collections::BTreeSet;

use rdc_protocol::explain::Invocation;
use rdc_views::debugger::{Course, Direction, Execution, Line, Origins, Stride};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct KeptStep {
    shader: ResourceId,
    line: Line,
    step: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct KeptValue {
    shader: ResourceId,
    line: Line,
    site: Option<u32>,
    entry: u32,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Breakpoint {
    shader: ResourceId,
    line: Line,
}

#[derive(Clone, Copy)]
pub struct Position {
    pub session: Session,
    pub eid: Eid,
    execution: ReadSignal<Rc<Execution>>,
    pub step: ReadSignal<u32>,
    pub course: ReadSignal<Rc<Course>>,
    /// The entry whose origins are on show.
    pub value: ReadSignal<Option<u32>>,
    pub origins: ReadSignal<Option<Rc<Origins>>>,
    pub breakpoints: ReadSignal<BTreeSet<Line>>,
    kept_step: Signal<Option<KeptStep>>,
    kept_value: Signal<Option<KeptValue>>,
    kept_breakpoints: Signal<Vec<Breakpoint>>,
}

impl KeptStep {
    /// The same step, or else the one that its line shows by itself.
    fn find(self, execution: &Execution) -> Option<u32> {
        if execution.line_of(self.step) == Some(self.line) {
            return Some(self.step);
        }
        let turn = execution.turn(&execution.course(execution.opening_step()), self.line)?;
        execution.steps_of(self.line, turn.index).first().copied()
    }
}

impl KeptValue {
    /// The nearest entry that is made at the same place.
    fn find(self, execution: &Execution) -> Option<u32> {
        let entries = (0..).zip(&execution.trace().entries);
        let alike = entries.filter(|(_, it)| it.site == self.site && execution.line_of(it.step) == Some(self.line));
        alike.map(|(index, _)| index).min_by_key(|&index: &u32| index.abs_diff(self.entry))
    }
}

impl Position {
    pub fn new(session: Session, eid: Eid, execution: Rc<Execution>) -> Self {
        let shader = execution.trace().shader;
        let execution = *create_signal(execution);
        let kept_step = session.setting("debugger.step", None::<KeptStep>);
        let kept_value = session.setting("debugger.value", None::<KeptValue>);
        let kept_breakpoints = session.setting("debugger.breakpoints", Vec::<Breakpoint>::new());
        let step = create_selector(move || {
            let kept = kept_step.get().filter(|kept| kept.shader == shader);
            execution.with(|it| kept.and_then(|kept| kept.find(it)).unwrap_or_else(|| it.opening_step()))
        });
        let value = create_selector(move || {
            kept_value.get().filter(|kept| kept.shader == shader)?.find(&execution.get_clone())
        });
        let breakpoints = create_selector(move || {
            kept_breakpoints.with(|all| all.iter().filter(|it| it.shader == shader).map(|it| it.line).collect())
        });
        Self {
            session,
            eid,
            execution,
            step,
            course: create_memo(move || Rc::new(execution.get_clone().course(step.get()))),
            value,
            origins: create_memo(move || Some(Rc::new(execution.get_clone().origins(value.get()?)))),
            breakpoints,
            kept_step,
            kept_value,
            kept_breakpoints,
        }
    }

    pub fn execution(self) -> Rc<Execution> {
        self.execution.get_clone_untracked()
    }

    pub fn is_fragment(self) -> bool {
        matches!(self.execution().trace().invocation, Invocation::Fragment { .. })
    }

    fn shader(self) -> ResourceId {
        self.execution().trace().shader
    }

    /// The current step's. It is tracked.
    pub fn line(self) -> Option<Line> {
        self.execution().line_of(self.step.get())
    }

    pub fn move_to(self, step: u32) {
        self.kept_step.set(self.execution().line_of(step).map(|line| KeptStep { shader: self.shader(), line, step }));
    }

    /// Moves as a link does: Back returns.
    pub fn go_to(self, step: u32) {
        self.session.go(|_| self.move_to(step));
    }

    pub fn advance(self, stride: Stride, direction: Direction) {
        self.move_to(self.execution().advance(self.step.get(), stride, direction, &self.breakpoints.get_clone()));
    }

    /// Moves to the run that a line shows, or to one so many later. It stays if there is none.
    pub fn move_to_turn(self, line: Line, later: isize) {
        let execution = self.execution();
        let turn = execution.turn(&self.course.get_clone(), line).and_then(|it| it.index.checked_add_signed(later));
        if let Some(&step) = turn.and_then(|turn| execution.steps_of(line, turn).first()) {
            self.move_to(step);
        }
    }

    /// Goes to where a value was made, and shows its origins. Back returns.
    pub fn choose_value(self, entry: u32) {
        let execution = self.execution();
        let (step, site) = (execution.entry(entry).step, execution.entry(entry).site);
        let kept = execution.line_of(step).map(|line| KeptValue { shader: self.shader(), line, site, entry });
        self.session.go(|_| {
            self.kept_value.set(kept);
            self.move_to(step);
        });
    }

    pub fn forget_value(self) {
        self.kept_value.set(None);
    }

    pub fn toggle_breakpoint(self, line: Line) {
        let breakpoint = Breakpoint { shader: self.shader(), line };
        self.kept_breakpoints.update(|all| match all.contains(&breakpoint) {
            true => all.retain(|other| *other != breakpoint),
            false => all.push(breakpoint),
        });
    }
}
