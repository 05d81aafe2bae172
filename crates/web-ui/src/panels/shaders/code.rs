//! A shader's text: its source, its pseudocode or its disassembly, highlighted and searchable.

use std::ops::Range;

use rdc_session::queries::shaders::Code;
use rdc_views::shader::{Ink, Language, highlight};
use web_sys::KeyboardEvent;

use crate::{
    jobs::{self, shaders::Disassemble},
    prelude::*,
};

/// The rest of a longer line is left out.
const LINE_BYTES: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Source,
    Pseudocode,
    Disassembly,
}

/// These outlive the shader on show.
#[derive(Clone, Copy)]
struct Wishes {
    form: Signal<Form>,
    search: Signal<String>,
}

pub fn view(session: Session, code: Rc<Code>) -> View {
    let wishes = session.shared(|| Wishes { form: create_signal(Form::Source), search: create_signal(String::new()) });
    let mut forms: Vec<_> = code.sources.iter().take(1).map(|_| (Form::Source, "Source".to_owned())).collect();
    forms.extend((code.language == Language::Spirv).then(|| (Form::Pseudocode, "Decompiled".into())));
    forms.extend((code.language != Language::Glsl).then(|| (Form::Disassembly, "Disassembly".into())));
    let form = create_signal(forms.iter().find(|(form, _)| *form == wishes.form.get()).unwrap_or(&forms[0]).0);
    // What a shader falls back to is not the user's wish.
    let mut is_first = true;
    create_effect(move || match (form.get(), std::mem::take(&mut is_first)) {
        (_, true) => {}
        (chosen, false) => wishes.form.set(chosen),
    });

    let file_name = |name: &str| name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let files: Vec<_> = code.sources.iter().map(|file| file_name(&file.name)).enumerate().collect();
    let (file, has_files, code) = (create_signal(0), files.len() > 1, create_signal(code));
    let text = load(move || {
        let (code, form, file) = (code.get_clone(), form.get(), file.get());
        async move {
            match form {
                Form::Source => Ok(code.sources[file].text.clone()),
                _ => jobs::run(Disassemble { code: code.bytes.clone(), as_pseudocode: form == Form::Pseudocode }).await,
            }
        }
    });
    let lines = create_memo(move || Rc::new(Lines::new(text.get().unwrap_or_default())));
    let list = List::new(move || lines.with(|lines| lines.starts.len() as u32));
    let copy = move || spawn_local_scoped(async move { _ = copy_text(&text.get().unwrap_or_default()).await });
    let toolbar = el("toolbar").children((
        tabs(forms, form),
        has_files.then(|| choice("File", files, file)),
        search(list, lines, wishes.search),
        button("Copy", copy),
        button("Save", move || code.with(|code| download(&code.file_name, &code.bytes)))
            .title("Save the shader as a file"),
    ));
    let row = move |number: u32| {
        let is_skipped = code.with(|code| {
            let next = code.skipped_lines.partition_point(|lines| lines.end <= number);
            code.skipped_lines.get(next).is_some_and(|lines| lines.contains(&number))
        });
        let pieces = lines.with(|lines| wishes.search.with(|search| lines.pieces(number, search)));
        let line = tags::span().class(if is_skipped { "line skipped" } else { "line" }).children(pieces);
        (txt("gutter", (number + 1).to_string()), line)
    };
    let problem = move || text.outcome.get_clone()?.err().map(|cause| failure(&cause));
    (toolbar, problem, text.marking(el("code stack mono").children(list.view("Shader code", row)))).into()
}

/// A box, and how many lines hold its text. Enter goes to the next, and with Shift to the one before.
fn search(list: List, lines: ReadSignal<Rc<Lines>>, wanted: Signal<String>) -> View {
    let found = create_memo(move || lines.with(|lines| wanted.with(|wanted| lines.find(wanted))));
    let go = move |line: Option<u32>| line.into_iter().for_each(|line| list.pick(line, false));
    create_effect(on(found, move || go(found.with(|found| found.first().copied()))));
    let step = move |event: KeyboardEvent| {
        let (found, at) = (found.get_clone(), list.cursor.get());
        match (event.key() == "Enter", event.shift_key()) {
            (true, false) => go(found.iter().find(|&&line| Some(line) > at).or(found.first()).copied()),
            (true, true) => go(found.iter().rfind(|&&line| Some(line) < at).or(found.last()).copied()),
            _ => {}
        }
    };
    let count = move || {
        found.with(|found| match list.cursor.get().and_then(|at| found.binary_search(&at).ok()) {
            _ if wanted.with(String::is_empty) => String::new(),
            Some(at) => format!("{} of {}", at + 1, found.len()),
            None => format!("{} found", found.len()),
        })
    };
    let input = search_box("Find in the shader", wanted).class("grow").on(on::keydown, step);
    (input, tags::span().class("found muted").children(count)).into()
}

struct Lines {
    text: Rc<String>,
    /// Where each line is, and whether it begins inside a comment.
    starts: Vec<(Range<usize>, bool)>,
}

impl Lines {
    fn new(text: Rc<String>) -> Self {
        let (mut starts, mut at, mut is_in_comment) = (Vec::new(), 0, false);
        for line in text.split_inclusive('\n') {
            starts.push((at..at + line.trim_end().len(), is_in_comment));
            if is_in_comment || line.contains("/*") {
                highlight(line, &mut is_in_comment);
            }
            at += line.len();
        }
        Self { text, starts }
    }

    fn find(&self, wanted: &str) -> Vec<u32> {
        let (text, wanted) = (self.text.to_ascii_lowercase(), wanted.to_ascii_lowercase());
        let lines = (0..).zip(&self.starts).filter(|_| !wanted.is_empty());
        lines.filter(|(_, (line, _))| text[line.clone()].contains(&wanted)).map(|(number, _)| number).collect()
    }

    fn pieces(&self, number: u32, wanted: &str) -> Vec<View> {
        let Some((range, mut is_in_comment)) = self.starts.get(number as usize).cloned() else { return Vec::new() };
        let whole = &self.text[range];
        let line = &whole[..whole.floor_char_boundary(LINE_BYTES)];
        let mut is_marked = vec![false; line.len()];
        for (at, found) in line.to_ascii_lowercase().match_indices(&wanted.to_ascii_lowercase()) {
            is_marked[at..at + found.len()].fill(true);
        }
        let (mut views, mut at) = (Vec::new(), 0);
        for (ink, piece) in highlight(line, &mut is_in_comment) {
            for run in is_marked[at..at + piece.len()].chunk_by(bool::eq) {
                let part =
                    txt(class(ink), text::printable(&line[at..at + run.len()].replace('\t', "    ")).to_string());
                views.push(if run[0] { tags::mark().children(part).into() } else { part.into() });
                at += run.len();
            }
        }
        views.extend((line.len() < whole.len()).then(|| txt("muted", " …").into()));
        views
    }
}

fn class(ink: Ink) -> &'static str {
    match ink {
        Ink::Comment => "muted",
        Ink::Directive | Ink::String => "string",
        Ink::Keyword => "keyword",
        Ink::Type => "type",
        Ink::Number => "literal",
        _ => "",
    }
}
