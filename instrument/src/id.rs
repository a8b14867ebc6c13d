//! Names for places in the sources that survive edits elsewhere in the file.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(into = "String", try_from = "String")]
        pub struct $name(pub u64);

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{:016x}", self.0)
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.to_string()
            }
        }

        impl TryFrom<String> for $name {
            type Error = std::num::ParseIntError;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                u64::from_str_radix(&text, 16).map(Self)
            }
        }
    };
}

id! {
    /// One condition, or one `old()` capture, in one function.
    CheckId
}
id! {
    /// One function written in the sources.
    FunctionId
}
id! {
    /// One call written in the sources.
    SiteId
}
id! {
    /// The point just before a statement that holds a loop or a closure.
    ScopeId
}

impl CheckId {
    /// The name under which a profile counts the evaluations in which its quantifier met no item.
    pub fn idle(self) -> CheckId {
        CheckId(!self.0)
    }
}
