//! Sending a call to a hidden entry changes nothing but the check.

use crate::project::Project;

#[test]
fn locations_and_inferred_types_stay() {
    let project = Project::with_main(
        "#[track_caller]
        #[inline]
        fn first(v: &[u32]) -> u32 { assert!(v.is_sorted()); v[0] }
        fn careful(v: &[u32]) -> u32 { if v.is_sorted() { first(v) } else { 0 } }
        struct Tag<T>(T);
        impl<T> From<(T, u32)> for Tag<T> {
            fn from(pair: (T, u32)) -> Self { assert!(pair.1 % 7 == 3); Tag(pair.0) }
        }
        fn main() {
            let tag = <Tag<_> as From<(u8, u32)>>::from((200, 10));
            println!(\"{} {}\", tag.0 << 1, careful(std::hint::black_box(&[1, 2])));
            std::hint::black_box::<fn(&[u32]) -> u32>(first)(&[2, 1]);
        }",
    );
    for command in ["run --prune-all", "run --pruned"] {
        let ran = project.tool(command).exits(101).prints("144 1");
        ran.says("panicked at src/main.rs:3:");
    }
    assert_eq!(project.check("v.is_sorted()")["rule"], "site");
}
