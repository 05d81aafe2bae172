//! What each stage lets through of the selected draw.

use rdc_protocol::{
    Command, Reply,
    explain::{self, Culprit, Funnel, FunnelRow},
    problems::{Evidence, Link},
};
use rdc_session::queries::{call::Describe, events::Subject};

use super::evidence;
use crate::{prelude::*, sidecar::unexpected};

pub fn view(session: Session) -> View {
    let funnel = load(move || {
        session.replay.track();
        let eid = session.eid.get();
        let call = session.ask(Describe { subject: Subject::Event(eid) });
        async move {
            if !call.await?.is_draw {
                return Ok(None);
            }
            match untrack(|| session.replay.ask_when_idle(Command::Explain(explain::Command::Funnel { eid }))).await? {
                (Reply::Explained(explain::Reply::Funnel(funnel)), _) => Ok(Some(funnel)),
                (other, _) => Err(unexpected(&other)),
            }
        }
    });
    funnel.view(move |funnel| match &*funnel {
        Some(funnel) => el("scroll funnel")
            .children(section(format!("Funnel of draw {}", funnel.eid), body(session, funnel)))
            .into(),
        None => empty("Select a draw, to see what each stage of the pipeline lets through of it."),
    })
}

fn body(session: Session, funnel: &Funnel) -> View {
    let row = |FunnelRow { step, label, count, out_of }| -> View {
        let share = out_of.map_or(0.0, |all| 100.0 * count as f64 / all.max(1) as f64);
        let bar = tags::td().class("share").css(move || format!("--bar: {share}%"));
        let cells = (tags::th().children(label), tags::td().class("number").children(text::count(count)), bar);
        let ends_here = funnel.loss.as_ref().is_some_and(|loss| loss.step == step);
        let class = match (out_of, count) {
            (None, _) => "left",
            (_, 0) => "lost muted",
            _ => "lost",
        };
        tags::tr().class(class).flag("data-ends", move || ends_here).children(cells).into()
    };
    let table = tags::table().children(tags::tbody().children(funnel.rows().into_iter().map(row).collect::<Vec<_>>()));
    let calls = funnel.loss.iter().flat_map(|loss| &loss.calls);
    let calls = calls
        .map(|&Culprit { ref label, chunk, eid }| Evidence { label: label.clone(), link: Link::Call { chunk, eid } });
    let pixel = funnel.non_finite.iter().map(|found| {
        let [x, y] = found.spot.pixel;
        Evidence { label: format!("{} at pixel {x}, {y}", found.value), link: Link::Pixel(found.spot) }
    });
    let links: Vec<_> = calls.chain(pixel).map(|it| evidence::link_to(session, funnel.eid, &it)).collect();
    let caveat = funnel.caveat.as_ref().map(|caveat| notice(format!("The counts may be wrong: {}", printable(caveat))));
    let verdict = tags::p().class("verdict").children(printable(&funnel.verdict()));
    el("stages").children((table, tags::div().children((verdict, el("evidence").children(links), caveat)))).into()
}
