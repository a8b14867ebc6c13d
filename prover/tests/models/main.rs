//! Each model of the standard library, run natively beside the function that it stands for.

#[macro_use]
mod harness;

#[macro_use]
mod iterators;

mod comparisons;
mod coverage;
mod inputs;

mod numbers;
mod sequences;
mod values;

// Models avoid the library that they describe, which is what most lints would have them use.
#[allow(warnings, clippy::all)]
#[path = "../../models"]
mod models {
    include!("../../models/macros.rs");

    pub mod adaptors;
    pub mod compare;
    pub mod consumers;
    pub mod convert;
    pub mod integers;
    pub mod options;
    pub mod prim;
    pub mod slices;
    pub mod sources;
    pub mod text;
    pub mod vectors;
}

/// One test for each suite, which fails too if it leaves out a model of the modules that it lists.
macro_rules! suites {
    ($($suite:ident: $($module:ident)*;)*) => {
        const MODULES: &[&str] = &[$($(stringify!($module),)*)*];
        $(
            #[test]
            fn $suite() {
                $suite::compare();
                coverage::assert_compared(&[$(stringify!($module)),*]);
            }
        )*
    };
}

suites! {
    comparisons: compare;
    iterators: adaptors consumers sources;
    numbers: integers;
    sequences: slices text vectors;
    values: convert options;
}

#[test]
fn every_module_has_a_suite() {
    for model in coverage::MODELS.iter() {
        assert!(MODULES.contains(&&*model.module), "{}", model.module);
    }
}
