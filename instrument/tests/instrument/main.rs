//! Tests of discovery and of the rewriter, through the public interface.

mod build;
mod dependencies;
mod discovery;
mod flavours;
mod library;
mod passages;
mod refusals;
mod routes;
mod standard;
mod switches;
mod text;
mod workspace;
