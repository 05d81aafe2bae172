//! Runs Windows programs on Linux: a Wine prefix in `target/wine`, on an X server of its own.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{BufRead, BufReader},
    path::{self, Path},
    process::{Child, Command, Stdio},
};

use anyhow::{Context, Result, ensure};

use crate::{
    setup,
    shell::{self, command, run},
};

/// Dropping it ends all that runs under it.
pub struct Wine {
    environment: Vec<(&'static str, OsString)>,
    /// The X server, and a program whose window keeps Wine's desktop process going.
    residents: Vec<Child>,
}

impl Wine {
    pub fn start() -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "this task runs Wine, on Linux. On Windows, use `cargo xtask test`");
        [setup::MINGW, setup::WINE, setup::X_SERVER].into_iter().try_for_each(setup::install)?;
        let prefix = shell::target().join("wine");
        fs::create_dir_all(&prefix)?;
        let mut environment = vec![
            ("WINEPREFIX", prefix.clone().into()),
            ("WINEDEBUG", env::var_os("WINEDEBUG").unwrap_or_else(|| "-all".into())),
            // No offers to download Mono and Gecko, no entries in the user's menus, and no debugger after a crash.
            ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d".into()),
            // Wine reads file names and arguments in the locale's encoding.
            ("LC_ALL", "C.UTF-8".into()),
        ];
        environment.extend(setup::drivers()?.map(|(name, path)| (name, path.into())));
        let mut wine = Self { environment, residents: Vec::new() };
        wine.start_x_server()?;
        // Wine's own processes start here. Started by a test's command, they would hold its pipes open.
        run(quiet(&mut wine.command("wineserver", &["--persistent"])))?;
        run(quiet(&mut wine.command("wine", &["wineboot"])))?;
        wine.prepare(&prefix)?;
        let desktop = quiet(&mut wine.command("wine", &["notepad"])).spawn()?;
        wine.residents.push(desktop);
        Ok(wine)
    }

    /// Any command, with what a `wine` that it starts will need.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
        let mut command = command(program, args);
        command.envs(self.environment.iter().cloned()).env("TMPDIR", "/tmp").env_remove("WAYLAND_DISPLAY");
        command
    }

    fn start_x_server(&mut self) -> Result<()> {
        let mut server = command("Xvfb", &["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
        let mut server = quiet(&mut server).stdout(Stdio::piped()).spawn().context("Xvfb could not be started")?;
        let number = server.stdout.as_mut().and_then(|output| BufReader::new(output).lines().next());
        self.residents.push(server);
        self.environment.push(("DISPLAY", format!(":{}", number.context("Xvfb did not start")??).into()));
        Ok(())
    }

    fn prepare(&self, prefix: &Path) -> Result<()> {
        let stamp = prefix.join("prepared");
        if stamp.exists() {
            return Ok(());
        }
        let missing = prefix.join("drive_c/windows/system32/bcryptprimitives.dll");
        if !missing.exists() {
            run(command(setup::MINGW_GCC, &["-shared", "tests/windows/bcryptprimitives.c", "-o"]).arg(missing))?;
        }
        // These would override the temporary folder that a test gives.
        for name in ["TEMP", "TMP"] {
            for key in [r"HKCU\Environment", r"HKLM\System\CurrentControlSet\Control\Session Manager\Environment"] {
                // Not every version of Wine has each of them.
                quiet(&mut self.command("wine", &["reg", "delete", key, "/v", name, "/f"])).status()?;
            }
        }
        Ok(fs::write(stamp, "")?)
    }
}

impl Drop for Wine {
    fn drop(&mut self) {
        _ = quiet(&mut self.command("wineserver", &["--kill"])).status();
        for resident in &mut self.residents {
            _ = resident.kill();
            _ = resident.wait();
        }
    }
}

fn quiet(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null())
}

/// Paths among the arguments start from where the user is.
pub fn run_program(program: &str, args: &[&str]) -> Result<()> {
    let wine = Wine::start()?;
    let mut command = wine.command("wine", &[]);
    command.arg(path::absolute(program)?).args(args).env("WINETMP", env::temp_dir());
    run(command.current_dir(env::current_dir()?))
}
