//! End-to-end tests: the real command, on copies of the fixtures.

mod awkward;
mod bad_input;
mod case_study;
mod committed_report;
mod compilers;
mod decisions;
mod dependencies;
mod falsify;
mod first_run;
mod harden;
mod hidden_entries;
mod higher_order;
mod interruptions;
mod plumbing;
mod profiles;
mod project;
mod same_build;
mod soundness;
mod targets;
mod unseen_code;
mod verdicts;
