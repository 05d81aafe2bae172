//! The elements of descriptor arrays that events really use. Only running an event tells, so replay is asked about the
//! selected one while a panel shows its uses.

use std::{cell::Cell, collections::BTreeMap};

use rdc_protocol::{
    Command, Reply,
    explain::{self, UsedDescriptor},
};
use rdc_session::queries::{invocations::IndexesArrays, resources::Names};

use crate::{prelude::*, worker::LearnDescriptors};

/// An event that is only passed on the way to another is not run.
const PAUSE_MS: i32 = 150;
/// So many elements are listed.
const LISTED: usize = 256;

type Answer = Result<Rc<[UsedDescriptor]>>;

#[derive(Clone, Copy)]
pub struct Reached {
    session: Session,
    /// The worker has been told those that are no failures.
    answers: Signal<BTreeMap<Eid, Answer>>,
    /// How many views follow it.
    followers: Signal<u32>,
}

impl Reached {
    /// Has the selected event run, if it indexes arrays, for as long as the current scope lives.
    pub fn follow(session: Session) -> Self {
        let reached = session.shared(|| Self::new(session));
        let followers = reached.followers;
        on_mount(move || {
            followers.update(|count| *count += 1);
            on_cleanup(move || {
                if followers.is_alive() {
                    followers.update_silent(|count| *count -= 1);
                }
            });
        });
        reached
    }

    fn new(session: Session) -> Self {
        let reached = Self { session, answers: create_signal(BTreeMap::new()), followers: create_signal(0) };
        // Another device settles the frame again, and the worker then forgets.
        create_effect(on((session.replay.status, session.replay.revision), move || {
            if !reached.answers.with(BTreeMap::is_empty) {
                reached.answers.take();
            }
        }));
        create_effect(move || {
            let eid = session.eid.get();
            session.replay.revision.track();
            let is_known = reached.answers.with_untracked(|answers| answers.contains_key(&eid));
            if reached.followers.get() > 0 && session.replay.is_ready() && !is_known {
                spawn_local_scoped(async move {
                    sleep(PAUSE_MS).await;
                    if let Some(answer) = reached.ask(eid).await.transpose() {
                        reached.answers.update(|answers| answers.insert(eid, answer));
                    }
                });
            }
        });
        reached
    }

    /// `None` if the event indexes no array.
    async fn ask(self, eid: Eid) -> Result<Option<Rc<[UsedDescriptor]>>> {
        let Self { session, .. } = self;
        if !session.worker().ask(IndexesArrays { eid }).await? {
            return Ok(None);
        }
        let last = Rc::new(Cell::new(None));
        let heard = last.clone();
        let question = Command::Explain(explain::Command::Descriptors { eid });
        untrack(|| session.replay.in_background(question, move |reply, _| heard.set(Some(reply)))).await?;
        let Some(Reply::Explained(explain::Reply::Descriptors(used))) = last.take() else {
            return Err("replay did not list the descriptors".into());
        };
        session.worker().establish(LearnDescriptors { eid, used: used.clone() }, |_| ()).await?;
        Ok(Some(used.into()))
    }

    /// Has a query that is being made asked again once more is known.
    pub fn track(self) {
        self.answers.track();
    }

    /// A section that lists what an event used, once that is known.
    pub fn view(self, eid: ReadSignal<Eid>) -> View {
        let answer = create_selector(move || self.answers.with(|answers| answers.get(&eid.get()).cloned()));
        View::from_dynamic(move || {
            let body = match answer.get_clone()? {
                Ok(used) if used.is_empty() => txt("muted", "It reached no element.").into(),
                Ok(used) => untrack(|| self.table(used)),
                Err(Failure(cause)) => notice(format!("Every element counts, as the event could not be run: {cause}")),
            };
            Some(View::from(el("reached").children(section("Descriptors used", body))))
        })
    }

    fn table(self, used: Rc<[UsedDescriptor]>) -> View {
        let session = self.session;
        let ids: Vec<_> = used.iter().take(LISTED).map(|used| used.resource.unwrap_or_default()).collect();
        session.query(move || Names { ids: ids.clone() }).view(move |names| {
            let row = |(used, name): (&UsedDescriptor, &String)| -> View {
                let element = txt("mono", format!("{}[{}]", printable(&used.name), used.element));
                let resource = match used.resource {
                    Some(id) => resource_link(session, id, name.clone()),
                    None => txt("muted", "No resource").into(),
                };
                let written = used.is_written.then(|| View::from(txt("warn", " written")));
                let cells =
                    (tags::th().attr("scope", "row").children(element), tags::td().children((resource, written)));
                tags::tr().children(cells).into()
            };
            let rows: Vec<_> = used.iter().zip(&*names).map(row).collect();
            let more =
                (used.len() > LISTED).then(|| View::from(txt("muted", format!("and {} more", used.len() - LISTED))));
            (tags::table().attr("aria-label", "Descriptors used").children(tags::tbody().children(rows)), more)
        })
    }
}
