//! Which of a shader's texts is on show: a source file, its pseudocode or its disassembly. And saving it.

use rdc_disassembly::{Listing, Notation};
use rdc_session::queries::shaders::{Code, Key, ReadCode, RunningEntry};
use rdc_views::shader::{EntryPoint, Language, TextKind};

use super::{choice::segment, lines::Lines, reader};
use crate::{
    jobs::{self, shaders::ListCode},
    prelude::*,
    saving::{self, FileName},
};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Source,
    Decompiled,
    Disassembly,
}

/// A source file that the user has chosen. Any other shader opens at the file with its entry point.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct ChosenFile {
    shader: Key,
    index: usize,
}

/// One text of one shader.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    File(usize),
    Binary(Notation),
}

pub struct Text {
    /// It tells this text from all others of the capture.
    pub id: String,
    pub lines: Lines,
    pub entry_line: Option<u32>,
    origin: Origin,
}

#[derive(Clone, Copy)]
struct Shader {
    session: Session,
    key: Key,
    code: ReadSignal<Rc<Code>>,
    entry_point: ReadSignal<Option<EntryPoint>>,
    /// The form that the user last chose, which this shader may lack.
    wished_form: Signal<Form>,
    chosen_file: Signal<Option<ChosenFile>>,
    shows_names: Signal<bool>,
}

pub fn view(session: Session, key: Key, eid: ReadSignal<Eid>) -> View {
    let running = session.query(move || RunningEntry { key, eid: eid.get() });
    session.query(move || ReadCode { key }).view(move |code| {
        let code = *create_signal(code);
        let shader = Shader {
            session,
            key,
            code,
            entry_point: create_selector(move || {
                entry_point(&code.get_clone(), key, &running.get().unwrap_or_default())
            }),
            wished_form: session.setting("shaders.form", Form::Source),
            chosen_file: session.setting("shaders.file", None),
            shows_names: session.setting("shaders.names", true),
        };
        shader.view()
    })
}

/// The one that the event runs, or else the first of the shader's stage.
fn entry_point(code: &Code, key: Key, running: &Option<String>) -> Option<EntryPoint> {
    code.entry_points.iter().min_by_key(|it| (it.stage != key.stage, Some(&it.name) != running.as_ref())).cloned()
}

impl Shader {
    fn view(self) -> View {
        let form = create_selector(move || self.form());
        let origin = create_selector(move || self.origin(form.get()));
        let text = load(move || self.text(origin.get(), self.entry_point.get_clone()));
        let tab = |it: Form| segment(it.title(), move || form.get() == it, move || self.wished_form.set(it));
        let option = move || match (form.get(), self.code.get_clone().language) {
            (Form::Source, _) => untrack(|| self.files()),
            (Form::Disassembly, Language::Dxbc) => Some(checkbox("Names", self.shows_names)),
            _ => None,
        };
        let session = self.session;
        let copy = move || {
            text.get().into_iter().for_each(|it| session.attempt(async move { copy_text(&it.lines.text).await }));
        };
        let toolbar = el("toolbar").children((
            el("segments").attr("role", "tablist").children(self.forms().into_iter().map(tab).collect::<Vec<_>>()),
            option,
            el("grow"),
            button("Copy", copy).disabled(move || text.get().is_none()),
            self.save_buttons(text),
        ));
        let skipped_lines: Rc<[_]> = self.code.with(|code| code.skipped_lines[..].into());
        (toolbar, text.view(move |text| reader::view(session, text, skipped_lines.clone()))).into()
    }

    /// There is always one, as all but GLSL have a disassembly.
    fn forms(self) -> Vec<Form> {
        let code = self.code.get_clone();
        let mut forms = Vec::from_iter((!code.sources.is_empty()).then_some(Form::Source));
        let is_decompiled = matches!(code.language, Language::Spirv | Language::Dxbc | Language::Dxil);
        forms.extend(is_decompiled.then_some(Form::Decompiled));
        forms.extend((code.language != Language::Glsl).then_some(Form::Disassembly));
        forms
    }

    fn form(self) -> Form {
        let (forms, wished) = (self.forms(), self.wished_form.get());
        if forms.contains(&wished) { wished } else { forms[0] }
    }

