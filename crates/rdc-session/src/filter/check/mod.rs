//! Looks up a filter's names in the fields and in the capture, and finds the mistakes that are not of syntax.

mod names;
mod patterns;

use std::collections::BTreeSet;

use rdc_core::{ResourceId, frame::Eid, state::Role};
use rdc_views::inventory;

use super::{
    Counters, Result,
    condition::{Condition, Pattern},
    fields::{Field, Operand, Source, Type},
    limits,
    mistake::{Slip, Span},
    syntax::{self, Relation, Tree},
    tokens::{Form, Token},
};
use crate::{Session, queries::events::search};

pub struct Checked {
    pub condition: Condition,
    /// The key of each counter that it names, with its first place.
    pub counters: Vec<(String, Span)>,
    pub notes: Vec<String>,
}

/// `text` is a filter or plain words. With none, it finds every action.
pub fn check(session: &Session, text: &str) -> Result<Checked> {
    let mut checker = Checker { session, counters: Vec::new(), notes: Vec::new() };
    let condition = if super::is_filter(text) {
        syntax::parse(text).and_then(|tree| checker.condition(tree)).map_err(|slip| slip.within(text))?
    } else {
        if let Some(Operand::Listed(Field { name, of: Type::Flag, .. })) = Operand::named(text.trim()) {
            checker.note(format!("one word is searched for as text. To test the field, write {name} == true"));
        }
        checker.among(search::events_with_words(session, text))
    };
    Ok(Checked { condition, counters: checker.counters, notes: checker.notes })
}

/// A field whose values are wanted beside a filter's results.
pub fn check_column(session: &Session, name: &str) -> Result<Operand> {
    let token = Token { form: Form::Word, text: name.into(), span: 0..name.len() };
    names::operand(session, &token).map_err(|slip| slip.within(name))
}

pub fn check_column_count(names: &[String]) -> Result<()> {
    match names.get(limits::COLUMNS) {
        Some(name) => {
            Err(Slip::new(0..name.len(), format!("there can be {} columns at most", limits::COLUMNS)).within(name))
        }
        None => Ok(()),
    }
}

pub fn check_counter(counters: &Counters, key: &str, span: Span) -> Result<(), Slip> {
    if counters.has(key) {
        Ok(())
    } else {
        Err(Slip::new(span, format!("{key} has not been measured for each action")))
    }
}

struct Checker<'a> {
    session: &'a Session,
    counters: Vec<(String, Span)>,
    notes: Vec<String>,
}

impl Checker<'_> {
    fn condition(&mut self, tree: Tree) -> Result<Condition, Slip> {
        Ok(match tree {
            Tree::Any(trees) => Condition::Any(self.cheapest_first(trees)?),
            Tree::All(trees) => Condition::All(self.cheapest_first(trees)?),
            Tree::Not(tree) => Condition::Not(self.condition(*tree)?.into()),
            Tree::Words(words) => self.among(search::events_with_words(self.session, &words.text)),
            Tree::Has(name) => match self.operand(&name)? {
                Operand::Listed(&Field { source: Source::Uses(has_role), .. }) => {
                    self.users(self.session.usage().resources().collect(), has_role)
                }
                field => Condition::Has(field),
            },
            Tree::Flag(name) => match self.operand(&name)? {
                field if matches!(field.of(), Type::Flag | Type::Any) => {
                    Condition::Fits(field, vec![Pattern::Flag(true)])
                }
                _ => return Err(name.slip(format!("{0} is no flag. Compare it, or write has {0}", name.text))),
            },
            Tree::Test { field, operator, relations } => self.test(&field, &operator, &relations)?,
        })
    }

    fn cheapest_first(&mut self, trees: Vec<Tree>) -> Result<Vec<Condition>, Slip> {
        let mut parts = trees.into_iter().map(|tree| self.condition(tree)).collect::<Result<Vec<_>, _>>()?;
        parts.sort_by_key(Condition::cost);
        Ok(parts)
    }

    fn operand(&mut self, name: &Token) -> Result<Operand, Slip> {
        let operand = names::operand(self.session, name)?;
        if let Some(key) = operand.counter().filter(|key| self.counters.iter().all(|(known, _)| known != key)) {
            self.counters.push((key.into(), name.span.clone()));
        }
        Ok(operand)
    }

    fn test(&mut self, name: &Token, operator: &Token, relations: &[Relation]) -> Result<Condition, Slip> {
        let field = self.operand(name)?;
        let may_be_number = |field: &Operand| matches!(field.of(), Type::Number(_) | Type::Any);
        if let [Relation::Compares(comparison, other)] = relations
            && may_be_number(&field)
            && other.form == Form::Word
            && Operand::named(&other.text).is_some_and(|other| may_be_number(&other))
        {
            return Ok(Condition::Compares(field, *comparison, self.operand(other)?));
        }
        let mut patterns = Vec::new();
        for relation in relations {
            patterns.extend(patterns::of(self.session, field.of(), operator, relation)?);
            if let Some(note) = names::unknown_text(self.session, &field, relation) {
                self.note(note);
            }
        }
        let Operand::Listed(&Field { source: Source::Uses(has_role), .. }) = field else {
            return Ok(Condition::Fits(field, patterns));
        };
        let named =
            patterns.into_iter().filter_map(|it| if let Pattern::Resources(ids) = it { Some(ids) } else { None });
        Ok(self.users(named.flatten().collect(), has_role))
    }

    /// The events that have any of some resources in a role, as each resource's list of uses has them.
    fn users(&mut self, ids: BTreeSet<ResourceId>, has_role: fn(Role) -> bool) -> Condition {
        let session = self.session;
        let (usage, contents) = (session.usage(), session.contents());
        if let Some(eid) = usage.cut_after() {
            self.note(format!("the frame has too many uses to list those after event {eid}"));
        }
        if let Some(fault) = usage.faults().first() {
            self.note(format!("uses may be missing, as not every call can be read: {fault}"));
        }
        self.among(ids.into_iter().flat_map(|id| {
            let mut uses = inventory::part_uses(id, &usage, &contents);
            session.reached.settle(id, &mut uses, &contents);
            uses.into_iter().filter(|used| has_role(used.role)).map(|used| used.eid)
        }))
    }

    fn among(&self, events: impl IntoIterator<Item = Eid>) -> Condition {
        let mut is_among = vec![false; self.session.frame().last_eid() as usize + 1];
        for eid in events {
            if let Some(slot) = is_among.get_mut(eid as usize) {
                *slot = true;
            }
        }
        Condition::Among(is_among)
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}
