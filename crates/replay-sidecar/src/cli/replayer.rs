//! The replay process, as subcommands use it: failures are errors, and notes and progress go to standard error.

use std::{collections::HashSet, ops::ControlFlow, rc::Rc, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use rdc_core::{
    ResourceId,
    frame::{Eid, Readbacks},
};
use rdc_protocol::{Command, Device, LeftOut, Note, NoteKind, Reply, counters, explain};
use rdc_replay::Answer;
use rdc_views::text::printable;

use super::{input::Input, output::Bar};
use crate::{
    caller, tell,
    worker::{Interest, Listener, Supervisor, Target},
};

/// A process that has not heeded a caller's cancelling for this long is ended.
const END_CANCELLED_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, clap::Args)]
#[group(id = "replay_options")]
pub struct Options {
    /// The device to replay on: a GPU's index in `rdscope devices`, part of its name, or `cpu`, which needs no driver
    #[arg(long, value_name = "INDEX|NAME")]
    pub device: Option<String>,
    /// Start a GL window that the frame draws over blank, and not from a guess at its earlier pixels
    #[arg(long)]
    pub no_window_guess: bool,
    #[command(flatten)]
    pub deadline: Deadline,
    /// If the default device refuses the frame, `cpu` takes it, with a note.
    #[arg(skip)]
    pub falls_back: bool,
}

impl Options {
    /// For work whose answer must be the same on any runner.
    pub fn on_cpu_by_default(&self) -> Self {
        Self { device: self.device.clone().or_else(|| Some(Device::CPU.into())), ..self.clone() }
    }
}

/// The flag of a subcommand that replays whether or not it is given, so that a script can pass it to all.
#[derive(Clone, Copy, clap::Args)]
pub struct AlwaysReplays {
    /// Changes nothing, as this command always replays
    #[arg(id = "replay", long = "replay")]
    _is_given: bool,
}

#[derive(Clone, Copy, clap::Args)]
pub struct Deadline {
    /// End a replay that has made no progress for this long
    #[arg(id = "deadline", long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..))]
    seconds: u64,
}

impl Deadline {
    pub fn duration(self) -> Duration {
        Duration::from_secs(self.seconds)
    }
}

pub struct Replayer {
    supervisor: Supervisor,
    pub device: Device,
    /// All so far. They have been shown to the user.
    pub notes: Vec<Note>,
    /// The bar of a job that takes many requests. While there is one, requests show no progress of their own.
    pub job_bar: Option<Rc<Bar>>,
    /// Why the texture or buffer that was last read may be wrong.
    pub caveat: Option<String>,
    /// The caveats that the user has been warned of.
    warned: HashSet<String>,
}

impl Replayer {
    pub fn start(input: &Input, options: &Options) -> Result<Self> {
        match Self::start_on(options.device.as_deref(), input, options) {
            Err(refusal) if options.falls_back && options.device.is_none() && caller::cancelled_for().is_none() => {
                let on_cpu = Self::start_on(Some(Device::CPU), input, options)?;
                tell(format_args!("note: the cpu device replays, as the driver cannot: {refusal:#}"));
                Ok(on_cpu)
            }
            outcome => outcome,
        }
    }

    fn start_on(device: Option<&str>, input: &Input, options: &Options) -> Result<Self> {
        let member = input.member_index()?;
        let guesses_window = !options.no_window_guess;
        let target = Target { file: input.pin()?, member, device: device.map(String::from), guesses_window };
        let (mut supervisor, mut notes) = (Supervisor::new(Some(target), options.deadline.duration()), Vec::new());
        let opened = supervisor.open(&mut Terminal::new("Loading", &mut notes, &mut |_| ControlFlow::Continue(())));
        let (Reply::Opened(device), _) = succeeded(opened).with_context(|| input.file.display().to_string())? else {
            bail!("the replay process did not open the capture")
        };
        Ok(Self { supervisor, device, notes, job_bar: None, caveat: None, warned: HashSet::new() })
    }

    /// From here on, event IDs are those of `Session::settle` with the result.
    pub fn settle(&mut self) -> Result<Readbacks> {
        let (Reply::Settled(readbacks), _) = self.get(Command::Settle)? else {
            bail!("the replay process did not settle the frame")
        };
        Ok(readbacks)
    }

    /// Has a new process answer the next request.
    pub fn restart(&mut self) {
        self.supervisor.stop();
    }

    /// It warns of a texture or a buffer that depends on work which was left out.
    pub fn get(&mut self, command: Command) -> Result<(Reply, Vec<u8>)> {
        let (reply, data) = self.ask(command.clone(), &mut |_| ControlFlow::Continue(()))?;
        match (command, &reply) {
            _ if !self.device.is_cpu() => {}
            (Command::Texture { eid, .. }, Reply::Texels(texels)) => self.check(eid, texels.of.resource)?,
            (Command::Buffer { eid, resource, .. }, _) => self.check(eid, resource)?,
            _ => {}
        }
        Ok((reply, data))
    }

