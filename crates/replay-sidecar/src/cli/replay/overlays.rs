//! `rdscope replay --overlay`

use std::{fs, io::Write};

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rdc_core::{contents::Texture, frame::Eid};
use rdc_protocol::{
    Command,
    counters::{GPU_DURATION, Settings},
    explain::{self, OverlayKind},
};
use rdc_views::texture::{Display, file::from_replay};

use super::{Args, Saved, fetch};
use crate::cli::{counters, replayer::Replayer};

pub fn parser() -> impl TypedValueParser<Value = OverlayKind> {
    let names = OverlayKind::ALL.iter().map(|kind| PossibleValue::new(kind.name()).help(kind.label()));
    let named =
        |name: String| OverlayKind::ALL.iter().copied().find(|kind| kind.name() == name).ok_or("it is not listed");
    PossibleValuesParser::new(names).try_map(named)
}

/// Saves `EID-NAME.png` for each event.
pub fn save(args: &Args, kind: OverlayKind, replayer: &mut Replayer) -> Result<Vec<Saved>> {
    replayer.settle()?;
    fs::create_dir_all(&args.out).with_context(|| format!("cannot create {}", args.out.display()))?;
    let settings = Settings { select: vec![GPU_DURATION.into()], ..Settings::default() };
    let times =
        if kind == OverlayKind::Cost { counters::measure(replayer, settings)?.draw_times() } else { Vec::new() };
    args.event
        .iter()
        .map(|&eid| save_one(args, kind, eid, &times, replayer).with_context(|| format!("at event {eid}")))
        .collect()
}

fn save_one(args: &Args, kind: OverlayKind, eid: Eid, times: &[(Eid, f64)], replayer: &mut Replayer) -> Result<Saved> {
    let image = Some(args.image.find(replayer, eid)?);
    let question = match kind {
        OverlayKind::Cost => explain::Command::Cost { eid, image, times: times.into() },
        _ => explain::Command::Overlay { eid, image, kind },
    };
    let (explain::Reply::Overlay(overlay), classes) = replayer.explain(question)? else {
        bail!("the replay process gave no overlay")
    };
    let (texels, bytes) = fetch(replayer, Command::Texture { eid, of: image })?;
    let surface = from_replay(&Texture::default(), texels.context("the replay process gave no picture")?, bytes)?;
    let surface = surface.decompressed()?;
    let mut picture =
        surface.picture(&Display { channels: Display::first_channels(surface.format), ..Display::default() })?;
    overlay.lay_over(&classes, &mut picture.rgba);

    let png = picture.to_png()?;
    let file = args.out.join(format!("{eid}-{}.png", kind.name()));
    args.input.create(&file)?.write_all(&png).with_context(|| format!("cannot write {}", file.display()))?;
    let notes = replayer.caveat.iter().chain(&overlay.note).cloned().collect();
    Ok(Saved { eid, file: file.display().to_string(), size: png.len(), texture: texels, notes, legend: overlay.legend })
}