    fn file(self) -> usize {
        let count = self.code.with(|code| code.sources.len());
        let chosen = self.chosen_file.get().filter(|it| it.shader == self.key && it.index < count);
        let of_entry = self.entry_point.get_clone().and_then(|entry| entry.source);
        chosen.map(|it| it.index).or(of_entry.map(|source| source.file)).unwrap_or(0)
    }

    fn origin(self, form: Form) -> Origin {
        match form {
            Form::Source => Origin::File(self.file()),
            Form::Decompiled => Origin::Binary(Notation::Pseudocode),
            Form::Disassembly if self.shows_names.get() => Origin::Binary(Notation::Named),
            Form::Disassembly => Origin::Binary(Notation::Registers),
        }
    }

    /// `None` unless there are several.
    fn files(self) -> Option<View> {
        let code = self.code.get_clone();
        let names = code.sources.iter().map(|file| printable(base_name(&file.name)));
        let choose = move |index| self.chosen_file.set(Some(ChosenFile { shader: self.key, index }));
        (code.sources.len() > 1).then(|| choice_of("File", names.enumerate().collect(), move || self.file(), choose))
    }

    fn text(self, origin: Origin, entry_point: Option<EntryPoint>) -> impl Future<Output = Result<Text>> {
        let (code, id) = (self.code.get_clone(), self.text_id(origin, entry_point.as_ref()));
        async move {
            let Listing { text, entry_line } = match origin {
                Origin::File(file) => {
                    let entry = entry_point.and_then(|it| it.source).filter(|source| source.file == file);
                    Listing { text: code.sources[file].text.clone(), entry_line: entry.map(|source| source.line) }
                }
                Origin::Binary(notation) => {
                    jobs::run(ListCode { code: code.bytes.clone(), notation, entry_point }).await?
                }
            };
            Ok(Text { id, lines: Lines::new(text), entry_line, origin })
        }
    }

    fn save_buttons(self, text: Loaded<Text>) -> View {
        let language = self.code.with(|code| code.language);
        let save_text = move || text.get().into_iter().for_each(|text| self.save_text(&text));
        let save_binary = move || {
            let extension = language.extension(self.key.stage);
            saving::save(self.session, self.file_name(), extension, &self.code.get_clone().bytes);
        };
        let text_button = button("Save", save_text).title("Save the text that is on show");
        let binary_button = (language != Language::Glsl).then(|| View::from(button("Save binary", save_binary)));
        (text_button.disabled(move || text.get().is_none()), binary_button).into()
    }

    fn save_text(self, text: &Text) {
        let code = self.code.get_clone();
        let kind = match text.origin {
            Origin::File(index) => TextKind::Source { index, path: &code.sources[index].name },
            Origin::Binary(Notation::Pseudocode) => TextKind::Decompiled,
            Origin::Binary(Notation::Named) => TextKind::Named,
            Origin::Binary(_) => TextKind::Disassembly,
        };
        let name = kind.name(self.file_name(), code.language);
        let extension = kind.extension(code.language, self.key.stage);
        saving::save(self.session, name, extension, text.lines.text.as_bytes());
    }

    fn file_name(self) -> FileName {
        let name = self.code.with(|code| FileName::new().resource(self.key.resource, &code.name));
        let version = self.key.chunk.map(|chunk| format!("chunk{chunk}"));
        name.part(self.key.stage.map_or("", |stage| stage.name())).part(&version.unwrap_or_default())
    }

    /// Names leave the lines of DXBC where they are, so both disassemblies have one ID.
    fn text_id(self, origin: Origin, entry_point: Option<&EntryPoint>) -> String {
        let Key { resource, stage, chunk } = self.key;
        let text = match origin {
            Origin::File(file) => file.to_string(),
            Origin::Binary(Notation::Pseudocode) => "decompiled".into(),
            Origin::Binary(_) => "disassembly".into(),
        };
        let (stage, entry) = (stage.map_or("", |stage| stage.name()), entry_point.map_or("", |entry| &entry.name));
        format!("{resource}.{}.{stage}.{entry}.{text}", chunk.unwrap_or(0))
    }
}

impl Form {
    fn title(self) -> &'static str {
        match self {
            Self::Source => "Source",
            Self::Decompiled => "Decompiled",
            Self::Disassembly => "Disassembly",
        }
    }
}

pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
