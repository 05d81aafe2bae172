//! What compilers print, as diagnostics.

use rdc_protocol::edits::Diagnostic;
use rdc_shader::ir;

use super::tools::{Job, Tool};

const MOST_DIAGNOSTICS: usize = 100;
const MOST_CHARACTERS: usize = 500;
/// glslang's counts and conclusions, and slangc's.
const SUMMARIES: [&str; 4] =
    ["compilation terminated", "compilation errors", "SPIR-V is not generated", "compilation ceased"];

/// Why rdscope's own front end refused some GLSL, on the line that the user sees.
pub fn diagnostic(error: &ir::Error) -> Diagnostic {
    let (line, fault) = error.split_line();
    Diagnostic { line, is_error: true, text: fault.to_string() }
}

/// A failure always has an error, if only the start of what the tool printed.
pub fn parse(job: &Job, messages: &str, is_success: bool) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for line in messages.lines().filter(|line| !SUMMARIES.iter().any(|summary| line.contains(summary))) {
        // Newer versions of slangc give the place on a line of its own.
        if let Some((place, last)) = line.trim_start().strip_prefix("--> ").zip(diagnostics.last_mut()) {
            last.line = last.line.or(take_place(place, job.input_name).0);
        } else if diagnostics.len() < MOST_DIAGNOSTICS {
            diagnostics.extend(parse_line(job, line));
        }
    }
    if !is_success && !diagnostics.iter().any(|diagnostic| diagnostic.is_error) {
        let text = format!("{} failed. {}", job.tool.name(), shortened(messages));
        diagnostics.push(Diagnostic { line: None, is_error: true, text });
    }
    diagnostics
}

/// glslang and SPIRV-Tools put the severity before the place, and dxc and slangc after it.
fn parse_line(job: &Job, text: &str) -> Option<Diagnostic> {
    let (before, text) = take_place(text, job.input_name);
    let (severity, text) = text.split_once(':')?;
    let severity = severity.to_ascii_lowercase();
    let is_error = severity.starts_with("error") || severity.starts_with("fatal error");
    if !is_error && !severity.starts_with("warning") {
        return None;
    }
    let (after, text) = match job.tool {
        Tool::SpirvAs => take_number(text.trim_start()),
        _ => take_place(text.trim_start(), job.input_name),
    };
    Some(Diagnostic { line: before.or(after), is_error, text: shortened(text) })
}

/// Takes `shader.hlsl:3:10: ` or `shader.slang(3): `.
fn take_place<'a>(text: &'a str, file: &str) -> (Option<u32>, &'a str) {
    let rest = text.strip_prefix(file).and_then(|rest| rest.strip_prefix([':', '(']));
    rest.map_or((None, text), take_number)
}

/// Takes a line's number, and any column after it.
fn take_number(text: &str) -> (Option<u32>, &str) {
    let digits = text.split(|it: char| !it.is_ascii_digit()).next().unwrap_or_default();
    let rest = text.trim_start_matches(|it: char| it.is_ascii_digit() || ":,) ".contains(it));
    (digits.parse().ok().filter(|&line| line > 0), rest)
}

fn shortened(text: &str) -> String {
    text.trim().chars().take(MOST_CHARACTERS).map(|it| if it.is_control() { ' ' } else { it }).collect()
}
