// Loops that change what a check reads, or that may not end.

fn is_valid(table: &[u32]) -> bool {
    table.iter().all(|&entry| entry < 100)
}

fn look_up(table: &[u32], at: usize) -> u32 {
    assert!(is_valid(table));
    table[at]
}

pub fn written_late(table: &mut [u32], times: usize) {
    for round in 0..times {
        look_up(table, 0); //~ kept
        if round == 1_000_000 {
            table[0] = 100;
        }
    }
}

pub fn two_tables(a: &[u32], b: &[u32], times: usize) {
    let (mut current, mut other) = (a, b);
    for _ in 0..times {
        look_up(current, 0); //~ kept
        std::mem::swap(&mut current, &mut other);
    }
}

pub fn written_by_closure(mut table: Vec<u32>, times: u32) {
    for round in 0..times {
        look_up(&table, 0); //~ kept
        (round > 9).then(|| table.push(round));
    }
}

pub fn grows(table: &[u32]) {
    for end in 1..table.len() {
        look_up(&table[..end], 0); //~ kept
    }
}

pub fn two_rows(grid: &mut [[u8; 4]], p: usize, q: usize, times: usize) {
    grid[p][0] = 0;
    for _ in 0..times {
        grid[q][0] = 1;
    }
    assert!(grid[p][0] == 0); //~ partly
}

pub fn wraps_round(times: u64) {
    let mut low = 0u8;
    for round in 0..times {
        assert!(u64::from(low) == round); //~ partly
        low = low.wrapping_add(1);
    }
}

pub fn steps_over(end: u8) {
    assert!({ let mut at = 0u8; while at != end { at = at.wrapping_add(2); } true }); //~ partly
}

pub fn never_past_the_top(end: u8) {
    assert!({ let mut at = 0u8; while at <= end { at = at.wrapping_add(1); } true }); //~ partly
}

pub fn up_to_the_top(end: u8) {
    let mut count = 0u32;
    for _ in 0..=end {
        count += 1;
    }
    assert!(count < 256); //~ partly
}

pub fn skips_rounds(v: &[u8]) {
    let mut kept = 0;
    'outer: for &x in v {
        for divisor in 2..x {
            if x % divisor == 0 {
                continue 'outer;
            }
        }
        kept += 1;
    }
    assert!(kept == v.len()); //~ partly
}

pub fn copies_forwards(v: &mut [u8]) {
    assert!(v.len() > 20);
    let before = v[5];
    for i in 1..v.len() {
        v[i] = v[i - 1];
    }
    assert!(v[6] == before); //~ partly
}

pub fn prints_on_the_way(v: &[u8]) {
    assert!({ for &x in v { if x == 7 { println!(); } } true }); //~ kept
}

pub fn panics_on_the_way(v: &[u8], table: &[u8; 16]) {
    assert!(v.iter().all(|&x| table[usize::from(x)] <= 255)); //~ kept
}

pub fn element_of_an_emptied_vector(mut v: Vec<u8>, times: u64) {
    for round in 0..times {
        if v.len() > 0 && v[0] < 255 { v[0] += 1 } else { v = Vec::new() }
        assert!(round < 1000); //~ partly
    }
}

pub fn sort_on_one_path(x: u8, y: u8) {
    let most = if x < 255 { let mut a = [x + 1, y]; a.sort(); a[1] } else { 0 };
    assert!(most > 0); //~ partly
}

fn ends_at_zero<'a>(mut p: &'a &'a mut u8, mut q: &'a &'a mut u8, mut left: usize) -> bool {
    loop {
        let value = **p;
        if left == 0 {
            return value == 0;
        }
        (p, q, left) = (q, p, left - 1);
    }
}

pub fn exit_reads_through_loop_state(a: (&mut u8,), b: (&mut u8,), times: usize) {
    assert!(ends_at_zero(&a.0, &b.0, times));
    *a.0 = 1;
    assert!(ends_at_zero(&a.0, &b.0, times)); //~ partly
}
