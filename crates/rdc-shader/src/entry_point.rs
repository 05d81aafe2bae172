//! A shader's entry points, and where its source defines them.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};

use crate::{Ink, Language, SourceFile, Stage, d3d, highlight, limits, names, spirv};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EntryPoint {
    pub name: String,
    /// Only SPIR-V's can differ from the shader's own, so the others have none.
    pub stage: Option<Stage>,
    /// `None` if the shader has no source, or a macro writes the definition.
    pub source: Option<SourceLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SourceLine {
    /// Its place among the shader's [`sources`](crate::sources).
    pub file: usize,
    /// From 0.
    pub line: u32,
}

/// `sources` and `skipped_lines` are the code's own. A shader that does not name its entry point has `main`.
pub fn entry_points(
    language: Language,
    code: &[u8],
    sources: &[SourceFile],
    skipped_lines: &[Range<u32>],
) -> Vec<EntryPoint> {
    let mut functions = BTreeMap::new();
    for (file, source) in sources.iter().enumerate() {
        for (name, line) in definitions(&source.text, skipped_lines) {
            functions.entry(name).or_insert(SourceLine { file, line });
        }
    }
    // glslang can give a `main` any name in the binary.
    let named = |name: String, stage| {
        let source = functions.get(&name).or(functions.get("main")).copied();
        EntryPoint { name, stage, source }
    };
    match language {
        Language::Spirv => {
            let declared = spirv::entry_points(code).take(limits::ENTRY_POINTS);
            declared.map(|it| named(names::from_bytes(it.name()), it.stage())).collect()
        }
        Language::Dxbc | Language::Dxil => vec![named(d3d::entry_point(code).unwrap_or_else(|| "main".into()), None)],
        _ => vec![named("main".into(), None)],
    }
}

/// The line of each function's first definition in GLSL or HLSL, by its name.
pub(crate) fn definitions(text: &str, skipped_lines: &[Range<u32>]) -> BTreeMap<String, u32> {
    let code = code_alone(text, skipped_lines);
    let mut found = BTreeMap::new();
    let mut line = 0;
    let line_ends = |text: &str| text.matches('\n').count() as u32;
    for statement in code.split_inclusive([';', '{', '}']) {
        if let Some(name) = defined_name(statement) {
            found.entry(statement[name.clone()].into()).or_insert(line + line_ends(&statement[..name.start]));
        }
        line += line_ends(statement);
    }
    found
}

/// The place of `name` in `[attributes] type name(parameters) : SEMANTIC {`.
fn defined_name(statement: &str) -> Option<Range<usize>> {
    let head = statement.strip_suffix('{')?;
    let mut depth = 0_u32;
    let opening = head[..=head.rfind(')')?].rfind(|character| {
        match character {
            ')' => depth += 1,
            '(' => depth -= 1,
            _ => {}
        }
        depth == 0
    })?;
    let to_name = head[..opening].trim_end();
    let before_name = to_name.trim_end_matches(|character: char| character.is_ascii_alphanumeric() || character == '_');
    Some(before_name.len()..to_name.len())
}

/// The same lines, without comments, strings, directives and those that the preprocessor leaves out.
fn code_alone(text: &str, skipped_lines: &[Range<u32>]) -> String {
    let mut code = String::with_capacity(text.len());
    let mut skipped = skipped_lines.iter().peekable();
    let mut is_in_comment = false;
    for (number, line) in (0..).zip(text.lines()) {
        while skipped.next_if(|lines| lines.end <= number).is_some() {}
        let is_code = !line.trim_start().starts_with('#') && !skipped.peek().is_some_and(|it| it.contains(&number));
        // Highlighting is slow, and most lines have no need of it.
        if is_in_comment || line.contains(['/', '"']) {
            let pieces = highlight(line, &mut is_in_comment).into_iter();
            let kept = pieces.filter(|(ink, _)| is_code && !matches!(ink, Ink::Comment | Ink::String));
            code.extend(kept.map(|(_, piece)| piece));
        } else if is_code {
            code.push_str(line);
        }
        code.push('\n');
    }
    code
}
