//! The arguments of the `rewrite` attribute.

use std::collections::HashMap;

use proc_macro::{TokenStream, TokenTree};

use crate::tokens::{children, trees};

/// Code with placeholders. An empty one leaves the original as it is.
pub type Template = Vec<TokenTree>;

/// A line, and whether captures or conditions are meant.
pub type Row = (usize, bool);

/// What to do to one function.
#[derive(Default)]
pub struct Request {
    /// `check LINE [{..} ..]` and `capture LINE [{..}]`, from left to right on each line, with one
    /// template for each time that the condition is evaluated.
    pub rows: HashMap<Row, Vec<Vec<Template>>>,
    /// `observe`: leave out the template of a check that is compiled out.
    pub observe: bool,
    /// `expose`: call local copies of the dialect's helpers, so that their MIR can be read.
    pub expose: bool,
    /// `prologue {..}`: statements to run before all others.
    pub prologue: Vec<TokenTree>,
    /// `entry NAME (PARAMETERS) (TRAIT) [TYPES] {..}`.
    pub entry: Option<Entry>,
}

/// Asks for the function to be moved behind a forwarder.
pub struct Entry {
    /// Its new name.
    pub name: TokenTree,
    /// What it takes after its own parameters.
    pub parameters: Vec<TokenTree>,
    /// The trait whose `impl` it leaves, if it does.
    pub left_trait: Vec<TokenTree>,
    /// That trait's associated types, which `Self` alone no longer names.
    pub associated_types: Vec<String>,
    /// All that replaces it, given `__function`, `__attributes`, and `__common_attributes`, which
    /// are those that say nothing of inlining.
    pub template: Template,
}

impl Request {
    pub fn parse(arguments: TokenStream) -> Self {
        let mut request = Self::default();
        let mut arguments = trees(arguments).into_iter();
        while let Some(keyword) = arguments.next() {
            let mut next = || {
                arguments
                    .next()
                    .expect("the rewriter writes whole arguments")
            };
            match keyword.to_string().as_str() {
                kind @ ("check" | "capture") => {
                    let line = next().to_string().parse().expect("a line number");
                    let templates = children(&next()).iter().map(children).collect();
                    request
                        .rows
                        .entry((line, kind == "capture"))
                        .or_default()
                        .push(templates);
                }
                "observe" => request.observe = true,
                "expose" => request.expose = true,
                "prologue" => request.prologue = children(&next()),
                "entry" => {
                    request.entry = Some(Entry {
                        name: next(),
                        parameters: children(&next()),
                        left_trait: children(&next()),
                        associated_types: children(&next())
                            .iter()
                            .map(ToString::to_string)
                            .collect(),
                        template: children(&next()),
                    });
                }
                other => panic!("unknown argument `{other}`"),
            }
        }
        request
    }
}
