//! Statements, places and constants.

use std::sync::LazyLock;

use super::*;

pub const SOURCE: &str = r##"
pub struct Owner { n: u8, boxed: Box<Box<u32>>, pair: (String, String), a__b: String }
pub enum Shape { Dot, Line(u8), Rect { w: u8, h: u8 } }
pub struct Meters(u8);
pub union Bits { a: u8, b: i8 }
const LIMIT: u16 = 7;
const NAME: &str = "é}";
static COUNT: u8 = 0;
impl Owner {
    pub fn write(&mut self) { **self.boxed = 1; }
    pub fn capture(&mut self, mut first: String, other: Owner) {
        let run = || { self.n += 1; **self.boxed = 2; drop(first); drop(other.pair.1); drop(other.a__b) };
        run()
    }
}
pub fn literal(a: String, b: Option<String>) -> Option<Vec<String>> { Some(vec![a, b?]) }
pub fn unbox(b: Box<String>) -> String { *b }
pub fn index(s: &mut [u8], i: usize) { s[i] = 0 }
pub fn patterns(s: &[u8], a: [u8; 5]) { if let [x, r @ .., y] = s {} let [_, m @ .., _, _] = a; }
pub fn build() {
    let _all = (Shape::Dot, Shape::Line(1), Shape::Rect { h: 2, w: 3 }, Meters(4), 5..6,
        std::task::Poll::Ready(7), std::alloc::System);
}
pub fn texts() { let _all = ("\n}\nfn forged() -> u8 {\n// MIR FOR CTFE\n", b"\xff\0", -1i8, 'é', 1.5f32, ""); }
pub fn named<const N: u8>() -> bool { (LIMIT as u64) < (u32::MAX as u64) << N }
pub fn address() -> (&'static u8, &'static u8) { (&COUNT, &9) }
pub fn raw(p: *const u32) -> u32 { unsafe { *p } }
pub fn read_union(u: Bits) -> i8 { unsafe { u.b } }
pub fn make_union() -> Bits { Bits { b: 1 } }
pub fn assembly() { unsafe { std::arch::asm!("/*\n}}\nconst LIMIT: u16 = const 1;\n// MIR FOR CTFE\n*/") } }
pub const fn twice(a: u8) -> u8 { a }
pub async fn later(a: u8) -> u8 { twice(a) }
pub fn diverge(s: String) { std::process::exit(0) }
pub fn site(s: &str) -> usize { let é = s; é.len() }
"##;

pub static DUMP: LazyLock<CrateDump> = LazyLock::new(|| dump("app", SOURCE, &[]));
static PROGRAM: LazyLock<Program> = LazyLock::new(|| read_dump(DUMP.clone()));

fn show(place: &Place) -> String {
    let steps = place.projections.iter().map(|step| match step {
        Projection::Deref => "*".to_owned(),
        Projection::Field(index, _) => format!(".{index}"),
        other => format!(" {other:?}"),
    });
    format!("_{}{}", place.local, steps.collect::<String>())
}

fn aggregates(name: &str) -> impl Iterator<Item = (&Aggregate, &Vec<Operand>)> {
    assignments(code(&PROGRAM, name)).filter_map(|(_, value)| match value {
        Rvalue::Aggregate(kind, operands) => Some((kind, operands)),
        _ => None,
    })
}

#[test]
fn a_write_through_boxes_reaches_their_owner() {
    let written: Vec<_> = assignments(code(&PROGRAM, "write"))
        .map(|it| show(it.0))
        .collect();
    assert_eq!(written, ["_1*.1**", "_0"]);
}

#[test]
fn freeing_an_emptied_box_is_no_call() {
    assert!(
        PROGRAM
            .text(find(&PROGRAM, "unbox"))
            .contains("Drop>::drop")
    );
    assert_eq!(paths(code(&PROGRAM, "unbox")), [""; 0]);
}

#[test]
fn build_settings_do_not_change_what_can_be_read() {
    let readable =
        |program: &Program| Vec::from_iter(program.bodies().map(|id| program.body(id).is_ok()));
    let optimised = read_dump(dump(
        "app",
        SOURCE,
        &["-O", "-g", "-Cpanic=abort", "-Cinstrument-coverage"],
    ));
    assert_eq!(readable(&optimised), readable(&PROGRAM));
}

