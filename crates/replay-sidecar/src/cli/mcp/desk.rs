//! Answers each call in turn, whatever the one before it did.

use std::{
    panic::{self, AssertUnwindSafe},
    rc::Rc,
    sync::mpsc,
};

use anyhow::{Error, Result, anyhow};
use data_encoding::BASE64;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};

use super::{
    answer::{Answer, Fields},
    call::Call,
    frame::Frame,
    mistake::Mistake,
    paging::{self, Page},
    shelf::{Shelf, Wanted},
    tools::Common,
    writable::Writable,
};
use crate::{
    caller::{self, Caller},
    cli::opened,
};

pub struct Desk {
    pub shelf: Shelf,
    pub writable: Writable,
}

/// A capture's last answer. Later pages are cut from its rows, since a second measurement would order them otherwise.
pub struct Kept {
    tool: &'static str,
    arguments: JsonObject,
    answer: Answer,
}

impl Desk {
    pub fn answer_all(mut self, calls: mpsc::Receiver<Call>) {
        for call in calls.into_iter().map(Rc::new).filter(|call| call.cancelled_for().is_none()) {
            call.finish(caller::working_for(call.clone(), || self.answer(&call)));
            opened::forget_all();
        }
    }

    /// The capture that the call is about.
    pub fn frame(&mut self) -> Result<&mut Frame> {
        self.shelf.current()
    }

    fn answer(&mut self, call: &Call) -> CallToolResult {
        let mut page = Page { from: 0, max_bytes: paging::DEFAULT_BYTES };
        let attempt = AssertUnwindSafe(|| {
            let mut arguments = call.arguments.clone();
            let common = Common::take_from(&mut arguments)?;
            page = common.page()?;
            if let Some(path) = &common.capture {
                self.shelf.choose(Wanted { path: Some(path), ..Wanted::default() })?;
            }
            self.respond(call, arguments, page)
        });
        let outcome = panic::catch_unwind(attempt).unwrap_or_else(|_| {
            self.shelf.close_current();
            Err(anyhow!(
                "rdscope has a fault of its own here. The capture was closed, and the next call opens it again"
            ))
        });
        outcome.map(CallToolResult::success).unwrap_or_else(|error| {
            let cause = (!error.is::<Mistake>()).then(|| format!("{error:#}"));
            let details = Fields::new().with("cause", cause).with("notes", call.take_notes());
            CallToolResult::error(vec![ContentBlock::text(page.of_error(remedy(&error), details))])
        })
    }

    fn respond(&mut self, call: &Call, arguments: JsonObject, page: Page) -> Result<Vec<ContentBlock>> {
        let kept = if page.from > 0 { self.frame()?.last_answer.take() } else { None };
        let mut answer = match kept.filter(|kept| kept.tool == call.tool.name && kept.arguments == arguments) {
            Some(kept) => kept.answer,
            None => (call.tool.run)(arguments.clone(), self, page)?,
        };
        let frame = self.frame()?;
        frame.session().check_source()?;
        let mut notes = call.take_notes();
        let standing = frame.caveats().into_iter().filter(|caveat| !notes.iter().any(|note| note.contains(caveat)));
        notes.extend(standing.map(|caveat| format!("warning: {caveat}")).collect::<Vec<_>>());
        let text = page.of_answer(&answer, &notes, &frame.link(answer.view.clone()));
        let picture = answer.png.take().map(|png| ContentBlock::image(BASE64.encode(&png), "image/png"));
        frame.last_answer = answer.has_all_rows().then_some(Kept { tool: call.tool.name, arguments, answer });
        Ok([ContentBlock::text(text)].into_iter().chain(picture).collect())
    }
}

fn remedy(error: &Error) -> &str {
    let names_flag = |flag| format!("{error:#}").contains(flag);
    match error.downcast_ref() {
        Some(Mistake(remedy)) => remedy,
        None if matches!(error.downcast_ref(), Some(rdc_session::Error::Filter(_))) => {
            "Mend the filter where `capture_data.cause` points. `list_fields` lists what it can name."
        }
        None if names_flag("--device") || names_flag("--member") => {
            "The call failed, and `capture_data.cause` says why. For --device or --member, give `open` the argument of that name."
        }
        None => {
            "The call failed, and `capture_data.cause` says why: an argument, or the frame itself. Other calls still work."
        }
    }
}
