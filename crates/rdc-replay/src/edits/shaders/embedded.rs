//! The source that a binary holds, as one text.

use std::collections::BTreeSet;

use rdc_protocol::edits::Source;
use rdc_shader::{Language, SourceFile, limits};

use super::confinement::sets_line;
use crate::edits::Code;

/// It has its includes in place, and the macros that its compiler was given.
pub fn embedded_source(code: &Code) -> Option<Source> {
    let files = rdc_shader::sources(code.language, &code.bytes);
    let included: BTreeSet<_> = files.iter().flat_map(|file| file.text.lines().filter_map(included_name)).collect();
    let main = files.iter().position(|file| !included.contains(&bare_name(&file.name)))?;
    let defines = rdc_shader::defines(code.language, &code.bytes);
    let defines: String = defines.iter().map(|define| format!("#define {}\n", define.replacen('=', " ", 1))).collect();

    let mut inliner = Inliner { files: &files, open: Vec::new(), once: BTreeSet::new(), text: String::new(), lines: 0 };
    inliner.add(main);
    let mut text = inliner.text;
    let version = text.find("#version").filter(|_| code.language == Language::Spirv);
    // Only comments can come before GLSL's version.
    let start = version.map_or(0, |at| text[at..].find('\n').map_or(text.len(), |end| at + end + 1));
    text.insert_str(start, &defines);
    Some(match version {
        Some(_) => Source::Glsl(text),
        None if files[main].name.ends_with(".slang") => Source::Slang(text),
        None => Source::Hlsl(text),
    })
}

struct Inliner<'a> {
    files: &'a [SourceFile],
    /// The files that are being included.
    open: Vec<usize>,
    /// Those that have said `#pragma once`.
    once: BTreeSet<usize>,
    text: String,
    /// The work so far. A few files can include each other without end.
    lines: usize,
}

impl Inliner<'_> {
    fn add(&mut self, index: usize) {
        if self.open.contains(&index) || self.once.contains(&index) {
            return;
        }
        self.open.push(index);
        // glslang writes its steps as comments before the source.
        for line in self.files[index].text.lines().skip_while(|line| line.starts_with("// OpModuleProcessed")) {
            self.lines += 1;
            if self.lines > limits::TOKENS || self.text.len() as u64 > limits::CODE_BYTES {
                break;
            }
            match self.included(line) {
                Some(included) => self.add(included),
                None if line.split_whitespace().eq(["#pragma", "once"]) => _ = self.once.insert(index),
                None if sets_line(line) => {}
                None => self.text.extend([line.trim_end_matches('\0'), "\n"]),
            }
        }
        self.open.pop();
    }

    /// An include whose file is not there stays as it is.
    fn included(&mut self, line: &str) -> Option<usize> {
        let name = included_name(line).filter(|_| self.open.len() < limits::DEPTH)?;
        self.lines += self.files.len();
        self.files.iter().position(|file| bare_name(&file.name) == name)
    }
}

fn included_name(line: &str) -> Option<String> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    Some(bare_name(rest.split(['"', '<', '>']).nth(1)?))
}

/// Compilers record a path as they resolved it, and fxc in lower case.
fn bare_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase()
}
