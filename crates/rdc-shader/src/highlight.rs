//! Splits shader text into coloured pieces, one line at a time. It serves GLSL, HLSL and the disassemblies alike.

use crate::Numeric;

const KEYWORDS: &str = "attribute break buffer case cbuffer centroid const continue continuing default discard do else \
    endif endloop false flat for highp if in inout invariant layout loop lowp mediump noperspective out precision \
    readonly register ret return row_major shared smooth static struct switch true uniform varying void while writeonly";
/// What comes before the dimensions in a type such as `sampler2D` or `TextureCube`.
const TEXTURE_PREFIXES: [&str; 8] =
    ["sampler", "isampler", "usampler", "image", "iimage", "uimage", "Texture", "RWTexture"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ink {
    Plain,
    Comment,
    Directive,
    Keyword,
    Type,
    Number,
    String,
}

/// The pieces of `line`, which together are all of it. `is_in_comment` carries a block comment from line to line.
pub fn highlight<'a>(line: &'a str, is_in_comment: &mut bool) -> Vec<(Ink, &'a str)> {
    let mut pieces: Vec<(Ink, &str)> = Vec::new();
    let mut position = 0;
    while let Some(token) = next_token(&line[position..], position == 0, is_in_comment) {
        // Neighbours of one colour make one piece.
        let merged = pieces.pop_if(|(ink, _)| *ink == token.ink);
        let start = position - merged.map_or(0, |(_, text)| text.len());
        position += token.length;
        pieces.push((token.ink, &line[start..position]));
    }
    pieces
}

struct Token {
    ink: Ink,
    length: usize,
}

fn next_token(rest: &str, is_line_start: bool, is_in_comment: &mut bool) -> Option<Token> {
    let first = rest.chars().next()?;
    if *is_in_comment || rest.starts_with("/*") {
        let opener = if *is_in_comment { "" } else { "/*" };
        let length = length_through(rest, opener, "*/");
        *is_in_comment = length.is_none();
        return Some(Token { ink: Ink::Comment, length: length.unwrap_or(rest.len()) });
    }
    // SPIR-V's disassembly begins its comments with a semicolon.
    if rest.starts_with("//") || is_line_start && rest.starts_with("; ") {
        return Some(Token { ink: Ink::Comment, length: rest.len() });
    }
    Some(match first {
        '"' => Token { ink: Ink::String, length: length_through(rest, "\"", "\"").unwrap_or(rest.len()) },
        '#' => Token { ink: Ink::Directive, length: word_length(rest, is_in_name) },
        '%' => Token { ink: Ink::Plain, length: word_length(rest, is_in_name) },
        '0'..='9' => Token { ink: Ink::Number, length: word_length(rest, is_in_number) },
        _ if is_in_name(first) => {
            let length = word_length(rest, is_in_name);
            Token { ink: ink_of(&rest[..length]), length }
        }
        _ => Token { ink: Ink::Plain, length: first.len_utf8() },
    })
}

/// The length of `text`, which begins with `opener`, up to the end of the next `closer`.
fn length_through(text: &str, opener: &str, closer: &str) -> Option<usize> {
    let inside = text[opener.len()..].find(closer)?;
    Some(opener.len() + inside + closer.len())
}

/// The length of the first character of `text`, which is ASCII, with the run of characters that continue it.
fn word_length(text: &str, continues: fn(char) -> bool) -> usize {
    text.len() - text[1..].trim_start_matches(continues).len()
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_in_number(character: char) -> bool {
    is_in_name(character) || character == '.'
}

fn ink_of(word: &str) -> Ink {
    let is_spirv_opcode = matches!(word.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..]);
    let is_dxbc_declaration = word.starts_with("dcl_");
    if is_spirv_opcode || is_dxbc_declaration || KEYWORDS.split(' ').any(|keyword| keyword == word) {
        Ink::Keyword
    } else if Numeric::named(word).is_some() || is_texture_type(word) {
        Ink::Type
    } else {
        Ink::Plain
    }
}

fn is_texture_type(word: &str) -> bool {
    let mut dimensions = TEXTURE_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
    dimensions.any(|dimensions| dimensions.starts_with(['1', '2', '3', 'C', 'B']))
}

#[cfg(test)]
mod tests {
    use super::{Ink::*, *};

    #[test]
    fn a_comment_goes_on_to_the_next_line() {
        let mut is_in_comment = false;
        let first = [(Keyword, "in"), (Plain, " "), (Type, "vec2"), (Plain, " größe2; "), (Comment, "/*/ if")];
        assert_eq!(highlight("in vec2 größe2; /*/ if", &mut is_in_comment), first);
        assert_eq!(highlight("1 */1.5f", &mut is_in_comment), [(Comment, "1 */"), (Number, "1.5f")]);
        assert!(!is_in_comment);
    }
}
