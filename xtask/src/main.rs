//! The project's tasks: `cargo xtask TASK`.

mod page;
mod shell;
mod toolchain;

use std::{env, process::ExitCode};

use anyhow::{Result, bail};

fn main() -> ExitCode {
    let args: Vec<_> = env::args().skip(1).collect();
    match run(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[&str]) -> Result<()> {
    match args {
        ["page"] => page::build(page::Profile::Small),
        ["page", "--dev"] => page::build(page::Profile::Dev),
        ["wasm", args @ ..] => shell::run(&mut toolchain::wasm_cargo(args)?),
        _ => bail!("usage: cargo xtask page [--dev]"),
    }
}
