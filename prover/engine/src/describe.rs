//! Types and calls in words that the user would write.

use crate::mir::{BodyId, ItemRef, Program, Ty, split_path};

pub fn last_segment(path: &str) -> &str {
    split_path(path).1
}

fn list<T>(items: &[T], show: impl FnMut(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

pub fn ty(ty: &Ty) -> String {
    match ty {
        Ty::Bool => "bool".into(),
        Ty::Char => "char".into(),
        Ty::Str => "str".into(),
        Ty::Never => "!".into(),
        Ty::Int(int) => int.to_string(),
        Ty::Float(bits) => format!("f{bits}"),
        Ty::Tuple(parts) => format!("({})", list(parts, self::ty)),
        Ty::Array(element, length) => format!("[{}; {}]", self::ty(element), self::ty(length)),
        Ty::Slice(element) => format!("[{}]", self::ty(element)),
        Ty::Shared(target) => format!("&{}", self::ty(target)),
        Ty::Unique(target) => format!("&mut {}", self::ty(target)),
        Ty::Raw(target, _) => format!("*{}", self::ty(target)),
        Ty::Adt(path, parts) if parts.is_empty() => last_segment(path).into(),
        Ty::Adt(path, parts) => format!("{}<{}>", last_segment(path), list(parts, self::ty)),
        Ty::Param(name) => name.to_string(),
        Ty::Value(bits) => bits.to_string(),
        Ty::Projection(path, parts) => format!(
            "{}::{}",
            parts.first().map(self::ty).unwrap_or_default(),
            last_segment(path)
        ),
        Ty::Closure(..) => "closure".into(),
        Ty::FnItem(function) => item(function),
        Ty::FnPointer(_) => "fn pointer".into(),
        Ty::Dyn(_) => "dyn Trait".into(),
        Ty::Unsure(..) | Ty::Opaque(_) => "_".into(),
    }
}

pub fn item(item: &ItemRef) -> String {
    match &item.self_ty {
        Some(owner) => format!("{}::{}", ty(owner), last_segment(&item.path)),
        None => item.path.to_string(),
    }
}

/// The name of an unknown function without what makes it unique, which follows a line break.
pub fn function_name(name: &str) -> &str {
    name.lines().next().unwrap_or_default()
}

/// A function's path within its crate.
pub fn function(program: &Program, id: BodyId) -> &str {
    let name = &program.info(id).name;
    name.split_once("::").map_or(name, |(_, in_crate)| in_crate)
}
