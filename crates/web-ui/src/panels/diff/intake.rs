//! Asking for the second capture, and what becomes of the file that is given.

use super::{
    Offer, compare_with, offered,
    pair::{Pair, Question},
    partner::Partner,
};
use crate::{
    app::{file_button, member_chooser},
    prelude::*,
};

/// For a capture that is not being compared.
pub fn invitation(session: Session) -> View {
    let partner = Partner::of(session);
    let words = match &partner {
        Some(Partner { file_name, member: Some(member), .. }) => {
            format!("This capture was compared with {member}. Drop {file_name} here again, to go on.")
        }
        Some(Partner { file_name, .. }) => format!("Drop {file_name} here again, to go on comparing with it."),
        None => "Drop a second capture here, to see what differs from this one.".into(),
    };
    let served = move || served_button(session, &partner.as_ref()?.file_name);
    let actions = el("actions").children((choose_button(session), served, archive_button(session, session)));
    el("empty invitation").children((tags::p().children(words), actions)).into()
}

pub fn choose_button(session: Session) -> View {
    file_button("Compare with…", move |file| compare_with(session, file)).into()
}

/// Offers the other captures of the archive that `member` came from, if it came from one.
pub fn archive_button(session: Session, member: Session) -> Option<View> {
    let file = member.member.map(|_| member.file.get_clone_untracked())?;
    let title = format!("Compare with another capture in {}", file.name());
    Some(button("From the archive…", move || compare_with(session, file.clone())).title(title).into())
}

/// The sidecar's own file need not be dropped again. It is tracked.
fn served_button(session: Session, name: &str) -> Option<View> {
    let sidecar = session.app.sidecar;
    let served = sidecar.served.get_clone().filter(|served| served.name == name)?;
    let fetch = move || {
        let served = served.clone();
        session.attempt(async move {
            compare_with(session, sidecar.fetch_served(&served).await?);
            Ok(())
        });
    };
    Some(button(format!("Compare with {name}"), fetch).into())
}

/// The progress of the file that was offered, its failure, or the question that it raises.
pub fn view(pair: Pair) -> View {
    let opening = move || {
        let name = offered(pair.desk).get_clone()?.name();
        let withdraw = move || pair.withdraw_offer();
        Some(match pair.opening.failure() {
            Some(cause) => el("message").children((failure(&cause), dismiss_button(withdraw))).into(),
            None => pair.opening.progress_line(format!("Comparing with {name}…"), withdraw),
        })
    };
    (opening, move || pair.question.get_clone().map(|it| question(pair, &it))).into()
}

fn question(pair: Pair, question: &Question) -> View {
    let answer = move |offer| offered(pair.desk).set(Some(offer));
    let cancel = button("Cancel", move || pair.withdraw_offer());
    let parts = match question {
        Question::WhichMember { offer, members } => {
            let own = offer.clone();
            let choose = move |member| answer(Offer { member: Some(member), ..own.clone() });
            View::from((member_chooser(&offer.file.name(), members, choose), cancel))
        }
        Question::Damaged { offer, cause } => {
            let cause = Failure(format!("{} is damaged, so it has not replaced B: {cause}", offer.name()));
            let offer = Offer { accepts_damage: true, ..offer.clone() };
            let go_on = button("Compare what is readable", move || answer(offer.clone()));
            (failure(&cause), el("actions").children((go_on, cancel))).into()
        }
    };
    el("question").children(parts).into()
}
