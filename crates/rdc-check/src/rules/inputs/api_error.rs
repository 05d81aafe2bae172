//! What the driver or the API's validation said of a call while the frame was captured.
//!
//! A capture holds these only if it was made with RenderDoc's API validation on. A refused call has no effect on GL, and
//! an undefined one elsewhere.

use rdc_protocol::problems::{Phase, Severity};
use rdc_replay::Result;
use rdc_views::extras::{DebugMessage, messages_in};

use crate::{
    Event,
    context::{Context, Facts},
    rule::{Check, Rule, Standing, start},
};

pub const RULE: Rule = Rule {
    name: "api-error",
    summary: "An error or a warning of the API's own validation",
    remedy: "Mend the first: later ones often follow from it.",
    phase: Phase::Reading,
    standing: Standing::Cause,
    start: start::<ApiError>,
};

/// Validation layers quote whole pages of their specification.
const QUOTED_LETTERS: usize = 500;

#[derive(Default)]
struct ApiError;

impl Check for ApiError {
    fn event(&mut self, cx: &mut Context, event: &Event) -> Result<()> {
        let facts = cx.facts;
        for (eid, DebugMessage { severity, category, text, .. }) in
            messages_in(&facts.capture, &facts.frame, event.eid..event.eid + 1)
        {
            let is_foreign = is_about_another_command(facts, &text);
            let severity = match (&*severity, &*category) {
                (_, "Performance" | "Application Defined") => continue,
                ("High", _) if !is_foreign => Severity::Error,
                ("High" | "Medium", _) => Severity::Warning,
                _ => continue,
            };
            // Repeats differ in their handles and counts, and in the command that they begin with.
            let is_wording = |word: &&str| !word.ends_with("():") && !word.contains(|it: char| it.is_ascii_digit());
            let words: Vec<_> = text.lines().take(1).flat_map(|line| line.split(' ')).filter(is_wording).collect();
            cx.report(eid, severity, words, |problem| {
                let line = text.lines().next().unwrap_or_default();
                let end = line.char_indices().nth(QUOTED_LETTERS).map_or(line.len(), |(end, _)| end);
                problem.say(format!("The API said: {}{}", &line[..end], if end < line.len() { "…" } else { "" }));
                if is_foreign {
                    problem.say("The frame has no such command, so it may be one of RenderDoc's own.");
                }
                problem.call("saved", facts.origin(eid));
            });
        }
        Ok(())
    }
}

/// Vulkan's layer also checks the commands that RenderDoc adds. Its messages begin with the command's name.
fn is_about_another_command(facts: &Facts, text: &str) -> bool {
    let Some((name, _)) = text.split_once("()").filter(|(name, _)| name.starts_with("vkCmd")) else { return false };
    // RenderDoc records an extension's command under its core name.
    facts.call_names().all(|own| own != name && own != name.trim_end_matches(char::is_uppercase))
}
