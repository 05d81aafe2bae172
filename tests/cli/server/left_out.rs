//! Replay lists every event that it does not run, where its notes name only the first of each cause.

use rdc_protocol::{Command, LeftOut, Reply};

use super::client::Sidecar;
use crate::edited::Edited;

fn left_out(sidecar: &Sidecar, capture: Edited) -> Vec<LeftOut> {
    let mut client = sidecar.connect();
    client.open_file(&capture.save());
    client.ask(Command::Settle);
    match client.ask(Command::LeftOut) {
        Reply::LeftOut(reasons) => reasons,
        other => panic!("{other:?}"),
    }
}

fn events_for(reasons: &[LeftOut], words: &str) -> Vec<u32> {
    reasons.iter().find(|it| it.reason.contains(words)).unwrap_or_else(|| panic!("{reasons:?}")).events.clone()
}

#[test]
fn every_event_that_does_not_run_is_listed_under_its_settled_id() {
    let sidecar = Sidecar::start(&[]);
    assert_eq!(left_out(&sidecar, Edited::new("gl-quads")), []);
    assert_eq!(left_out(&sidecar, Edited::new("vk-quads")), []);

    let repeated = Edited::new("gl-quads").set("glDrawArrays", 0, "count", 1 << 30).repeat("glDrawArrays", 2);
    assert_eq!(events_for(&left_out(&sidecar, repeated), "attribute 0"), [13, 14, 15]);
    let unlinked = Edited::new("gl-quads").replace(b"texture(", b"textura(");
    assert_eq!(events_for(&left_out(&sidecar, unlinked), "cannot link"), [21]);

    let lost_pass = left_out(&sidecar, Edited::new("vk-quads").set("vkCmdBeginRenderPass", 0, "width", 65));
    assert_eq!(events_for(&lost_pass, "does not fit"), [11]);
    let inside = events_for(&lost_pass, "depends on");
    assert!([18, 26, 33].iter().all(|draw| inside.contains(draw)), "{inside:?}");

    // The present is event 90 until three draws before it are counted.
    let unknown = Edited::new("vk-indirect").renumber("vkQueuePresentKHR", 1999);
    assert_eq!(events_for(&left_out(&sidecar, unknown), "does not know"), [93]);
}
