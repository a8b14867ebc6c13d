//! Tests of discovery and of the rewriter, through the public interface.

mod build;
mod dependencies;
mod discovery;
mod flavours;
mod library;
mod refusals;
mod routes;
mod text;
mod workspace;
