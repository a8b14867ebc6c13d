// `Option`, `Result` and `?`.

use std::convert::Infallible;
use std::ops::{ControlFlow, Deref};

use super::convert;

#[doc(alias = "std::option::Option::is_some")]
pub fn is_some<T>(option: &Option<T>) -> bool {
    matches!(option, Some(_))
}

#[doc(alias = "std::option::Option::is_none")]
pub fn is_none<T>(option: &Option<T>) -> bool {
    matches!(option, None)
}

#[doc(alias = "std::option::Option::is_some_and")]
pub fn is_some_and<T, F: FnOnce(T) -> bool>(option: Option<T>, test: F) -> bool {
    match option {
        Some(value) => test(value),
        None => false,
    }
}

#[doc(alias = "std::option::Option::is_none_or")]
pub fn is_none_or<T, F: FnOnce(T) -> bool>(option: Option<T>, test: F) -> bool {
    match option {
        Some(value) => test(value),
        None => true,
    }
}

#[doc(alias = "std::option::Option::as_ref")]
pub fn as_ref<T>(option: &Option<T>) -> Option<&T> {
    match option {
        Some(value) => Some(value),
        None => None,
    }
}

#[doc(alias = "std::option::Option::as_mut")]
pub fn as_mut<T>(option: &mut Option<T>) -> Option<&mut T> {
    match option {
        Some(value) => Some(value),
        None => None,
    }
}

#[doc(alias = "std::option::Option::as_deref")]
pub fn as_deref<T: Deref<Target = U>, U: ?Sized>(option: &Option<T>) -> Option<&U> {
    match option {
        Some(value) => Some(value.deref()),
        None => None,
    }
}

#[doc(
    alias = "std::option::Option::unwrap",
    alias = "std::option::Option::unwrap_unchecked"
)]
pub fn unwrap<T>(option: Option<T>) -> T {
    match option {
        Some(value) => value,
        None => panic!(),
    }
}

#[doc(alias = "std::option::Option::expect")]
pub fn expect<T>(option: Option<T>, _: &str) -> T {
    unwrap(option)
}

#[doc(alias = "std::option::Option::unwrap_or")]
pub fn unwrap_or<T>(option: Option<T>, default: T) -> T {
    match option {
        Some(value) => value,
        None => default,
    }
}

#[doc(alias = "std::option::Option::unwrap_or_else")]
pub fn unwrap_or_else<T, F: FnOnce() -> T>(option: Option<T>, default: F) -> T {
    match option {
        Some(value) => value,
        None => default(),
    }
}

#[doc(alias = "std::option::Option::unwrap_or_default")]
pub fn unwrap_or_default<T: Default>(option: Option<T>) -> T {
    match option {
        Some(value) => value,
        None => T::default(),
    }
}

#[doc(alias = "std::option::Option::map")]
pub fn map<T, U, F: FnOnce(T) -> U>(option: Option<T>, change: F) -> Option<U> {
    match option {
        Some(value) => Some(change(value)),
        None => None,
    }
}

#[doc(alias = "std::option::Option::map_or")]
pub fn map_or<T, U, F: FnOnce(T) -> U>(option: Option<T>, default: U, change: F) -> U {
    match option {
        Some(value) => change(value),
        None => default,
    }
}

#[doc(alias = "std::option::Option::map_or_else")]
pub fn map_or_else<T, U, D: FnOnce() -> U, F: FnOnce(T) -> U>(
    option: Option<T>,
    default: D,
    change: F,
) -> U {
    match option {
        Some(value) => change(value),
        None => default(),
    }
}

#[doc(alias = "std::option::Option::and")]
pub fn and<T, U>(option: Option<T>, other: Option<U>) -> Option<U> {
    match option {
        Some(_) => other,
        None => None,
    }
}

