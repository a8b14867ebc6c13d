// Models of the standard library, in Rust.
//
// The prover runs a model's MIR in place of each function that its aliases name, if the signature
// fits and the bounds on this crate's traits hold; the first such model wins. A struct with an
// alias stands for that type. `provided` marks a trait's default method, for the user's own impls.
// A model must return, panic and call its closures exactly as the real function does. Tests run
// them natively beside the real ones.

/// Declares functions that the prover knows by name. Their bodies say what they mean, for tests.
macro_rules! primitives {
    ($($(#[$meta:meta])* fn $name:ident[$($generics:tt)*]($($parameters:tt)*) -> $result:ty $body:block)*) => {$(
        $(#[$meta])*
        pub fn $name<$($generics)*>($($parameters)*) -> $result {
            #[cfg(test)]
            return $body;
            #[cfg(not(test))]
            unreachable!()
        }
    )*};
}