    pub fn explain(&mut self, question: explain::Command) -> Result<(explain::Reply, Vec<u8>)> {
        let (Reply::Explained(answer), data) = self.get(Command::Explain(question))? else {
            bail!("the replay process did not explain the frame")
        };
        Ok((answer, data))
    }

    fn check(&mut self, eid: Eid, resource: ResourceId) -> Result<()> {
        let (Reply::LeftOut(left_out), _) = self.get(Command::LeftOutOf { eid, resource })? else {
            bail!("the replay process did not say what it left out")
        };
        self.caveat = LeftOut::caveat(&left_out).map(|caveat| format!("resource {resource} {}", printable(&caveat)));
        if let Some(caveat) = self.caveat.as_ref().filter(|&caveat| self.warned.insert(caveat.clone())) {
            let warn = || tell(format_args!("warning: after event {eid}, {caveat}"));
            self.job_bar.as_ref().map_or_else(warn, |bar| bar.above(warn));
        }
        Ok(())
    }

    /// `on_reply` takes the results that come before the last, and can cancel.
    pub fn ask(
        &mut self,
        command: Command,
        on_reply: &mut dyn FnMut(Reply) -> ControlFlow<()>,
    ) -> Result<(Reply, Vec<u8>)> {
        ensure!(caller::cancelled_for().is_none(), "cancelled");
        let mut terminal = Terminal::new("Replaying", &mut self.notes, on_reply);
        if let Some(bar) = &self.job_bar {
            terminal.bar = bar.clone();
            terminal.shows_progress = false;
        }
        succeeded(self.supervisor.ask(command, &mut terminal))
    }
}

/// The devices of every back end, and why a back end has none.
pub fn devices(deadline: Deadline) -> Result<(Vec<Device>, Vec<String>)> {
    let mut supervisor = Supervisor::new(None, deadline.duration());
    let answer = supervisor
        .ask(Command::Devices, &mut Terminal::new("Looking", &mut Vec::new(), &mut |_| ControlFlow::Continue(())));
    let (Reply::Devices { devices, problems }, _) = succeeded(answer)? else {
        bail!("the replay process listed no devices")
    };
    Ok((devices, problems))
}

fn succeeded(answer: Answer) -> Result<(Reply, Vec<u8>)> {
    match answer {
        Answer { reply: Reply::Failed { message, .. }, .. } => bail!(message),
        Answer { reply, data } => Ok((reply, data)),
    }
}

struct Terminal<'a> {
    bar: Rc<Bar>,
    shows_progress: bool,
    notes: &'a mut Vec<Note>,
    on_reply: &'a mut dyn FnMut(Reply) -> ControlFlow<()>,
    interest: Interest,
    is_measuring: bool,
}

impl<'a> Terminal<'a> {
    fn new(
        doing: &'static str,
        notes: &'a mut Vec<Note>,
        on_reply: &'a mut dyn FnMut(Reply) -> ControlFlow<()>,
    ) -> Self {
        let bar = Rc::new(Bar::new(doing));
        Self { bar, shows_progress: true, notes, on_reply, interest: Interest::Waiting, is_measuring: false }
    }

    fn show(&mut self, note: Note) {
        // A new process notes everything again.
        if self.notes.contains(&note) {
            return;
        }
        let level = if note.kind == NoteKind::Suspect { "warning" } else { "note" };
        let place = note.eid.map(|eid| format!("event {eid}: ")).unwrap_or_default();
        let effect = note.kind.label().to_lowercase();
        self.bar.above(|| tell(format_args!("{level}: {place}{} ({effect})", printable(&note.text))));
        self.notes.push(note);
    }
}

impl Listener for Terminal<'_> {
    fn hear(&mut self, reply: Reply) {
        self.is_measuring |= matches!(reply, Reply::Counters(_));
        match reply {
            Reply::Progress(_) | Reply::Counters(counters::Reply::Ran(_)) if !self.shows_progress => {}
            // A measurement's own progress covers all its runs, so that of each run is left out.
            Reply::Progress(_) if self.is_measuring => {}
            Reply::Progress(progress) | Reply::Counters(counters::Reply::Ran(progress)) => self.bar.show(progress),
            Reply::Notes(notes) => notes.into_iter().for_each(|note| self.show(note)),
            reply => {
                if self.bar.above(|| (self.on_reply)(reply)).is_break() {
                    self.interest = Interest::Cancelled;
                }
            }
        }
    }

    fn interest(&self) -> Interest {
        match caller::cancelled_for() {
            Some(waited) if waited > END_CANCELLED_AFTER => Interest::Gone,
            Some(_) => Interest::Cancelled,
            None => self.interest,
        }
    }
}
