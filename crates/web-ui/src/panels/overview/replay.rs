//! How replay stands: its device, and each way in which it differs from the captured frame.

use rdc_core::Api;
use rdc_protocol::{Device, Note, NoteKind};

use super::rows;
use crate::{
    prelude::*,
    sidecar::{STARTS_IN_TAB, Status},
};

pub fn view(session: Session) -> View {
    let replay = session.replay;
    let status = move || match replay.status.get_clone() {
        Status::Ready(device) => untrack(|| device_facts(session, device)),
        Status::Preparing(step) => el("inline").children((progress_bar(*replay.progress), step)).into(),
        Status::Failed(cause) => {
            (failure(&cause), el("inline").children(button("Try again", move || replay.run_in_tab(true)))).into()
        }
        _ => tags::p().class("muted").children(replay.absence().unwrap_or_default()).into(),
    };
    let cause = create_selector(move || replay.obstacle.get_clone());
    let obstacle = move || {
        let cause = failure(&cause.get_clone()?);
        let retry = button("Try the sidecar again", move || replay.device.set(None));
        Some(View::from((cause, el("inline").children((retry, untrack(|| other_devices(session)))))))
    };
    let has_no_sidecar = create_selector(move || replay.is_in_tab() || replay.status.get_clone() == Status::Stopped);
    let starts = move || {
        let starts = || checkbox("Start the cpu device in this tab for every capture", remembered(STARTS_IN_TAB, true));
        View::from(has_no_sidecar.get().then(|| View::from(tags::p().children(untrack(starts)))))
    };
    let note = move |note: &Note| {
        let class = match note.kind {
            NoteKind::Timing => "effect muted",
            NoteKind::Pixels => "effect warn",
            NoteKind::Suspect => "effect bad",
        };
        let event = note.eid.map(|eid| event_link(session, eid, format!("Event {eid}")));
        vec![txt(class, note.kind.label()).into(), note.text.clone().into(), event.into()]
    };
    let is_gl = session.extent.get_untracked().api == Api::Gl;
    let may_guess = create_selector(move || is_gl && replay.absence().is_none() && !replay.is_on_cpu());
    let guess = move || {
        View::from(may_guess.get().then(|| checkbox("Guess the window's earlier pixels", replay.guesses_window)))
    };
    section("Replay", (obstacle, status, starts, guess, move || rows(&[], replay.notes.get_clone().iter().map(note))))
}

/// The devices that could replay the capture. It is empty until they are known, and if there is no choice.
fn alternatives(devices: Loaded<Vec<Device>>) -> Vec<Device> {
    devices.get().as_deref().filter(|devices| devices.len() > 1).cloned().unwrap_or_default()
}

fn devices(session: Session) -> Loaded<Vec<Device>> {
    load(move || session.replay.devices(session.extent.get_untracked().api))
}

fn other_devices(session: Session) -> View {
    let devices = devices(session);
    let offer = move |Device { name, index, .. }| {
        View::from(button(format!("Try on {name}"), move || session.replay.device.set(Some(index.to_string()))))
    };
    View::from_dynamic(move || alternatives(devices).into_iter().map(offer).collect::<Vec<_>>())
}

fn device_facts(session: Session, device: Device) -> View {
    if session.replay.is_in_tab() {
        let about = " It needs no GPU, and gives no times. With the sidecar, frames replay on this machine's drivers.";
        return facts([("Device", (format!("{}, in this tab.", device.name), txt("muted", about)).into())]);
    }
    let devices = devices(session);
    let is_cpu = device.is_cpu();
    let Device { index, name, driver, api_version, is_software, .. } = device;
    let chooser = move || {
        let others = alternatives(devices);
        if others.is_empty() {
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
    let caveat = match is_cpu {
        true => " It needs no GPU, and gives no times.",
        false => " It runs on the CPU, so its timings say little about a GPU.",
    };
    let software = is_software.then(|| View::from(txt("muted", caveat)));
    let unlisted = move || {
        let Failure(cause) = devices.outcome.get_clone()?.err()?;
        Some(View::from(txt("muted", format!(" Other devices cannot be listed: {cause}"))))
    };
    facts([("Device", (chooser, unlisted).into()), ("Driver", (format!("{api_version}, {driver}."), software).into())])
}
