//! The captures that are open, and the answering of each call.

use std::{
    fs,
    panic::{self, AssertUnwindSafe},
    path::{Path, PathBuf},
    rc::Rc,
    sync::{Arc, mpsc},
};

use anyhow::{Result, anyhow};
use data_encoding::BASE64;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};

use super::{
    answer::{Answer, Fields},
    call::Call,
    frame::Frame,
    mistake::{Mistake, refuse},
    paging::{self, Page},
    tools::Common,
    writable::Writable,
};
use crate::{
    caller::{self, Caller},
    cli::{input::Input, opened, replayer::Options},
    server::Doors,
    tell,
};

/// Each can have a replay process.
const MOST_OPEN: usize = 4;
const FAILED: &str = "The call failed, and `capture_data.cause` says why: that can be a fault of the frame itself. \
Other calls still work.";
const NEEDS_FLAG: &str = "The call failed, and `capture_data.cause` says why. For --device or --member, give `open` \
the argument of that name.";

pub struct Desk {
    /// The one that was used last comes last.
    frames: Vec<Frame>,
    /// What a call that names no capture is about.
    current: Option<Input>,
    options: Options,
    pub writable: Writable,
    doors: Arc<Doors>,
    /// Its later pages are cut from the same rows, since a second measurement would order them otherwise.
    last: Option<Kept>,
}

struct Kept {
    tool: &'static str,
    arguments: JsonObject,
    answer: Answer,
}

impl Desk {
    pub fn new(first: Option<Input>, options: Options, writable: Writable, doors: Arc<Doors>) -> Self {
        Self { frames: Vec::new(), current: first, options, writable, doors, last: None }
    }

    pub fn answer_all(mut self, calls: mpsc::Receiver<Call>) {
        for call in calls.into_iter().map(Rc::new).filter(|call| call.cancelled_for().is_none()) {
            call.finish(caller::working_for(call.clone(), || self.answer(&call)));
            opened::forget_all();
        }
    }

    fn answer(&mut self, call: &Call) -> CallToolResult {
        let mut page = Page { from: 0, max_bytes: paging::DEFAULT_BYTES };
        let attempt = AssertUnwindSafe(|| {
            let mut arguments = call.arguments.clone();
            let common = Common::take_from(&mut arguments)?;
            page = common.page()?;
            self.respond(call, common.capture, arguments, page)
        });
        let outcome = panic::catch_unwind(attempt).unwrap_or_else(|_| {
            self.frames.pop();
            Err(anyhow!(
                "rdscope has a fault of its own here. The capture was closed, and the next call opens it again"
            ))
        });
        outcome.map(CallToolResult::success).unwrap_or_else(|error| {
            let (remedy, cause) = match error.downcast_ref() {
                Some(Mistake(remedy)) => (remedy.as_str(), None),
                None => {
                    let cause = format!("{error:#}");
                    let names_flag = cause.contains("--device") || cause.contains("--member");
                    (if names_flag { NEEDS_FLAG } else { FAILED }, Some(cause))
                }
            };
            let details = Fields::new().with("cause", cause).with("notes", call.take_notes());
            CallToolResult::error(vec![ContentBlock::text(page.of_error(remedy, details))])
        })
    }

    fn respond(
        &mut self,
        call: &Call,
        capture: Option<PathBuf>,
        arguments: JsonObject,
        page: Page,
    ) -> Result<Vec<ContentBlock>> {
        let is_same_capture = capture.map_or(Ok(true), |path| self.turn_to(&path))?;
        let is_continued = |kept: &Kept| {
            page.from > 0 && is_same_capture && kept.tool == call.tool.name && kept.arguments == arguments
        };
        let mut answer = match self.last.take().filter(is_continued) {
            Some(kept) => kept.answer,
            None => (call.tool.run)(arguments.clone(), self, page)?,
        };
        let frame = self.frame()?;
        frame.session().check_source()?;
        let text = page.of_answer(&answer, &call.take_notes(), &frame.link(answer.view.clone()));
        let picture = answer.png.take().map(|png| ContentBlock::image(BASE64.encode(&png), "image/png"));
        self.last = answer.has_all_rows().then_some(Kept { tool: call.tool.name, arguments, answer });
        Ok([ContentBlock::text(text)].into_iter().chain(picture).collect())
    }

