//! Joins assignments to the components of a vector, which the IR has one by one.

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

/// Whether `next` reads a component that `joined` writes, which one assignment would read too early.
fn reads_target(joined: &str, next: &str) -> bool {
    let target = joined.split_once(" = ").and_then(|(target, _)| target.rsplit_once('.'));
    let Some(((vector, written), (_, value))) = target.zip(next.split_once(" = ")) else { return false };
    let is_written =
        |rest: &str| rest.chars().take_while(char::is_ascii_alphabetic).any(|letter| written.contains(letter));
    value.split(&format!("{vector}.")).skip(1).any(is_written)
}

/// Joins lines that differ only in the letters of swizzles: `a.x = b.z;` and `a.y = b.w;` give `a.xy = b.zw;`.
pub fn join(joined: &str, next: &str) -> Option<String> {
    if pieces(joined).count() != pieces(next).count() || reads_target(joined, next) {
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

#[cfg(test)]
mod tests {
    use super::join;

    #[test]
    fn a_line_that_reads_what_the_last_wrote_stays_apart() {
        assert_eq!(join("r0.x = r0.x * k;", "r0.y = r0.y * k;").as_deref(), Some("r0.xy = r0.xy * k;"));
        assert_eq!(join("r0.x = r0.y * k;", "r0.y = r0.x * k;"), None);
    }
}
