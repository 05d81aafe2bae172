//! Runs the user's shader compilers, each time in a private folder and against a deadline.

use std::{
    env,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use rdc_replay::{
    Journal, Result,
    edits::shaders::{Job, Outcome, Tool, Tools},
    fault,
};

const DEADLINE: Duration = Duration::from_secs(30);
const POLL: Duration = Duration::from_millis(2);
/// A tool that writes more to its output, or to its messages, is ended.
const MOST_BYTES: u64 = rdc_shader::limits::CODE_BYTES;
/// The rest of its messages is not read.
const MESSAGE_BYTES: u64 = 256 << 10;
const MESSAGES_NAME: &str = "messages";

/// Those on the PATH, and then those of the Vulkan SDK.
pub struct Installed {
    pub journal: Rc<Journal>,
}

impl Tools for Installed {
    fn has(&self, tool: Tool) -> bool {
        find(tool).is_some()
    }

    fn run(&self, job: &Job) -> Result<Outcome> {
        let outcome = run(job, &self.journal);
        self.journal.check_cancelled()?;
        outcome.map_err(|error| fault!(Unsupported, "{} could not finish: {error}", job.tool.name()))
    }
}

/// A relative folder on the PATH is passed over, as it could be the one that a capture was unpacked into.
fn find(tool: Tool) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let sdk = env::var_os("VULKAN_SDK").map(|sdk| Path::new(&sdk).join("bin"));
    env::split_paths(&path).chain(sdk).filter(|folder| folder.is_absolute()).find_map(|folder| {
        let mut programs = tool.programs().iter().map(|name| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)));
        programs.find(|program| program.is_file())
    })
}

fn run(job: &Job, journal: &Journal) -> io::Result<Outcome> {
    let program = find(job.tool).ok_or(io::ErrorKind::NotFound)?;
    let folder = private_folder()?;
    let [output, messages] = [Job::OUTPUT_NAME, MESSAGES_NAME].map(|name| folder.path().join(name));
    fs::write(folder.path().join(job.input_name), &job.input)?;
    // A file cannot fill up and block the tool, as a pipe would.
    let printed = File::create(&messages)?;
    let mut command = Command::new(program);
    command.args(&job.arguments).current_dir(&folder).stdin(Stdio::null()).stdout(printed.try_clone()?).stderr(printed);
    let mut child = command.spawn()?;
    let status = wait(&mut child, [&output, &messages], journal).inspect_err(|_| {
        // It can only fail if the tool has ended by itself.
        _ = child.kill().and_then(|()| child.wait());
    })?;
    let mut text = Vec::new();
    File::open(messages)?.take(MESSAGE_BYTES).read_to_end(&mut text)?;
    let output = if output.exists() { fs::read(output)? } else { Vec::new() };
    Ok(Outcome { is_success: status.success(), messages: String::from_utf8_lossy(&text).into_owned(), output })
}

fn private_folder() -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("rdscope-shader-").tempdir()
}

fn wait(child: &mut Child, files: [&Path; 2], journal: &Journal) -> io::Result<ExitStatus> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if files.iter().any(|file| file.metadata().is_ok_and(|file| file.len() > MOST_BYTES)) {
            return Err(io::Error::other(format!("it wrote more than {} MiB", MOST_BYTES >> 20)));
        }
        match status {
            Some(status) => return Ok(status),
            // A replay process that ignored this would be ended, and leave the tool behind with no deadline.
            None if journal.is_cancelled() => return Err(io::ErrorKind::Interrupted.into()),
            None if start.elapsed() > DEADLINE => {
                return Err(io::Error::other(format!("it took more than {} seconds", DEADLINE.as_secs())));
            }
            None => thread::sleep(POLL),
        }
    }
}
