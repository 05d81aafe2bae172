//! The lines under every tab: what replay found, where that came from, and what it is still doing.

use rdc_protocol::LeftOut;

use super::{
    crossing::LETTERS,
    links::Links,
    pair::Findings,
    replays::{Replays, Setup},
};
use crate::{prelude::*, sidecar::Status};

pub fn view(session: Session, replays: Replays, findings: &Findings) -> View {
    let (links, sides) = (Links::new(session, findings), findings.basis.sides);
    let verdict = move || {
        let replayed = replays.replayed.get_clone()?;
        let events = replayed.pictures.divergence.map(|divergence| links.events(divergence.place));
        let verdict = tags::p().class("verdict").children((replayed.pictures.verdict(), " ", events));
        let caveat = |(letter, left_out): (&str, &Vec<LeftOut>)| {
            Some(notice(format!("{letter}'s picture {}.", printable(&LeftOut::caveat(left_out)?))))
        };
        let caveats: Vec<_> = LETTERS.into_iter().zip(&replayed.left_out).filter_map(caveat).collect();
        Some(View::from((verdict, origin(replays, &replayed.setup, "Replayed"), caveats)))
    };
    let obstacle = move || replays.measured.with(Option::is_none).then(|| obstacle(sides));
    let steps = (replays.replaying.view("Replaying"), replays.measuring.view("Measuring"));
    tags::footer().class("outcome").children((verdict, obstacle, steps)).into()
}

/// Where a result came from. `done` is its verb.
pub fn origin(replays: Replays, setup: &Setup, done: &'static str) -> View {
    let setup = setup.clone();
    let text = move || {
        let when = if replays.setup.with(|now| now.as_ref() == Some(&setup)) { "" } else { " earlier," };
        format!("{done}{when} on {}.", setup.device_names())
    };
    tags::p().class("origin muted").children(text).into()
}

/// Why there are not two replays, unless there are. It is tracked.
fn obstacle(sides: [Session; 2]) -> View {
    let reasons = sides.map(|session| session.replay.absence());
    if let Some((side, reason)) = reasons.iter().enumerate().find_map(|(side, it)| Some((side, it.as_ref()?))) {
        let whose = if reasons[0] == reasons[1] { String::new() } else { format!("{}: ", LETTERS[side]) };
        return tags::p().class("obstacle muted").children(format!("{whose}{reason}")).into();
    }
    let preparing = |(letter, session): (&str, Session)| {
        let Status::Preparing(step) = session.replay.status.get_clone() else { return None };
        let parts = (txt("muted", format!("{letter}: {step}…")), progress_bar(*session.replay.progress));
        Some(View::from(el("step").attr("aria-busy", "true").children(parts)))
    };
    LETTERS.into_iter().zip(sides).find_map(preparing).into()
}
