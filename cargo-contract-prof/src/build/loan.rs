//! A stage in the hands of a command of the user's own, which may have cargo build anything.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use super::built::{Built, Used};
use super::config::Role;
use super::messages::Heard;
use super::record::Record;
use super::{Builder, Session, Variant};
use crate::workspace::configuration::WRAPPER_VARIABLE;
use crate::{files, ui};

/// A stage that is lent out.
pub struct Loan<'a>(Session<'a>);

impl<'a> Loan<'a> {
    /// Writes the variant's sources, and makes sure that nothing in the stage is stale.
    pub fn of(builder: Builder<'a>, variant: Variant<'a>) -> Result<Self> {
        let mut loan = Loan(Session::open(builder, variant)?);
        // The command may set variables of its own, and then it builds another program.
        if let Role::Prune(approvals) = &mut loan.0.config.role {
            approvals
                .0
                .values_mut()
                .for_each(|it| it.environment.clear());
        }
        let stage = &loan.0.stage;
        files::remove(&stage.strays())?;
        loan.0.publish(&Record::names(stage))?;
        // If the command needs one of these it will compile it again, and the loss will be its own.
        for name in loan.contents().fallbacks.keys() {
            Record::discard(stage, name)?;
        }
        Ok(loan)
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
        let Session {
            builder,
            stage,
            config,
            ..
        } = &self.0;
        let names = Record::names(stage);
        let records = names.iter().filter_map(|it| Record::load(stage, it));
        let mut used = Used::default();
        used.follow(stage, records.collect());
        Built::of(Heard::default(), used, config, builder)
    }
}
