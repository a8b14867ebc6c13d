//! Terms as Rust expressions, in the user's own variable names.

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::describe::{function_name, last_segment};
use crate::exec::{Origin, Trace};
use crate::mir::{CrateId, Program, Ty};
use crate::term::{Key, Linear, Op, Symbol, Term};

/// Longer formulas are cut short.
const MOST_NODES: usize = 400;

/// Writes the terms of one trace.
#[derive(Clone, Copy)]
pub struct Describer<'a> {
    pub program: &'a Program,
    pub krate: CrateId,
    pub trace: &'a Trace,
}

impl Describer<'_> {
    pub fn term(&self, term: &Term) -> String {
        let mut term = term.clone();
        let mut newer = Symbol(u32::MAX);
        while let Some(&symbol) = term.symbols().range(..newer).next_back() {
            if let Some(counter) = self
                .trace
                .info(symbol)
                .and_then(|info| info.from_holder.as_ref())
            {
                term = term.assign(symbol, counter);
            }
            newer = symbol;
        }
        Writer {
            names: *self,
            nodes: 0,
            shows_old: true,
        }
        .term(&term)
    }

    /// A scalar of the program with a value, as in `x.len() = 3`.
    pub fn assignment(&self, scalar: &Term, value: &BigInt) -> String {
        let (name, ty) = Writer {
            names: *self,
            nodes: 0,
            shows_old: false,
        }
        .place(scalar.uncoerced());
        let is_tag = *scalar.uncoerced().op() == Op::Field(Key::Tag);
        let shown = match ty.as_ref().map(Ty::peeled) {
            Some(Ty::Bool) => Some(value.is_one().to_string()),
            Some(Ty::Char) => value
                .to_u32()
                .and_then(char::from_u32)
                .map(|c| format!("{c:?}")),
            Some(Ty::Float(32)) => value
                .to_u32()
                .map(|bits| format!("{:?}", f32::from_bits(bits))),
            Some(Ty::Float(64)) => value
                .to_u64()
                .map(|bits| format!("{:?}", f64::from_bits(bits))),
            Some(ty) if is_tag => self.program.adt(self.krate, ty).and_then(|adt| {
                Some(
                    adt.variants
                        .iter()
                        .find(|variant| variant.discriminant == value.to_i128())?
                        .name
                        .to_string(),
                )
            }),
            _ => None,
        };
        let name = if is_tag && shown.is_some() {
            name.trim_end_matches(TAG)
        } else {
            &name
        };
        format!("{name} = {}", shown.unwrap_or_else(|| value.to_string()))
    }

    /// The name and type of a part of a value.
    pub fn part(&self, ty: Option<&Ty>, key: &Key) -> (String, Option<Ty>) {
        let ty = ty.map(Ty::peeled);
        let field = |variant: Option<&str>, index: usize| {
            let adt = self.program.adt(self.krate, ty?)?;
            adt.variants
                .into_iter()
                .find(|known| variant.is_none_or(|name| *known.name == *name))?
                .fields
                .get(index)
                .cloned()
        };
        match (key, ty) {
            (Key::Tag, _) => (TAG.into(), ty.cloned()),
            (Key::Len, _) => (".len()".into(), None),
            (Key::Pointee, Some(Ty::Adt(_, parts))) => (String::new(), parts.first().cloned()),
            (Key::Items | Key::Pointee | Key::Code, _) => (String::new(), ty.cloned()),
            (Key::Field(index), Some(Ty::Tuple(parts))) => {
                (format!(".{index}"), parts.get(*index).cloned())
            }
            (Key::Field(index), _) => field(None, *index)
                .map_or((format!(".{index}"), None), |field| {
                    (format!(".{}", field.name), Some(field.ty))
                }),
            (Key::Variant(name, index), _) => (
                format!(".{name}.{index}"),
                field(Some(name), *index).map(|field| field.ty),
            ),
        }
    }
}

const TAG: &str = ".discriminant()";

struct Writer<'a> {
    names: Describer<'a>,
    nodes: usize,
    shows_old: bool,
}

fn variable(height: u8) -> String {
    format!("_{}", char::from(b'a' + (height + 7) % 26))
}

