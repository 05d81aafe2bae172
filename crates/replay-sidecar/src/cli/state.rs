//! `rdscope state`

use anyhow::{Context, Result, ensure};
use rdc_core::{
    frame::{Eid, Kind},
    state::State,
};
use rdc_session::{
    At, Session,
    queries::state::{Constants, Elements, Pipeline, ShaderConstants},
};
use rdc_views::{
    pipeline::{Report, Subject},
    text::counted,
};
use serde::Serialize;

use super::{
    Outcome,
    client::{Client, ReplayChoice},
    input::Input,
    output,
    provisional::{Keys, Marks},
};
use crate::answers::state_text::{Folded, Style, heading};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The event, as `rdscope events` numbers it
    #[arg(long, value_name = "EID", required_unless_present = "all")]
    event: Option<Eid>,
    /// Every draw and dispatch, without their constants
    #[arg(long, conflicts_with = "event")]
    all: bool,
    /// Also list what has no effect, such as blend factors with blending off, or unread constants. JSON always has it
    #[arg(long)]
    unused: bool,
    /// List every element of long arrays of constants, and a block for each stage that has it. JSON always does
    #[arg(long, conflicts_with_all = ["all", "model"])]
    unfold: bool,
    /// List only the constants whose path holds this, such as `lights[3]` or a block's name
    #[arg(long, value_name = "NAME", conflicts_with_all = ["all", "model", "json"])]
    constants: Option<String>,
    /// List every descriptor of a long array, and not only the first 256
    #[arg(long)]
    descriptors: bool,
    /// Print the typed model as JSON, in the same terms for every API
    #[arg(long, conflicts_with = "unused")]
    model: bool,
    #[command(flatten)]
    replay: ReplayChoice,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Answer {
    #[serde(flatten)]
    report: Report,
    /// `--all` leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    constants: Option<Vec<ShaderConstants>>,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(super) struct Model {
    eid: Eid,
    #[serde(flatten)]
    state: State,
    faults: Vec<String>,
    #[serde(flatten)]
    provisional: Option<Keys>,
}

pub fn run(args: Args) -> Result<Outcome> {
    let mut client = Client::open(&args.input, &args.replay)?;
    ensure!(
        client.session.capture().api().is_decoded(),
        "this capture's API is not decoded, so its state is not known"
    );
    match args.event {
        Some(eid) => args.print_one(&mut client, eid)?,
        None => args.print_all(&client.session)?,
    }
    Ok(Outcome::Clean)
}

impl Args {
    fn print_one(&self, client: &mut Client, eid: Eid) -> Result<()> {
        client.require_event(eid)?;
        let marks = Marks::of(&client.session);
        if self.model {
            output::json(&self.model_at(&client.session, eid)?)?;
        } else {
            self.print_report(client, eid, marks)?;
        }
        if marks.covers(eid) {
            marks.explain();
        }
        Ok(())
    }

    fn print_report(&self, client: &mut Client, eid: Eid, marks: Marks) -> Result<()> {
        let report = self.report_at(&client.session, eid)?;
        let constants = client.ask_current(Constants { at: At::event(eid) })?;
        if self.json {
            output::json(&Answer { report, constants: Some(constants), provisional: marks.keys_at(eid) })?;
            return Ok(());
        }
        let style = self.style(&client.session);
        let folded = style.constants(&constants);
        match &self.constants {
            Some(name) => ensure!(!folded.lines.is_empty(), "no constant at event {eid} has {name} in its path"),
            None => print(&report, &style)?,
        }
        print_constants(folded)
    }

    fn style(&self, session: &Session) -> Style {
        let search = self.constants.clone().unwrap_or_default();
        Style { lists_unused: self.unused, is_unfolded: self.unfold, search, ..Style::of(session) }
    }

    fn print_all(&self, session: &Session) -> Result<()> {
        let marks = Marks::of(session);
        let actions = session.frame().actions().iter();
        let work = actions.filter(|action| matches!(action.kind, Kind::Draw | Kind::Dispatch));
        let reports = work.clone().map(|action| self.report_at(session, action.eid));
        if self.model {
            output::try_json_rows(work.map(|action| self.model_at(session, action.eid)))?;
        } else if self.json {
            let answer = |report: Report| Answer { provisional: marks.keys_at(report.eid), report, constants: None };
            output::try_json_rows(reports.map(|report| report.map(answer)))?;
        } else {
            for report in reports {
                print(&report?, &self.style(session))?;
            }
        }
        marks.explain();
        Ok(())
    }

    fn report_at(&self, session: &Session, eid: Eid) -> Result<Report> {
        let mut report = session.ask(Pipeline { eid })?.with_context(|| unknown(eid))?;
        if self.descriptors {
            for array in 0..std::mem::take(&mut report.arrays).len() as u32 {
                let mut next = Some(0);
                while let Some(first) = next {
                    let elements = session.ask(Elements { eid, array, first })?;
                    next = elements.next;
                    report.extend(Subject::Resources, elements.resources);
                    report.extend(Subject::Samplers, elements.samplers);
                }
            }
        }
        Ok(report)
    }

    fn model_at(&self, session: &Session, eid: Eid) -> Result<Model> {
        let mut state = session.state(eid).with_context(|| unknown(eid))?;
        if self.descriptors {
            state.bindings = state.all_bindings(session.capture()).collect::<Result<_, _>>()?;
            state.arrays.clear();
        }
        let faults = state.faults.iter().map(ToString::to_string).collect();
        Ok(Model { eid, state, faults, provisional: Marks::of(session).keys_at(eid) })
    }
}

fn unknown(eid: Eid) -> String {
    format!("the state at event {eid} is not known")
}

fn print(report: &Report, style: &Style) -> Result<()> {
    let mut lines = style.report(report);
    for array in &report.arrays {
        let (name, first, last) = (&array.name, array.elements.start, array.elements.end.saturating_sub(1));
        lines.extend(heading(&format!("{name} also has the elements {first} to {last}. --descriptors lists them.")));
    }
    Ok(output::lines(lines)?)
}

fn print_constants(Folded { mut lines, hidden_values, unused_blocks }: Folded) -> Result<()> {
    if hidden_values > 0 {
        let values = counted(hidden_values as u64, "value is", "values are");
        lines.extend(heading(&format!("{values} folded. --constants NAME lists a part whole, and --unfold all.")));
    }
    if unused_blocks > 0 {
        lines.extend(heading("--unused lists the values of the blocks that are unused."));
    }
    Ok(output::lines(lines)?)
}
