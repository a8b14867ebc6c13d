//! A small program on many dependencies.

use sha2::{Digest, Sha256};

fn greeting() -> &'static str {
    "edit 0"
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let _routes: axum::Router = axum::Router::new().route("/", axum::routing::get(|| async { "" }));
    let settings: toml::Table = "name = 'service'\nport = 80".parse().unwrap();
    let json = serde_json::to_string(&settings).unwrap().repeat(10_000);
    let numbers = regex::Regex::new(r"\d+").unwrap().find_iter(&json).count();
    println!("{} {numbers} {:x}", greeting(), Sha256::digest(&json));
}
