//! A shader in the user's own editor. The sidecar writes its file and watches it, whichever panel is on show.

use rdc_protocol::{
    Command, Reply,
    edits::{self, Source},
};

use super::Shader;
use crate::{panels::edits::Edits, prelude::*, sidecar::Link};

#[derive(Clone, Copy)]
struct Watch {
    /// With the text that the file begins with.
    wanted: Signal<Option<(Shader, Source)>>,
    path: Signal<Option<String>>,
}

impl Watch {
    fn of(session: Session) -> Self {
        session.shared(|| {
            let watch = Self { wanted: create_signal(None), path: create_signal(None) };
            create_effect(move || {
                watch.path.set(None);
                let Some((shader, source)) = watch.wanted.get_clone() else { return };
                spawn_local_scoped(async move {
                    if let Err(Failure(cause)) = watch.follow(session, shader, source).await {
                        session.app.report(format!("the shader's file is not watched: {cause}").into());
                    }
                    watch.wanted.set(None);
                });
            });
            watch
        })
    }

    /// It is tracked.
    fn is_of(self, shader: Shader) -> bool {
        self.wanted.with(|wanted| wanted.as_ref().is_some_and(|(own, _)| *own == shader))
    }

    /// The request never ends, so it goes over the page's own link, where it does not make replay look busy.
    async fn follow(self, session: Session, shader: Shader, source: Source) -> Result<()> {
        let Link::Up(connection) = session.app.sidecar.link.get_clone_untracked() else {
            return Err("no sidecar is connected".into());
        };
        let command = edits::Command::Watch { shader: shader.id, stage: shader.stage, source };
        let mut replies = connection.send(Command::Edits(command), &[]);
        while let Some(reply) = replies.next().await {
            match reply?.0 {
                Reply::Edits(edits::Reply::Watching { path }) => self.path.set(Some(path)),
                Reply::Edits(edits::Reply::Saved(source)) => shader.put(Edits::of(session), source),
                _ => (),
            }
        }
        Ok(())
    }
}

pub fn button(session: Session, shader: Shader, source: impl Fn() -> Option<Source> + 'static) -> View {
    let watch = Watch::of(session);
    let has_sidecar = move || matches!(session.app.sidecar.link.get_clone(), Link::Up(_));
    let toggle = move || watch.wanted.set(source().filter(|_| !watch.is_of(shader)).map(|source| (shader, source)));
    crate::widgets::button("Edit in my editor", toggle)
        .title(move || if has_sidecar() { "Put it in a file, and apply each save" } else { "This needs the sidecar" })
        .flag("aria-pressed", move || watch.is_of(shader))
        .disabled(move || !has_sidecar())
        .into()
}

/// The file's path, while it is watched.
pub fn view(session: Session, shader: Shader) -> View {
    let watch = Watch::of(session);
    View::from_dynamic(move || {
        let path = watch.path.get_clone().filter(|_| watch.is_of(shader))?;
        let words = tags::span().class("grow").children(("Each save applies: ", txt("mono path", path.clone())));
        let copy = move || {
            let path = path.clone();
            session.attempt(async move { copy_text(&path).await });
        };
        Some(View::from(el("toolbar watched").children((words, crate::widgets::button("Copy the path", copy)))))
    })
}
