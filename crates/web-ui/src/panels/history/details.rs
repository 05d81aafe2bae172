//! All that is known of the selected touch, with exact numbers.

use rdc_protocol::explain::Touch;

use super::{Listed, moves, rows, values};
use crate::prelude::*;

const DISAGREEMENT: &str = "The GPU left another value than the cpu device works out, by more than rounding. That is \
                            undefined behaviour in the program, or a bug in the driver or in rdscope. The picture has \
                            the GPU's.";

pub fn view(session: Session, listed: &Listed, touch: &Touch) -> View {
    let heading = (txt("badge", format!("EID {}", touch.eid)), el("grow").children(listed.names.event(touch.eid)));
    let buttons = moves::fragment_buttons(session, listed.history.spot, touch);
    let all = [
        ("Touch", Some(origin(listed, touch).into())),
        ("Rejected", touch.rejection.as_ref().map(|rejection| printable(&rejection.to_string()).into())),
        ("Source", touch.source.map(|source| listed.names.link(session, source))),
        ("Before", Some(values::exact(&touch.before))),
        ("Shader output", touch.output.as_ref().map(values::exact)),
        ("After", Some(values::exact(&touch.after))),
        ("GPU after", touch.gpu_after.as_ref().map(values::exact)),
    ];
    let known = facts(all.into_iter().filter_map(|(name, value)| Some((name, value?))));
    let disagreement = touch.gpu_after.is_some().then(|| notice(DISAGREEMENT));
    let note = touch.note.as_deref().map(|note| notice(values::sentence(note)));
    (el("actions").children((heading, buttons)), known, disagreement, note).into()
}

/// `fragment, primitive 3, instance 0, front face`
fn origin(listed: &Listed, touch: &Touch) -> String {
    let parts = [
        Some(touch.kind.label().to_owned()),
        touch.primitive.map(|primitive| format!("primitive {primitive}")),
        touch.instance.map(|instance| format!("instance {instance}")),
        touch.is_front.map(|is_front| if is_front { "front face" } else { "back face" }.into()),
        (!touch.samples.is_empty()).then(|| format!("samples: {}", rows::samples(listed, touch))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
