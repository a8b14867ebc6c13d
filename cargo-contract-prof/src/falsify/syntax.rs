//! Calls and their arguments as Rust code: for a harness to compile, and for people to paste.

use contract_prof_instrument::support::HARNESS;
use contract_prof_prover::{Case, Shape, Subject, Value};

use super::number::{extremes, float_of, sign_and_size};

/// How items are named. A canonical path may lead through a private module, and a bare name may
/// not be in scope, so a harness is tried in one way and then in the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    Paths,
    Bare,
}

/// Writes calls of one function, as its own module would.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub name: &'a str,
    pub subject: &'a Subject,
    pub naming: Naming,
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn tuple(parts: impl Iterator<Item = String>) -> String {
    match &parts.collect::<Vec<_>>()[..] {
        [only] => format!("({only},)"),
        parts => format!("({})", parts.join(", ")),
    }
}

fn is_index(field: &str) -> bool {
    field.starts_with(|first: char| first.is_ascii_digit())
}

impl Caller<'_> {
    /// The closure of a harness. It reads what [`super::worker`] writes.
    pub fn closure(&self) -> String {
        let parameters = self.subject.parameters.iter();
        let arguments = list(parameters.map(|parameter| self.reader(&parameter.shape)));
        format!("|__input| {{ let _ = {}({arguments}); }}", self.callee())
    }

    /// Each parameter with its value.
    pub fn arguments(&self, input: &Value) -> String {
        let pairs = self.subject.parameters.iter().zip(input.parts());
        let text = list(
            pairs.map(|(it, value)| format!("{} = {}", it.name, self.literal(&it.shape, value))),
        );
        match text.is_empty() {
            true => "any call".to_owned(),
            false => text,
        }
    }

    /// A test that makes the call. `number` tells it from others for the same function.
    pub fn test(&self, input: &Value, number: usize) -> String {
        let mut test = format!(
            "#[test]\nfn {}_keeps_its_contract",
            self.name.trim_start_matches("r#")
        );
        test.extend((number > 1).then(|| format!("_{number}")));
        test.push_str("() {\n");
        let mut arguments = Vec::new();
        for (parameter, value) in self.subject.parameters.iter().zip(input.parts()) {
            let mut argument = self.literal(&parameter.shape, value);
            // An empty sequence does not say which type stood for a parameter.
            if self.subject.is_generic {
                let name = format!("the_{}", parameter.name);
                test.push_str(&format!("    let {name}: {} = {argument};\n", parameter.ty));
                argument = name;
            }
            arguments.push(argument);
        }
        test + &format!(
            "    let _ = {}({});\n}}",
            self.callee(),
            arguments.join(", ")
        )
    }

    fn callee(&self) -> String {
        let Subject {
            owner, of_trait, ..
        } = self.subject;
        let has_receiver = (self.subject.parameters.first()).is_some_and(|it| it.name == "self");
        // Through its trait, a method needs no arguments for a generic type or trait.
        let of_trait = of_trait.as_ref().filter(|_| self.naming == Naming::Paths);
        match (owner, of_trait) {
            (_, Some(path)) if has_receiver => format!("{path}::{}", self.name),
            (Some(owner), Some(path)) => {
                let ty = owner.rsplit_once(" as ").map_or(&**owner, |(ty, _)| ty);
                format!("{ty} as {path}>::{}", self.name)
            }
            (Some(owner), None) => format!("{owner}::{}", self.name),
            (None, _) => self.name.to_owned(),
        }
    }

    fn constructor(&self, case: &Case) -> String {
        let path = match self.naming {
            Naming::Bare if !case.path.starts_with("std::") => case.path.rsplit("::").next(),
            _ => None,
        };
        match (path.unwrap_or(&case.path), &case.variant) {
            ("std::option::Option" | "std::result::Result", Some((variant, _))) => variant.clone(),
            (path, Some((variant, _))) => format!("{path}::{variant}"),
            (path, None) => path.to_owned(),
        }
    }

    /// An expression that reads a value from `__input`.
    fn reader(&self, shape: &Shape) -> String {
        let items = |item| format!("__input.list(|__input| {})", self.reader(item));
        match shape {
            Shape::Bool => "__input.number() != 0".into(),
            Shape::Char => "__input.char()".into(),
            Shape::Int(ty) => format!("__input.number() as {ty}"),
            Shape::Float(width) => format!("f{width}::from_bits(__input.number() as u{width})"),
            Shape::Text => format!(
                "{}.iter().collect::<std::string::String>()",
                items(&Shape::Char)
            ),
            Shape::Tuple(parts) => tuple(parts.iter().map(|part| self.reader(part))),
            Shape::Array(item, length) => {
                format!(
                    "std::array::from_fn::<_, {length}, _>(|_| {})",
                    self.reader(item)
                )
            }
            Shape::List(item) => items(item),
            Shape::Collection(_, item) => format!("{}.into_iter().collect()", items(item)),
            Shape::Boxed(target) => format!("std::boxed::Box::new({})", self.reader(target)),
            Shape::Borrowed {
                is_unique,
                is_slice,
                target,
            } => {
                let leaked = format!("{}::leak({})", HARNESS.name, self.reader(target));
                let place = if *is_slice { "**" } else { "*" };
                format!("&{}{place}{leaked}", if *is_unique { "mut " } else { "" })
            }
            Shape::Record(cases) => {
                let arm = |(position, case): (usize, &Case)| {
                    let fields = case.fields.iter().map(|(name, shape)| {
                        let raw = if is_index(name) || name.starts_with("r#") {
                            ""
                        } else {
                            "r#"
                        };
                        format!("{raw}{name}: {}", self.reader(shape))
                    });
                    let pattern = if position + 1 < cases.len() {
                        position.to_string()
                    } else {
                        "_".into()
                    };
                    format!(
                        "{pattern} => {} {{ {} }}",
                        self.constructor(case),
                        list(fields)
                    )
                };
                format!(
                    "match __input.number() {{ {} }}",
                    list(cases.iter().enumerate().map(arm))
                )
            }
        }
    }

    fn literal(&self, shape: &Shape, value: &Value) -> String {
        let parts = || {
            shape
                .parts(value)
                .map(|(shape, part)| self.literal(shape, part))
        };
        match (shape, value) {
            (Shape::Boxed(target), _) => format!("Box::new({})", self.literal(target, value)),
            (
                Shape::Borrowed {
                    is_unique,
                    is_slice,
                    target,
                },
                _,
            ) => {
                let borrow = if *is_unique { "&mut " } else { "&" };
                match (&**target, is_unique) {
                    (Shape::Text, false) if *is_slice => quoted(value),
                    (Shape::List(_), _) if *is_slice => format!("{borrow}[{}]", list(parts())),
                    _ => format!("{borrow}{}", self.literal(target, value)),
                }
            }
            (_, Value::Bits(bits)) => scalar(shape, *bits),
            (Shape::Record(cases), Value::Case(case, _)) => {
                let (name, fields) = (self.constructor(&cases[*case]), &cases[*case].fields);
                let named = fields
                    .iter()
                    .zip(parts())
                    .map(|((field, _), part)| format!("{field}: {part}"));
                match fields.first() {
                    None => name,
                    Some((first, _)) if is_index(first) => format!("{name}({})", list(parts())),
                    Some(_) => format!("{name} {{ {} }}", list(named)),
                }
            }
            (Shape::Text, _) => format!("String::from({})", quoted(value)),
            (Shape::Tuple(_), _) => tuple(parts()),
            (Shape::List(_), _) => format!("vec![{}]", list(parts())),
            (Shape::Collection(path, _), _) => format!("{path}::from([{}])", list(parts())),
            _ => format!("[{}]", list(parts())),
        }
    }
}

fn character(bits: u128) -> char {
    char::from_u32(bits as u32).expect("only characters are made")
}

fn quoted(text: &Value) -> String {
    let characters = text.parts().iter().filter_map(|part| match part {
        Value::Bits(bits) => Some(character(*bits)),
        _ => None,
    });
    format!("{:?}", characters.collect::<String>())
}

fn scalar(shape: &Shape, bits: u128) -> String {
    match *shape {
        Shape::Int(ty) => match (extremes(ty), sign_and_size(ty, bits)) {
            ([least, _], _) if bits == least && ty.signed => format!("{ty}::MIN"),
            ([_, greatest], _) if bits == greatest => format!("{ty}::MAX"),
            (_, (true, size)) => format!("-{size}"),
            _ => bits.to_string(),
        },
        Shape::Float(width) => match float_of(width, bits) {
            number if number.is_nan() => format!("f{width}::NAN"),
            f64::INFINITY => format!("f{width}::INFINITY"),
            f64::NEG_INFINITY => format!("f{width}::NEG_INFINITY"),
            number if width == 32 => format!("{:?}", number as f32),
            number => format!("{number:?}"),
        },
        Shape::Char => format!("{:?}", character(bits)),
        _ => (bits != 0).to_string(),
    }
}
