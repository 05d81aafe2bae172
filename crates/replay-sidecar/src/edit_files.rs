//! The files that a user names for edits.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result, anyhow};
use rdc_core::{ResourceId, state::Stage};
use rdc_protocol::edits::Source;
use rdc_views::edits::{MOST_BYTES, read_source};
use serde::{Deserialize, de::value::StrDeserializer};

/// `ID=FILE`, or `ID:STAGE=FILE`.
#[derive(Clone)]
pub struct ShaderFile {
    pub shader: ResourceId,
    pub stage: Option<Stage>,
    pub path: PathBuf,
}

impl FromStr for ShaderFile {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, path) = text.split_once('=').context("it takes the form ID=FILE")?;
        let (id, stage) = name.split_once(':').map_or((name, None), |(id, stage)| (id, Some(stage)));
        let stage = stage.map(|stage| Stage::deserialize(StrDeserializer::<serde::de::value::Error>::new(stage)));
        let shader = ResourceId(id.trim().parse().map_err(|_| anyhow!("{id:?} is no shader's ID"))?);
        Ok(Self { shader, stage: stage.transpose()?, path: path.into() })
    }
}

impl ShaderFile {
    pub fn is_for(&self, shader: ResourceId, stage: Stage) -> bool {
        self.shader == shader && self.stage.is_none_or(|own| own == stage)
    }
}

/// The bytes of a file that an edit brings in.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES {
        return Err(io::Error::other(format!("it is larger than {}", rdc_views::text::bytes(MOST_BYTES))));
    }
    Ok(bytes)
}

pub fn source_in(path: &Path, bytes: &[u8]) -> Source {
    read_source(&path.extension().unwrap_or_default().to_string_lossy(), bytes)
}
