// Models of the standard library, in Rust.
//
// The prover runs a model's MIR in place of each function that its aliases name, if the signature
// fits and the bounds on this crate's traits hold; the first such model wins. A struct with an
// alias stands for that type. `provided` marks a trait's default method, for the user's own impls.
// A model must return, panic and call its closures exactly as the real function does, and where the
// documentation leaves that open, it must allow every way or give up. Tests run them natively
// beside the real ones.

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

/// An iterator whose item is a function of an index in a range.
macro_rules! indexed {
    ($([$($generics:tt)*] $iterator:ty => $item:ty, |$own:ident, $index:ident| $get:expr;)*) => {$(
        impl<$($generics)*> Walk for $iterator {
            type Item = $item;
            fn step(&mut self) -> Option<$item> {
                let (Some($index), $own) = (self.indices.step(), self) else { return None };
                Some($get)
            }
        }

        impl<$($generics)*> Back for $iterator {
            fn step_back(&mut self) -> Option<$item> {
                let (Some($index), $own) = (self.indices.step_back(), self) else { return None };
                Some($get)
            }
        }
    )*};
}

/// Such an iterator that runs none of the user's code.
macro_rules! counted {
    ($([$($generics:tt)*] $iterator:ty;)*) => {$(
        impl<$($generics)*> Quiet for $iterator {}

        impl<$($generics)*> Counted for $iterator {
            fn remaining(&self) -> u128 {
                self.indices.remaining()
            }

            fn pass(&mut self, count: u128) {
                self.indices.pass(count)
            }
        }
    )*};
}
