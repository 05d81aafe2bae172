//! Splits shader text into coloured pieces, one line at a time. It serves GLSL, HLSL and the disassemblies alike.

use super::Numeric;

const KEYWORDS: &str = "attribute break buffer case cbuffer centroid const continue continuing default discard do else \
    endif endloop false flat for highp if in inout invariant layout loop lowp mediump noperspective out precision \
    readonly register ret return row_major shared smooth static struct switch true uniform varying void while writeonly";
const TYPE_PREFIXES: [&str; 8] =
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
    let (mut pieces, mut at) = (Vec::<(Ink, &str)>::new(), 0);
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        let past = |skipped: usize, end: &str| rest[skipped..].find(end).map(|found| skipped + found + end.len());
        let word = |is_part: &dyn Fn(char) -> bool| rest[1..].find(|c| !is_part(c)).map(|found| found + 1);
        let (ink, length) = match first {
            _ if *is_in_comment || rest.starts_with("/*") => {
                let end = past(if *is_in_comment { 0 } else { 2 }, "*/");
                *is_in_comment = end.is_none();
                (Ink::Comment, end)
            }
            // SPIR-V's disassembly begins its comments with a semicolon.
            _ if rest.starts_with("//") || at == 0 && rest.starts_with("; ") => (Ink::Comment, None),
            '"' => (Ink::String, past(1, "\"")),
            '#' => (Ink::Directive, word(&is_word)),
            '%' => (Ink::Plain, word(&is_word)),
            '0'..='9' => (Ink::Number, word(&|c| is_word(c) || c == '.')),
            _ if is_word(first) => (ink_of(&rest[..word(&is_word).unwrap_or(rest.len())]), word(&is_word)),
            _ => (Ink::Plain, Some(first.len_utf8())),
        };
        let before = pieces.pop_if(|(last, _)| *last == ink).map_or(0, |(_, text)| text.len());
        let end = at + length.unwrap_or(rest.len());
        pieces.push((ink, &line[at - before..end]));
        at = end;
    }
    pieces
}

fn ink_of(word: &str) -> Ink {
    let is_opaque =
        |prefix| word.strip_prefix(prefix).is_some_and(|shape| shape.starts_with(['1', '2', '3', 'C', 'B']));
    match word.as_bytes() {
        [b'O', b'p', b'A'..=b'Z', ..] | [b'd', b'c', b'l', b'_', ..] => Ink::Keyword,
        _ if KEYWORDS.split(' ').any(|keyword| keyword == word) => Ink::Keyword,
        _ if Numeric::named(word).is_some() || TYPE_PREFIXES.into_iter().any(is_opaque) => Ink::Type,
        _ => Ink::Plain,
    }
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
