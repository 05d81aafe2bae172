//! Places, and running programs.

use std::{
    env, fs, io,
    panic::resume_unwind,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

pub fn target() -> PathBuf {
    env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), |folder| root().join(folder))
}

/// A program that cargo built into one of the target folder's profiles.
pub fn binary(profile: &str, name: &str) -> PathBuf {
    target().join(profile).join(format!("{name}{}", env::consts::EXE_SUFFIX))
}

/// Where what is installed for this project alone is kept.
pub fn cache() -> PathBuf {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    cache.unwrap_or_else(target).join("rdscope")
}

/// A command that runs in the workspace's root.
pub fn command(program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(args).current_dir(root());
    // Build scripts that watch these would see them change between `cargo xtask` and plain `cargo`.
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_PKG_")) {
        command.env_remove(name);
    }
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().to_string_lossy().into_owned();
    let status = command.status().with_context(|| format!("{name} could not be started"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

pub type Job<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

/// Runs every job to its end, all at once, and gives the first one's error.
pub fn together(jobs: Vec<Job>) -> Result<()> {
    thread::scope(|scope| {
        let threads: Vec<_> = jobs.into_iter().map(|job| scope.spawn(job)).collect();
        threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })
}

/// Runs a cargo beside others. They share the cores through one jobserver, since a core that switches between
/// compilers loses a tenth of its time.
pub fn run_sharing_cores(mut cargo: Command) -> Result<()> {
    static JOBSERVER: LazyLock<io::Result<jobserver::Client>> =
        LazyLock::new(|| jobserver::Client::new(thread::available_parallelism()?.get()));
    let jobserver = JOBSERVER.as_ref().context("the jobserver could not be started")?;
    // Cargo takes the token for its first job as given.
    let _token = jobserver.acquire()?;
    jobserver.configure(&mut cargo);
    // Several cargos' progress bars would overwrite each other. Their lines do not.
    run(cargo.env("CARGO_TERM_PROGRESS_WHEN", "never"))
}

/// A line of progress, set like cargo's own.
pub fn announce(verb: &str, subject: &str) {
    eprintln!("{verb:>12} {subject}");
}

pub fn cargo(args: &[&str]) -> Command {
    command(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()), args)
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{} failed ({})", command.get_program().display(), output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Whether a command succeeds in time. One that does not is ended.
pub fn succeeds_within(limit: Duration, command: &mut Command) -> bool {
    let (Ok(mut child), start) = (command.stdin(Stdio::null()).spawn(), Instant::now()) else { return false };
    while matches!(child.try_wait(), Ok(None)) && start.elapsed() < limit {
        thread::sleep(Duration::from_millis(100));
    }
    _ = child.kill();
    child.wait().is_ok_and(|status| status.success())
}

pub fn is_on_path(program: &str) -> bool {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(&name).is_file())
}

pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// Those that lie in `folder` itself.
pub fn copy_files(folder: &Path, destination: &Path) -> Result<()> {
    fs::create_dir_all(destination)?;
    for file in entries(folder)?.iter().filter(|path| path.is_file()) {
        fs::copy(file, destination.join(file.strip_prefix(folder)?))?;
    }
    Ok(())
}
