//! Running other programs.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wait_timeout::ChildExt;

/// What a program printed on both streams, in order, and how it ended.
pub struct Finished {
    pub log: String,
    /// `None` when it was killed for taking too long.
    pub status: Option<ExitStatus>,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }
}

pub fn cargo() -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(crate::files::root());
    // Build scripts that watch these would run again whenever cargo is next called directly.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Runs `command` on our own terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| cannot_start(command))?;
    ensure_success(command, status)
}

/// What `command` prints, if it succeeds. Its errors go to our own terminal.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| cannot_start(command))?;
    ensure_success(command, output.status)?;
    Ok(String::from_utf8(output.stdout)?)
}

fn ensure_success(command: &Command, status: ExitStatus) -> Result<()> {
    let program = command.get_program().display();
    ensure!(status.success(), "{program} ended with {status}");
    Ok(())
}

pub fn capture(command: &mut Command, timeout: Duration) -> Result<Finished> {
    let mut file = tempfile::tempfile()?;
    let mut child = command
        .stdin(Stdio::null())
        .stdout(file.try_clone()?)
        .stderr(file.try_clone()?)
        .spawn()
        .with_context(|| cannot_start(command))?;
    let status = child.wait_timeout(timeout)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(Finished {
        log: String::from_utf8_lossy(&bytes).into_owned(),
        status,
    })
}

pub fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}