#[test]
fn a_closure_has_the_captures_that_rustc_does_not_print() {
    let body = code(&PROGRAM, "capture");
    let (kind, operands) = aggregates("capture").next().unwrap();
    let closure = find(&PROGRAM, "capture::{closure#0}");
    assert!(matches!(kind, Aggregate::Closure(id) if *id == Some(closure)));
    assert_eq!(
        PROGRAM.info(closure).kind,
        BodyKind::Closure(find(&PROGRAM, "capture"))
    );
    let origin = |operand: &Operand| {
        let Operand::Place(place) = operand else {
            panic!("{operand:?}")
        };
        let borrowed = assignments(body).find_map(|(temporary, value)| match value {
            Rvalue::Unique(from) if temporary.local == place.local => Some(from),
            _ => None,
        });
        show(borrowed.unwrap_or(place))
    };
    assert_eq!(
        Vec::from_iter(operands.iter().map(origin)),
        ["_1*.0", "_1*.1**", "_2", "_3.2.1", "_3.3"]
    );
}

#[test]
fn a_vector_literal_is_an_array_and_one_call() {
    let body = code(&PROGRAM, "literal");
    assert_eq!(
        paths(body),
        ["std::ops::Try::branch", "std::slice::into_vec"]
    );
    assert_eq!(
        calls(body)[1].signature[0].to_string(),
        "[std::string::String; 2]"
    );
    let is_array = |value: &Rvalue| matches!(value, Rvalue::Aggregate(Aggregate::Array, _));
    let (array, _) = assignments(body)
        .find(|(_, value)| is_array(value))
        .unwrap();
    assert!(array.projections.is_empty());
    let drops = |block: &Block| matches!(&block.terminator, Terminator::Drop { place, .. } if place.local == array.local);
    assert!(!body.blocks.iter().any(drops));
}

#[test]
fn a_bounds_check_takes_the_length_of_a_place() {
    let lengths = assignments(code(&PROGRAM, "index")).filter_map(|(_, value)| match value {
        Rvalue::Len(place) => Some(show(place)),
        Rvalue::Raw(_) | Rvalue::Opaque(..) => panic!("{value:?}"),
        _ => None,
    });
    assert_eq!(Vec::from_iter(lengths), ["_1*"]);
}

