//! Finds the models in their source, to see that each alias of each has been compared.

use std::process::Command;
use std::sync::LazyLock;

use contract_prof_prover::{CrateDump, MODELS_SOURCE};
use quote::ToTokens;

use crate::harness::COMPARED;

/// One alias of one function.
pub struct Model {
    pub module: String,
    name: String,
    alias: String,
}

pub static MODELS: LazyLock<Vec<Model>> = LazyLock::new(|| {
    let mut models = Vec::new();
    for item in expanded().items {
        let syn::Item::Mod(module) = item else {
            continue;
        };
        for item in module.content.unwrap().1 {
            let syn::Item::Fn(function) = item else {
                continue;
            };
            models.extend(aliases(&function).map(|alias| Model {
                module: module.ident.to_string(),
                name: function.sig.ident.to_string(),
                alias,
            }));
        }
    }
    models
});

fn expanded() -> syn::File {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("models.rs");
    std::fs::write(&source, MODELS_SOURCE).unwrap();
    let output = Command::new("rustc")
        .env("RUSTC_BOOTSTRAP", "1")
        .args(["--edition=2024", "--crate-type=lib"])
        .args(CrateDump::EXPANDED_FLAGS)
        .arg(source)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    syn::parse_file(&String::from_utf8(output.stdout).unwrap()).unwrap()
}

fn aliases(function: &syn::ItemFn) -> impl Iterator<Item = String> {
    let lists = function
        .attrs
        .iter()
        .filter_map(|it| it.meta.require_list().ok());
    lists
        .filter(|list| list.path.is_ident("doc"))
        .flat_map(|list| list.tokens.clone())
        .filter_map(|token| syn::parse2::<syn::LitStr>(token.to_token_stream()).ok())
        .map(|alias| alias.value())
        .filter(|alias| alias.contains("::"))
}

/// Each alias needs a comparison, on this thread, with an expression that names its function.
pub fn assert_compared(modules: &[&str]) {
    let compared = COMPARED.take();
    let is_compared = |model: &Model| {
        let function = model.alias.rsplit("::").next().unwrap();
        compared.iter().any(|(module, name, real)| {
            let mut words = real.split(|c: char| !c.is_alphanumeric() && c != '_');
            *module == model.module && *name == model.name && words.any(|word| word == function)
        })
    };
    let own: Vec<_> = MODELS
        .iter()
        .filter(|model| modules.contains(&&*model.module))
        .collect();
    assert!(!own.is_empty(), "no models were found in {modules:?}");
    let missing: Vec<_> = own
        .into_iter()
        .filter(|model| !is_compared(model))
        .map(|model| format!("{}::{} with {}", model.module, model.name, model.alias))
        .collect();
    assert!(
        missing.is_empty(),
        "never compared:\n{}",
        missing.join("\n")
    );
}
