//! The project's tasks: `cargo xtask TASK`.

mod binary;
mod dist;
mod editor;
mod layers;
mod npm;
mod offline;
mod page;
mod semver;
mod setup;
mod shell;
mod standard_library;
mod toolchain;
mod windows;
mod wine;
mod workflows;

use std::{
    env,
    path::{self, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, bail};

use crate::{
    page::Profile,
    shell::{cargo, command, run},
    toolchain::WASM,
};

const USAGE: &str = "usage: cargo xtask TASK

  run [ARGS]           Build rdscope, start it and open the page
  test [--dev] [ARGS]  Run every test. ARGS go to `cargo test`
  test --windows [FILTERS]
                       Test the Windows binary under Wine
  wine PROGRAM [ARGS]  Run a Windows program under Wine
  lint                 rustfmt, the order of imports, actionlint, clippy, rdc-core without std, and tsc
  cross                Type-check the sidecar for Windows and macOS
  semver               Hold the libraries to the interfaces of each release
  build                Build target/release/rdscope, with the page in it
  page [--dev]         Build the page into target/page. --dev is quick to build, and slow to run
  site [FOLDER]        Copy the page for a static host, by default to target/site
  dist [--target TRIPLE]
                       Pack a release into target/dist
  bench PART FILES     Measure captures. PART is commands, replay, passes, cpu, cpu-page, explain, lz4, mcp, page, profiler or peer
  conformance ARGS     Compare with RenderDoc. ARGS go to ../shared/conformance/check, or are `state`, `last-value`, `problems` or `debug`, and FILES
  wasm ARGS            Run cargo for the wasm target";

/// The page builds for wasm only, and its binder has no tests.
const NATIVE: [&str; 7] = ["--workspace", "--exclude", "web-ui", "--exclude", "web-cpu", "--exclude", "bind-page"];

fn main() -> ExitCode {
    let args: Vec<_> = env::args().skip(1).collect();
    match task(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn task(args: &[&str]) -> Result<()> {
    match args {
        // Paths among the arguments start from where the user is.
        ["run", args @ ..] => run(command(binary::release()?, args).current_dir(env::current_dir()?)),
        ["test", "--windows", filters @ ..] => windows::test(filters),
        ["wine", program, args @ ..] => wine::run_program(program, args),
        ["test", "--dev", args @ ..] => test(Profile::Dev, args),
        ["test", args @ ..] => test(Profile::optimised(), args),
        ["lint"] => lint(),
        ["cross"] => cross(),
        ["semver"] => semver::check(),
        ["build"] => binary::release().map(drop),
        ["page"] => page::build(Profile::optimised()),
        ["page", "--dev"] => page::build(Profile::Dev),
        // For the sidecar's build script, which must leave the machine as it is.
        ["page", "--no-install"] => toolchain::require(WASM).and_then(|()| page::build(Profile::Local)),
        ["site"] => site(shell::target().join("site")),
        ["site", folder] => site(folder.into()),
        ["dist"] => dist::pack(&toolchain::host()?),
        ["dist", "--target", target] => dist::pack(target),
        ["bench", part, captures @ ..] => bench(part, captures),
        ["conformance", args @ ..] => conformance(args),
        ["wasm", args @ ..] => run(&mut toolchain::cargo_for(WASM, args)?),
        _ => bail!("{USAGE}"),
    }
}

fn site(folder: PathBuf) -> Result<()> {
    page::build(Profile::Dist)?;
    shell::copy_files(&page::folder(), &folder)?;
    shell::copy_files(&shell::root().join("schemas"), &folder.join("schemas"))?;
    println!("{}", folder.display());
    Ok(())
}

/// Installs what the tests need, and gives the variables that name it.
fn test_environment() -> Result<Vec<(&'static str, PathBuf)>> {
    setup::install(setup::BROWSER)?;
    setup::install(setup::SHADER_TOOLS)?;
    setup::install(setup::SCHEMA_VALIDATOR)?;
    setup::install(setup::X_SERVER)?;
    setup::install(setup::SCRIPT)?;
    setup::install(setup::NODE)?;
    let mcp_client = npm::install("the official MCP client", "tests/mcp", &shell::target().join("mcp-client"))?;
    let drivers = setup::drivers()?.into_iter().chain(setup::swiftshader()?);
    Ok(drivers.chain([setup::nvperf()?, ("NODE_PATH", mcp_client)]).collect())
}

fn test(profile: Profile, args: &[&str]) -> Result<()> {
    let drivers = test_environment()?;
    let mut compile = cargo(&["test", "--no-run"]);
    compile.args(NATIVE).args(args.iter().take_while(|arg| **arg != "--"));
    if args.contains(&"--test") {
        // Cargo builds the binary, which the browser's tests run too, only for a test of the sidecar's own.
        compile.args(["--test", "cli"]);
    }
    page::build_beside(profile, Some(compile))?;
    run(cargo(&["test", "--no-fail-fast"]).args(NATIVE).args(args).envs(drivers))
}

fn lint() -> Result<()> {
    const DENY: [&str; 3] = ["--", "-D", "warnings"];
    run(&mut cargo(&["fmt", "--all", "--check"]))?;
    layers::check()?;
    workflows::check()?;
    run(cargo(&["clippy", "--all-targets", "--workspace", "--exclude", "web-ui", "--all-features"]).args(DENY))?;
    run(toolchain::cargo_for(
        WASM,
        &["clippy", "--package", "web-ui", "--package", "web-cpu", "--features", "web-ui/split"],
    )?
    .args(DENY))?;
    // On its own, so that no other crate turns on a dependency's `std`.
    run(&mut toolchain::cargo_for(WASM, &["check", "--package", "rdc-core"])?)?;
    setup::install(setup::NODE)?;
    if !page::folder().join("page.js").exists() {
        page::build(Profile::Dev)?;
    }
    editor::add_to(&page::folder())?;
    run(&mut command("npx", &["--yes", "--package", "typescript@5.9", "tsc"]))
}

fn cross() -> Result<()> {
    ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"]
        .into_iter()
        .try_for_each(|target| run(&mut toolchain::cargo_for(target, &["check", "--package", "replay-sidecar"])?))
}

fn conformance(args: &[&str]) -> Result<()> {
    setup::install(setup::PYTHON)?;
    let mut check = match args {
        ["state", captures @ ..] => {
            setup::install(setup::RENDERDOC)?;
            command("xvfb-run", &[&["-a", "tests/conformance/state.py"], captures].concat())
        }
        ["debug", args @ ..] => command("tests/conformance/debug.py", args),
        ["problems", args @ ..] => command("tests/conformance/problems.py", args),
        ["last-value", args @ ..] => command("tests/conformance/last_value.py", args),
        _ => command(shell::root().join("../shared/conformance/check"), args),
    };
    run(check.envs(setup::drivers()?).arg("--bin").arg(binary::release()?))
}

fn bench(part: &str, captures: &[&str]) -> Result<()> {
    let captures = captures.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
    let captures: Vec<_> = captures.iter().filter_map(|capture| capture.to_str()).collect();
    if part == "peer" {
        setup::install(setup::RENDERDOC)?;
        return conformance(&[&["speed"], &captures[..]].concat());
    }
    setup::install(setup::BROWSER)?;
    run(cargo(&["test", "--quiet", "--bench", "bench"])
        .args(NATIVE)
        .args(["--", part])
        .args(captures)
        .env("RDSCOPE", binary::release()?))
}
