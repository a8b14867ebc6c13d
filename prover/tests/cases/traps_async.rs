// A raw pointer that an earlier poll made.

fn poke(target: *mut i32) {
    unsafe { *target = 2 };
}

pub async fn aliased_across_await(ready: std::future::Ready<()>) {
    let mut x = 0;
    let alias = &raw mut x;
    ready.await;
    x = 1;
    poke(alias);
    assert!(x == 1); //~ kept
}

pub async fn receiver_is_borrowed_before_the_await(mut bytes: Vec<u8>, later: impl Future<Output = u8>) {
    let before;
    bytes.push({
        let byte = later.await;
        before = bytes.len();
        byte
    });
    assert!(bytes.len() == before); //~ uncovered
}

pub async fn named_borrow(bytes: &mut Vec<u8>, later: impl Future<Output = u8>) {
    let borrowed = &mut *bytes;
    let byte = later.await;
    borrowed.push(byte);
    assert!(!borrowed.is_empty()); //~ proved
}
