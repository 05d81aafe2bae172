//! Which constants are colours. No shader says, so it goes by their types and names.

use super::{Constant, Scalar};

/// These count anywhere in a name.
const STEMS: [&str; 5] = ["color", "colour", "albedo", "emissi", "modulate"];
/// These count only as whole words: `lightIntensity` is no tint.
const WORDS: [&str; 8] = ["ambient", "col", "diffuse", "rgb", "rgba", "specular", "srgb", "tint"];
/// A name with one of these describes something about a colour.
const OTHER_WORDS: [&str; 11] =
    ["coord", "dir", "direction", "matrix", "offset", "params", "pos", "position", "size", "transform", "uv"];

/// The red, green, blue and alpha of a constant at `path` that looks like a colour, each from 0 to 1. One that is
/// brighter than that keeps its hue.
pub fn swatch(path: &str, constant: &Constant, values: &[f64]) -> Option<[f64; 4]> {
    let numeric = constant.numeric.filter(|it| it.matrix.is_none() && matches!(it.scalar, Scalar::Float(_)))?;
    as_colour(values).filter(|_| values.len() == usize::from(numeric.columns) && names_colour(path))
}

/// Three or four numbers as a colour, if they can be one.
pub(crate) fn as_colour(values: &[f64]) -> Option<[f64; 4]> {
    let ([red, green, blue], alpha) = values.split_first_chunk()?;
    if alpha.len() > 1 || !values.iter().all(|value| value.is_finite() && *value >= 0.0) {
        return None;
    }
    let scale = red.max(*green).max(*blue).max(1.0);
    Some([red / scale, green / scale, blue / scale, alpha.first().map_or(1.0, |alpha| alpha.min(1.0))])
}

/// An element goes by the name of its array.
pub(crate) fn names_colour(path: &str) -> bool {
    let words = words(path.rsplit('.').next().unwrap_or(path));
    let is_colour = |word: &String| WORDS.contains(&&**word) || STEMS.iter().any(|stem| word.contains(stem));
    words.iter().any(is_colour) && !words.iter().any(|word| OTHER_WORDS.contains(&&**word))
}

/// `u_baseColor2` has `u`, `base` and `color`.
fn words(name: &str) -> Vec<String> {
    let runs = name.as_bytes().split(|byte| !byte.is_ascii_alphabetic());
    let words =
        runs.flat_map(|run| run.chunk_by(|first, next| first.is_ascii_uppercase() || next.is_ascii_lowercase()));
    words.map(|word| String::from_utf8_lossy(word).to_lowercase()).collect()
}
