//! The code of a range guard.

use crate::{Access, Guard, RangeTest};

/// A `bool` that tests the parameters, and can neither panic nor run the user's code.
pub fn expression(guard: &Guard, parameters: &[Option<String>]) -> Result<String, String> {
    let mut tests = vec!["true".to_owned()];
    for test in &guard.0 {
        let input = input(test, parameters)?;
        if let Some(min) = &test.min {
            tests.push(at_least(&input, min)?);
        }
        if let Some(max) = &test.max {
            tests.push(at_most(&input, max)?);
        }
    }
    Ok(tests.join(" && "))
}

fn input(test: &RangeTest, parameters: &[Option<String>]) -> Result<String, String> {
    let unraw = |name: &str| name.trim_start_matches("r#").to_owned();
    let name = parameters
        .get(test.parameter)
        .cloned()
        .flatten()
        .filter(|name| unraw(name) == unraw(&test.name));
    let name =
        name.ok_or_else(|| format!("its parameter `{}` is not a plain binding", test.name))?;
    test.access.iter().try_fold(name, |place, access| {
        Ok(match access {
            Access::Deref => format!("(*{place})"),
            Access::Field(index) if index.parse::<u32>().is_ok() => format!("({place}.{index})"),
            Access::Field(name) if is_identifier(&unraw(name)) => {
                format!("{place}.r#{}", unraw(name))
            }
            Access::Field(name) => return Err(format!("`{name}` is not the name of a field")),
            Access::Len => format!("<[_]>::len(&{place})"),
            Access::StrLen => format!("<str>::len(&{place})"),
        })
    })
}

fn is_identifier(name: &str) -> bool {
    name.chars()
        .all(|character| character == '_' || character.is_alphanumeric())
        && !name.is_empty()
}

/// A bound, which fits `u128` unless it is negative.
enum Bound {
    Negative(i128),
    Natural(u128),
}

fn bound(text: &str) -> Result<Bound, String> {
    match (text.parse::<i128>(), text.parse::<u128>()) {
        (Ok(value @ ..0), _) => Ok(Bound::Negative(value)),
        (Ok(value), _) => Ok(Bound::Natural(value.unsigned_abs())),
        (_, Ok(value)) => Ok(Bound::Natural(value)),
        _ => Err(format!("`{text}` is not an integer of 128 bits")),
    }
}

// The input's type is not known here, and a literal that did not fit it would wrap in silence. So
// both comparisons are made in 128 bits, which the optimiser narrows again.

fn at_least(input: &str, min: &str) -> Result<String, String> {
    Ok(match bound(min)? {
        Bound::Natural(min) => format!("({input} >= 0 && ({input} as u128) >= {min}u128)"),
        Bound::Negative(min) => format!("({input} >= 0 || ({input} as i128) >= {min}i128)"),
    })
}

fn at_most(input: &str, max: &str) -> Result<String, String> {
    Ok(match bound(max)? {
        Bound::Natural(max) => format!("({input} < 0 || ({input} as u128) <= {max}u128)"),
        Bound::Negative(max) => format!("({input} < 0 && ({input} as i128) <= {max}i128)"),
    })
}