    /// Makes a file the current one, and gives whether it was so already.
    fn turn_to(&mut self, path: &Path) -> Result<bool> {
        let file = real_path(path)?;
        if self.current.as_ref().is_some_and(|current| current.file == file) {
            return Ok(true);
        }
        let open = self.frames.iter().rfind(|frame| frame.input.file == file);
        self.current = Some(open.map_or(Input { file, member: None }, |frame| frame.input.clone()));
        Ok(false)
    }

    /// The current capture. It is opened if need be, and again if its file has changed.
    pub fn frame(&mut self) -> Result<&mut Frame> {
        self.choose(None, None, None)
    }

    /// Makes a capture the current one. What is `None` stays as it is, or takes the default.
    pub fn choose(
        &mut self,
        path: Option<&Path>,
        member: Option<String>,
        device: Option<String>,
    ) -> Result<&mut Frame> {
        path.map(|path| self.turn_to(path)).transpose()?;
        let Some(current) = self.current.clone() else {
            refuse!("No capture is open. Call `open` with the `path` of a .rdc file.")
        };
        let input = Input { file: real_path(&current.file)?, member: member.or(current.member) };
        let is_same = |frame: &Frame| frame.input.file == input.file && frame.input.member == input.member;
        let known = self.frames.iter().position(is_same).map(|index| self.frames.remove(index));
        let mut options = known.as_ref().map_or(&self.options, |frame| &frame.options).clone();
        options.device = device.or(options.device);
        let frame = match known {
            Some(frame) if frame.file.check().is_err() => {
                tell("warning: the file has changed on disk, so it was opened again, with no edits");
                self.open(input, options)?
            }
            Some(frame) if frame.options.device != options.device => {
                let reopened = self.open_on_device(input, options, &frame);
                reopened.inspect_err(|_| self.frames.push(frame))?
            }
            Some(frame) => frame,
            None => self.open(input, options)?,
        };
        if self.frames.len() == MOST_OPEN {
            let oldest = self.frames.remove(0);
            let (name, edits) = (oldest.input.file.display(), oldest.edits.len());
            tell(format_args!("note: {name} was closed, with its {edits} edits, as {MOST_OPEN} captures stay open"));
        }
        self.current = Some(frame.input.clone());
        Ok(self.frames.push_mut(frame))
    }

    /// If it fails, calls go on with the capture before.
    fn open(&mut self, input: Input, options: Options) -> Result<Frame> {
        let has_device = options.device.is_some();
        let opened = Frame::open(input, options, &self.doors).and_then(|mut frame| {
            // A device that does not exist is named now, and not at the first picture.
            if has_device && frame.session().extent().can_replay() {
                frame.replayer()?;
            }
            Ok(frame)
        });
        opened
            .inspect_err(|_| self.current = self.frames.last().map(|frame| frame.input.clone()).or(self.current.take()))
    }

    /// The edits go along.
    fn open_on_device(&self, input: Input, options: Options, before: &Frame) -> Result<Frame> {
        let mut frame = Frame::open(input, options, &self.doors)?;
        frame.set_edits(before.edits.clone())?;
        Ok(frame)
    }

    /// The current capture and the one at `other`, in that order. The first stays the current one.
    pub fn pair(&mut self, other: &Path) -> Result<[&mut Frame; 2]> {
        let first = self.frame()?.input.clone();
        if real_path(other)? == first.file {
            refuse!("Both are the same file. To see what edits change, call `edit`.");
        }
        self.choose(Some(other), None, None)?;
        self.choose(Some(&first.file), first.member, None)?;
        let [.., second, first] = &mut self.frames[..] else { unreachable!("two have just been chosen") };
        Ok([first, second])
    }
}

fn real_path(path: &Path) -> Result<PathBuf> {
    fs::canonicalize(path).map_err(|cause| {
        let tried = std::path::absolute(path).unwrap_or_else(|_| path.into());
        Mistake(format!("{}: {cause}. Give the whole path of a .rdc file.", tried.display())).into()
    })
}
