//! A stage in the hands of a command of the user's own, which may have cargo build anything.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::built::Built;
use super::{Builder, Session, Variant};
use crate::workspace::configuration::WRAPPER_VARIABLE;
use crate::{files, ui};

/// A stage that is lent out.
pub struct Loan<'a>(Session<'a>);

impl<'a> Loan<'a> {
    /// Writes the variant's sources, and makes sure that nothing in the stage is stale.
    pub fn of(builder: Builder<'a>, variant: Variant<'a>) -> Result<Self> {
        let mut session = Session::open(builder, variant)?;
        files::remove(&session.stage.strays())?;
        session.lend()?;
        Ok(Loan(session))
    }

    /// What sends the command's calls of cargo to the stage.
    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        let stage = &self.0.stage;
        let mut variables = vec![
            (WRAPPER_VARIABLE, stage.wrapper().into()),
            ("CARGO_TARGET_DIR", stage.target.clone().into()),
        ];
        if self.0.builder.workspace.has_build_folder() {
            variables.push(("CARGO_BUILD_BUILD_DIR", stage.target.clone().into()));
        }
        variables
    }

    /// Warns of what the command has built without us, and says whether a crate had to be.
    pub fn end(self) -> bool {
        let built = self.contents();
        built.losses(self.0.variant).iter().for_each(ui::warn);
        if let Some(folder) = files::unseal::<PathBuf>(&self.0.stage.strays()) {
            ui::warn(format_args!(
                "what the command has built in {} {}; leave the target folder to us",
                folder.display(),
                self.0.variant.loss()
            ));
        }
        built.has_losses()
    }

    /// All that the command may have used.
    pub fn contents(&self) -> Built {
        self.0.contents()
    }
}
