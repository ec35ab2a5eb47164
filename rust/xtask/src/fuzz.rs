//! Coverage-guided fuzzing, with libFuzzer on the stable compiler.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::{files, process};

/// `fuzzing` turns off the PNG decoder's checksums, which would stop every mutated file.
const RUSTFLAGS: &str = "--cfg fuzzing -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
const FUZZER_FLAGS: &str = "-timeout=20 -rss_limit_mb=1024 -max_len=24576 -len_control=100 \
    -entropic_scale_per_exec_time=1 -print_funcs=0 -stop_file=stop -artifact_prefix=faults/";

#[derive(clap::Args)]
pub struct Options {
    /// One target, such as `csv`. Without it, each runs in turn.
    target: Option<String>,
    /// CPU time for each target.
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// Runs the target on this one input instead.
    #[arg(long, requires = "target")]
    replay: Option<PathBuf>,
}

pub fn run(options: &Options) -> Result<()> {
    let dictionaries = files::list(&dictionary_dir(), &[])?;
    let stems = dictionaries.iter().filter_map(|path| path.file_stem());
    let mut names: Vec<_> = stems.filter_map(|stem| stem.to_str()).collect();
    if let Some(name) = options.target.as_deref() {
        let known = names.join(", ");
        ensure!(names.contains(&name), "the targets are {known}");
        names = vec![name];
    }
    let fuzzer = build()?;
    for name in names {
        let folder = files::target_dir().join("fuzz").join(name);
        let mut command = prepare(&fuzzer, name, &folder, options.seconds)?;
        match &options.replay {
            Some(input) => process::run(command.arg(std::path::absolute(input)?))?,
            None => fuzz(command, name, &folder)?,
        }
    }
    Ok(())
}

fn dictionary_dir() -> PathBuf {
    files::root().join("rust/fuzz/dictionaries")
}

/// The development profile is optimised and checks for overflow. Naming the target keeps the flags
/// off the build scripts, and the results apart from the other builds'.
fn build() -> Result<PathBuf> {
    let rustc = std::env::var_os("RUSTC").unwrap_or("rustc".into());
    let host = Command::new(rustc).arg("--print=host-tuple").output()?;
    let host = str::from_utf8(&host.stdout)?.trim();
    let mut command = process::cargo();
    command
        .args(["build", "--package=backroads-fuzz", "--features=libfuzzer"])
        .args(["--bin=fuzzer", "--target", host])
        .env("RUSTFLAGS", RUSTFLAGS);
    process::run(&mut command).context("cannot build the fuzzer, which needs a C++ compiler")?;
    let fuzzer = files::target_dir().join(host).join("debug/fuzzer");
    Ok(fuzzer.with_extension(std::env::consts::EXE_EXTENSION))
}

fn prepare(fuzzer: &Path, name: &str, folder: &Path, seconds: u64) -> Result<Command> {
    fs::create_dir_all(folder.join("corpus"))?;
    fs::create_dir_all(folder.join("faults"))?;
    if folder.join("stop").exists() {
        fs::remove_file(folder.join("stop"))?;
    }
    if let Some(data) = std::env::var_os("BACKROADS_REFERENCE_DATA")
        && name == "script"
    {
        let engines = Path::new(&data).join("engines");
        let mut scripts = files::list(&engines, &[])?;
        scripts.retain(|path| path.extension().is_some_and(|end| end == "mr"));
        for (index, script) in scripts.iter().enumerate() {
            let seed = folder.join(format!("corpus/reference-{index}"));
            files::copy(&engines.join(script), &seed)?;
        }
    }
    let dictionary = dictionary_dir().join(name).with_extension("dict");
    let mut command = Command::new(fuzzer);
    command
        .current_dir(folder)
        .env("BACKROADS_FUZZ_TARGET", name)
        .env("BACKROADS_FUZZ_CPU_SECONDS", seconds.to_string())
        .arg(format!("-dict={}", dictionary.display()))
        .args(FUZZER_FLAGS.split(' '));
    Ok(command)
}

fn fuzz(mut command: Command, name: &str, folder: &Path) -> Result<()> {
    let log_path = folder.join("log");
    println!("Fuzzing {name}. The log is {}", log_path.display());
    command.arg("corpus").stderr(File::create(&log_path)?);
    let outcome = process::run(&mut command);
    let log = fs::read(&log_path)?;
    let log = String::from_utf8_lossy(&log);
    let lines: Vec<_> = log.lines().collect();
    let last_status = lines.iter().rposition(|line| line.contains(" cov: "));
    let ending = &lines[last_status.unwrap_or_default()..];
    if outcome.is_err() {
        eprintln!("{}", ending.join("\n"));
        let faults = folder.join("faults");
        bail!("{name} failed, and its input is in {}", faults.display());
    }
    let cpu_s = fs::read_to_string(folder.join("stop"))?;
    let status = ending.first().context("the log is empty")?;
    println!("{name}: no fault in {cpu_s} s of CPU time: {status}");
    Ok(())
}
