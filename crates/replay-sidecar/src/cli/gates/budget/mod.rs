//! What a frame may cost, and the rules that it must keep, as `--budget` states them.

mod file;
mod limit;
mod mistake;
#[cfg(feature = "schema")]
pub mod schema;

use std::path::Path;

use anyhow::{Context, Result};
use rdc_views::text;

pub use self::limit::Limit;
use self::{
    limit::Relation,
    mistake::{Mistake, Piece},
};
use super::measure::Measure;
use crate::edit_files;

#[derive(Default)]
pub struct Budget {
    pub frame: Vec<Limit>,
    pub markers: Vec<MarkerBudget>,
    /// The rules whose warnings and advice fail too.
    pub enforced: Vec<String>,
    pub off: Vec<String>,
}

/// Limits that each region of some name must keep by itself.
pub struct MarkerBudget {
    pub pattern: String,
    /// A capture may lack such a region.
    pub is_optional: bool,
    pub limits: Vec<Limit>,
}

impl Budget {
    /// Takes in one `--budget`, which is a list of limits or the path of a file.
    pub fn add(&mut self, given: &Path) -> Result<()> {
        match given.to_str().filter(|text| text.contains(Relation::has) && !given.is_file()) {
            Some(list) => self.add_list(list).map_err(|mistake| mistake.in_text("--budget", list)),
            None => {
                let name = given.display().to_string();
                let unreadable =
                    || format!("--budget {name} is neither limits, such as 'draws<=500', nor a readable file");
                let bytes = edit_files::read(given).with_context(unreadable)?;
                let text =
                    text::decode(&bytes).with_context(|| format!("{name} is not UTF-8 text, as TOML must be"))?;
                file::read(&text, self).map_err(|mistake| mistake.in_text(&name, &text))
            }
        }
    }

    pub fn limits(&self) -> impl Iterator<Item = &Limit> {
        self.frame.iter().chain(self.markers.iter().flat_map(|marker| &marker.limits))
    }

    fn add_list(&mut self, list: &str) -> Result<(), Mistake> {
        let mut offset = 0;
        for text in list.split(',') {
            let (name, bound) = Piece { text, offset }.trim().split_before(Relation::has);
            offset += text.len() + 1;
            if name.text.starts_with(|first: char| first.is_ascii_digit()) {
                return Err(name.mistake("a comma ends a limit: write thousands as 1000, 1_000 or 1k"));
            }
            if name.text.is_empty() || bound.text.is_empty() {
                return Err(name.mistake("a limit is a measure, a sign and an amount, such as draws<=500"));
            }
            self.frame.push(Limit::parse(find_measure(name.trim())?, bound)?);
        }
        Ok(())
    }
}

fn find_measure(name: Piece) -> Result<Measure, Mistake> {
    match Measure::all().find(|measure| measure.name == name.text) {
        Some(measure) => Ok(measure),
        None if ["gpu_duration", "gpu_time"].contains(&name.text) => {
            Err(name
                .mistake("a time varies from run to run, so limit it with `rdscope diff --fail-on gpu_duration=5%`"))
        }
        None => Err(name.unknown("measure", Measure::all().map(|measure| measure.name))),
    }
}

impl MarkerBudget {
    /// Whether it is for the region at the end of `path`. `A > B` means a region B that is directly inside an A.
    pub fn is_for(&self, path: &[&str]) -> bool {
        let mut names = path.iter().rev();
        path.last().is_some_and(|name| *name == self.pattern)
            || self.pattern.rsplit(" > ").all(|part| names.next().is_some_and(|name| fits(part, name)))
    }
}

/// In `pattern`, `*` stands for any text.
fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
