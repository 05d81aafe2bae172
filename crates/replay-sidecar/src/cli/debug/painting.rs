//! `rdscope debug --paint`

use std::{io::Write, path::Path};

use anyhow::{Context, Result, bail};
use rdc_protocol::explain::{Command, Reply};
use rdc_views::{text::printable, texture::Picture};
use serde::Serialize;

use super::{Args, trace};
use crate::cli::{
    output::{self, tell},
    replayer::Replayer,
};

/// NaN and the infinities are magenta.
const NOT_FINITE: [u8; 4] = [255, 0, 255, 255];

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Report {
    name: String,
    site: u32,
    file: String,
    /// Those that have a value. The others are transparent.
    pixels: usize,
    /// The values that are black and white: 0 and 1, unless some lie further out.
    range: [f32; 2],
}

pub fn save(args: &Args, what: &str, file: &Path, replayer: &mut Replayer) -> Result<()> {
    let site = what.parse().or_else(|_| site_named(what, args, replayer))?;
    let question = Command::Paint { eid: args.event, site, layer: args.layer.unwrap_or(0) };
    let (Reply::Painted(painted), data) = replayer.explain(question)? else {
        bail!("the replay process painted nothing")
    };
    painted.note.iter().for_each(|note| tell(format_args!("warning: {}", printable(note))));
    let pixels = painted.width as usize * painted.height as usize;
    let (floats, has_value) = data.split_at_checked(16 * pixels).context("the replay process painted too little")?;
    let colours = floats.as_chunks::<16>().0.iter().zip(has_value);
    let colours: Vec<_> =
        colours.map(|(bytes, &has_value)| (has_value != 0).then(|| colour(bytes, painted.components))).collect();

    let finite = colours.iter().flatten().flatten().filter(|number| number.is_finite());
    let [black, white] = finite.fold([0.0, 1.0], |[least, most], &number| [number.min(least), number.max(most)]);
    let shade = |number: f32| (255.0 * (number - black) / (white - black)).round() as u8;
    let rgba = colours.iter().flat_map(|&colour| match colour {
        None => [0; 4],
        Some(colour) if colour.iter().any(|number| !number.is_finite()) => NOT_FINITE,
        Some([red, green, blue]) => [shade(red), shade(green), shade(blue), u8::MAX],
    });
    let png = Picture { width: painted.width, height: painted.height, rgba: rgba.collect() }.to_png()?;
    args.input.create(file)?.write_all(&png).with_context(|| format!("cannot write {}", file.display()))?;

    let (file, pixels) = (file.display().to_string(), colours.iter().flatten().count());
    if args.json {
        return Ok(output::json(&Report { name: painted.name, site, file, pixels, range: [black, white] })?);
    }
    let row = vec![painted.name, file, pixels.to_string(), black.to_string(), white.to_string()];
    Ok(output::table(&["Value", "File", ">Pixels", ">Black", ">White"], [row])?)
}

/// One number is grey, and a fourth is left out.
fn colour(bytes: &[u8; 16], components: u32) -> [f32; 3] {
    std::array::from_fn(|channel| f32::from_le_bytes(bytes.as_chunks().0[if components == 1 { 0 } else { channel }]))
}

fn site_named(name: &str, args: &Args, replayer: &mut Replayer) -> Result<u32> {
    let [invocation] = args.invocations()[..] else {
        bail!("to paint a name, give one --pixel at which it has a value")
    };
    let entries = trace(args.event, invocation, replayer)?.entries;
    let site = entries.iter().rev().filter(|entry| entry.name == name).find_map(|entry| entry.site);
    site.with_context(|| {
        format!("nothing that can be painted is called {} there: --trace lists the names", printable(name))
    })
}
