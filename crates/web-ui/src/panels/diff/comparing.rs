//! The second capture and all that is found from it, which outlive the panel. Each step starts when the last has ended.

use rdc_core::{Capture, Progress, frame::Readbacks};
use rdc_protocol::{
    Command, Note, Reply,
    counters::{self, DEFAULT_REPEATS, Settings},
};
use rdc_session::queries::events;
use rdc_views::{
    diff::{Comparison, CounterChange, Pictures, Steps},
    profile::Profile,
};
use web_sys::File;

use crate::{
    jobs::{self, shaders::Disassemble},
    prelude::*,
    sidecar::{Connection, Replies, Status, unexpected, upload},
    worker::{FileHandle, Remote, report},
};

#[derive(Clone, Copy)]
pub struct Against {
    pub file: Signal<Option<File>>,
    pub comparison: Step<Comparison>,
    pub replay: Step<SecondReplay>,
    pub pictures: Step<Pictures>,
    pub counters: Step<Vec<CounterChange>>,
}

/// Its result is `None` while what it needs is missing, and while it is stopped.
pub struct Step<T: 'static> {
    pub result: Loaded<Option<T>>,
    pub progress: Signal<Option<Progress>>,
    /// Setting it cancels the step, and clearing it starts the step again.
    pub is_stopped: Signal<bool>,
}

impl<T> Clone for Step<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Step<T> {}

#[derive(Clone)]
pub struct SecondReplay {
    connection: Connection,
    readbacks: Readbacks,
    pub notes: Signal<Vec<Note>>,
}

impl SecondReplay {
    fn request(&self, command: Command) -> Replies {
        self.connection.send(command, &[]).noting(self.notes)
    }
}

/// Runs in a worker of its own, so that the open capture stays responsive and a comparison can be abandoned.
#[derive(Serialize, Deserialize)]
pub struct Compare {
    a: Side,
    b: Side,
}

#[derive(Serialize, Deserialize)]
struct Side {
    file: FileHandle,
    member: Option<u32>,
    readbacks: Readbacks,
}

impl Side {
    async fn open(self) -> Result<rdc_session::Session> {
        let name = self.file.0.name();
        let index = async || -> Result<_> {
            let container = crate::worker::open_archive(self.file, self.member).await?.only()?;
            Ok(Capture::index(container, &mut report)?)
        };
        let capture = index().await.map_err(|Failure(cause)| format!("{name}: {cause}"))?;
        let mut session = rdc_session::Session::new(capture);
        session.settle(self.readbacks);
        Ok(session)
    }
}

impl Job for Compare {
    const NAME: &str = "compare";
    type Answer = Comparison;

    async fn run(self) -> Result<Comparison> {
        Ok(self.a.open().await?.compare(&self.b.open().await?, &mut report)?)
    }
}

impl Against {
    pub fn of(session: Session) -> Self {
        session.shared(|| {
            let file = super::second_file(session);
            let notes = create_signal(Vec::new());
            let replay = Step::new(file, move |progress| {
                let is_ready = session.replay.status.with(|status| matches!(status, Status::Ready(_)));
                file.get_clone().filter(|_| is_ready).map(|file| start_replay(session, file, notes, progress))
            });
            let readbacks = create_selector(move || replay.ready(|it| it.readbacks.clone()).unwrap_or_default());
            let comparison = Step::new(file, move |progress| {
                session.extent.track();
                file.get_clone().map(|file| compare(session, file, readbacks.get_clone(), progress))
            });
            let both = move || comparison.ready(|it| it.steps.clone()).zip(replay.ready(SecondReplay::clone));
            let pictures = Step::new(file, move |progress| {
                both().map(|(steps, second)| pictures(session, steps, second, progress))
            });
            let counters = Step::new(file, move |progress| {
                pictures.ready(|_| ()).and(both()).map(|(steps, second)| counters(session, steps, second, progress))
            });
            Self { file, comparison, replay, pictures, counters }
        })
    }
}

