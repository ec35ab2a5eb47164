//! A platform that the library is built for.

use std::process::Command;
use std::str::FromStr;

use anyhow::{Error, Result, bail};

use crate::process;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// Rust's name, such as `x86_64-pc-windows-gnu`.
    pub triple: String,
    /// Godot's name for the system.
    pub os: &'static str,
    /// Godot's name for the processor.
    arch: &'static str,
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(triple: &str) -> Result<Self> {
        let (arch, system) = match triple.split_once('-') {
            Some(("x86_64", system)) => ("x86_64", system),
            Some(("aarch64", system)) => ("arm64", system),
            _ => ("", ""),
        };
        let os = match system {
            "unknown-linux-gnu" => "linux",
            "pc-windows-gnu" | "pc-windows-msvc" => "windows",
            "apple-darwin" => "macos",
            _ => bail!("`{triple}` is not Linux, Windows or macOS on x86_64 or aarch64"),
        };
        Ok(Self {
            triple: triple.to_owned(),
            os,
            arch,
        })
    }
}

impl Target {
    pub fn host() -> Result<Self> {
        process::output(Command::new("rustc").args(["--print", "host-tuple"]))?
            .trim()
            .parse()
    }

    /// Its key in `backroads.gdextension`.
    pub fn feature_tags(&self) -> String {
        format!("{}.{}", self.os, self.arch)
    }

    pub fn uses_mingw(&self) -> bool {
        self.triple.ends_with("windows-gnu")
    }

    /// What cargo calls the library.
    pub fn built_name(&self) -> String {
        self.file_name("backroads")
    }

    /// Where `backroads.gdextension` looks for the library, from the addon's folder.
    pub fn installed_path(&self) -> String {
        let stem = format!("backroads.{}", self.feature_tags());
        format!("bin/{}", self.file_name(&stem))
    }

    /// Flags that keep the time and the build folder out of the library.
    pub fn link_flags(&self) -> &'static [&'static str] {
        match self.os {
            "windows" if self.uses_mingw() => &["-Clink-arg=-Wl,--no-insert-timestamp"],
            // With the C runtime linked in, players need no Visual C++ redistributable.
            "windows" => &["-Clink-arg=/Brepro", "-Ctarget-feature=+crt-static"],
            "macos" => &["-Clink-arg=-Wl,-install_name,@rpath/libbackroads.dylib"],
            _ => &[],
        }
    }

    fn file_name(&self, stem: &str) -> String {
        match self.os {
            "windows" => format!("{stem}.dll"),
            "macos" => format!("lib{stem}.dylib"),
            _ => format!("lib{stem}.so"),
        }
    }
}
