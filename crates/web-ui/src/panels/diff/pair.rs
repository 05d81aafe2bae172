//! The two captures of a desk and the changes between them. They are the same from both sides, and outlive the panel.

use rdc_core::Severity;
use rdc_session::queries::overview::Check;
use rdc_views::{archive::Member, diff::Comparison};

use super::{
    Offer,
    choices::Choices,
    compare::{Source, compare},
    crossing::{self, Switch},
    offered,
    partner::Partner,
    replays::Replays,
    step::Step,
};
use crate::{
    app::{Desk, Opened, Opening, open_capture},
    prelude::*,
};

#[derive(Clone, Copy)]
pub struct Pair {
    pub desk: Desk,
    /// They stay until others replace them, and their sessions are always open.
    pub findings: Signal<Option<Rc<Findings>>>,
    pub replays: Replays,
    pub question: Signal<Option<Rc<Question>>>,
    /// Opens and compares the file that was offered. Only then does that take B's place.
    pub opening: Step,
    /// Compares again, after a swap or once replay has numbered the events.
    pub comparing: Step,
    pub last_switch: Signal<Option<Switch>>,
    /// A and B as the user wants them, which `findings` follow.
    wanted: Signal<Option<[Session; 2]>>,
}

pub struct Findings {
    pub basis: Basis,
    pub comparison: Comparison,
}

/// What a comparison depends on.
#[derive(Clone, Copy, PartialEq)]
pub struct Basis {
    /// A and B.
    pub sides: [Session; 2],
    is_settled: [bool; 2],
}

/// What the user must decide before an offer goes on.
pub enum Question {
    WhichMember {
        offer: Offer,
        members: Vec<Member>,
    },
    /// Whether what is left of a damaged capture should replace a finished diff.
    Damaged {
        offer: Offer,
        cause: String,
    },
}

impl Basis {
    /// It is tracked.
    fn of(sides: [Session; 2]) -> Self {
        Self { sides, is_settled: sides.map(|session| session.extent.get().is_settled) }
    }
}

impl Findings {
    /// 0 for A, and 1 for B.
    pub fn side_of(&self, session: Session) -> usize {
        usize::from(self.basis.sides[1] == session)
    }
}

impl Pair {
    pub fn of(desk: Desk) -> Self {
        desk.store.shared(|| {
            let findings = create_signal(None::<Rc<Findings>>);
            let wanted = create_signal(None);
            let basis = create_selector(move || wanted.get().map(Basis::of));
            let current = create_memo(move || findings.get_clone().filter(|found| Some(found.basis) == basis.get()));
            let pair = Self {
                desk,
                findings,
                replays: Replays::new(desk, current),
                question: create_signal(None),
                opening: Step::new(),
                comparing: Step::new(),
                last_switch: create_signal(None),
                wanted,
            };
            let offered = offered(desk);
            pair.opening.follow(move || offered.get_clone().map(|offer| pair.open(offer)));
            pair.comparing.follow(move || {
                basis.get().filter(|_| current.with(Option::is_none)).map(|basis| pair.compare_again(basis))
            });
            pair
        })
    }

    pub fn swap(self) {
        batch(|| {
            self.wanted.set(self.wanted.get_untracked().map(|[a, b]| [b, a]));
            self.comparing.start_again();
        });
    }

    /// Leaves A alone on the desk.
    pub fn close(self) {
        if let Some(a) = self.a() {
            self.replace_other(a, None);
        }
    }

    /// Gives up on the file that was offered.
    pub fn withdraw_offer(self) {
        batch(|| {
            offered(self.desk).set(None);
            self.question.set(None);
        });
    }

    /// The capture that stays when another is offered.
    fn a(self) -> Option<Session> {
        let compared = self.findings.with_untracked(|found| Some(found.as_ref()?.basis.sides[0]));
        compared.or(self.desk.front.get_untracked())
    }

    async fn open(self, offer: Offer) -> Result<()> {
        self.question.set(None);
        let progress = self.opening.progress;
        let Offer { file, member, accepts_damage } = offer.clone();
        let opened = match open_capture(self.desk.app, file, member, progress, create_signal(None)).await? {
            Opening::Opened(opened) => opened,
            Opening::Several(members) => {
                self.ask(Question::WhichMember { offer, members });
                return Ok(());
            }
        };
        if !accepts_damage
            && self.findings.with(Option::is_some)
            && let Some(cause) = damage(&opened).await?
        {
            self.ask(Question::Damaged { offer, cause });
            return Ok(());
        }
        let kept = self.a().ok_or("no capture is open")?;
        // After a reload, the capture that is open can be the B of the diff that the user returns to.
        let is_a = self.findings.with(Option::is_none) && Partner::of(kept).is_some_and(|it| it.was_a(&opened));
        let is_settled = in_order([kept.extent.get().is_settled, false], is_a);
        let [a, b] = in_order([Source::of(kept).await?, Source::of_opened(&opened)], is_a);
        let comparison = compare(a, b, progress).await?;
        self.replace_other(kept, Some(Arrival { opened, is_a, is_settled, comparison }));
        Ok(())
    }

    fn ask(self, question: Question) {
        self.question.set(Some(Rc::new(question)));
        offered(self.desk).set(None);
    }

    /// Closes the capture that is not `kept`, and all that was found from it.
    fn replace_other(self, kept: Session, arrival: Option<Arrival>) {
        crossing::show(kept, |_| ());
        batch(|| {
            if let Some(old) = self.findings.take() {
                old.basis.sides.into_iter().for_each(Partner::forget);
                Choices::of(kept).forget_rows();
            }
            self.wanted.set(None);
            self.last_switch.set(None);
            self.withdraw_offer();
            self.comparing.start_again();
            self.replays.forget();
            let Some(Arrival { opened, is_a, is_settled, comparison }) = arrival else {
                return self.desk.close_other();
            };
            let sides = in_order([kept, self.desk.replace_other(opened)], is_a);
            self.wanted.set(Some(sides));
            self.keep(Findings { basis: Basis { sides, is_settled }, comparison });
        });
    }

    async fn compare_again(self, basis: Basis) -> Result<()> {
        let [a, b] = basis.sides;
        let comparison = compare(Source::of(a).await?, Source::of(b).await?, self.comparing.progress).await?;
        batch(|| {
            if self.a() != Some(a) {
                self.replays.swap();
            }
            self.last_switch.set(None);
            self.keep(Findings { basis, comparison });
        });
        Ok(())
    }

    fn keep(self, findings: Findings) {
        Partner::remember(findings.basis.sides);
        self.findings.set(Some(Rc::new(findings)));
    }
}

/// A capture that has been compared, and is not on the desk yet.
struct Arrival {
    opened: Opened,
    is_a: bool,
    is_settled: [bool; 2],
    comparison: Comparison,
}

/// The first damage that a quick check finds.
async fn damage(opened: &Opened) -> Result<Option<String>> {
    let findings = opened.worker.ask(Check { is_demanded: false }).await?.findings;
    Ok(findings.into_iter().find(|finding| finding.severity == Severity::Damage).map(|finding| finding.message))
}

fn in_order<T>([kept, new]: [T; 2], new_is_a: bool) -> [T; 2] {
    if new_is_a { [new, kept] } else { [kept, new] }
}