#[doc(alias = "std::option::Option::and_then")]
pub fn and_then<T, U, F: FnOnce(T) -> Option<U>>(option: Option<T>, next: F) -> Option<U> {
    match option {
        Some(value) => next(value),
        None => None,
    }
}

#[doc(alias = "std::option::Option::filter")]
pub fn filter<T, F: FnOnce(&T) -> bool>(option: Option<T>, test: F) -> Option<T> {
    match option {
        Some(value) if test(&value) => Some(value),
        _ => None,
    }
}

#[doc(alias = "std::option::Option::or")]
pub fn or<T>(option: Option<T>, other: Option<T>) -> Option<T> {
    match option {
        Some(value) => Some(value),
        None => other,
    }
}

#[doc(alias = "std::option::Option::or_else")]
pub fn or_else<T, F: FnOnce() -> Option<T>>(option: Option<T>, other: F) -> Option<T> {
    match option {
        Some(value) => Some(value),
        None => other(),
    }
}

#[doc(alias = "std::option::Option::zip")]
pub fn zip<T, U>(option: Option<T>, other: Option<U>) -> Option<(T, U)> {
    match (option, other) {
        (Some(a), Some(b)) => Some((a, b)),
        _ => None,
    }
}

#[doc(alias = "std::option::Option::flatten")]
pub fn flatten<T>(option: Option<Option<T>>) -> Option<T> {
    match option {
        Some(value) => value,
        None => None,
    }
}

#[doc(alias = "std::option::Option::ok_or")]
pub fn ok_or<T, E>(option: Option<T>, error: E) -> Result<T, E> {
    match option {
        Some(value) => Ok(value),
        None => Err(error),
    }
}

#[doc(alias = "std::option::Option::ok_or_else")]
pub fn ok_or_else<T, E, F: FnOnce() -> E>(option: Option<T>, error: F) -> Result<T, E> {
    match option {
        Some(value) => Ok(value),
        None => Err(error()),
    }
}

#[doc(alias = "std::option::Option::copied")]
pub fn copied<T: Copy>(option: Option<&T>) -> Option<T> {
    match option {
        Some(value) => Some(*value),
        None => None,
    }
}

#[doc(alias = "std::option::Option::cloned")]
pub fn cloned<T: Clone>(option: Option<&T>) -> Option<T> {
    match option {
        Some(value) => Some(value.clone()),
        None => None,
    }
}

#[doc(alias = "std::option::Option::take")]
pub fn take<T>(option: &mut Option<T>) -> Option<T> {
    convert::replace(option, None)
}

#[doc(alias = "std::option::Option::replace")]
pub fn replace<T>(option: &mut Option<T>, value: T) -> Option<T> {
    convert::replace(option, Some(value))
}

#[doc(alias = "std::ops::Try::branch")]
pub fn branch<T>(option: Option<T>) -> ControlFlow<Option<Infallible>, T> {
    match option {
        Some(value) => ControlFlow::Continue(value),
        None => ControlFlow::Break(None),
    }
}

#[doc(alias = "std::ops::FromResidual::from_residual")]
pub fn from_none<T>(_: Option<Infallible>) -> Option<T> {
    None
}

#[doc(alias = "std::result::Result::is_ok")]
pub fn is_ok<T, E>(result: &Result<T, E>) -> bool {
    matches!(result, Ok(_))
}

#[doc(alias = "std::result::Result::is_err")]
pub fn is_err<T, E>(result: &Result<T, E>) -> bool {
    matches!(result, Err(_))
}

#[doc(alias = "std::result::Result::is_ok_and")]
pub fn is_ok_and<T, E, F: FnOnce(T) -> bool>(result: Result<T, E>, test: F) -> bool {
    match result {
        Ok(value) => test(value),
        Err(_) => false,
    }
}

#[doc(alias = "std::result::Result::is_err_and")]
pub fn is_err_and<T, E, F: FnOnce(E) -> bool>(result: Result<T, E>, test: F) -> bool {
    match result {
        Ok(_) => false,
        Err(error) => test(error),
    }
}

