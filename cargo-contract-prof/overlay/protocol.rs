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
/// Exists if the compiler is to take `-Z` flags.
pub const UNSTABLE: &str = "unstable";
/// Made by the overlay when it starts. It lists a replaced file each time that it is read.
pub const LOG: &str = "log";
/// Follows each path in these files.
pub const SEPARATOR: char = '\0';
