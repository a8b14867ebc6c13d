//! What marked and pruned code calls.
#![no_std]

/// Opens a check.
#[inline(always)]
pub const fn begin(_check: u64) -> bool {
    true
}

/// Closes a check.
#[inline(always)]
pub const fn end(_check: u64, passed: bool) -> bool {
    passed
}

/// Closes a capture.
#[inline(always)]
pub const fn end_capture<T>(_check: u64, _value: &T) {}

/// Stands where a flag would be declared.
#[inline(always)]
pub const fn scope(_scope: u64) {}
