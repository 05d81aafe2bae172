//! Tests the Windows binary under Wine, from test programs that are built for Linux.

use std::{
    env, fs,
    path::{self, PathBuf},
};

use anyhow::Result;

use crate::{
    NATIVE, page, setup,
    shell::{self, run},
    toolchain::{self, MINGW},
    wine::Wine,
};

/// Drops a capture of each API on the page, steps through it and measures it.
const BROWSER_PATH: &str = "replay::a_dropped_";
/// Each line that is no comment is a filter for tests that cannot apply.
const NOT_APPLICABLE: &str = "tests/windows/not-applicable.txt";

/// `filters` choose among the command-line tests and the browser's. `RDSCOPE` may name the program to test.
pub fn test(filters: &[&str]) -> Result<()> {
    let tools = crate::test_environment()?;
    let program = match env::var_os("RDSCOPE") {
        Some(program) => path::absolute(program)?,
        None => build()?,
    };
    let wine = Wine::start()?;

    let list = fs::read_to_string(shell::root().join(NOT_APPLICABLE))?;
    let skipped = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let skips: Vec<_> = skipped.flat_map(|filter| ["--skip", filter]).collect();
    let test = |target: &str, args: &[&str]| {
        let mut cargo = wine.command(shell::cargo(&[]).get_program(), &["test"]);
        cargo.args(NATIVE).args(["--test", target, "--"]).args(args).envs(tools.clone());
        run(cargo.env("RDSCOPE", shell::root().join("tests/windows/rdscope")).env("RDSCOPE_WINE_PROGRAM", &program))
    };
    if filters.is_empty() {
        test("cli", &skips).and(test("browser", &[BROWSER_PATH]))
    } else {
        test("cli", &[filters, &skips].concat()).and(test("browser", filters))
    }
}

/// The dev profile's binary, which serves `target/page` as it stands.
fn build() -> Result<PathBuf> {
    page::build(page::Profile::optimised())?;
    setup::install(setup::MINGW)?;
    run(toolchain::cargo_for(MINGW, &["build", "--package", "replay-sidecar"])?.env("RDSCOPE_PAGE", page::folder()))?;
    Ok(toolchain::target_folder().join(MINGW).join("debug/rdscope.exe"))
}
