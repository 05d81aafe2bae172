//! What replay changes in a shader's text before the driver sees it. Line numbers stay as they are.

use rdc_shader::glsl;

use super::Env;

pub fn for_driver(env: &Env, text: &str) -> String {
    // External images were captured as plain textures, so shaders must sample them as such.
    let text = glsl::without_external_samplers(text);
    // A shader that names no version is GLSL ES 1.00 on ES, but GLSL 1.10 on a desktop context.
    let needs_version = env.is_es_capture && !env.gl.is_es && !names_version(&text);
    if needs_version { format!("#version 100\n#line 1\n{text}") } else { text.into_owned() }
}

fn names_version(text: &str) -> bool {
    skip_blanks(text).strip_prefix('#').is_some_and(|directive| skip_blanks(directive).starts_with("version"))
}

/// Skips white space and comments.
fn skip_blanks(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let (comment, end) = match text.split_at_checked(2) {
            Some(("//", comment)) => (comment, "\n"),
            Some(("/*", comment)) => (comment, "*/"),
            _ => return text,
        };
        text = comment.split_once(end).map_or("", |(_, rest)| rest);
    }
}

#[cfg(test)]
mod tests {
    use super::names_version;

    #[test]
    fn only_comments_may_come_before_a_version() {
        assert!(names_version("// One\n /* two\n */ # version 300 es\n"));
        assert!(!names_version("/*\n#version 300 es\n*/\nprecision mediump float;"));
        assert!(!names_version("#ifdef GL_ES\n"));
    }
}
