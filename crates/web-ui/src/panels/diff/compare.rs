//! Finds the changes between two captures. It needs no sidecar.

use rdc_core::{Capture, Progress, frame::Readbacks};
use rdc_session::queries::events;
use rdc_views::diff::Comparison;
use web_sys::File;

use crate::{
    app::Opened,
    jobs::{self, shaders::Disassemble},
    prelude::*,
    worker::{FileHandle, Remote, report},
};

/// Runs in a worker of its own, so that the open captures stay responsive and a comparison can be abandoned.
#[derive(Serialize, Deserialize)]
pub struct Compare {
    a: Source,
    b: Source,
}

/// All that another worker needs to number a capture's events as the page does.
#[derive(Serialize, Deserialize)]
pub struct Source {
    name: String,
    file: FileHandle,
    member: Option<u32>,
    readbacks: Readbacks,
}

impl Source {
    pub async fn of(session: Session) -> Result<Self> {
        let source = Self::unsettled(session.name.get_clone(), session.file.get_clone(), session.member);
        Ok(Self { readbacks: session.worker().ask(events::Readbacks).await?, ..source })
    }

    pub fn of_opened(opened: &Opened) -> Self {
        Self::unsettled(opened.name.clone(), opened.file.clone(), opened.member)
    }

    fn unsettled(name: String, file: File, member: Option<u32>) -> Self {
        Self { name, file: FileHandle(file), member, readbacks: Readbacks::new() }
    }

    async fn open(self) -> Result<rdc_session::Session> {
        let index = async || -> Result<_> {
            let container = crate::worker::open_archive(self.file, self.member).await?.only()?;
            Ok(Capture::index(container, &mut report)?)
        };
        let capture = index().await.map_err(|Failure(cause)| format!("{}: {cause}", self.name))?;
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

pub async fn compare(a: Source, b: Source, progress: Signal<Option<Progress>>) -> Result<Comparison> {
    progress.set(None);
    let report = move |at| progress.set(Some(at));
    let mut comparison = Remote::start("page").run_with_progress(Compare { a, b }, report).await?;
    for binaries in std::mem::take(&mut comparison.binaries) {
        let [a, b] = binaries.code.map(|code| jobs::run(Disassemble { code: code.into() }));
        // A shader that cannot be disassembled is still listed, by its size and hash.
        if let (Ok(a), Ok(b)) = (a.await, b.await) {
            comparison.diff.add_disassembly(binaries.change, [&a, &b]);
        }
    }
    Ok(comparison)
}
