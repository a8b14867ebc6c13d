//! How the command tells the overlay what to do, and hears what it did. Both compile this file.

/// Lists the libraries that the system loads into a program ahead of its own.
pub const PRELOAD_VARIABLE: &str = match cfg!(target_os = "macos") {
    true => "DYLD_INSERT_LIBRARIES",
    false => "LD_PRELOAD",
};
/// Names the folder that holds the files below.
pub const FOLDER_VARIABLE: &str = "CONTRACT_PROF_OVERLAY";
/// The canonical path of each file that is replaced, and then the path of its substitute.
pub const TABLE: &str = "table";
/// Exists if the compiler is to take `-Z` flags, and what its macros read is to be logged.
pub const ANALYSIS: &str = "analysis";
/// Made by the overlay when it starts. Each entry begins with one of the three letters below.
pub const LOG: &str = "log";
/// The compiler has read a substitute for this file.
pub const SUBSTITUTED: char = 's';
/// A macro has opened this file or folder.
pub const MACRO_FILE: char = 'f';
/// A macro has asked for this variable.
pub const MACRO_VARIABLE: char = 'v';
/// Follows each entry in these files.
pub const SEPARATOR: char = '\0';
