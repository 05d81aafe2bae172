//! The shader's lines, each with its values.

use std::{collections::BTreeSet, ops::Range};

use rdc_views::debugger::{Line, Row, Turn, fold};
use web_sys::{KeyboardEvent, MouseEvent};

use super::{controls, position::Position, value};
use crate::{
    panels::shaders::{self, Lines},
    prelude::*,
};

/// A line shows so many values. The side pane has them all.
const INLINE_VALUES: usize = 6;

/// Which lines are not folded away.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Unfolded {
    Ran,
    /// Those that made the chosen value, while there is one.
    Origins,
    All,
}

/// One file of the listing.
#[derive(Clone, Copy)]
struct Code {
    position: Position,
    file: u32,
    lines: ReadSignal<Rc<Lines>>,
    rows: ReadSignal<Vec<Row>>,
    /// The first lines of the folds that the user has opened.
    opened: Signal<BTreeSet<u32>>,
    /// The text that is searched for.
    wanted: ReadSignal<String>,
    list: List,
}

pub fn view(position: Position) -> View {
    let session = position.session;
    let file = create_signal(0);
    create_effect(move || file.set(position.line().map_or(0, |line| line.file)));
    let execution = position.execution();
    let names = execution.trace().listing.files.iter().map(|file| printable(shaders::base_name(&file.name)));
    let files = (names.len() > 1).then(|| choice("File", (0..).zip(names).collect(), file));
    let unfolded = session.setting("debugger.lines", Unfolded::Ran);
    let options =
        [(Unfolded::Ran, "Lines that ran"), (Unfolded::Origins, "Origins only"), (Unfolded::All, "All lines")];
    let options = options.map(|(option, name)| (option, name.into())).into();

    let shown_file = create_selector(move || file.get());
    let typed = session.setting("debugger.find", String::new());
    let code = create_memo(on(shown_file, move || Code::new(position, shown_file.get(), unfolded, typed)));
    let search = move || {
        let code = code.get();
        untrack(|| shaders::search(code.list, typed, create_selector(move || code.found_rows())))
    };
    let toolbar = (controls::view(position), files, choice("Lines", options, unfolded), search);
    let list = move || {
        let code = code.get();
        untrack(|| code.view())
    };
    (el("toolbar").children(toolbar), el("code stack mono").children(list)).into()
}

impl Code {
    fn new(position: Position, file: u32, unfolded: Signal<Unfolded>, typed: Signal<String>) -> Self {
        let text = position.execution().trace().listing.files[file as usize].text.clone();
        let lines = *create_signal(Rc::new(Lines::new(text)));
        let opened = create_signal(BTreeSet::new());
        let wanted = create_selector(move || typed.with(|typed| typed.trim().to_owned()));
        let rows = create_selector(move || {
            let (execution, lines) = (position.execution(), lines.get_clone());
            let kept: Vec<_> = match (unfolded.get(), position.origins.get_clone()) {
                (Unfolded::All, _) => return (1..=lines.count()).map(Row::Line).collect(),
                (Unfolded::Origins, Some(origins)) => origins.lines.iter().copied().chain(position.line()).collect(),
                _ => execution.lines().collect(),
            };
            let kept = kept.into_iter().filter(|line| line.file == file).map(|line| line.number);
            let found = wanted.with(|wanted| lines.find(wanted)).into_iter().map(|index| index + 1);
            opened.with(|opened| fold(lines.count(), &kept.chain(found).collect(), opened))
        });
        let list = List::new(move || rows.with(Vec::len) as u32);
        Self { position, file, lines, rows, opened, wanted, list }
    }

    fn view(self) -> View {
        let Self { position, list, .. } = self;
        list.on_pick(move |index, is_click| match self.row(index) {
            Some(Row::Line(number)) => position.move_to_turn(self.line(number), 0),
            Some(Row::Fold(lines)) if is_click => self.open(lines.start),
            _ => {}
        });
        let row = move |index| match self.row(index) {
            Some(Row::Line(number)) => self.source_line(self.line(number)),
            Some(Row::Fold(lines)) => self.folded(lines),
            None => View::new(),
        };
        let toggle = move || self.cursor_line().into_iter().for_each(|line| position.toggle_breakpoint(line));
        let breakpoint_key = button("", toggle).attr("data-key", "F9").bool_attr("hidden", true);
        let rows = list.view("Shader code", row).on(on::keydown, move |event| self.key(&event));
        self.follow_step();
        // Values can leave a line little room, so the one at the cursor is given whole.
        let whole =
            move || self.cursor_line().map(|line| self.lines.get_clone().plain(line.number - 1)).unwrap_or_default();
        (rows, el("whole-line").children(whole), breakpoint_key).into()
    }

    /// Keeps the current line in sight. Opening a fold and searching move the rows too, but the user is then elsewhere.
    fn follow_step(self) {
        let unfolding = move || (self.opened.with(BTreeSet::len), self.wanted.get_clone());
        let mut latest = untrack(unfolding);
        create_effect(move || {
            // A narrow panel stacks its panes only once it has been measured.
            self.list.height.track();
            let row = self.position.line().filter(|line| line.file == self.file).map(|line| self.row_of(line.number));
            if std::mem::replace(&mut latest, unfolding()) == latest {
                self.list.cursor.set(row);
                row.inspect(|&row| self.list.reveal(row));
            }
        });
    }

