//! A gate that failed, and how a CI service is told.

use std::path::{Path, PathBuf};

/// Why a gate failed.
pub struct Failure {
    pub message: String,
    pub file: String,
    pub line: Option<u32>,
}

/// GitHub wants the path from the top of the repository, which may lie above the workspace.
pub fn github_annotation(root: &Path, failure: &Failure) -> String {
    let repository = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    let folder = repository
        .and_then(|top| root.strip_prefix(top).ok())
        .unwrap_or(Path::new(""));
    let escape = |text: &str| {
        text.replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A")
    };
    let file = escape(&folder.join(&failure.file).to_string_lossy())
        .replace(':', "%3A")
        .replace(',', "%2C");
    let line = failure
        .line
        .map(|line| format!(",line={line}"))
        .unwrap_or_default();
    format!(
        "::error file={file}{line},title=contract-prof::{}\n",
        escape(&failure.message)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_cannot_start_another_command() {
        let failure = Failure {
            message: "x % 2\n::warning::".into(),
            file: "a,b:c.rs".into(),
            line: Some(3),
        };
        assert_eq!(
            github_annotation(Path::new("/nowhere"), &failure),
            "::error file=a%2Cb%3Ac.rs,line=3,title=contract-prof::x %25 2%0A::warning::\n"
        );
    }
}
