//! `Option`, `Result`, conversions and moves.

use std::borrow::{Borrow, ToOwned};
use std::convert::Infallible;
use std::num::TryFromIntError;
use std::ops::{ControlFlow, Deref, DerefMut};

use crate::harness::{case, note};
use crate::inputs::{Noisy, edges, pairs, test};

/// Compares models with methods of a value, whose names are the same unless they are given.
macro_rules! methods {
    ($value:ident: $($model:ident $(= $method:ident)? ($($argument:expr),*))*) => {$(
        methods!(@one $value $model ($($argument),*) $($method)? $model);
    )*};
    (@one $value:ident $model:ident ($($argument:expr),*) $method:ident $($_:ident)?) => {
        same!(options::$model($value $(, $argument)*), $value.$method($($argument),*))
    };
}

pub fn compare() {
    options();
    results();
    conversions();
    moves();
}

fn options() {
    let all = [None, Some(Noisy(0)), Some(Noisy(1)), Some(Noisy(2))];
    for (option, other) in pairs(&[0, 1, 2, 3], &[0, 1])
        .into_iter()
        .map(|(a, b)| (all[a], all[b]))
    {
        case((option, other));
        let (borrowed, inner, nested) = (&option, option.as_ref(), option.map(|_| other));
        let boxed = &option.map(Box::new);
        methods!(option:
            is_some_and(test) is_none_or(test) unwrap() expect("") unwrap_or(Noisy(9))
            unwrap_or_else(Noisy::default) unwrap_or_default() map(test) map_or(true, test)
            map_or_else(|| note(true), test) and(other) and_then(|it| note(it).0.checked_sub(1))
            filter(|it| test(it)) or(other) or_else(|| note(other)) zip(other) ok_or(9)
            ok_or_else(Noisy::default));
        methods!(borrowed: is_some() is_none() as_ref());
        methods!(inner: copied() cloned());
        methods!(nested: flatten());
        methods!(boxed: as_deref());
        same!(it = option => options::as_mut(it), it.as_mut());
        same!(it = option => options::take(it), it.take());
        same!(it = option => options::replace(it, Noisy(9)), it.replace(Noisy(9)));
        same!(convert::clone_option(&option), Clone::clone(&option));
        // `Try` is unstable, but these are what `?` does with it.
        let branch = || {
            let mut flow = ControlFlow::Break(None::<Infallible>);
            (|| {
                flow = ControlFlow::Continue(option?);
                Some(())
            })();
            flow
        };
        same!(options::branch(option), branch());
    }
    let from_residual = |residual: Option<Infallible>| residual?.to_string().parse::<u8>().ok();
    same!(options::from_none::<u8>(None), from_residual(None));
}

fn results() {
    for result in [Ok(Noisy(0)), Ok(Noisy(1)), Err(0u8), Err(1)] {
        case(result);
        let borrowed = &result;
        methods!(result:
            is_ok_and(test) is_err_and(test) ok() err() unwrap_err() map_err(test)
            result_unwrap = unwrap() result_expect = expect("") result_unwrap_or = unwrap_or(Noisy(9))
            result_unwrap_or_else = unwrap_or_else(|it| note(Noisy(it)))
            result_unwrap_or_default = unwrap_or_default() result_map = map(test)
            result_map_or = map_or(true, test)
            result_and_then = and_then(|it| note(it).0.checked_sub(1).ok_or(9)));
        methods!(borrowed: is_ok() is_err() result_as_ref = as_ref());
        let from_residual = || -> Result<Noisy, u64> { Ok(note(result?)) };
        let branch = || {
            let mut flow = None;
            let left = (|| -> Result<(), u8> {
                flow = Some(ControlFlow::Continue(result?));
                Ok(())
            })();
            flow.or(left
                .err()
                .map(|error| ControlFlow::Break(Err::<Infallible, _>(error))))
                .unwrap()
        };
        same!(options::result_branch(result), branch());
        if let Err(error) = result {
            same!(
                options::from_error::<Noisy, u8, u64>(Err(error)),
                from_residual()
            );
        }
    }
}

fn conversions() {
    macro_rules! narrowing {
        ($($from:ident $to:ident),*) => {$(
            for value in edges::<$from>() {
                case(value);
                same!(convert::narrow::<$from, $to, TryFromIntError>(value), $to::try_from(value));
                same!(convert::narrow::<$from, $to, TryFromIntError>(value), TryInto::<$to>::try_into(value));
            }
        )*};
    }
    narrowing!(i8 u8, u8 i8, i16 i8, i8 u128, u128 i128, i128 u64, usize u32);
    for byte in 0..=u8::MAX {
        case(byte);
        let (signed, truth, letter) = (byte as i8, byte > 9, char::from(byte));
        same!(convert::widen::<i8, i128>(signed), i128::from(signed));
        same!(convert::widen::<u8, char>(byte), char::from(byte));
        same!(convert::widen::<char, u64>(letter), u64::from(letter));
        same!(convert::widen::<bool, i8>(truth), i8::from(truth));
        same!(convert::into::<u8, f32>(byte), Into::<f32>::into(byte));
        same!(convert::then_some(truth, byte), truth.then_some(byte));
        same!(
            convert::then(truth, Noisy::default),
            truth.then(Noisy::default)
        );
    }
    same!(convert::zero::<i8>(), i8::default());
    same!(convert::no(), bool::default());
    same!(convert::none::<Noisy>(), Option::<Noisy>::default());
}

fn moves() {
    let (a, b) = (Noisy(1), Noisy(2));
    let identities: [fn(Noisy) -> Noisy; 4] = [
        From::from,
        Into::into,
        std::convert::identity,
        std::hint::black_box,
    ];
    let [from, into, identity, black_box] = identities;
    // `format!` passes its result through this unstable function.
    let must_use = |number: u8| format!("{number:x}");
    same!(convert::identity(a), from(into(identity(black_box(a)))));
    same!(convert::identity("a"), must_use(10));
    let (some, ok) = std::hint::black_box((Some(a), Ok::<_, u8>(a)));
    // SAFETY: the values are `Some` and `Ok`.
    unsafe {
        same!(options::unwrap(some), some.unwrap_unchecked());
        same!(options::result_unwrap(ok), ok.unwrap_unchecked());
    }
    let plain = (vec![Some(&a)], Box::new([0.5]), 0..2);
    same!(convert::copy(&plain), plain.clone());
    same!(convert::copy(&plain), plain.to_owned());
    same!(convert::clone_pair(&(a, b)), Clone::clone(&(a, b)));
    same!(it = a => convert::replace(it, b), std::mem::replace(it, b));
    same!(it = a => convert::take(it), std::mem::take(it));
    same!(it = (a, b) => convert::swap(&mut it.0, &mut it.1), std::mem::swap(&mut it.0, &mut it.1));
    same!(it = std::rc::Rc::new(0) => convert::discard(it.clone()), drop(it.clone()));
    same!(convert::boxed(a), Box::new(a));
    same!(it = Box::new(a) => convert::unbox(it), Box::deref(it));
    same!(it = Box::new(a) => convert::unbox(it), Box::as_ref(it));
    same!(it = Box::new(a) => convert::unbox(it), <Box<_> as Borrow<Noisy>>::borrow(it));
    same!(it = Box::new(a) => convert::unbox_mut(it), Box::deref_mut(it));
    same!(it = Box::new(a) => convert::unbox_mut(it), Box::as_mut(it));
    same!(convert::through(&&a), Deref::deref(&&a));
}
