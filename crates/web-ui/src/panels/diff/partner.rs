//! Which file a capture was compared with. The tab keeps that across a reload, apart from the address, which is passed on.

use web_sys::Storage;

use crate::{app::Opened, prelude::*};

thread_local! {
    /// Tells this load of the page from earlier ones.
    static LOAD: f64 = js_sys::Date::now();
}

#[derive(Serialize, Deserialize)]
pub struct Partner {
    pub file_name: String,
    /// Its name in the file, if that is an archive of several.
    pub member: Option<String>,
    fingerprint: String,
    is_a: bool,
    load: f64,
}

impl Partner {
    /// The other capture of a diff that a reload has ended.
    pub fn of(session: Session) -> Option<Self> {
        let partner: Self = serde_json::from_str(&storage()?.get_item(&key(session)).ok()??).ok()?;
        LOAD.with(|&load| load != partner.load).then_some(partner)
    }

    pub fn was_a(&self, opened: &Opened) -> bool {
        self.is_a && self.fingerprint == opened.fingerprint
    }

    /// A browser that keeps nothing only fails to name the file.
    pub fn remember([a, b]: [Session; 2]) {
        for (session, other) in [(b, a), (a, b)] {
            let partner = Self {
                file_name: other.file.get_clone_untracked().name(),
                member: other.member.map(|_| other.name.get_clone_untracked()),
                fingerprint: other.fingerprint.get_clone_untracked(),
                is_a: other == a,
                load: LOAD.with(|&load| load),
            };
            let text = serde_json::to_string(&partner).expect("it is plain data");
            storage().inspect(|storage| _ = storage.set_item(&key(session), &text));
        }
    }

    pub fn forget(session: Session) {
        storage().inspect(|storage| _ = storage.remove_item(&key(session)));
    }
}

fn storage() -> Option<Storage> {
    window().session_storage().ok()?
}

fn key(session: Session) -> String {
    format!("rdscope.diff.{}", session.fingerprint.get_clone_untracked())
}
