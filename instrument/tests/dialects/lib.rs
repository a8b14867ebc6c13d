//! Only its dependencies are used.
