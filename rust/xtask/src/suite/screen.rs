//! A screen for the tests that render.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

/// Xvfb where there is one, else the desktop.
pub struct Screen {
    xvfb: Option<(Child, String)>,
}

impl Screen {
    /// `None` on a machine with neither, or whose desktop is said to have no renderer.
    pub fn open() -> Option<Self> {
        if std::env::var_os("BACKROADS_NO_SCREEN").is_some_and(|value| !value.is_empty()) {
            return None;
        }
        let has_desktop = !cfg!(target_os = "linux")
            || ["DISPLAY", "WAYLAND_DISPLAY"]
                .iter()
                .any(|name| std::env::var_os(name).is_some());
        let xvfb = start_xvfb();
        (xvfb.is_some() || has_desktop).then_some(Self { xvfb })
    }

    pub fn attach(&self, command: &mut Command) {
        if let Some((_, display)) = &self.xvfb {
            command.env("DISPLAY", display);
        }
    }
}

fn start_xvfb() -> Option<(Child, String)> {
    let mut child = Command::new("Xvfb")
        // It picks a free display and prints the number once ready, and ends with its client.
        .args([
            "-displayfd",
            "1",
            "-terminate",
            "10",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            "1280x720x24",
        ])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let number = BufReader::new(child.stdout.take()?).lines().next()?.ok()?;
    Some((child, format!(":{number}")))
}

impl Drop for Screen {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.xvfb {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
