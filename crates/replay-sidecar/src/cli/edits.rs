//! The flags that change the frame before a subcommand looks at it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rdc_protocol::{
    Command, Reply,
    edits::{self, Change, Diagnostic, Edit, Effect, Events, Rejection},
};
use rdc_views::{
    edits::{describe, from_json},
    text::printable,
};

use super::replayer::Replayer;
use crate::{
    edit_files::{self, ShaderFile, source_in},
    tell,
};

#[derive(clap::Args)]
#[group(id = "edit_flags")]
#[command(next_help_heading = "Edits")]
pub struct EditFlags {
    /// Change the frame by the edits in this file, as the page saves them
    #[arg(long, value_name = "FILE")]
    edits: Option<PathBuf>,
    /// Skip the draws and dispatches among these events: 120,130-140
    #[arg(long, value_name = "EVENTS")]
    skip: Vec<Events>,
    /// Run this source or binary in a shader's place. ID:STAGE names one stage of several
    #[arg(long, value_name = "ID=FILE")]
    replace_shader: Vec<ShaderFile>,
}

/// The edits that the flags ask for.
#[derive(Default)]
pub struct EditList {
    edits: Vec<Edit>,
    /// By edit: the file of a shader's source, which its diagnostics name.
    sources: Vec<Option<PathBuf>>,
}

impl EditFlags {
    /// Those of the file come first.
    pub fn read(&self) -> Result<EditList> {
        let read = |path: &Path| edit_files::read(path).with_context(|| format!("cannot read {}", path.display()));
        let mut edits = match &self.edits {
            Some(path) => from_json(&read(path)?).with_context(|| path.display().to_string())?,
            None => Vec::new(),
        };
        edits.extend(self.skip.iter().map(|events| Edit::from(Change::Skip { events: events.clone() })));
        let mut sources = vec![None; edits.len()];
        for ShaderFile { shader, stage, path } in &self.replace_shader {
            let source = source_in(path, &read(path)?);
            edits.push(Change::Shader { shader: *shader, stage: *stage, source }.into());
            sources.push(Some(path.clone()));
        }
        Ok(EditList { edits, sources })
    }
}

impl From<Vec<Edit>> for EditList {
    fn from(edits: Vec<Edit>) -> Self {
        Self { sources: vec![None; edits.len()], edits }
    }
}

impl EditList {
    /// A line for each edit that is on.
    pub fn descriptions(&self) -> Vec<String> {
        self.edits.iter().filter(|edit| !edit.is_off).map(|edit| describe(&edit.change)).collect()
    }

    /// From here on, the replay is of the edited frame.
    pub fn apply(&self, replayer: &mut Replayer) -> Result<()> {
        if !self.edits.is_empty() {
            self.set(replayer)?;
        }
        Ok(())
    }

    /// Replaces the edits that are in force, and gives what each does.
    pub fn set(&self, replayer: &mut Replayer) -> Result<Vec<Effect>> {
        match replayer.get(Command::Edits(edits::Command::Set(self.edits.clone())))?.0 {
            Reply::Edits(edits::Reply::Applied(effects)) => {
                for (index, effect) in effects.iter().enumerate() {
                    effect.remarks.iter().for_each(|remark| tell(printable(&self.spell(index, remark))));
                    if effect.events.is_empty() && !self.edits[index].is_off {
                        tell(format_args!("warning: {} may change no draw", printable(&self.name(index))));
                    }
                }
                Ok(effects)
            }
            Reply::Edits(edits::Reply::Rejected(Rejection { edit, message, diagnostics })) => {
                let Some(index) = edit.map(|index| index as usize).filter(|&index| index < self.edits.len()) else {
                    bail!("the edits cannot be applied: {message}");
                };
                let lines: String = diagnostics.iter().map(|said| format!("\n{}", self.spell(index, said))).collect();
                bail!("{} cannot be applied: {message}{lines}", self.name(index))
            }
            _ => bail!("the replay process did not apply the edits"),
        }
    }

    fn name(&self, index: usize) -> String {
        format!("edit {} ({})", index + 1, describe(&self.edits[index].change))
    }

    /// As compilers print it, so that editors can go to the line.
    fn spell(&self, index: usize, Diagnostic { line, is_error, text }: &Diagnostic) -> String {
        let file =
            self.sources[index].as_ref().map_or(format!("edit {}", index + 1), |path| path.display().to_string());
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{file}{line}: {}: {text}", if *is_error { "error" } else { "note" })
    }
}