impl Writer<'_> {
    fn term(&mut self, term: &Term) -> String {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return "…".into();
        }
        let mut infix = |symbol: &str, args: &[Term]| {
            args.iter()
                .map(|arg| self.operand(arg))
                .collect::<Vec<_>>()
                .join(symbol)
        };
        match (term.op(), term.args()) {
            (Op::Bool(value), _) => value.to_string(),
            (Op::Int(value), _) => value.to_string(),
            (Op::And, parts) => infix(" && ", parts),
            (Op::Mul, parts) => infix(" * ", parts),
            (Op::Div, parts) => infix(" / ", parts),
            (Op::Mod, parts) => infix(" % ", parts),
            (Op::BitAnd, parts) => infix(" & ", parts),
            (Op::BitOr, parts) => infix(" | ", parts),
            (Op::BitXor, parts) => infix(" ^ ", parts),
            (Op::Shl, parts) => infix(" << ", parts),
            (Op::Shr, parts) => infix(" >> ", parts),
            (Op::Ones, [x]) => format!("{}.count_ones()", self.operand(x)),
            (Op::Lookup(_), [index]) => format!("table[{}]", self.term(index)),
            (Op::Linear(..), _) => self.sum(&term.linear()),
            (Op::AtMostZero, [x]) => self.at_most_zero(x),
            (Op::IsZero, [x]) => self.comparison(x.linear(), "=="),
            (Op::Not, [inner]) => match (inner.op(), inner.args(), term.slack()) {
                (.., Some(slack)) => self.at_most_zero(&slack),
                (Op::IsZero, [x], _) => self.comparison(x.linear(), "!="),
                (Op::And, parts, _) => parts
                    .iter()
                    .map(|part| self.operand(&part.not()))
                    .collect::<Vec<_>>()
                    .join(" || "),
                (Op::Forall(height), [body, lo, hi], _) => {
                    self.over(lo, hi, "any", *height, &body.not())
                }
                _ => format!("!{}", self.operand(inner)),
            },
            (Op::Ite, [test, then, otherwise]) => format!(
                "if {} {{ {} }} else {{ {} }}",
                self.term(test),
                self.term(then),
                self.term(otherwise)
            ),
            (Op::Forall(height), [body, lo, hi]) => self.over(lo, hi, "all", *height, body),
            (Op::First(height), [body, hi]) => {
                self.over(&Term::int(0), hi, "position", *height, body)
            }
            (Op::Prefix(height), [body, hi]) => {
                self.over(&Term::int(0), hi, "map", *height, body) + ".sum()"
            }
            _ => self.place(term.uncoerced()).0,
        }
    }

    fn over(&mut self, lo: &Term, hi: &Term, method: &str, height: u8, body: &Term) -> String {
        format!(
            "({}..{}).{method}(|{}| {})",
            self.term(lo),
            self.term(hi),
            variable(height),
            self.term(body)
        )
    }

    fn operand(&mut self, term: &Term) -> String {
        let text = self.term(term);
        let is_comparison = matches!(
            term.negated().unwrap_or(term).op(),
            Op::AtMostZero | Op::IsZero | Op::Forall(_)
        );
        let is_atom = matches!(
            term.op(),
            Op::Int(_) | Op::AsInt(_) | Op::AsBool | Op::Prefix(_) | Op::First(_)
        );
        if is_comparison || is_atom {
            text
        } else {
            format!("({text})")
        }
    }

    fn at_most_zero(&mut self, slack: &Term) -> String {
        match slack.linear() {
            sum if sum.constant.is_positive() => self.comparison(slack.offset(-1).linear(), "<"),
            sum => self.comparison(sum, "<="),
        }
    }

    fn comparison(&mut self, mut left: Linear, relation: &str) -> String {
        let mut right = left.extract(|_, coefficient| coefficient.is_negative());
        right
            .parts
            .values_mut()
            .for_each(|coefficient| *coefficient = -&*coefficient);
        if left.constant.is_negative() {
            right.constant = -std::mem::take(&mut left.constant);
        }
        format!("{} {relation} {}", self.sum(&left), self.sum(&right))
    }

    fn sum(&mut self, sum: &Linear) -> String {
        let is_alone = sum.parts.len() == 1 && sum.constant.is_zero();
        let mut parts: Vec<(bool, String)> = sum
            .parts
            .iter()
            .map(|(part, coefficient)| {
                let text = match coefficient.abs() {
                    factor if !factor.is_one() => format!("{factor} * {}", self.operand(part)),
                    _ if is_alone && matches!(part.op(), Op::Mul | Op::Div | Op::Mod) => {
                        self.term(part)
                    }
                    _ => self.operand(part),
                };
                (coefficient.is_negative(), text)
            })
            .collect();
        parts.sort();
        if !sum.constant.is_zero() || parts.is_empty() {
            parts.push((sum.constant.is_negative(), sum.constant.abs().to_string()));
        }
        let signs = |position: usize| {
            if position == 0 {
                ["", "-"]
            } else {
                [" + ", " - "]
            }
        };
        parts
            .iter()
            .enumerate()
            .map(|(position, (is_negative, text))| {
                format!("{}{text}", signs(position)[usize::from(*is_negative)])
            })
            .collect()
    }

    /// A place's name and type. An input that a loop goes on to change is told from its later value.
    fn place(&mut self, term: &Term) -> (String, Option<Ty>) {
        let (name, ty) = self.part_of(term);
        let (mut root, mut keys) = (term, Vec::new());
        while let Op::Field(key) = root.op() {
            keys.insert(0, key.clone());
            root = &root.args()[0];
        }
        let trace = self.names.trace;
        let input = if let Op::Symbol(symbol) = root.op() {
            trace
                .info(*symbol)
                .filter(|info| matches!(info.origin, Origin::Input(_)))
        } else {
            None
        };
        let is_changed = input
            .and_then(|info| info.holder.as_ref())
            .is_some_and(|(own, ..)| {
                let changed = trace
                    .loops
                    .iter()
                    .flat_map(|each| &each.variables)
                    .filter_map(|variable| trace.info(variable.symbol)?.holder.as_ref());
                self.shows_old
                    && changed
                        .into_iter()
                        .any(|(name, _, part)| name == own && keys.starts_with(part))
            });
        (
            if is_changed {
                format!("old({name})")
            } else {
                name
            },
            ty,
        )
    }

    fn part_of(&mut self, term: &Term) -> (String, Option<Ty>) {
        let names = self.names;
        let step = |(name, ty): (String, Option<Ty>), key: &Key| {
            let (suffix, ty) = names.part(ty.as_ref(), key);
            (name + &suffix, ty)
        };
        match (term.op(), term.args()) {
            (Op::Bound(height), _) => (variable(*height), None),
            (Op::Symbol(symbol), _) => match names
                .trace
                .info(*symbol)
                .map(|info| (&info.holder, &info.origin))
            {
                Some((Some((name, ty, keys)), _)) => {
                    keys.iter().fold((name.to_string(), Some(ty.clone())), step)
                }
                Some((None, Origin::Counter)) => ("iterations".into(), None),
                Some((None, Origin::Input(position))) => {
                    (format!("argument {}", position + 1), None)
                }
                _ => ("_".into(), None),
            },
            (Op::Field(key), [whole]) => step(self.part_of(whole), key),
            (Op::At, [items, index]) => {
                let (name, ty) = self.place(items);
                let element = match ty.as_ref().map(Ty::peeled) {
                    Some(Ty::Slice(element) | Ty::Array(element, _)) => Some((**element).clone()),
                    Some(Ty::Adt(_, parts)) => parts.first().cloned(),
                    _ => None,
                };
                (format!("{name}[{}]", self.term(index)), element)
            }
            (Op::Scrambled, [value, _]) => self.place(value),
            (Op::Apply(name), [reference]) if &**name == crate::exec::BEHIND => {
                self.place(reference)
            }
            (Op::Apply(name), []) => (function_name(name).into(), None),
            (Op::Apply(name), _) => (format!("{}(..)", last_segment(function_name(name))), None),
            _ if term.is_scalar() => (self.term(term), None),
            _ => ("_".into(), None),
        }
    }
}
