//! Keeps a source from naming a file. It can come from a socket or a capture, and a compiler would quote what it read.
//!
//! A tool is given the very text that was checked, with no comments or continued lines, so that the two cannot read it
//! differently. Its lines are the user's own.

use std::iter;

use rdc_protocol::edits::{Diagnostic, Source};

use super::not_compiled;
use crate::edits::Refusal;

const GLSL_WORDS: &[&str] = &["include"];
const HLSL_WORDS: &[&str] = &["include", "include_next", "import", "embed", "dependency", "_Pragma", "__pragma"];
/// The last three pass text on to the compiler that Slang itself runs.
const SLANG_WORDS: &[&str] =
    &["include", "import", "__import", "implementing", "__requirePrelude", "__intrinsic_asm", "__target_intrinsic"];
/// Other spellings of `#` and `\`, and the start of Slang's and clang's own words for including.
const MARKS: [&str; 5] = ["??=", "??/", "%:", "__include", "__has_include"];

pub fn confined(source: &Source) -> Result<String, Refusal> {
    let (words, pasting) = match source {
        Source::Glsl(_) => (GLSL_WORDS, None),
        Source::Hlsl(_) => (HLSL_WORDS, None),
        // Slang's `import` is no directive, so a macro could paste it together.
        _ => (SLANG_WORDS, Some("##")),
    };
    let code = without_comments(&joined(source.text().unwrap_or_default()));
    let mut confined = String::with_capacity(code.len());
    for (line, number) in code.lines().zip(1..) {
        let word = line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').find(|word| words.contains(word));
        let mark = MARKS.into_iter().chain(pasting).find(|mark| line.contains(mark));
        if let Some(found) = word.or(mark).or(line.trim_end().ends_with('\\').then_some("\\")) {
            let text = format!("`{found}` could name a file, and an edit is one text. Paste in what it needs");
            return Err(not_compiled(vec![Diagnostic { line: Some(number), is_error: true, text }]));
        }
        confined.extend([if sets_line(line) { "" } else { line }, "\n"]);
    }
    Ok(confined)
}

/// Whether it is `#line` or a line marker. Either would move the lines in messages, and can name a file.
pub fn sets_line(line: &str) -> bool {
    let start = line.find(|it: char| it.is_ascii_alphanumeric() || it == '_').unwrap_or(line.len());
    let (before, rest) = line.split_at(start);
    before.contains('#') && (rest.starts_with("line") || rest.starts_with(|it: char| it.is_ascii_digit()))
}

/// Joins continued lines. Empty ones follow, so that later lines keep their numbers.
fn joined(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut newlines_owed = 0;
    for line in text.lines() {
        let start = line.trim_end().strip_suffix('\\');
        joined.extend(start.unwrap_or(line).chars().map(|it| if it.is_control() && it != '\t' { ' ' } else { it }));
        newlines_owed += 1;
        if start.is_none() {
            joined.extend(iter::repeat_n('\n', std::mem::take(&mut newlines_owed)));
        }
    }
    joined
}

fn without_comments(mut rest: &str) -> String {
    let mut code = String::with_capacity(rest.len());
    while let Some(slash) = rest.find('/') {
        code.push_str(&rest[..slash]);
        rest = &rest[slash..];
        let length = match rest.as_bytes().get(1) {
            Some(b'/') => rest.find('\n').unwrap_or(rest.len()),
            Some(b'*') => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            _ => 1,
        };
        code.push(if length == 1 { '/' } else { ' ' });
        code.extend(rest[..length].matches('\n'));
        rest = &rest[length..];
    }
    code + rest
}
