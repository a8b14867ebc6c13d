//! Tests of the reader against the real compiler.
