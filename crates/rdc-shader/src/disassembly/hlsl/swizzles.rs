//! Joins assignments to the components of an output, which the IR has one by one.

use super::text::LETTERS;

/// What follows a dot: a name, and the text up to the next dot.
struct Piece<'a> {
    name: &'a str,
    rest: &'a str,
}

fn pieces(line: &str) -> impl Iterator<Item = Piece<'_>> {
    line.split('.').map(|piece| {
        let (name, rest) =
            piece.split_at(piece.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(piece.len()));
        Piece { name, rest }
    })
}

/// Joins lines that differ only in the letters of swizzles: `a.x = b.z;` and `a.y = b.w;` give `a.xy = b.zw;`.
pub fn join(joined: &str, next: &str) -> Option<String> {
    if pieces(joined).count() != pieces(next).count() {
        return None;
    }
    let mut text = String::new();
    // The target's swizzle is the first that differs, and says how many have been joined so far.
    let mut width = None;
    for (old, new) in pieces(joined).zip(pieces(next)) {
        let is_swizzle =
            !text.is_empty() && LETTERS.contains(&new.name) && old.name.chars().all(|it| "xyzw".contains(it));
        let is_subscript = text.matches('[').count() > text.matches(']').count();
        let is_in_order = text.contains(" = ") == width.is_some();
        let name = match old.name {
            _ if old.rest != new.rest => return None,
            name if name == new.name => name.into(),
            letters if is_swizzle && !is_subscript && is_in_order => {
                // A single letter has stood for every component so far.
                let width = *width.get_or_insert(letters.len());
                letters.repeat(width.checked_div(letters.len())?) + new.name
            }
            _ => return None,
        };
        text += &format!("{}{name}{}", if text.is_empty() { "" } else { "." }, old.rest);
    }
    width.filter(|&width| width < LETTERS.len()).map(|_| text)
}