    fn key(self, event: &KeyboardEvent) {
        match (event.key().as_str(), self.cursor_line()) {
            ("ArrowLeft", Some(line)) => self.position.move_to_turn(line, -1),
            ("ArrowRight", Some(line)) => self.position.move_to_turn(line, 1),
            ("Escape", _) => self.position.forget_value(),
            _ => return,
        }
        event.prevent_default();
    }

    fn line(self, number: u32) -> Line {
        Line { file: self.file, number }
    }

    fn row(self, index: u32) -> Option<Row> {
        self.rows.with(|rows| rows.get(index as usize).cloned())
    }

    fn row_of(self, number: u32) -> u32 {
        self.rows.with(|rows| rows.partition_point(|row| row.lines().end <= number)) as u32
    }

    fn cursor_line(self) -> Option<Line> {
        let Row::Line(number) = self.row(self.list.cursor.get()?)? else { return None };
        Some(self.line(number))
    }

    fn found_rows(self) -> Vec<u32> {
        let found = self.wanted.with(|wanted| self.lines.get_clone().find(wanted));
        found.into_iter().map(|index| self.row_of(index + 1)).collect()
    }

    fn open(self, first_line: u32) {
        self.opened.update(|opened| opened.insert(first_line));
    }

    fn folded(self, lines: Range<u32>) -> View {
        let label = format!("⋯ {} lines", text::count(lines.len() as u64));
        let open = link(label, move || self.open(lines.start)).title(format!(
            "Show lines {} to {}",
            lines.start,
            lines.end - 1
        ));
        el("fold").children((txt("gutter", ""), open)).into()
    }

    fn source_line(self, line: Line) -> View {
        let position = self.position;
        let execution = position.execution();
        let turn = create_selector(move || position.execution().turn(&position.course.get_clone(), line));
        let toggle = move |event: MouseEvent| {
            event.stop_propagation();
            position.toggle_breakpoint(line);
        };
        let gutter =
            txt("gutter", line.number.to_string()).title("Set or clear a breakpoint (F9)").on(on::click, toggle);
        let (lines, index) = (self.lines.get_clone(), line.number - 1);
        let code = tags::span().class("line").title(lines.plain(index));
        let code = code.children(lines.pieces(index, &self.wanted.get_clone()));
        let warnings = execution.trace().warnings.iter().filter(|it| execution.line_of(it.step) == Some(line));
        let warnings: Vec<_> = warnings.map(|warning| printable(&warning.text)).collect();
        let mark = (!warnings.is_empty()).then(|| View::from(txt("warning-mark", "!").title(warnings.join("\n"))));
        let state = move || match turn.get() {
            None => "never",
            Some(Turn { is_aside: true, .. }) => "aside",
            Some(_) => "ran",
        };
        el("source-line")
            .attr("data-line", line.number.to_string())
            .attr("data-state", state)
            .flag("data-current", move || position.line() == Some(line))
            .flag("data-breakpoint", move || position.breakpoints.with(|lines| lines.contains(&line)))
            .flag("data-origin", move || {
                position.origins.with(|it| it.as_ref().is_some_and(|it| it.lines.contains(&line)))
            })
            .children((gutter, code, mark, move || {
                turn.get().map(|turn| View::from((self.stepper(line, turn), self.values(line, turn))))
            }))
            .into()
    }

    /// `None` for a line that ran once.
    fn stepper(self, line: Line, Turn { index, count, is_aside }: Turn) -> Option<View> {
        if count == 1 {
            return None;
        }
        let step = |label: &'static str, name: &'static str, later: isize| {
            let choose = move |event: MouseEvent| {
                event.stop_propagation();
                // The button goes with its turn, and would take the keyboard with it.
                self.list.focus();
                self.position.move_to_turn(line, later);
            };
            let is_there = index.checked_add_signed(later).is_some_and(|turn| turn < count);
            let button = tags::button().r#type("button").attr("tabindex", "-1").attr("aria-label", name).title(name);
            button.disabled(!is_there).on(on::click, choose).children(label)
        };
        let aside = if is_aside { ", but not in the turn or call on show" } else { "" };
        let place = txt("", format!("{}/{count}", index + 1)).title(format!("This line ran {count} times{aside}"));
        let parts = (step("‹", "Previous turn", -1), place, step("›", "Next turn", 1));
        Some(tags::span().class("turns").children(parts).into())
    }

    fn values(self, line: Line, turn: Turn) -> View {
        let execution = self.position.execution();
        let entries = execution.values(line, turn.index);
        let inline = |&entry: &u32| -> View {
            // A sample that is simply assigned need not give its numbers twice.
            let (own, first) = (execution.entry(entry), execution.entry(entries[0]));
            let is_echo = entry != entries[0] && own.lookup.is_some() && own.value == first.value;
            value::view(self.position, entry).attr("tabindex", "-1").flag("data-echo", move || is_echo).into()
        };
        let values: Vec<_> = entries.iter().take(INLINE_VALUES).map(inline).collect();
        let more = (entries.len() > INLINE_VALUES).then(|| View::from(txt("muted", "…")));
        tags::span().class("inline-values").children((values, more)).into()
    }
}