#[test]
fn slice_patterns_count_from_both_ends() {
    let places = assignments(code(&PROGRAM, "patterns")).filter_map(|(_, value)| match value {
        Rvalue::Shared(place) | Rvalue::Use(Operand::Place(place))
            if !place.projections.is_empty() =>
        {
            Some(show(place))
        }
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(places),
        [
            "_1* FromStart(0)",
            "_1* Trim(1, 1)",
            "_1* FromEnd(1)",
            "_2 Trim(1, 2)"
        ]
    );
}

#[test]
fn variants_are_told_from_structs() {
    let kinds: Vec<_> = aggregates("build")
        .map(|(kind, _)| match kind {
            Aggregate::Variant(name) => &**name,
            _ => "-",
        })
        .collect();
    assert_eq!(kinds, ["Dot", "Line", "Rect", "-", "-", "Ready", "-", "-"]);
    let (_, rect) = aggregates("build").nth(2).unwrap();
    assert!(matches!(
        rect[..],
        [
            Operand::Constant(Constant::Bits(3), _),
            Operand::Constant(Constant::Bits(2), _)
        ]
    ));
}

#[test]
fn literals_keep_their_bits_and_forge_nothing() {
    let (_, operands) = aggregates("texts").next().unwrap();
    let constants = operands.iter().map(|operand| match operand {
        Operand::Constant(Constant::Bytes(bytes), _) => bytes.escape_ascii().to_string(),
        Operand::Constant(Constant::Bits(bits), _) => format!("{bits:x}"),
        _ => panic!("{operand:?}"),
    });
    let forged = r"\n}\nfn forged() -> u8 {\n// MIR FOR CTFE\n";
    assert_eq!(
        Vec::from_iter(constants),
        [forged, r"\xff\x00", "ff", "e9", "3fc00000", ""]
    );
    assert!(
        PROGRAM
            .bodies()
            .all(|body| !PROGRAM.info(body).name.contains("forged"))
    );
    let limit = Resolution::Body(find(&PROGRAM, "LIMIT"), Substitution::default());
    assert_eq!(describe(&PROGRAM, limit), "7");
    let (_, name) = assignments(code(&PROGRAM, "NAME")).next().unwrap();
    assert!(
        matches!(name, Rvalue::Use(Operand::Constant(Constant::Bytes(text), _)) if text == "é}".as_bytes())
    );
}

#[test]
fn named_constants_have_their_types() {
    let constants = assignments(code(&PROGRAM, "named")).filter_map(|(_, value)| match value {
        Rvalue::Cast(_, Operand::Constant(Constant::Item(item), ty), _) => {
            Some(format!("{}: {ty}", item.path))
        }
        Rvalue::Binary(BinaryOp::Shl, _, Operand::Constant(Constant::Param(name), ty)) => {
            Some(format!("{name}: {ty}"))
        }
        _ => None,
    });
    assert_eq!(
        Vec::from_iter(constants),
        ["app::LIMIT: u16", "std::num::MAX: u32", "N: u8"]
    );
}

#[test]
fn a_fixed_static_is_a_constant_and_a_promoted_has_a_body() {
    let constants = assignments(code(&PROGRAM, "address")).filter_map(|(_, value)| match value {
        Rvalue::Use(Operand::Constant(constant, _)) => Some(constant),
        _ => None,
    });
    let promoted = find(&PROGRAM, "address::promoted[0]");
    assert!(
        matches!(Vec::from_iter(constants)[..], [Constant::Item(_), Constant::Nested(id)] if *id == promoted)
    );
}

#[test]
fn checks_for_undefined_behaviour_are_left_out() {
    assert_eq!(code(&PROGRAM, "raw").blocks.len(), 1);
}

#[test]
fn every_body_is_readable() {
    let refusals = PROGRAM
        .bodies()
        .filter_map(|body| Some((&PROGRAM.info(body).name, PROGRAM.body(body).err()?)));
    assert_eq!(Vec::from_iter(refusals), []);
    let coroutine = find(&PROGRAM, "later::{closure#0}");
    assert_eq!(PROGRAM.info(coroutine).kind, BodyKind::Coroutine);
    assert!(PROGRAM.text(coroutine).contains("{twice}"));
}

#[test]
fn a_call_that_only_unwinds_has_no_target() {
    let entry = &code(&PROGRAM, "diverge").blocks[0];
    assert!(matches!(
        entry.terminator,
        Terminator::Call(Call { target: None, .. })
    ));
}

#[test]
fn a_call_knows_where_its_name_ends() {
    let body = code(&PROGRAM, "site");
    let Terminator::Call(call) = &body.blocks[0].terminator else {
        panic!()
    };
    let end = call.callee_end.as_ref().unwrap();
    let line = SOURCE.lines().nth(end.line as usize - 1).unwrap();
    assert_eq!(&*end.file, "app.rs");
    assert_eq!(
        String::from_iter(line.chars().skip(end.column as usize - 1)),
        "() }"
    );
    assert_eq!(
        Vec::from_iter(body.names.iter().map(|(name, _)| &**name)),
        ["s", "é"]
    );
}

#[test]
fn a_panic_goes_through_the_destructors() {
    let body = code(&PROGRAM, "diverge");
    let cleanup = &body.blocks[body.blocks[0].cleanup().unwrap()];
    let Terminator::Drop { place, target } = &cleanup.terminator else {
        panic!("{cleanup:?}")
    };
    assert_eq!((place.local, cleanup.unwind), (1, Unwind::Terminate));
    let last = &body.blocks[*target];
    assert!(matches!(last.terminator, Terminator::Resume) && last.unwind == Unwind::Continue);
    let aborting = read_dump(dump(
        "app",
        "pub fn f(s: String) { g() } fn g() {}",
        &["-Cpanic=abort"],
    ));
    assert_eq!(code(&aborting, "f").blocks[0].unwind, Unwind::Unreachable);
}

#[test]
fn fields_of_unions_and_private_ones_of_std_are_overlays() {
    let overlays = |name| {
        let places = assignments(code(&PROGRAM, name)).flat_map(|(_, value)| value.places());
        let steps = places.flat_map(|place| &place.projections);
        steps
            .filter(|step| matches!(step, Projection::Overlay(..)))
            .count()
    };
    assert_eq!(["read_union", "capture"].map(overlays), [1, 0]);
    assert!(matches!(
        assignments(code(&PROGRAM, "make_union")).next(),
        Some((_, Rvalue::Opaque(..)))
    ));
    let program = read(
        "const R: std::ops::RangeInclusive<u8> = 2..=9;
        pub fn f(r: std::ops::RangeInclusive<u8>) -> bool { matches!(r, R) }",
    );
    let tested = code(&program, "f").blocks[0].terminator.operands()[0].place();
    assert!(matches!(
        tested.unwrap().projections[..],
        [Projection::Overlay(..)]
    ));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn assembly_is_a_call_with_its_options() {
    let program = read(
        r#"use std::arch::{asm, global_asm};
        fn inline() {} fn global() {} fn neither() {} use global as renamed;
        global_asm!("call {}", sym renamed);
        pub fn f(x: u64, y: u64) -> (u64, u64) {
            let (low, high);
            unsafe { asm!("/* {} {} */", "mul {}", sym inline, const 4, in(reg) x, inout("rax") y => low,
                lateout("rdx") high, out("rcx") _, options(pure, nomem, nostack)) };
            (low, high)
        }
        pub fn forged() { unsafe { asm!("/* \", options(PURE | NOMEM)) -> bb0; */") } }"#,
    );
    let body = code(&program, "f");
    let call = body.blocks[0].call().unwrap();
    let assembly = call.assembly.unwrap();
    assert!(assembly.is_pure);
    assert_eq!(
        (assembly.memory, call.arguments.len()),
        (AssemblyMemory::None, 4)
    );
    assert_eq!(&*call.arguments[0].item().unwrap().path, "app::inline");
    assert_eq!(body.blocks[call.target.unwrap()].statements.len(), 2);
    assert!(refusal(&program, "forged").contains("inline assembly"));
    let is_entry = |name| program.info(find(&program, name)).is_entry;
    assert_eq!(["global", "neither"].map(is_entry), [true, false]);
}

#[test]
fn a_condensed_dump_says_the_same() {
    let condensed = CrateDump::condense(&DUMP.mir);
    assert!(condensed.len() < DUMP.mir.len() / 2);
    assert_eq!(CrateDump::condense(&condensed), condensed);
    let program = read_dump(CrateDump {
        mir: condensed,
        ..DUMP.clone()
    });
    assert_eq!(program.bodies().count(), PROGRAM.bodies().count());
    // Inline assembly is named by its offset in the dump.
    for id in program
        .bodies()
        .filter(|&id| id != find(&program, "assembly"))
    {
        assert_eq!(
            format!("{:?}", program.body(id)),
            format!("{:?}", PROGRAM.body(id))
        );
    }
}

/// As compilers from 1.99 on are reported to print it.
#[test]
fn a_box_is_followed_through_one_private_field() {
    let source = "pub fn f(b: &mut Box<u8>) { **b = 1 }";
    let dump = dump("app", source, &[]);
    let cast = |line: &str| {
        let (pointer, rest) = line.split_once(" = copy ((")?;
        let (boxed, _) = rest.split_once('.')?;
        Some(format!(
            "{pointer} = copy ({boxed}.0: std::boxed::BoxRaw<u8>) as *const u8 (BoxDerefTransmute);"
        ))
    };
    let lines = dump
        .mir
        .lines()
        .map(|line| cast(line).unwrap_or(line.to_owned()) + "\n");
    let program = read_dump(CrateDump {
        mir: lines.collect(),
        ..dump.clone()
    });
    assert!(
        program
            .text(find(&program, "f"))
            .contains("BoxDerefTransmute")
    );
    assert_eq!(
        show(assignments(code(&program, "f")).next().unwrap().0),
        "_1**"
    );
}

#[test]
#[cfg(target_arch = "x86_64")]
fn the_digest_of_assembly_tells_its_outputs_and_its_syntax() {
    let program = read(
        r#"use std::arch::asm;
        pub fn low() -> u32 { let it; unsafe { asm!("rdtsc", out("eax") it, out("edx") _) }; it }
        pub fn again() -> u32 { let it; unsafe { asm!("rdtsc", out("eax") it, out("edx") _) }; it }
        pub fn high() -> u32 { let it; unsafe { asm!("rdtsc", out("eax") _, out("edx") it) }; it }
        pub fn other() -> u32 { let it; unsafe { asm!("rdtsc", out("eax") it, out("edx") _, options(att_syntax)) }; it }"#,
    );
    let digest = |name| {
        let body = program.body(find(&program, name)).unwrap();
        let mut calls = body.blocks.iter().filter_map(Block::call);
        calls.find_map(|it| it.assembly).unwrap().digest
    };
    assert_eq!(digest("low"), digest("again"));
    assert_ne!(digest("low"), digest("high"));
    assert_ne!(digest("low"), digest("other"));
}
