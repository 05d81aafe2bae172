//! What the user wants measured, and what of that the device offers.

use rdc_protocol::{
    Command, Reply,
    counters::{self, Counter, DEFAULT_REPEATS, Per, Settings},
};

use crate::{prelude::*, sidecar::unexpected};

const CATEGORIES: [&str; 4] = ["time", "pipeline", "cpu", "recorded"];
const REPEATS: [u32; 5] = [1, 3, 5, 10, 30];

#[derive(Clone, Copy)]
pub struct Choices {
    session: Session,
    /// Keys and categories.
    select: Signal<Vec<String>>,
    repeats: Signal<u32>,
    /// Every call is measured too, and so are barriers.
    pub has_calls: Signal<bool>,
}

impl Choices {
    pub fn of(session: Session) -> Self {
        let select = session.setting("profiler.counters", CATEGORIES.map(String::from).into());
        let has_calls = session.setting("profiler.calls", false);
        Self { session, select, has_calls, repeats: session.setting("profiler.repeats", DEFAULT_REPEATS) }
    }

    /// It is tracked.
    pub fn wanted(self) -> Settings {
        let per = if self.has_calls.get() { Per::ALL } else { Per::TIMELINE };
        Settings { select: self.select.get_clone(), per: per.into(), repeats: self.repeats() }
    }

    /// What is [`wanted`](Self::wanted), without the counters that were chosen for another device.
    pub fn for_device(self) -> impl Future<Output = Result<Settings>> + 'static {
        let mut settings = self.wanted();
        let offered = self.offered();
        async move {
            let offered = offered.await?;
            settings.select.retain(|name| offered.iter().any(|counter| is_named(counter, name)));
            Ok(settings)
        }
    }

    pub fn offered(self) -> impl Future<Output = Result<Vec<Counter>>> + 'static {
        let answer = self.session.replay.ask(Command::Counters(counters::Command::List));
        async move {
            match answer.await?.0 {
                Reply::Counters(counters::Reply::List(offered)) => Ok(offered),
                other => Err(unexpected(&other)),
            }
        }
    }

    /// It is tracked.
    pub fn has(self, counter: &Counter) -> bool {
        self.select.with(|names| names.iter().any(|name| is_named(counter, name)))
    }

    /// A whole category goes by its own name, so that one choice has one form, and a short one.
    pub fn choose(self, offered: &[Counter], is_chosen: impl Fn(&Counter) -> bool) {
        let names = |category: &[Counter]| {
            let keys: Vec<_> = category.iter().filter(|it| is_chosen(it)).map(|it| it.key.clone()).collect();
            let is_whole = !keys.is_empty() && category.iter().all(|it| is_chosen(it) || it.unavailable.is_some());
            if is_whole { vec![category[0].category.clone()] } else { keys }
        };
        self.select.set(offered.chunk_by(|a, b| a.category == b.category).flat_map(names).collect());
    }

    /// A link can hold any number.
    fn repeats(self) -> u32 {
        let wanted = self.repeats.get();
        REPEATS.into_iter().rfind(|&count| count <= wanted).unwrap_or(1)
    }

    pub fn repeats_choice(self) -> View {
        let options = REPEATS.map(|count| (count, text::counted(count.into(), "sample", "samples")));
        choice_of("Samples of each value", options.into(), move || self.repeats(), move |count| self.repeats.set(count))
    }

    /// How often the frame must run.
    pub fn cost(self) -> View {
        let cost = load(move || {
            let wanted = self.select.with(Vec::len);
            let settings = self.for_device();
            async move {
                let command = Command::Counters(counters::Command::Plan(settings.await?));
                let plan = match untrack(|| self.session.replay.ask(command)).await?.0 {
                    Reply::Counters(counters::Reply::Planned(plan)) => plan,
                    other => return Err(unexpected(&other)),
                };
                let passes = text::counted(plan.passes.into(), "pass", "passes");
                let runs = text::counted(plan.runs, "run", "runs");
                let lack = if plan.settings.select.len() < wanted { ". This device lacks some counters" } else { "" };
                Ok(format!("{passes}, {runs} of the frame{lack}"))
            }
        });
        let text = move || match cost.outcome.get_clone() {
            Some(Ok(cost)) => cost.to_string(),
            Some(Err(Failure(cause))) => cause,
            None => String::new(),
        };
        tags::span().class("muted cost").children(text).into()
    }
}

fn is_named(counter: &Counter, name: &str) -> bool {
    counter.key == name || counter.category == name
}
