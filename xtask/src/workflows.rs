//! Checks the GitHub workflows, which no test can run.

use anyhow::Result;

use crate::{setup, shell};

pub fn check() -> Result<()> {
    // Its other linters would run only on machines that happen to have them.
    let mut actionlint = shell::command(setup::actionlint()?, &["-shellcheck=", "-pyflakes="]);
    actionlint.args(shell::entries(&shell::root().join(".github/workflows"))?).arg("docs/examples/frames.yml");
    shell::run(&mut actionlint)
}
