//! Tests of discovery and of the rewriter, through the public interface.

mod build;
mod discovery;
mod flavours;
mod refusals;
mod routes;
mod text;
mod workspace;
