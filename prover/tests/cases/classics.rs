// Classic loops with their natural contracts.

use contracts::*;

#[ensures(ret <= v.len())] //~ loop
#[ensures(v[..ret].iter().all(|&x| x < pivot))] //~ loop
#[ensures(v[ret..].iter().all(|&x| x >= pivot))] //~ loop
pub fn partition(v: &mut [i32], pivot: i32) -> usize {
    let mut split = 0;
    for i in 0..v.len() {
        if v[i] < pivot {
            v.swap(i, split);
            split += 1;
        }
    }
    split
}

#[requires(v.is_sorted())]
#[ensures(v.windows(2).all(|w| w[0] < w[1]))] //~ loop
pub fn dedup(v: &mut Vec<u32>) {
    if v.is_empty() {
        return;
    }
    let mut kept = 1;
    for read in 1..v.len() {
        if v[read] != v[kept - 1] {
            v[kept] = v[read];
            kept += 1;
        }
    }
    v.truncate(kept);
}

#[ensures(ret.len() == v.len() + 1 && ret[0] == 0)] //~ loop
#[ensures((0..v.len()).all(|i| ret[i + 1] == ret[i] + u64::from(v[i])))] //~ loop
pub fn prefix_sums(v: &[u32]) -> Vec<u64> {
    let mut sums = vec![0];
    let mut total = 0;
    for &x in v {
        total += u64::from(x);
        sums.push(total);
    }
    sums
}

#[requires(v.is_sorted())]
#[ensures(v.is_sorted())] //~ loop
#[ensures(v.len() == old(v.len()) + 1)] //~ proved
pub fn insert_sorted(v: &mut Vec<i64>, x: i64) {
    v.push(x);
    let mut at = v.len() - 1;
    while at > 0 && v[at - 1] > v[at] {
        v.swap(at - 1, at);
        at -= 1;
    }
}

#[ensures(v.is_sorted())] //~ loop
pub fn insertion_sort(v: &mut [i32]) {
    for i in 1..v.len() {
        let mut j = i;
        while j > 0 && v[j - 1] > v[j] {
            v.swap(j - 1, j);
            j -= 1;
        }
    }
}

#[ensures(v.windows(2).all(|w| w[0] <= w[1]))] //~ loop
pub fn selection_sort(v: &mut [u8]) {
    for i in 0..v.len() {
        let mut least = i;
        for j in i + 1..v.len() {
            if v[j] < v[least] {
                least = j;
            }
        }
        v.swap(i, least);
    }
}

#[requires(by < v.len())]
#[ensures(ret.len() == v.len())] //~ loop
#[ensures((0..v.len()).all(|i| ret[i] == v[(i + by) % v.len()]))] //~ loop
pub fn rotated(v: &[u8], by: usize) -> Vec<u8> {
    let mut out = Vec::new();
    for i in by..v.len() {
        out.push(v[i]);
    }
    for i in 0..by {
        out.push(v[i]);
    }
    out
}

#[ensures(v.iter().eq(old(v.to_vec()).iter().rev()))] //~ proved
pub fn reverse(v: &mut [u16]) {
    let n = v.len();
    for i in 0..n / 2 {
        v.swap(i, n - 1 - i);
    }
}

#[requires(!v.is_empty())]
#[ensures(ret < v.len() && v.iter().all(|&x| x <= v[ret]))] //~ loop
#[ensures(v[ret] == *v.iter().max().unwrap())] //~ loop
pub fn argmax(v: &[i64]) -> usize {
    let mut best = 0;
    for (i, &x) in v.iter().enumerate().skip(1) {
        if x > v[best] {
            best = i;
        }
    }
    best
}

#[ensures(ret.iter().all(|x| x % 2 == 0))] //~ loop
#[ensures(ret.len() == v.iter().filter(|x| *x % 2 == 0).count())] //~ loop
#[ensures(ret.iter().all(|x| v.contains(x)))] //~ loop
pub fn evens(v: &[u32]) -> Vec<u32> {
    let mut out = Vec::new();
    for &x in v {
        if x % 2 == 0 {
            out.push(x);
        }
    }
    out
}

#[ensures(ret == v.iter().position(|&x| x == key))] //~ loop
pub fn find(v: &[u8], key: u8) -> Option<usize> {
    let mut i = 0;
    while i < v.len() {
        if v[i] == key {
            return Some(i);
        }
        i += 1;
    }
    None
}

