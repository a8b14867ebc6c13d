//! Function values under several contracts, whose predicates imply each other, or nearly do.

use super::scope::Scope;
use super::{Entry, Generator, attempt};

impl Generator {
    pub fn wrap_case(&mut self) -> Entry {
        let (int, name) = (self.int(), self.name("f"));
        let anything = Scope::entry(&["(*n)"], &[int], None, self.random.bool());
        let strong = self.condition(&anything);
        let admitted = anything.given(&strong, true);
        let weak = self.claim_about(&admitted, admitted.read(0));
        let result = self.any_expression(&admitted, 1);
        let mut exit = admitted.clone();
        exit.bind("(*ret)", &result);
        let output = result.int;
        let mut contracts = [strong, weak].map(|requires| {
            let ensures = self.claim_about(&exit, exit.read(1));
            format!(
                "Contract::new(\n|n: &{int}| {requires},\n|n: &{int}, ret: &{output}| {ensures},\n)"
            )
        });
        self.random.shuffle(&mut contracts);
        let [inner, outer] = contracts;
        self.source += &format!(
            "fn {name}(n: {int}, alone: bool) -> {output} {{
let inner = {inner};
let outer = {outer};
let function = inner.wrap(|n: {int}| {{ let n = &n; {result} }});
if alone {{ function.call(n) }} else {{ outer.wrap(function).call(n) }}
}}
"
        );
        let call = |alone| attempt(&format!("{name}(input.numbers[0] as {int}, {alone})"));
        let body = [true, false].map(call).concat();
        Entry {
            parameters: vec![int],
            item: None,
            body,
        }
    }
}
