//! One line of a proved function is changed so that a check can fail, and the check must come back.

use contract_prof_prover::Prover;

use crate::case::{self, Case};
use crate::meets;

/// Text that a line of the file holds, what it becomes, and text of the line that it breaks.
type Mutation = [&'static str; 3];

/// The changes lie in different functions, so one compilation serves them all.
fn come_back(source: &str, mutations: &[Mutation]) {
    let mut lines: Vec<String> = source.lines().map(Into::into).collect();
    let find = |text: &str| {
        let mut found = source.lines().enumerate().filter(|it| it.1.contains(text));
        let first = found.next().unwrap_or_else(|| panic!("no `{text}`"));
        assert_eq!(found.next(), None, "`{text}` is on several lines");
        first
    };
    for [old, new, _] in mutations {
        let (at, line) = find(old);
        lines[at] = line.replace(old, new);
    }
    let case = Case::compile(&lines.join("\n"));
    let prover = Prover::new(&case.program, &case.inventory);
    let goals = case.goals(&prover);
    for [_, new, broken] in mutations {
        let (at, line) = find(broken);
        let proofs = ["body", "site", "frame", "loop", "invariant", "proved"];
        assert!(
            proofs.iter().any(|word| line.ends_with(word)),
            "`{broken}` was not proved"
        );
        let mut own = goals.iter().filter(|(line, _)| *line as usize == at + 1);
        assert!(
            own.any(|(_, goal)| meets(&case::decide(&prover, *goal), "partly")),
            "`{broken}` is still skipped after `{new}`"
        );
    }
}

macro_rules! mutants {
    ($($name:ident: $mutations:expr;)*) => {$(
        #[test]
        fn $name() {
            let source = include_str!(concat!("../cases/", stringify!($name), ".rs"));
            case::with_stack(|| come_back(source, &$mutations));
        }
    )*};
}

mutants! {
    body: [
        ["    n + 1", "    n + 2", "even(ret + 1)"],
        ["assert!(b > 0)", "assert!(b >= 0)", "a / b * b"],
        ["assert!(low <= high)", "assert!(!(low > high))", "!low.is_nan()"],
        ["=> Light::Red", "=> Light::Amber", "ret != light"],
        ["a.checked_div(b)", "b.checked_div(a)", "ret.is_some() == (b != 0)"],
        ["requires(self.len() < N)", "requires(self.len() <= N)", "self.len() <= N"],
        ["*chosen += 10", "*chosen *= 10", "*a + *b == 13"],
        ["boxed.0 = 4", "boxed.1 = 4", "boxed.0 == 4"],
        ["[1, 2, 4]", "[1, 2, 3]", "TABLE[i % 3]"],
    ];
    calls: [
        ["if is_balanced(v) {", "if is_balanced(&v[1..]) {", "        consume(v, 1); //~ site"],
        ["digit in 0..10", "digit in 0..11", "exported(digit); //~ site"],
        ["if n > 0 {", "if n >= 0 {", "countdown(n - 1)"],
        ["self.hits += 1", "self.keys[0] += 1", "//~ frame"],
        ["double(n - 1) + 2", "double(n - 1) + 3", "ret == 2 * n"],
    ];
    classics: [
        ["if v[i] < pivot", "if v[i] <= pivot", "x < pivot"],
        ["let mut total = 0", "let mut total = 1", "ret[i + 1] == ret[i]"],
        ["j in i + 1..v.len()", "j in i + 2..v.len()", "v.windows(2).all(|w| w[0] <= w[1])"],
        ["enumerate().skip(1)", "enumerate().skip(2)", "x <= v[ret]"],
        ["let mut i = 0", "let mut i = 1", "ret == v.iter().position"],
        ["Greater => high = middle", "Greater => high = middle.max(1) - 1", "ret.is_ok() =="],
        ["peak.max(x)", "peak.min(x)", "peak >= x"],
        ["(root + 1) <= n", "(root + 1) < n", "ret * ret <= n"],
    ];
    effects: [
        ["copy.push(1)", "copy.pop()", "copy.push(1)"],
        ["*x > 0 && *y > 0", "*x > 0 || *y > 0", "assert!(*y > 0)"],
    ];
    invariants: [
        ["insert(at, value)", "insert(at / 2, value)", "self.items.windows(2)"],
        ["self.raise(by)", "self.raise(by / 2)", "self.high); //~ invariant"],
        ["half.wrapping_mul(2)", "half.wrapping_mul(3)", "self.0 % 2 == 0"],
    ];
    loops: [
        ["if values[middle] < key", "if values[middle] <= key", "v < key"],
        ["for i in 0..values.len()", "for i in 1..values.len()", "sum::<u64>()"],
        ["best.max(weight)", "best.min(weight)", "weights.is_empty() ||"],
        ["at += 3", "at += 4", "at % 3 == 0"],
    ];
    panic_ends_program: [["self.total += amount", "self.total += 1", "== self.total"]];
    quantifiers: [["exists(v, |n| *n == 0)", "exists(v, |n| *n <= 1)", "*n < 1)"]];
    range: [["    a + b", "    a ^ b", "ret >= a)] //~ body"]];
    wrap: [["|v: Vec<u32>| v.len()", "|v: Vec<u32>| v.len() / 2", "*ret == v.len()"]];
}
