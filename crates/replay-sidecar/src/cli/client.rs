//! A subcommand's session, joined to the replay process if the user asked for one.

use anyhow::{Result, bail};
use rdc_core::frame::Eid;
use rdc_session::{Fetch, ReadsBuffers, Session};
use rdc_views::{mesh::Span, text::printable};

use super::{
    input::Input,
    output::tell,
    replayer::{Options, Replayer},
};

/// The flags of a subcommand that works with or without replay.
#[derive(Clone, clap::Args)]
pub struct ReplayChoice {
    /// Replay the frame where only the GPU knows an event ID, a count or a value
    #[arg(id = "replay", long = "replay")]
    pub is_chosen: bool,
    #[command(flatten)]
    pub options: Options,
}

pub struct Client {
    pub session: Session,
    input: Input,
    replay: ReplayChoice,
    /// It is started on first need, so `--replay` takes no device where the capture itself tells all.
    replayer: Option<Replayer>,
}

impl Client {
    /// Opens the capture. With `--replay`, its frame is settled.
    pub fn open(input: &Input, replay: &ReplayChoice) -> Result<Self> {
        let mut client = Self { session: input.open()?, input: input.clone(), replay: replay.clone(), replayer: None };
        if replay.is_chosen {
            client.choose_replay()?;
        }
        Ok(client)
    }

    /// Goes on as under `--replay`.
    pub fn choose_replay(&mut self) -> Result<()> {
        self.replay.is_chosen = true;
        if self.session.extent().wants_readbacks {
            self.settled()?;
        }
        Ok(())
    }

    pub fn replayer(&mut self) -> Result<&mut Replayer> {
        let replayer = self.take_or_start()?;
        Ok(self.replayer.insert(replayer))
    }

    pub fn running(&self) -> Option<&Replayer> {
        self.replayer.as_ref()
    }

    /// The session and a running replay, with the same event IDs, whether or not the user gave `--replay`.
    pub fn settled(&mut self) -> Result<(&Session, &mut Replayer)> {
        let mut replayer = self.take_or_start()?;
        let extent = self.session.extent();
        if extent.wants_readbacks && !extent.is_settled {
            self.session.settle(replayer.settle()?);
        }
        Ok((&self.session, self.replayer.insert(replayer)))
    }

    /// The session and, under `--replay`, a running replay if the capture's API has one.
    pub fn into_parts(mut self) -> Result<(Session, Option<Replayer>)> {
        if self.replay.is_chosen && self.session.extent().can_replay() {
            self.replayer()?;
        }
        Ok((self.session, self.replayer))
    }

    /// Fails unless the frame has the event, and says if `--replay` may find it.
    pub fn require_event(&self, eid: Eid) -> Result<()> {
        match self.session.require_event(eid) {
            Err(error @ rdc_session::Error::UnsettledEvent { .. }) if self.session.extent().can_replay() => {
                bail!("{error}. --replay settles them")
            }
            outcome => Ok(outcome?),
        }
    }

    /// Asks a query, with replay's bytes under `--replay`. If replay fails, the answer from the capture stands, and says
    /// itself that it may be out of date.
    pub fn ask_current<Q: ReadsBuffers>(&mut self, query: Q) -> Result<Q::Answer> {
        let mut fetch = Fetch::new(query);
        loop {
            let answer = self.session.ask(fetch.query())?;
            let wanted = fetch.wanted(&answer);
            if wanted.is_empty() || !self.replay.is_chosen {
                return Ok(answer);
            }
            for span in wanted {
                match self.read(span) {
                    Ok(bytes) => fetch.supply(span, bytes),
                    Err(error) => {
                        let cause = format!("{error:#}");
                        tell(format_args!("warning: replay cannot read buffer {}: {}", span.buffer, printable(&cause)));
                        return Ok(answer);
                    }
                }
            }
        }
    }

    fn take_or_start(&mut self) -> Result<Replayer> {
        self.replayer.take().map_or_else(|| Replayer::start(&self.input, &self.replay.options), Ok)
    }

    fn read(&mut self, span: Span) -> Result<Vec<u8>> {
        let (_, bytes) = self.replayer()?.get(rdc_session::read_command(span))?;
        Ok(bytes)
    }
}
