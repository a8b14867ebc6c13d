//! A stage in the hands of a command of the user's own, which may have cargo build anything.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::built::Built;
use super::stage::Stage;
use super::{Builder, Session, Variant};
use crate::workspace::configuration::WRAPPER_VARIABLE;
use crate::{files, ui};

/// A stage that is lent out.
pub struct Loan<'a> {
    session: Session<'a>,
    builder: Builder<'a>,
    variant: Variant<'a>,
    stage: Stage,
}

impl<'a> Loan<'a> {
    /// Writes the variant's sources, and makes sure that nothing in the stage is stale.
    pub fn of(builder: Builder<'a>, variant: Variant<'a>) -> Result<Self> {
        let (mut session, stage) = (Session::open(builder, variant)?, builder.stage(variant));
        files::remove(&stage.strays())?;
        session.lend()?;
        Ok(Loan {
            session,
            builder,
            variant,
            stage,
        })
    }

    /// What sends the command's calls of cargo to the stage.
    pub fn variables(&self) -> Vec<(&'static str, OsString)> {
        let stage = &self.stage;
        let mut variables = vec![
            (WRAPPER_VARIABLE, stage.wrapper().into()),
            ("CARGO_TARGET_DIR", stage.target.clone().into()),
        ];
        if self.builder.workspace.has_build_folder() {
            variables.push(("CARGO_BUILD_BUILD_DIR", stage.target.clone().into()));
        }
        variables
    }

    /// Warns of what the command has built without us, and says whether a crate had to be.
    pub fn end(self) -> bool {
        let built = self.contents();
        built.losses(self.variant).iter().for_each(ui::warn);
        if let Some(folder) = files::unseal::<PathBuf>(&self.stage.strays()) {
            ui::warn(format_args!(
                "what the command has built in {} {}; leave the target folder to us",
                folder.display(),
                self.variant.loss()
            ));
        }
        built.has_losses()
    }

    /// All that the command may have used.
    pub fn contents(&self) -> Built {
        self.session.contents()
    }
}