#[requires(v.is_sorted())]
#[ensures(ret.is_ok() == v.contains(&key))] //~ loop
pub fn search(v: &[i32], key: i32) -> Result<usize, usize> {
    let (mut low, mut high) = (0, v.len());
    while low < high {
        let middle = (low + high) / 2;
        match v[middle].cmp(&key) {
            std::cmp::Ordering::Less => low = middle + 1,
            std::cmp::Ordering::Greater => high = middle,
            std::cmp::Ordering::Equal => return Ok(middle),
        }
    }
    Err(low)
}

#[ensures(ret.windows(2).all(|w| w[0] <= w[1]))] //~ loop
#[ensures(ret.iter().zip(v).all(|(peak, x)| peak >= x))] //~ loop
pub fn running_max(v: &[u32]) -> Vec<u32> {
    let (mut out, mut peak) = (Vec::with_capacity(v.len()), 0);
    for &x in v {
        peak = peak.max(x);
        out.push(peak);
    }
    out
}

#[ensures(ret.iter().sum::<usize>() == bytes.len())] //~ loop
pub fn histogram(bytes: &[u8]) -> Vec<usize> {
    let mut counts = vec![0; 256];
    for &byte in bytes {
        counts[usize::from(byte)] += 1;
    }
    counts
}

#[requires(n < 1 << 32)]
#[ensures(ret * ret <= n && n < (ret + 1) * (ret + 1))] //~ loop
pub fn square_root(n: u64) -> u64 {
    let mut root = 0;
    while (root + 1) * (root + 1) <= n {
        root += 1;
    }
    root
}

#[ensures(v.is_sorted())] //~ loop
pub fn two_colours(v: &mut [bool]) {
    let (mut low, mut high) = (0, v.len());
    while low < high {
        if v[low] {
            high -= 1;
            v.swap(low, high);
        } else {
            low += 1;
        }
    }
}

#[ensures(v.is_sorted())] //~ loop
pub fn bubble_sort(v: &mut [u32]) {
    let n = v.len();
    for i in 0..n {
        for j in 0..n - 1 - i {
            if v[j] > v[j + 1] {
                v.swap(j, j + 1);
            }
        }
    }
}

fn is_heap(v: &[u32]) -> bool {
    (1..v.len()).all(|i| v[(i - 1) / 2] <= v[i])
}

#[requires(is_heap(v))]
#[ensures(is_heap(v))] //~ loop
pub fn heap_push(v: &mut Vec<u32>, x: u32) {
    v.push(x);
    let mut at = v.len() - 1;
    while at > 0 && v[(at - 1) / 2] > v[at] {
        v.swap(at, (at - 1) / 2);
        at = (at - 1) / 2;
    }
}

#[requires(is_heap(v) && !v.is_empty())]
#[ensures(is_heap(v))] //~ loop
pub fn heap_replace_top(v: &mut [u32], x: u32) {
    v[0] = x;
    let mut at = 0;
    while 2 * at + 1 < v.len() {
        let mut child = 2 * at + 1;
        if child + 1 < v.len() && v[child + 1] < v[child] {
            child += 1;
        }
        if v[at] <= v[child] {
            break;
        }
        v.swap(at, child);
        at = child;
    }
}

#[ensures((1..v.len()).all(|i| v[i - 1].wrapping_add(ret[i]) == v[i]))] //~ loop
pub fn differences(v: &[u32]) -> Vec<u32> {
    let (mut out, mut previous) = (Vec::new(), 0);
    for &x in v {
        out.push(x.wrapping_sub(previous));
        previous = x;
    }
    out
}

#[requires(is_heap(v) && !v.is_empty())]
#[ensures(is_heap(v))] //~ loop
pub fn heap_sink_to_the_least(v: &mut [u32], x: u32) {
    v[0] = x;
    let mut at = 0;
    loop {
        let mut least = at;
        if 2 * at + 1 < v.len() && v[2 * at + 1] < v[least] {
            least = 2 * at + 1;
        }
        if 2 * at + 2 < v.len() && v[2 * at + 2] < v[least] {
            least = 2 * at + 2;
        }
        if least == at {
            break;
        }
        v.swap(at, least);
        at = least;
    }
}
