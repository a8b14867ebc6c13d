//! Damaged dumps, and those past the limits, are refused without a panic.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use super::bodies::DUMP;
use super::*;

/// Asks every question about every body, and counts those that can be read.
fn readable(dump: CrateDump) -> usize {
    let program = read_dump(dump);
    let bodies: Vec<_> = program
        .bodies()
        .filter_map(|id| program.body(id).ok())
        .collect();
    for body in &bodies {
        for ty in &body.locals {
            program.adt(CrateId(0), ty);
            program.drop_is_inert(CrateId(0), ty);
        }
        for block in &body.blocks {
            assert!(block.successors().all(|it| it < body.blocks.len()));
            if let Terminator::Call(call) = &block.terminator
                && let Ty::FnItem(item) = body.operand_ty(&call.callee)
            {
                program.resolve(CrateId(0), &item);
            }
        }
        assignments(body).for_each(|(place, _)| drop(body.place_ty(place)));
    }
    bodies.len()
}

fn damaged(text: &str, edits: &[(Index, usize, String)]) -> String {
    let mut text = text.to_owned();
    for (at, length, new) in edits {
        let start = text.floor_char_boundary(at.index(text.len()));
        text.replace_range(start..text.floor_char_boundary(start + length), new);
    }
    text
}

fn edits(most: usize) -> impl Strategy<Value = Vec<(Index, usize, String)>> {
    let pieces = [
        "", "(", ")", "<", ">", "{", "}", "[", "::", "\n", "\n}\n", "9", "_", "é", "*", ";", " fn ",
    ];
    let piece = prop::sample::select(pieces.map(str::to_owned).to_vec());
    prop::collection::vec((any::<Index>(), 0..6_usize, piece), 1..most)
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_body_that_is_cut_short_is_unreadable(at: Index) {
        let end = DUMP.mir.floor_char_boundary(at.index(DUMP.mir.len()));
        let program = read_dump(CrateDump { mir: DUMP.mir[..end].to_owned(), ..DUMP.clone() });
        for id in program.bodies().filter(|&id| program.body(id).is_ok()) {
            let text = program.text(id).trim_end();
            prop_assert!(text.ends_with("\n}") || !text.contains('\n') && text.ends_with(';'), "{}", text);
        }
    }

    #[test]
    fn altered_mir_causes_no_panic(edits in edits(200)) {
        readable(CrateDump { mir: damaged(&DUMP.mir, &edits), ..DUMP.clone() });
    }

    #[test]
    fn altered_source_causes_no_panic(edits in edits(4)) {
        readable(CrateDump { expanded: damaged(&DUMP.expanded, &edits), ..DUMP.clone() });
    }
}

fn constant_of(ty: &str, expanded: String) -> Program {
    let mir = format!("const A: {ty} = const ConstValue(ZeroSized: ());\n");
    read_dump(CrateDump {
        name: "app".to_owned(),
        mir,
        expanded,
        ..no_models()
    })
}

#[test]
fn nesting_has_limits() {
    let nested = |depth: usize| format!("{}u8{}", "(".repeat(depth), ",)".repeat(depth));
    let source = |depth: usize| format!("const A: {} = 0;", nested(depth));
    assert_eq!(
        code(&constant_of(&nested(90), source(475)), "A")
            .locals
            .len(),
        1
    );
    let program = constant_of(&nested(100_000), source(1));
    assert_eq!(
        refusal(&program, "A"),
        "a type or place in it nests more than 96 deep"
    );
    let program = constant_of("u8", source(100_000));
    assert_eq!(
        refusal(&program, "A"),
        "the crate nests more than 500 brackets"
    );
}
