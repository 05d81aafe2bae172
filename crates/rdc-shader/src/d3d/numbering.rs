//! Undoes `#line`: from the file and line that a compiler recorded, to the line of the text that it read.

use std::collections::BTreeMap;

use crate::{SourceFile, SourceLine, names};

pub struct Numbering {
    /// By path, and then by the first number of each run of lines: where that run starts.
    runs: BTreeMap<String, BTreeMap<u32, SourceLine>>,
}

impl Numbering {
    pub fn of(files: &[SourceFile]) -> Self {
        let mut runs: BTreeMap<String, BTreeMap<u32, SourceLine>> = BTreeMap::new();
        for (file, source) in files.iter().enumerate() {
            let mut current = path(&source.name);
            runs.entry(current.clone()).or_default().insert(1, SourceLine { file, line: 0 });
            for (next, text) in (1..).zip(source.text.lines()) {
                let Some(rest) = text.trim().strip_prefix("#line ").map(str::trim_start) else { continue };
                let (number, name) = rest.split_once(' ').unwrap_or((rest, ""));
                let Ok(number) = number.parse() else { continue };
                if let Some(name) = name.split('"').nth(1) {
                    current = path(name);
                }
                runs.entry(current.clone()).or_default().insert(number, SourceLine { file, line: next });
            }
        }
        Self { runs }
    }

    /// `number` counts from 1. `None` for a file whose text is missing.
    pub fn find(&self, name: &str, number: u32) -> Option<SourceLine> {
        let (first, start) = self.runs.get(&path(name))?.range(..=number).next_back()?;
        Some(SourceLine { line: start.line.checked_add(number - first)?, ..*start })
    }
}

/// Compilers spell one path in several ways.
fn path(name: &str) -> String {
    names::truncated(name).replace("\\\\", "/").replace('\\', "/").trim_start_matches("./").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_through_directives() {
        let text = "a\n#line 40 \"inc\\\\Light.h\"\nb\nc\n#line 7\nd\n#line 2 \"main.hlsl\"\ne\n";
        let numbering = Numbering::of(&[SourceFile::new("./main.hlsl".into(), text.as_bytes())]);
        let shown = |name, number| numbering.find(name, number).and_then(|it| text.lines().nth(it.line as usize));
        assert_eq!([shown("main.hlsl", 1), shown("main.hlsl", 2)], [Some("a"), Some("e")]);
        assert_eq!([shown("inc/light.h", 41), shown("inc\\light.h", 7)], [Some("c"), Some("d")]);
        assert_eq!(shown("other.h", 1), None);
    }
}
