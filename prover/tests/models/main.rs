//! Each model of the standard library, run natively beside the function that it stands for.

#[macro_use]
mod harness;

#[macro_use]
mod iterators;

mod collections;
mod comparisons;
mod coverage;
mod inputs;

mod nested;
mod numbers;
mod scalars;
mod sequences;
mod text;
mod values;

// Models avoid the library that they describe, which is what most lints would have them use.
#[allow(warnings, clippy::all)]
#[path = "../../models"]
mod models {
    include!("../../models/macros.rs");

    pub mod adaptors;
    pub mod arranging;
    pub mod characters;
    pub mod compare;
    pub mod consumers;
    pub mod convert;
    pub mod digits;
    pub mod floats;
    pub mod integers;
    pub mod map_views;
    pub mod maps;
    pub mod nested;
    pub mod options;
    pub mod pointers;
    pub mod prim;
    pub mod provided;
    pub mod queues;
    pub mod slices;
    pub mod sources;
    pub mod text;
    pub mod vectors;
    pub mod wrappers;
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
    collections: map_views maps queues;
    comparisons: compare;
    iterators: adaptors consumers sources;
    nested: nested provided;
    numbers: digits integers;
    scalars: floats pointers wrappers;
    sequences: arranging slices vectors;
    text: characters text;
    values: convert options;
}

#[test]
fn every_module_has_a_suite() {
    for model in coverage::MODELS.iter() {
        assert!(MODULES.contains(&&*model.module), "{}", model.module);
    }
}
