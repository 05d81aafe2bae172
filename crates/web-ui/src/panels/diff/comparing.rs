//! The second capture and all that is found from it, which outlive the panel. Each step starts when the last has ended.

use rdc_core::{Capture, Progress, frame::Readbacks};
use rdc_protocol::{
    Command, Reply,
    counters::{self, DEFAULT_REPEATS},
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

/// A step has `None` while what it needs is missing.
#[derive(Clone, Copy)]
pub struct Against {
    pub file: Signal<Option<File>>,
    pub progress: Signal<Option<Progress>>,
    pub comparison: Loaded<Option<Comparison>>,
    pub replay: Loaded<Option<SecondReplay>>,
    pub pictures: Loaded<Option<Pictures>>,
    pub counters: Loaded<Option<Vec<CounterChange>>>,
}

#[derive(Clone)]
pub struct SecondReplay {
    connection: Connection,
    readbacks: Readbacks,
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
            let (file, progress) = (super::second_file(session), create_signal(None));
            let replay = step(move || {
                let is_ready = session.replay.status.with(|status| matches!(status, Status::Ready(_)));
                file.get_clone().filter(|_| is_ready).map(|file| start_replay(session, file))
            });
            let readbacks = create_selector(move || ready(replay, |it| it.readbacks.clone()).unwrap_or_default());
            let comparison = step(move || {
                session.extent.track();
                file.get_clone().map(|file| compare(session, file, readbacks.get_clone(), progress))
            });
            let both = move || ready(comparison, |it| it.steps.clone()).zip(ready(replay, |it| it.connection.clone()));
            let pictures = step(move || both().map(|(steps, second)| pictures(session, steps, second)));
            let counters = step(move || {
                ready(pictures, |_| ()).and(both()).map(|(steps, second)| counters(session, steps, second))
            });
            Self { file, progress, comparison, replay, pictures, counters }
        })
    }
}

fn step<T, F: Future<Output = Result<T>> + 'static>(
    mut start: impl FnMut() -> Option<F> + 'static,
) -> Loaded<Option<T>> {
    load(move || {
        let work = start();
        async move {
            match work {
                Some(work) => work.await.map(Some),
                None => Ok(None),
            }
        }
    })
}

/// Reads a step's result, if that is up to date. It is tracked.
pub fn ready<T, U>(step: Loaded<Option<T>>, read: impl FnOnce(&T) -> U) -> Option<U> {
    let (is_busy, value) = (step.is_busy.get(), step.get()?);
    Option::as_ref(&value).filter(|_| !is_busy).map(read)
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
    progress.set(None);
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
async fn start_replay(session: Session, file: File) -> Result<SecondReplay> {
    let connection = session.app.sidecar.connect().await?;
    let capture = upload(&connection, &file, create_signal(None), create_signal(None)).await?;
    let device = session.replay.device.get_clone_untracked();
    let enabled = session.replay.guesses_window.get_untracked();
    connection.send(Command::SetWindowGuess { enabled }, &[]).last().await?;
    connection.send(Command::Open { capture, member: None, device }, &[]).last().await?;
    match connection.send(Command::Settle, &[]).last().await?.0 {
        Reply::Settled(readbacks) => Ok(SecondReplay { connection, readbacks }),
        other => Err(unexpected(&other)),
    }
}

async fn request(session: Session, second: &Connection, side: usize, command: Command) -> Result<Replies> {
    if side == 0 { untrack(|| session.replay.request(command)).await } else { Ok(second.send(command, &[])) }
}

async fn pictures(session: Session, steps: Steps, second: Connection) -> Result<Pictures> {
    let mut ask = async |side, command| {
        let replies = request(session, &second, side, command).await;
        replies.map_err(|cause| cause.0)?.last().await.map_err(|cause| cause.0)
    };
    Ok(steps.replay(&mut ask).await?)
}

async fn counters(session: Session, steps: Steps, second: Connection) -> Result<Vec<CounterChange>> {
    let measure = async |side| -> Result<Profile> {
        let command = Command::Counters(counters::Command::Measure(Steps::settings([], DEFAULT_REPEATS)));
        let (mut replies, mut profile) = (request(session, &second, side, command).await?, None);
        while let Some(reply) = replies.next().await {
            match (reply?.0, &mut profile) {
                (Reply::Counters(counters::Reply::Started(plan)), _) => profile = Some(Profile::new(plan)),
                (Reply::Counters(reply), Some(profile)) => profile.apply(reply),
                _ => {}
            }
        }
        Ok(profile.ok_or("the sidecar measured nothing")?)
    };
    // In turn, so that neither slows the other.
    Ok(steps.counter_changes([&measure(0).await?, &measure(1).await?]))
}
