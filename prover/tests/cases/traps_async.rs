// A raw pointer that an earlier poll made.

pub async fn aliased_across_await(ready: impl Future) {
    let mut x = 0;
    let alias = &raw mut x;
    ready.await;
    x = 1;
    unsafe { *alias = 2 };
    assert!(x == 1); //~ kept
}
