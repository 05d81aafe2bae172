//! A pixel's contents, as swatches and numbers.

use rdc_protocol::{
    Aspect,
    explain::{Contents, Number},
};

use crate::prelude::*;

/// The significant digits of a number in a row.
const DIGITS: usize = 3;

/// What a picture of `aspect` shows, in short.
pub fn brief(contents: &Contents, aspect: Aspect) -> View {
    let words = match (aspect, &contents.colour) {
        (Aspect::Stencil, _) => contents.stencil.map(|stencil| stencil.to_string()).unwrap_or_default(),
        (Aspect::Colour, Some(colour)) => Vec::from_iter(colour.iter().map(|it| format!("{it:.DIGITS$}"))).join(" "),
        _ => contents.depth.map(|depth| depth.to_string()).unwrap_or_default(),
    };
    let swatch = (aspect == Aspect::Colour).then(|| swatch(contents));
    (swatch, numbers(contents, words).title(contents.to_string())).into()
}

/// Every number, exactly.
pub fn exact(contents: &Contents) -> View {
    let colour = Contents { colour: contents.colour.clone(), ..Contents::default() };
    let rest = Contents { colour: None, ..contents.clone() };
    let colour = colour.colour.is_some().then(|| View::from((swatch(&colour), numbers(&colour, format!("{colour} ")))));
    (colour, txt("mono tests", rest.to_string())).into()
}

fn numbers(contents: &Contents, words: String) -> tags::HtmlSpan {
    let is_finite = contents.colour.iter().flatten().all(|number| number.is_finite());
    txt(if is_finite { "mono" } else { "mono bad" }, words)
}

/// It is opaque, as a target's picture is. One channel is grey.
pub fn swatch(contents: &Contents) -> View {
    let Some(colour) = &contents.colour else { return View::new() };
    let level = |channel: usize| match colour.get(if colour.len() == 1 { 0 } else { channel }) {
        Some(Number::Float(share)) => (share * 255.0).round() as u8,
        Some(integer) => integer.to_f64() as u8,
        None => 0,
    };
    colour_swatch([level(0), level(1), level(2), u8::MAX])
}

/// `0.5 → 0.25`, or the one value if it stays.
pub fn change<T: PartialEq + std::fmt::Display>(before: Option<T>, after: Option<T>) -> View {
    match before.zip(after) {
        Some((before, after)) if before != after => txt("mono", format!("{before:.6} → {after:.6}")).into(),
        Some((same, _)) => txt("mono muted", format!("{same:.6}")).into(),
        None => View::new(),
    }
}

/// A device's note, as a sentence.
pub fn sentence(note: &str) -> String {
    let mut letters = note.trim_end_matches('.').chars();
    printable(&String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.'])))
}
