//! What replay adds to the time of a frame.

use rdc_protocol::NoteKind;

use crate::{commands::Player, driver::Need};

const ROBUST_FEATURES: [&str; 2] = ["robustBufferAccess", "robustBufferAccess2"];

/// Tells the user, who is about to get times.
pub fn note(player: &Player) {
    let journal = player.objects.journal();
    let features = &player.gpu().features;
    let added: Vec<_> =
        ROBUST_FEATURES.into_iter().filter(|&feature| features.added_for(Need::Feature(feature)).is_some()).collect();
    if !added.is_empty() {
        let text = format!("replay enables {}, whose checks can slow shaders", added.join(" and "));
        journal.note(NoteKind::Timing, None, text);
    }
    let bytes = player.script.mapped_bytes();
    if bytes > 0 {
        let text = format!(
            "the frame's time includes replay's own copies of {}, which the program wrote through mappings. A render \
             pass's or a draw's time does not",
            rdc_views::text::bytes(bytes)
        );
        journal.note(NoteKind::Timing, None, text);
    }
}