#[doc(alias = "std::result::Result::ok")]
pub fn ok<T, E>(result: Result<T, E>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(_) => None,
    }
}

#[doc(alias = "std::result::Result::err")]
pub fn err<T, E>(result: Result<T, E>) -> Option<E> {
    match result {
        Ok(_) => None,
        Err(error) => Some(error),
    }
}

#[doc(alias = "std::result::Result::as_ref")]
pub fn result_as_ref<T, E>(result: &Result<T, E>) -> Result<&T, &E> {
    match result {
        Ok(value) => Ok(value),
        Err(error) => Err(error),
    }
}

#[doc(
    alias = "std::result::Result::unwrap",
    alias = "std::result::Result::unwrap_unchecked"
)]
pub fn result_unwrap<T, E>(result: Result<T, E>) -> T {
    match result {
        Ok(value) => value,
        Err(_) => panic!(),
    }
}

#[doc(alias = "std::result::Result::expect")]
pub fn result_expect<T, E>(result: Result<T, E>, _: &str) -> T {
    result_unwrap(result)
}

#[doc(alias = "std::result::Result::unwrap_err")]
pub fn unwrap_err<T, E>(result: Result<T, E>) -> E {
    match result {
        Ok(_) => panic!(),
        Err(error) => error,
    }
}

#[doc(alias = "std::result::Result::unwrap_or")]
pub fn result_unwrap_or<T, E>(result: Result<T, E>, default: T) -> T {
    match result {
        Ok(value) => value,
        Err(_) => default,
    }
}

#[doc(alias = "std::result::Result::unwrap_or_else")]
pub fn result_unwrap_or_else<T, E, F: FnOnce(E) -> T>(result: Result<T, E>, default: F) -> T {
    match result {
        Ok(value) => value,
        Err(error) => default(error),
    }
}

#[doc(alias = "std::result::Result::unwrap_or_default")]
pub fn result_unwrap_or_default<T: Default, E>(result: Result<T, E>) -> T {
    match result {
        Ok(value) => value,
        Err(_) => T::default(),
    }
}

#[doc(alias = "std::result::Result::map")]
pub fn result_map<T, E, U, F: FnOnce(T) -> U>(result: Result<T, E>, change: F) -> Result<U, E> {
    match result {
        Ok(value) => Ok(change(value)),
        Err(error) => Err(error),
    }
}

#[doc(alias = "std::result::Result::map_or")]
pub fn result_map_or<T, E, U, F: FnOnce(T) -> U>(result: Result<T, E>, default: U, change: F) -> U {
    match result {
        Ok(value) => change(value),
        Err(_) => default,
    }
}

#[doc(alias = "std::result::Result::map_err")]
pub fn map_err<T, E, U, F: FnOnce(E) -> U>(result: Result<T, E>, change: F) -> Result<T, U> {
    match result {
        Ok(value) => Ok(value),
        Err(error) => Err(change(error)),
    }
}

#[doc(alias = "std::result::Result::and_then")]
pub fn result_and_then<T, E, U, F: FnOnce(T) -> Result<U, E>>(
    result: Result<T, E>,
    next: F,
) -> Result<U, E> {
    match result {
        Ok(value) => next(value),
        Err(error) => Err(error),
    }
}

#[doc(alias = "std::ops::Try::branch")]
pub fn result_branch<T, E>(result: Result<T, E>) -> ControlFlow<Result<Infallible, E>, T> {
    match result {
        Ok(value) => ControlFlow::Continue(value),
        Err(error) => ControlFlow::Break(Err(error)),
    }
}

#[doc(alias = "std::ops::FromResidual::from_residual")]
pub fn from_error<T, E, F: From<E>>(residual: Result<Infallible, E>) -> Result<T, F> {
    let Err(error) = residual;
    Err(F::from(error))
}
