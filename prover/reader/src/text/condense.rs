//! Takes out of a dump what the reader has no use for, which is most of it.

use super::terminators::is_in_standard_library;
use crate::CrateDump;

impl CrateDump {
    /// The same MIR in a fraction of the space, to store and to read in its place.
    pub fn condense(mir: &str) -> String {
        let mut out = String::new();
        // The last line of a piece that may hold the user's own text.
        let mut verbatim_until = None;
        for line in mir.lines() {
            let code = line.trim_ascii_start();
            if verbatim_until.is_none() && code.starts_with("asm!(") {
                verbatim_until = Some("    }");
            } else if verbatim_until.is_none() && line.starts_with("alloc") && line.ends_with(") {")
            {
                verbatim_until = Some("}");
            }
            if verbatim_until.is_some() || code.len() == line.len() {
                verbatim_until.take_if(|last| *last == line);
                out.push_str(line);
            } else if let Some(kept) = needed(code) {
                // Only a brace in the first column ends a body.
                out.push_str(if kept == "}" { "    " } else { " " });
                push_without_lifetime_names(&mut out, kept);
            } else {
                continue;
            }
            out.push('\n');
        }
        out.shrink_to_fit();
        out
    }
}

/// The part of an indented line that matters.
fn needed(code: &str) -> Option<&str> {
    if code.starts_with("//") {
        let span = code.strip_prefix("// + span: ")?;
        return (!is_in_standard_library(span)).then_some(code);
    }
    if code.starts_with("StorageLive(") || code.starts_with("StorageDead(") {
        return None;
    }
    // Their comments tell scopes, from which a closure's captures are recovered.
    let has_scope = code.starts_with("debug ") || code.contains("{closure@");
    let statement = (code.split_once(" // ").map(|(it, _)| it.trim_ascii_end()))
        .filter(|it| it.ends_with(';') && !has_scope);
    Some(statement.unwrap_or(code))
}

/// A bound lifetime is identified by its number alone.
fn push_without_lifetime_names(out: &mut String, mut code: &str) {
    while let Some((before, name)) = code.split_once("Named(DefId(")
        && let Some(before) = before.strip_suffix('.').or(before.strip_suffix("Br"))
        && let Some((_, rest)) = name.split_once("))")
    {
        out.push_str(before);
        code = rest;
    }
    out.push_str(code);
}
