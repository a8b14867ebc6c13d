// Loops whose contracts hold, each beside a twin with one fault.

use contracts::*;

fn sorted_copy(values: &[u32]) -> Vec<u32> {
    let mut copy = values.to_vec();
    copy.sort_unstable();
    copy
}

macro_rules! merge_loop {
    ($left:ident, $right:ident, $out:ident, $i:ident, $j:ident) => {
        let (mut $out, mut $i, mut $j) = (Vec::new(), 0, 0);
        while $i < $left.len() && $j < $right.len() {
            if $left[$i] <= $right[$j] {
                $out.push($left[$i]);
                $i += 1;
            } else {
                $out.push($right[$j]);
                $j += 1;
            }
        }
    };
}

#[requires(left.is_sorted() && right.is_sorted())]
#[ensures(ret.is_sorted())] //~ loop
#[ensures(sorted_copy(&ret) == sorted_copy(&[left, right].concat()))] //~ loop
pub fn merge(left: &[u32], right: &[u32]) -> Vec<u32> {
    merge_loop!(left, right, out, i, j);
    out.extend_from_slice(&left[i..]);
    out.extend_from_slice(&right[j..]);
    out
}

#[requires(left.is_sorted() && right.is_sorted())]
#[ensures(sorted_copy(&ret) == sorted_copy(&[left, right].concat()))] //~ needed
pub fn merge_without_leftovers(left: &[u32], right: &[u32]) -> Vec<u32> {
    merge_loop!(left, right, out, i, j);
    out.extend_from_slice(&left[i..]);
    out
}

#[requires(left.is_sorted())]
#[ensures(ret.is_sorted())] //~ needed
pub fn merge_of_unsorted(left: &[u32], right: &[u32]) -> Vec<u32> {
    merge_loop!(left, right, out, i, j);
    out
}

#[requires(!samples.contains(&i32::MIN))]
#[ensures(ret.len() == samples.len())] //~ loop
#[ensures(ret.iter().zip(samples).all(|(&m, &s)| m >= 0 && (m == s || m == -s)))] //~ loop
pub fn magnitudes(samples: &[i32]) -> Vec<i32> {
    samples.iter().map(|sample| sample.abs()).collect()
}

#[ensures(ret.iter().all(|&m| m >= 0))] //~ needed
pub fn magnitudes_of_anything(samples: &[i32]) -> Vec<i32> {
    samples.iter().map(|sample| sample.abs()).collect()
}

fn all_below(values: &[u8], limit: u8) -> bool {
    for &value in values {
        if value >= limit {
            return false;
        }
    }
    true
}

#[ensures(all_below(values, 10))] //~ loop
#[ensures(all_below(values, 9))] //~ needed
pub fn last_digits(values: &mut [u8]) {
    for value in values.iter_mut() {
        *value %= 10;
    }
}

#[ensures(all_below(values, 10))] //~ needed
pub fn last_digits_but_one(values: &mut [u8]) {
    for value in values.iter_mut().skip(1) {
        *value %= 10;
    }
}

#[requires(values.is_sorted())]
#[ensures(values[..ret].iter().all(|&v| v < key))] //~ loop
#[ensures(values[ret..].iter().all(|&v| v >= key))] //~ loop
#[ensures(values[ret..].iter().all(|&v| v > key))] //~ needed
pub fn lower_bound(values: &[u32], key: u32) -> usize {
    let (mut low, mut high) = (0, values.len());
    while low < high {
        let middle = low + (high - low) / 2;
        if values[middle] < key { low = middle + 1 } else { high = middle }
    }
    low
}

#[ensures(ret == values.iter().map(|&v| u64::from(v)).sum::<u64>())] //~ loop
#[ensures(ret >= values.len() as u64)] //~ needed
pub fn total(values: &[u32]) -> u64 {
    let mut sum = 0;
    for i in 0..values.len() {
        sum += u64::from(values[i]);
    }
    sum
}

#[ensures(ret == line.len())] //~ partly
pub fn wrong_when_long(line: &[u8]) -> usize {
    let (mut length, mut column) = (0, 0);
    for _ in line {
        if column == 998 {
            (length, column) = (length + 2, 0);
        }
        (length, column) = (length + 1, column + 1);
    }
    length
}

#[requires(weights.iter().all(|&weight| weight > 0))]
#[ensures(weights.is_empty() || ret > 0)] //~ loop
#[ensures(ret > 0)] //~ needed
pub fn heaviest(weights: &[u32]) -> u32 {
    weights.iter().fold(0, |best, &weight| best.max(weight))
}

pub fn inside(limit: u32) {
    let mut at = 0;
    while at < limit / 2 {
        assert!(at % 3 == 0); //~ proved
        assert!(at % 2 == 0); //~ partly
        at += 3;
    }
}

#[ensures(rows.iter().all(|row| row.iter().all(|&cell| cell == 0)))] //~ loop
pub fn clear(rows: &mut [Vec<u8>]) {
    for row in rows.iter_mut() {
        for cell in row.iter_mut() {
            *cell = 0;
        }
    }
}

#[ensures(rows.iter().all(|row| row.iter().all(|&cell| cell == 0)))] //~ needed
pub fn clear_until_zero(rows: &mut [Vec<u8>]) {
    'rows: for row in rows.iter_mut() {
        for cell in row.iter_mut() {
            if *cell == 0 {
                break 'rows;
            }
            *cell = 0;
        }
    }
}
