//! `rdscope replay --format`

use std::fs;

use anyhow::{Context, Result, bail};
use rdc_core::frame::Eid;
use rdc_protocol::Subresource;
use rdc_session::queries::saving::PlanTexture;

use super::{Args, Saved};
use crate::cli::{
    replayer::Replayer,
    saving::{Fate, Folder, TextureFormat, TextureSaver},
};

/// Saves the chosen texture, or each event's target, as the page does.
pub(super) fn save(args: &Args, format: TextureFormat, replayer: &mut Replayer) -> Result<Vec<Saved>> {
    let mut session = args.input.open_quietly()?;
    session.settle(replayer.settle()?);
    let events = if args.event.is_empty() { vec![session.extent().last_eid] } else { args.event.clone() };
    let folder = Folder::new(&args.input, session.capture(), &args.out, true)?;
    let save_at = |eid| {
        if eid > 0 {
            session.require_event(eid)?;
        }
        let image = args.image.find(replayer, eid)?;
        let saver = TextureSaver {
            session: &session,
            replayer: Some(&mut *replayer),
            folder: &folder,
            flags: args.texture_flags,
        };
        save_texture(args, format, saver, image, eid)
            .with_context(|| format!("resource {} at event {eid}", image.resource))
    };
    events.into_iter().map(save_at).collect()
}

fn save_texture(
    args: &Args,
    format: TextureFormat,
    mut saver: TextureSaver,
    image: Subresource,
    eid: Eid,
) -> Result<Saved> {
    let plan = saver.session.ask(PlanTexture { id: image.resource, aspect: image.aspect, eid, can_replay: true })?;
    let saved = match format.container() {
        Some(container) => saver.whole(&plan, args.texture_flags.options(container))?,
        None => saver.png(&plan, image)?,
    };
    let file = match saved.fate {
        Fate::File(name) => args.out.join(name),
        Fate::Skipped(reason) => bail!(reason),
        Fate::Failed(cause) => bail!(cause),
    };
    let size = fs::metadata(&file)?.len() as usize;
    let notes = saved.notes.into_iter().chain(saver.replayer.and_then(|replayer| replayer.caveat.clone())).collect();
    Ok(Saved { eid, file: file.display().to_string(), size, texture: None, notes, legend: Vec::new() })
}