impl<T> Step<T> {
    /// Another `file` starts a step that was stopped.
    fn new<F: Future<Output = Result<T>> + 'static>(
        file: Signal<Option<File>>,
        mut start: impl FnMut(Signal<Option<Progress>>) -> Option<F> + 'static,
    ) -> Self {
        let progress = create_signal(None);
        let is_stopped = create_signal(false);
        create_effect(move || {
            file.track();
            if is_stopped.get_untracked() {
                is_stopped.set(false);
            }
        });
        let result = load(move || {
            let work = if is_stopped.get() { None } else { start(progress) };
            async move {
                progress.set(None);
                match work {
                    Some(work) => work.await.map(Some),
                    None => Ok(None),
                }
            }
        });
        Self { result, progress, is_stopped }
    }

    /// Reads the result, if that is up to date. It is tracked.
    pub fn ready<U>(self, read: impl FnOnce(&T) -> U) -> Option<U> {
        let (is_busy, value) = (self.result.is_busy.get(), self.result.get()?);
        Option::as_ref(&value).filter(|_| !is_busy).map(read)
    }
}

async fn compare(
    session: Session,
    file: File,
    readbacks: Readbacks,
    progress: Signal<Option<Progress>>,
) -> Result<Comparison> {
    let a = Side {
        file: FileHandle(session.file.get_clone_untracked()),
        member: session.member,
        readbacks: session.worker().ask(events::Readbacks).await?,
    };
    let job = Compare { a, b: Side { file: FileHandle(file), member: None, readbacks } };
    let mut comparison = Remote::start("page").run_with_progress(job, move |at| progress.set(Some(at))).await?;
    for binaries in std::mem::take(&mut comparison.binaries) {
        let [a, b] = binaries.code.map(|code| jobs::run(Disassemble { code: code.into(), as_pseudocode: false }));
        if let (Ok(a), Ok(b)) = (a.await, b.await) {
            comparison.diff.add_disassembly(binaries.change, [&a, &b]);
        }
    }
    Ok(comparison)
}

/// A connection replays one capture, so the second gets its own.
async fn start_replay(
    session: Session,
    file: File,
    notes: Signal<Vec<Note>>,
    progress: Signal<Option<Progress>>,
) -> Result<SecondReplay> {
    notes.set(Vec::new());
    let connection = session.app.sidecar.connect().await?;
    let capture = upload(&connection, &file, create_signal(None), progress).await?;
    progress.set(None);
    let second = SecondReplay { connection, readbacks: Readbacks::new(), notes };
    let device = session.replay.device.get_clone_untracked();
    let enabled = session.replay.guesses_window.get_untracked();
    second.request(Command::SetWindowGuess { enabled }).last().await?;
    second.request(Command::Open { capture, member: None, device }).last().await?;
    match second.request(Command::Settle).last().await?.0 {
        Reply::Settled(readbacks) => Ok(SecondReplay { readbacks, ..second }),
        other => Err(unexpected(&other)),
    }
}

async fn pictures(
    session: Session,
    steps: Steps,
    second: SecondReplay,
    progress: Signal<Option<Progress>>,
) -> Result<Pictures> {
    let mut ask = async |side, command| {
        let reply = match side {
            0 => untrack(|| session.replay.ask(command)).await,
            _ => second.request(command).last().await,
        };
        reply.map_err(|cause| cause.0)
    };
    Ok(steps.replay_with_progress(&mut ask, &mut |at| progress.set(Some(at))).await?)
}

async fn counters(
    session: Session,
    steps: Steps,
    second: SecondReplay,
    progress: Signal<Option<Progress>>,
) -> Result<Vec<CounterChange>> {
    // A runs first, so what the other panels have already asked of it has ended before any sample is taken.
    let first = session.replay.reserve();
    let mut measure = async |side, settings: Settings| {
        let command = Command::Counters(counters::Command::Measure(settings));
        let replies = if side == 0 { first.request(command) } else { Ok(second.request(command)) };
        profile(replies.map_err(|cause| cause.0)?).await.map_err(|cause| cause.0)
    };
    Ok(steps.measure(&[], DEFAULT_REPEATS, &mut measure, &mut |at| progress.set(Some(at))).await?)
}

async fn profile(mut replies: Replies) -> Result<Profile> {
    let mut profile = None;
    while let Some(reply) = replies.next().await {
        match (reply?.0, &mut profile) {
            (Reply::Counters(counters::Reply::Started(plan)), _) => profile = Some(Profile::new(plan)),
            (Reply::Counters(reply), Some(profile)) => profile.apply(reply),
            _ => {}
        }
    }
    Ok(profile.ok_or("the sidecar measured nothing")?)
}
