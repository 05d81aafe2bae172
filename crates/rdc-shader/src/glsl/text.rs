//! What replay reads and changes in a shader's text, without parsing it.

use std::borrow::Cow;

const EXTERNAL_SAMPLER: &str = "samplerExternalOES";

/// Joins the strings of `glShaderSource`, each as far as a C program would read it.
pub fn join_sources(sources: &[String]) -> String {
    sources.iter().filter_map(|source| source.split('\0').next()).collect()
}

/// Whether a shader could read `gl_DrawID`. An included string is taken to.
pub fn may_read_draw_id(source: &str) -> bool {
    source.contains("gl_DrawID") || source.contains("#include")
}

/// Makes a shader sample its external images as plain 2D textures. Line numbers stay as they are.
pub fn without_external_samplers(source: &str) -> Cow<'_, str> {
    if !source.contains(EXTERNAL_SAMPLER) {
        return Cow::Borrowed(source);
    }
    let is_directive = |line: &str| line.contains("#extension") && line.contains("GL_OES_EGL_image_external");
    let lines = source.split_inclusive('\n').map(|line| if is_directive(line) { "\n" } else { line });
    Cow::Owned(lines.collect::<String>().replace(EXTERNAL_SAMPLER, "sampler2D"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_source_ends_at_its_nul() {
        assert_eq!(join_sources(&["void \0junk".into(), "main".into()]), "void main");
    }

    #[test]
    fn external_samplers_become_plain_on_the_same_line() {
        let source = "#extension GL_OES_EGL_image_external : require\nuniform samplerExternalOES camera;\n";
        assert_eq!(without_external_samplers(source), "\nuniform sampler2D camera;\n");
    }
}
