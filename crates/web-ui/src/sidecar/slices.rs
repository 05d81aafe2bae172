//! Long work that is asked for a slice at a time, and gives way to every other request.

use std::{ops::ControlFlow, pin::pin};

use futures_util::future::{Either, select};
use rdc_protocol::{Command, Reply};

use super::Replay;
use crate::prelude::*;

/// How long replay must have had nothing to do. It is longer than other background work waits, so that goes first.
const QUIET_MS: i32 = 300;

impl Replay {
    /// Sends `command` again and again, until `hear` has had enough. Any other request cancels the slice in hand, and
    /// the device keeps its work. The top bar does not count it as drawing.
    pub async fn in_slices(
        self,
        command: Command,
        mut hear: impl FnMut(Reply) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        loop {
            self.has_idler.set_silent(false);
            if let Either::Right(_) = select(pin!(sleep(QUIET_MS)), self.next_change()).await {
                continue;
            }
            while !self.is_busy() && !self.has_idler.get_untracked() && self.reservations.get_untracked() == 0 {
                let line = self.line().ok_or("the replay has ended")?;
                let answer = pin!(line.send(command.clone(), &[]).noting(self.notes).last());
                let Either::Left((answer, _)) = select(answer, self.next_change()).await else { break };
                if hear(answer?.0)?.is_break() {
                    return Ok(());
                }
            }
        }
    }
}
