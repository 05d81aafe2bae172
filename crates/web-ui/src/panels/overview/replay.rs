//! How replay stands: its device, and each way in which it differs from the captured frame.

use rdc_protocol::{Command, Device, Note, NoteKind, Reply};

use super::rows;
use crate::{prelude::*, sidecar::Status};

pub fn view(session: Session) -> View {
    let replay = session.replay;
    let status = move || match replay.status.get_clone() {
        Status::Ready(device) => untrack(|| device_facts(session, device)),
        Status::Preparing(step) => el("inline").children((progress_bar(*replay.progress), step)).into(),
        Status::Failed(cause) => {
            let retry = button("Try again", move || replay.device.set(None));
            (failure(&cause), el("inline").children(retry)).into()
        }
        _ => tags::p().class("muted").children(replay.absence().unwrap_or_default()).into(),
    };
    let note = move |note: &Note| {
        let (class, effect) = match note.kind {
            NoteKind::Timing => ("muted", "timing"),
            NoteKind::Pixels => ("warn", "pixels"),
            NoteKind::Suspect => ("bad", "suspect"),
        };
        let event = note.eid.map(|eid| event_link(session, eid, format!("Event {eid}")));
        vec![txt(class, effect).into(), note.text.clone().into(), event.into()]
    };
    section("Replay", (status, move || rows(&[], replay.notes.get_clone().iter().map(note))))
}

fn device_facts(session: Session, device: Device) -> View {
    let devices = load(move || session.replay.ask(Command::Devices));
    let Device { backend, index, name, driver, api_version, is_software, .. } = device;
    let chooser = move || {
        let others: Vec<_> = match devices.get().as_deref() {
            Some((Reply::Devices { devices, .. }, _)) => {
                devices.iter().filter(|other| other.backend == backend).cloned().collect()
            }
            _ => Vec::new(),
        };
        if others.len() < 2 {
            return name.clone().into();
        }
        let chosen = create_signal(index);
        create_effect(move || {
            let chosen = chosen.get();
            if chosen != index {
                // Later, because it ends this view.
                on_mount(move || session.replay.device.set(Some(chosen.to_string())));
            }
        });
        choice("Device", others.into_iter().map(|other| (other.index, other.name)).collect(), chosen)
    };
    let software =
        is_software.then(|| View::from(txt("muted", " It runs on the CPU, so its timings say little about a GPU.")));
    facts([("Device", chooser.into()), ("Driver", (format!("{api_version}, {driver}."), software).into())])
}
