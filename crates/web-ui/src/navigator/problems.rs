//! The marks of calls that the API complained of, or that replay leaves out. Only [`Later`](crate::later::Later) reaches it.

use std::ops::Range;

use rdc_protocol::{Command, LeftOut, Reply};
use rdc_session::queries::events::Problems;

use crate::{prelude::*, sidecar::unexpected};

/// The worker reads so many events' messages at a time, and answers the list in between.
const STEP_EVENTS: u32 = 8192;
/// Replay runs the whole frame only once the user has paused, so that pictures go first.
const PAUSE_MS: i32 = 500;
/// How many problems of one kind a mark spells out.
const SPELT_OUT: usize = 5;
const SPELT_CHARACTERS: usize = 400;

#[derive(Clone)]
struct Problem {
    eid: Eid,
    text: Rc<str>,
}

/// Each list is in the order of events.
#[derive(Clone, Copy)]
struct Known {
    errors: Signal<Vec<Problem>>,
    warnings: Signal<Vec<Problem>>,
    left_out: Signal<Vec<Problem>>,
}

/// A mark for each kind of problem among `events`, with the text on hover. They appear as they are found.
pub fn marks(session: Session, events: Range<Eid>) -> View {
    let known = session.shared(|| Known::gather(session));
    View::from_dynamic(move || {
        let kinds = [
            (known.errors, "problem error bad", "✖", "API error"),
            (known.warnings, "problem warning warn", "▲", "API warning"),
            (known.left_out, "problem left-out warn", "⊘", "Left out of replay"),
        ];
        let marks = kinds.into_iter().filter_map(|(problems, class, sign, kind)| {
            let text = problems.with(|problems| describe(kind, problems, &events))?;
            Some(View::from(txt(class, sign).attr("role", "img").attr("aria-label", kind).title(text)))
        });
        marks.collect::<Vec<_>>()
    })
}

/// `None` if none of `problems` is among `events`.
fn describe(kind: &str, problems: &[Problem], events: &Range<Eid>) -> Option<String> {
    let place = |eid| problems.partition_point(|problem| problem.eid < eid);
    let own = problems.get(place(events.start)..place(events.end)).filter(|own| !own.is_empty())?;
    let line = |Problem { eid, text }: &Problem| {
        let start: String = text.chars().take(SPELT_CHARACTERS).collect();
        format!("{kind} at event {eid}: {}", text::printable(start.trim_end()))
    };
    let more = own.get(SPELT_OUT..).filter(|rest| !rest.is_empty());
    let more = more.map(|rest| format!("And {} more", text::count(rest.len() as u64)));
    Some(own.iter().take(SPELT_OUT).map(line).chain(more).collect::<Vec<_>>().join("\n"))
}

impl Known {
    fn gather(session: Session) -> Self {
        let [errors, warnings, left_out] = [(); 3].map(|()| create_signal(Vec::new()));
        let known = Self { errors, warnings, left_out };
        create_effect(on(session.extent, move || {
            spawn_local_scoped(async move {
                known.read_messages(session).await.unwrap_or_else(|cause| session.app.report(cause));
            });
        }));
        known.follow_replay(session);
        known
    }

    async fn read_messages(self, session: Session) -> Result<()> {
        self.errors.take();
        self.warnings.take();
        for start in (1..=session.extent.get().last_eid).step_by(STEP_EVENTS as usize) {
            let found = session.ask(Problems { events: start..start + STEP_EVENTS }).await?;
            for (list, is_error) in [(self.errors, true), (self.warnings, false)] {
                let own = found.iter().filter(|problem| problem.is_error == is_error);
                let own: Vec<_> = own.map(|it| Problem { eid: it.eid, text: it.text.as_str().into() }).collect();
                if !own.is_empty() {
                    list.update(|list| list.extend(own));
                }
            }
        }
        Ok(())
    }

    /// Asks each replay once. A move of the user's withdraws the request, until the next pause.
    fn follow_replay(self, session: Session) {
        let has_answered = create_signal(false);
        create_effect(on((session.replay.status, session.replay.revision), move || has_answered.set(false)));
        create_effect(on((*has_answered, session.place), move || {
            let is_ready = session.replay.is_ready();
            if has_answered.get() || !is_ready {
                return;
            }
            spawn_local_scoped(async move {
                sleep(PAUSE_MS).await;
                let outcome = ask_left_out(session).await;
                has_answered.set_silent(true);
                match outcome {
                    Ok(problems) => self.left_out.set(problems),
                    Err(Failure(cause)) => {
                        // A lost sidecar ends this task meanwhile, and the top bar says so.
                        sleep(PAUSE_MS).await;
                        session.app.report(format!("The calls that replay leaves out are not marked: {cause}").into());
                    }
                }
            });
        }));
    }
}

async fn ask_left_out(session: Session) -> Result<Vec<Problem>> {
    let reasons = match session.replay.ask_when_idle(Command::LeftOut).await? {
        (Reply::LeftOut(reasons), _) => reasons,
        (other, _) => return Err(unexpected(&other)),
    };
    let mut problems = Vec::new();
    for LeftOut { reason, events } in reasons {
        let text: Rc<str> = reason.into();
        problems.extend(events.into_iter().map(|eid| Problem { eid, text: text.clone() }));
    }
    problems.sort_by_key(|problem| problem.eid);
    Ok(problems)
}
