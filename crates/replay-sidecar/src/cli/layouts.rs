//! `rdscope layouts`

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use rdc_core::{Api, schema::Payload};
use serde::Serialize;

use super::{Outcome, input::Input, output};

#[derive(clap::Args)]
pub struct Args {
    /// Also count the layouts that decode whole in these captures
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Row {
    api: Api,
    chunk_ids: usize,
    written: usize,
    layouts: usize,
    checked: usize,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut checked = Api::DECODED.map(|api| (api, BTreeSet::new()));
    for file in args.files {
        let session = Input { file, member: None }.open_quietly()?;
        let capture = session.capture();
        for (api, seen) in checked.iter_mut().filter(|(api, _)| *api == capture.api()) {
            seen.extend(
                capture.chunks().filter(|chunk| chunk.check().is_ok()).filter_map(|chunk| layout(*api, chunk.id)),
            );
        }
    }

    let counts = checked.map(|(api, seen)| {
        let layouts: Vec<_> = api.schema().chunks.iter().filter_map(|chunk| layout(api, chunk.id)).collect();
        (api, [api.schema().chunks.len(), layouts.len(), BTreeSet::from_iter(layouts).len(), seen.len()])
    });
    if args.json {
        output::json_rows(counts.map(|(api, [chunk_ids, written, layouts, checked])| Row {
            api,
            chunk_ids,
            written,
            layouts,
            checked,
        }))?;
    } else {
        let rows = counts
            .map(|(api, counts)| [api.name().into()].into_iter().chain(counts.map(|it| it.to_string())).collect());
        output::table(&["API", ">Chunk IDs", ">Written", ">Layouts", ">Checked"], rows)?;
    }
    Ok(Outcome::Clean)
}

fn layout(api: Api, id: u16) -> Option<usize> {
    if let Payload::Layout(layout) = api.schema().chunk(id)?.payload { Some(layout) } else { None }
}
