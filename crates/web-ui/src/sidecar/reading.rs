//! Reads of targets, textures and buffers from a replay, with what the user must know of each.

use rdc_protocol::{Command, Device, LeftOut, Reply, Subresource, Targets, Texels, explain};

use super::{Replay, unexpected};
use crate::prelude::*;

/// What made a picture or some bytes.
#[derive(Clone, PartialEq)]
pub struct Making {
    /// The device's name.
    pub device: String,
    /// The work that the device left out, and on which the result depends.
    pub left_out: Vec<LeftOut>,
}

pub struct Image {
    pub texels: Texels,
    pub bytes: Vec<u8>,
}

impl Image {
    fn of((reply, bytes): (Reply, Vec<u8>)) -> Result<Self> {
        match reply {
            Reply::Texels(texels) => Ok(Self { texels, bytes }),
            other => Err(unexpected(&other)),
        }
    }
}

impl Replay {
    pub fn targets(self, eid: Eid) -> impl Future<Output = Result<Targets>> + 'static {
        let reply = self.ask(Command::Targets { eid });
        async move {
            match reply.await? {
                (Reply::Targets(targets), _) => Ok(targets),
                (other, _) => Err(unexpected(&other)),
            }
        }
    }

    /// A texture after an event. While a slow device draws, `so_far` is given its target and the event that it is at.
    pub fn texture(
        self,
        eid: Eid,
        of: Subresource,
        so_far: impl Fn(Eid, Image) + 'static,
    ) -> impl Future<Output = Result<Image>> + 'static {
        let replies = self.request(Command::Texture { eid, of: Some(of) });
        async move {
            let mut replies = replies.await?;
            loop {
                match replies.next().await.ok_or("replay gave no picture")?? {
                    (Reply::SoFar { eid, texels }, bytes) => so_far(eid, Image { texels, bytes }),
                    last if last.0.is_final() => return Image::of(last),
                    _ => {}
                }
            }
        }
    }

    /// A texture that nobody waits for, such as a thumbnail.
    pub fn texture_when_idle(self, eid: Eid, of: Subresource) -> impl Future<Output = Result<Image>> + 'static {
        let reply = self.ask_when_idle(Command::Texture { eid, of: Some(of) });
        async move { Image::of(reply.await?) }
    }

    /// Gives the answer with its data.
    pub fn explain(
        self,
        question: explain::Command,
    ) -> impl Future<Output = Result<(explain::Reply, Vec<u8>)>> + 'static {
        let reply = self.ask(Command::Explain(question));
        async move {
            match reply.await? {
                (Reply::Explained(answer), data) => Ok((answer, data)),
                (other, _) => Err(unexpected(&other)),
            }
        }
    }

    /// What made the contents that a buffer or texture has after an event.
    pub async fn making(self, eid: Eid, resource: ResourceId) -> Result<Making> {
        let device = untrack(|| self.ready_device()).ok_or("the replay has ended")?;
        let left_out = self.left_out_of(&device, eid, resource).await?;
        Ok(Making { device: device.name, left_out })
    }

    /// Only the `cpu` device follows dependencies.
    async fn left_out_of(self, device: &Device, eid: Eid, resource: ResourceId) -> Result<Vec<LeftOut>> {
        if !device.is_cpu() {
            return Ok(Vec::new());
        }
        match untrack(|| self.ask(Command::LeftOutOf { eid, resource })).await? {
            (Reply::LeftOut(left_out), _) => Ok(left_out),
            (other, _) => Err(unexpected(&other)),
        }
    }
}
