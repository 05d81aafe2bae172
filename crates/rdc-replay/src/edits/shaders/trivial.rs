//! A fragment shader that does no work, for timing a draw without its own.

use std::collections::BTreeSet;

use rdc_core::state::Stage;
use rdc_shader::{Language, Numeric};

use super::Original;
use crate::{Result, edits::Code, fault, require};

/// It writes ones to each of the original's colours. It neither discards nor writes depth.
pub fn trivial_fragment(original: &Original) -> Result<Code> {
    require!(original.shader.stage == Stage::Fragment, BadRequest, "it is not a fragment shader");
    let code = original.code()?;
    match code.language {
        // Of a stage's several shaders, only the one with `main` decides what runs.
        Language::Glsl if is_library(original, &code) => Ok(code),
        Language::Glsl => Ok(Code { bytes: for_gl(original, &String::from_utf8_lossy(&code.bytes)).into(), ..code }),
        Language::Spirv => {
            let Outputs { declarations, stores } = Outputs::of(original, true);
            let text = format!("#version 450\n{declarations}void main() {{\n{stores}}}\n");
            let compiled = rdc_compiler::compile_glsl(&text, &original.entry(None));
            let bytes = compiled.map_err(|error| fault!(Unsupported, "its outputs cannot be matched: {error}"))?.spirv;
            Ok(Code { bytes, entry_point: Some("main".into()), ..code })
        }
        _ => Err(fault!(Unsupported, "rdscope writes no {}", code.language.name())),
    }
}

fn is_library(original: &Original, code: &Code) -> bool {
    let is_alone = original.state.shaders.iter().filter(|shader| shader.stage == Stage::Fragment).count() == 1;
    let sources = rdc_shader::sources(code.language, &code.bytes);
    let entries = rdc_shader::entry_points(code.language, &code.bytes, &sources, &original.reflection().skipped_lines);
    !is_alone && entries.iter().all(|entry| entry.source.is_none())
}

/// ES links only shaders of one version, and the extensions can be what allows the outputs.
fn for_gl(original: &Original, captured: &str) -> String {
    let reflection = original.reflection();
    let version = reflection.facts.iter().find(|(title, _)| *title == "Version");
    let version = version.map(|(_, version)| version.replace("GLSL", "#version")).unwrap_or_default();
    let extensions = captured.lines().filter_map(|line| {
        let name = line.trim_start().strip_prefix("#extension")?.split(':').next()?.trim();
        Some(format!("#ifdef {name}\n#extension {name} : enable\n#endif\n"))
    });
    let extensions: String = extensions.collect();
    let Outputs { declarations, mut stores } = Outputs::of(original, false);
    if stores.is_empty() && captured.contains("gl_FragData") {
        let targets = (0..8).map(|target| format!("gl_FragData[{target}]")).filter(|name| captured.contains(name));
        stores = targets.map(|name| format!("    {name} = vec4(1);\n")).collect();
    } else if stores.is_empty() && captured.contains("gl_FragColor") && !is_modern(&version) {
        stores = "    gl_FragColor = vec4(1);\n".into();
    }
    let precision = "#ifdef GL_ES\nprecision mediump float;\n#endif\n";
    format!("{version}\n{extensions}{precision}{declarations}void main() {{\n{stores}}}\n")
}

/// Whether a version has no `gl_FragColor`, which a source can still name in a branch for another.
fn is_modern(version: &str) -> bool {
    let number = version.split(' ').nth(1).and_then(|number| number.parse().ok()).unwrap_or(110);
    (version.ends_with("es") && number >= 300) || (number >= 420 && !version.ends_with("compatibility"))
}

#[derive(Default)]
struct Outputs {
    declarations: String,
    stores: String,
}

impl Outputs {
    /// A GL program binds outputs by their names, and SPIR-V's need not be identifiers.
    fn of(original: &Original, is_renamed: bool) -> Self {
        let mut outputs = Self::default();
        let mut locations = BTreeSet::new();
        let reflection = original.reflection();
        for (index, output) in reflection.outputs.iter().filter(|output| !output.is_built_in).enumerate() {
            let name = if is_renamed { format!("colour{index}") } else { output.name.clone() };
            let (of, lengths) = output.type_name.split_at(output.type_name.find('[').unwrap_or(output.type_name.len()));
            let of = Numeric::named(of).map_or(of.into(), Numeric::glsl_name);
            let layout = match output.location {
                // Two at one location are the sources of dual-source blending.
                Some(location) if !locations.insert(location) => format!("layout(location = {location}, index = 1) "),
                Some(location) => format!("layout(location = {location}) "),
                None => String::new(),
            };
            outputs.declarations += &format!("{layout}out {of} {name}{lengths};\n");
            let length = lengths.trim_matches(['[', ']']).parse().unwrap_or(1).min(32);
            for element in 0..length {
                let element = if lengths.is_empty() { String::new() } else { format!("[{element}]") };
                outputs.stores += &format!("    {name}{element} = {of}(1);\n");
            }
        }
        outputs
    }
}
