//! The rustc wrapper. Cargo calls it for every crate, and it makes the same call of rustc with the
//! stage's sources laid over the real ones. Where that fails, or was not proved safe, it makes
//! cargo's call as it is.

mod cfg;
mod compilation;
mod dep_info;
mod dump;
mod invocation;
mod job;
mod links;
mod overlay;
mod rejected;
mod reuse;
mod rewritten;
mod script;
mod support;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result};

use super::config::WrapperConfig;
use super::stage::Stage;
use crate::files::{self, Lock};
use crate::os;
pub use compilation::{ALLOW_UNDER_FORBID, with_macro_calls};
use invocation::Invocation;
use job::Job;
pub use job::UNAPPROVED_USER;

/// Acts as rustc, which the first arguments name.
pub fn run(stage: Stage) -> Result<ExitStatus> {
    let lock = Lock::shared(&stage.folder)?;
    let config: WrapperConfig = files::unseal(&stage.config())
        .context("another `cargo contract-prof` was stopped while it wrote sources; run again")?;
    let users_wrapper = config.users_wrapper.iter().map(OsString::from);
    let line: Vec<OsString> = users_wrapper.chain(std::env::args_os().skip(1)).collect();
    let is_flag = |word: &OsString| matches!(word.as_encoded_bytes(), [b'-' | b'@', ..]);
    let (launcher, arguments) = line.split_at(line.iter().position(is_flag).unwrap_or(line.len()));
    let program = launcher.first().context("only cargo should call this")?;

    let mut words = Vec::new();
    for word in arguments.iter().map(|word| word.to_string_lossy()) {
        match word.strip_prefix('@') {
            Some(list) => words.extend(files::read(list.as_ref())?.lines().map(String::from)),
            None => words.push(word.into_owned()),
        }
    }
    let call = Invocation::parse(launcher.iter().map(PathBuf::from).collect(), words);
    // Build scripts are told of the wrapper too, and their own calls of rustc are not the build's.
    let is_from_build_script = (["CARGO_CFG_TARGET_ARCH", "NUM_JOBS", "OUT_DIR"].iter())
        .all(|it| std::env::var_os(it).is_some());
    if let Some(root) = call.root().filter(|_| !is_from_build_script) {
        if call.out_dir().starts_with(&stage.target) {
            return Job::new(&stage, &config, call, root).run();
        } else if config.crates.contains_key(&root) {
            files::seal(&stage.strays(), &call.out_dir())?;
        }
    }
    drop(lock);
    Err(os::replace_process(Command::new(program).args(&line[1..])).into())
}
