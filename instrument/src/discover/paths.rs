//! The names in a path of a syntax tree, without any `r#`.

use syn::ext::IdentExt;

pub fn names_in(path: &syn::Path) -> Vec<String> {
    let segments = path.segments.iter();
    segments.map(|it| it.ident.unraw().to_string()).collect()
}

pub fn last_name(path: &syn::Path) -> String {
    let last = path.segments.last();
    last.map(|it| it.ident.unraw().to_string())
        .unwrap_or_default()
}
