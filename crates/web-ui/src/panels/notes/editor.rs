//! The dialog for one subject's name and note. Each keystroke is saved.

use std::cell::RefCell;

use rdc_session::queries::notes::Locate;
use rdc_views::notes::{LONGEST_NAME, Note, Subject};
use web_sys::{Element, HtmlDialogElement};

use super::{Notes, Topic, book::replace_if_changed, finding_button, shown};
use crate::prelude::*;

#[derive(Clone, Copy)]
pub struct Editor {
    notes: Notes,
    is_open: Signal<bool>,
    target: Signal<Target>,
}

#[derive(Clone)]
enum Target {
    Subject(Subject),
    /// What has been typed while the worker identifies the event. The dialog opens at once, so that no key is lost.
    Draft(Rc<RefCell<Note>>),
}

impl Editor {
    pub fn of(notes: Notes) -> Self {
        let target = || create_signal(Target::Draft(Rc::default()));
        notes.session.shared(|| Self { notes, is_open: create_signal(false), target: target() })
    }

    pub fn open(self, topic: Topic) {
        let known = if let Topic::Resource(id) = topic { Some(Subject::Resource(id)) } else { None };
        if let Some(subject) = known.or_else(|| self.notes.subject_of(topic)) {
            return self.open_on(subject);
        }
        let draft = Rc::new(RefCell::new(Note::default()));
        self.target.set(Target::Draft(draft.clone()));
        self.is_open.set(true);
        self.notes.session.attempt(async move {
            let subject = topic.subject(self.notes.session).await.inspect_err(|_| self.is_open.set(false))?;
            self.notes.book.change(subject, |note| note.merge(&draft.borrow()));
            if matches!(self.target.get_clone(), Target::Draft(current) if Rc::ptr_eq(&current, &draft)) {
                self.target.set(Target::Subject(subject));
            }
            Ok(())
        });
    }

    pub fn open_on(self, subject: Subject) {
        self.target.set(Target::Subject(subject));
        self.is_open.set(true);
    }

    pub fn view(self) -> View {
        // The workspace can give way to another screen while it is open.
        self.is_open.set(false);
        dialog("Name and note", self.is_open, move || self.form())
    }

    /// It is tracked.
    fn subject(self) -> Option<Subject> {
        if let Target::Subject(subject) = self.target.get_clone() { Some(subject) } else { None }
    }

    /// It is tracked.
    fn note(self) -> Note {
        match self.target.get_clone() {
            Target::Subject(subject) => self.notes.book.get(subject),
            Target::Draft(draft) => draft.borrow().clone(),
        }
    }

    fn change(self, change: impl FnOnce(&mut Note)) {
        match self.target.get_clone_untracked() {
            Target::Subject(subject) => self.notes.book.change(subject, change),
            Target::Draft(draft) => change(&mut draft.borrow_mut()),
        }
    }

    /// A signal for an input, which follows one part of the note and changes it.
    fn part<T: Clone + PartialEq + 'static>(self, part: fn(&mut Note) -> &mut T) -> Signal<T> {
        let stored = create_selector(move || part(&mut self.note()).clone());
        let input = create_signal(stored.get_clone_untracked());
        create_effect(move || replace_if_changed(input, stored.get_clone()));
        create_effect(on(input, move || {
            let typed = input.get_clone_untracked();
            if *part(&mut untrack(|| self.note())) != typed {
                self.change(|note| *part(note) = typed);
            }
        }));
        input
    }

    fn form(self) -> View {
        let notes = self.notes;
        let node = create_node_ref();
        // Only the dialog's own closing gives the focus back.
        let close = move || {
            if let Ok(Some(dialog)) = node.get().unchecked_into::<Element>().closest("dialog") {
                dialog.unchecked_into::<HtmlDialogElement>().close();
            }
        };
        let is_resource = matches!(self.subject(), Some(Subject::Resource(_)));
        let name = tags::input()
            .attr("aria-label", "Name")
            .placeholder(if is_resource { "Your name for it, which shows in place of its own" } else { "Name" })
            .attr("maxlength", LONGEST_NAME.to_string())
            .bool_attr("autofocus", is_resource)
            .bind(bind::value, self.part(|note| &mut note.name));
        let text = tags::textarea()
            .attr("aria-label", "Note")
            .placeholder("Note")
            .attr("rows", "6")
            .bool_attr("autofocus", !is_resource)
            .bind(bind::value, self.part(|note| &mut note.text));
        let state = move || match notes.book.refusal.get_clone() {
            Some(Failure(cause)) => txt("bad grow", format!("Not saved: {cause}.")),
            None => txt("muted grow", "Saved in this browser as you type."),
        };
        let status = el("inline").children((checkbox("Bookmark", self.part(|note| &mut note.is_bookmark)), state));
        let fields = el("note-editor").r#ref(node);
        (fields.children((self.heading(), name, text, status)), self.footer(close)).into()
    }

    fn heading(self) -> View {
        let located = self.notes.session.query(move || Locate { subjects: self.subject().into_iter().collect() });
        let words = move || {
            let located = located.get()?.first()?.clone();
            let number =
                located.event.as_ref().map(|event| View::from(txt("badge", format!("EID {}", event.number()))));
            Some(View::from((number, located.title())))
        };
        tags::h3().children(words).into()
    }

    fn footer(self, close: impl Fn() + Copy + 'static) -> View {
        let delete = move || {
            self.subject().inspect(|&subject| self.notes.delete(subject));
            close();
        };
        let is_on_show = move || self.subject().is_some_and(|subject| shown::subjects(self.notes).contains(&subject));
        let buttons = (
            button("Delete", delete).disabled(move || self.note().is_empty()),
            el("grow"),
            finding_button(self.notes.session).disabled(move || !is_on_show()),
            button("Done", close).class("primary").title("Esc, or Ctrl+Enter"),
        );
        tags::footer().children(buttons).into()
    }
}
