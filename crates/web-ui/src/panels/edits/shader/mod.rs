//! Edits a shader's source: in the page, or in the user's own editor.

mod text_box;
mod watch;

use rdc_core::state::Stage;
use rdc_protocol::{
    Command, Reply,
    edits::{self, Change, Source},
};
use rdc_session::queries::shaders::Key;

use self::text_box::TextBox;
use super::{Edits, entries, list::Entry, timing};
use crate::{prelude::*, sidecar::unexpected};

/// Typing that stops for so long is applied.
const PAUSE_MS: i32 = 400;

#[derive(Clone, Copy, PartialEq)]
struct Shader {
    id: ResourceId,
    stage: Stage,
}

/// Whether the Shaders panel shows the editor.
pub fn is_editing(session: Session) -> Signal<bool> {
    session.setting("shaders.editing", false)
}

/// Opens and closes the editor, and says whether the shader on show is edited.
pub fn edit_button(session: Session, shown: ReadSignal<Option<Key>>) -> View {
    let (edits, is_editing) = (Edits::of(session), is_editing(session));
    let shader = move || shown.get().and_then(Shader::of);
    let badge = move || {
        edits.applier.effect(shader()?.entry(edits)?.id).filter(|_| !is_editing.get())?;
        Some(View::from(txt("badge edit-mark", "edited").title("This is the captured code. Edit shows what runs")))
    };
    let button = button("Edit", move || is_editing.set(!is_editing.get()))
        .title("Change this shader's source, and see the frame with it")
        .flag("aria-pressed", move || is_editing.get());
    (button, badge).into()
}

pub fn editor(session: Session, key: Key) -> View {
    let Some(shader) = Shader::of(key) else {
        return empty("This module can hold several stages. Select an event that runs it, to edit one.");
    };
    let edits = Edits::of(session);
    let entry = create_selector(move || shader.entry(edits));
    let captured = load(move || {
        session.replay.status.track();
        shader.captured(session)
    });
    // The editor stays, with what is being typed, while a replay comes and goes.
    let source = create_signal(None);
    create_effect(move || {
        let edited = entry.get_clone().and_then(|entry| source_of(&entry).cloned());
        let latest = edited.or_else(|| captured.get().map(Rc::unwrap_or_clone));
        if latest.is_some() && source.with_untracked(|source| *source != latest) {
            source.set(latest);
        }
    });
    let has_text = create_selector(move || source.with(|source| Some(source.as_ref()?.text().is_some())));
    View::from_dynamic(move || match has_text.get() {
        Some(true) => untrack(|| shader.editing(edits, *source, entry)),
        Some(false) => empty("A binary stands in for this shader. Remove that edit to change its source."),
        None => untrack(|| {
            let has_none = move || {
                captured.outcome.with(|outcome| matches!(outcome, Some(Err(_))))
                    && session.replay.is_ready()
                    && session.extent.with(|extent| extent.api != rdc_core::Api::Gl)
            };
            let write = move || button("Write it in HLSL", move || source.set(Some(Source::Hlsl(String::new()))));
            (captured.view(|_| View::new()), move || has_none().then(|| View::from(write()))).into()
        }),
    })
}

fn source_of(entry: &Entry) -> Option<&Source> {
    if let Change::Shader { source, .. } = &*entry.change { Some(source) } else { None }
}

impl Shader {
    fn of(key: Key) -> Option<Self> {
        Some(Self { id: key.resource, stage: key.stage? })
    }

    /// It is tracked.
    fn entry(self, edits: Edits) -> Option<Entry> {
        edits.find(|change| {
            matches!(change, Change::Shader { shader, stage, .. }
                if *shader == self.id && stage.is_none_or(|stage| stage == self.stage))
        })
    }

    fn put(self, edits: Edits, source: Source) {
        let id = untrack(|| self.entry(edits)).map(|entry| entry.id);
        edits.put(id, Change::Shader { shader: self.id, stage: Some(self.stage), source });
    }

    async fn captured(self, session: Session) -> Result<Source> {
        let command = Command::Edits(edits::Command::Source { shader: self.id, stage: self.stage });
        match untrack(|| session.replay.ask(command)).await?.0 {
            Reply::Edits(edits::Reply::Source(source)) => Ok(source),
            other => Err(unexpected(&other)),
        }
    }

    fn editing(self, edits: Edits, source: ReadSignal<Option<Source>>, entry: ReadSignal<Option<Entry>>) -> View {
        let session = edits.session;
        let first = source.get_clone().expect("the editor is shown once there is a source");
        let text = create_signal(String::new());
        let saved =
            create_selector(move || source.with(|it| it.as_ref()?.text().map(String::from)).unwrap_or_default());
        create_effect(move || text.set(saved.get_clone()));
        let typed = move || Some(source.get_clone_untracked()?.with_text(text.get_clone_untracked()));
        let apply = move || typed().into_iter().for_each(|source| self.put(edits, source));

        // What was typed last is kept, even if the editor is left at once.
        let draft = Rc::new(std::cell::RefCell::new(None));
        let own_draft = draft.clone();
        let pause = load(move || {
            let is_new = text.get_clone() != saved.get_clone();
            own_draft.replace(typed().filter(|_| is_new));
            async move {
                if is_new {
                    sleep(PAUSE_MS).await;
                    apply();
                }
                Ok(())
            }
        });
        on_cleanup(move || {
            wasm_bindgen_futures::spawn_local(async move {
                if let Some(source) = draft.take().filter(|_| edits.is_paused.is_alive()) {
                    self.put(edits, source);
                }
            });
        });

        let diagnostics = create_selector(move || {
            let Some(entry) = entry.get_clone() else { return Vec::new() };
            let errors = edits.applier.rejection(&entry).map(|rejection| rejection.diagnostics);
            errors.or_else(|| Some(edits.applier.effect(entry.id)?.remarks)).unwrap_or_default()
        });
        let language = language(&first);
        let revert = button("Revert", move || entry.get_clone().into_iter().for_each(|entry| edits.remove(entry.id)));
        let toolbar = el("toolbar").flag("aria-busy", move || pause.is_busy.get()).children((
            txt("muted", language),
            button("Apply", apply).title("Apply it now (Ctrl+Enter or Ctrl+S). A pause in typing does too"),
            revert.title("Go back to the captured shader").disabled(move || entry.with(Option::is_none)),
            el("grow"),
            watch::button(session, self, typed),
        ));
        let outcome = move || entry.get_clone().map(|entry| entries::outcome(edits, &entry));
        let foot = el("editor-foot").children((outcome, timing::verdict(edits)));
        (toolbar, watch::view(session, self), TextBox { text, language, diagnostics }.view(apply), foot).into()
    }
}

fn language(source: &Source) -> &'static str {
    match source {
        Source::Hlsl(_) => "HLSL",
        Source::Slang(_) => "Slang",
        Source::SpirvAssembly(_) => "SPIR-V assembly",
        _ => "GLSL",
    }
}
