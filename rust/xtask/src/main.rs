//! Builds, tests and runs Backroads: `cargo xtask --help`.

mod bench;
mod files;
mod fuzz;
mod godot;
mod library;
mod package;
mod process;
mod project;
mod reference;
mod suite;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::library::Profile;
use crate::project::Project;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Runs the benchmarks with the shipped library, and prints each beside its target.
    Bench {
        /// Runs only the benchmarks whose path contains this. `path::name` picks methods too.
        #[arg(default_value = "")]
        filter: String,
    },
    /// Puts an optimised library in addons/backroads/bin.
    Build,
    /// Builds the addon, gets Godot if there is none, and starts the demo.
    Demo {
        /// Passed on to Godot, as in `cargo xtask demo -- --editor`.
        #[arg(last = true)]
        godot_arguments: Vec<String>,
    },
    /// Fuzzes the readers of files and packets. It needs a C++ compiler.
    Fuzz(fuzz::Options),
    /// Writes docs/reference from the editor's help.
    Reference,
    /// Makes the addon's zip and the demo's in target/package.
    Package(package::Options),
    /// Runs the Rust tests, then the GDScript tests in a real Godot.
    Test(test::Options),
}

fn main() -> Result<ExitCode> {
    match Task::parse() {
        Task::Bench { filter } => bench::run(&filter)?,
        Task::Build => drop(build()?),
        Task::Demo { godot_arguments } => demo(&godot_arguments)?,
        Task::Fuzz(options) => fuzz::run(&options)?,
        Task::Reference => reference::run()?,
        Task::Package(options) => package::run(&options)?,
        Task::Test(options) => return test::run(&options),
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns the path of the installed library.
fn build() -> Result<PathBuf> {
    let built = library::build(Profile::Shipped)?;
    let installed = library::install(&built, &files::addon_dir())?;
    println!("Built {}", installed.display());
    Ok(installed)
}

fn demo(godot_arguments: &[String]) -> Result<()> {
    let godot = godot::find_or_fetch()?;
    let library = build()?;
    let project = Project::at(files::root().join("demo_project"), godot);
    project.add_addon(&library)?;
    let import_log = project.import()?;
    for problem in suite::log::problems(&import_log) {
        eprintln!("{problem}");
    }
    process::run(project.command().args(godot_arguments))
}
