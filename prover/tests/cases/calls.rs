// `site`, `once` and `frame`.

use contracts::*;

/// No formula describes this, so only its purity and what it reads can help.
fn is_balanced(v: &[u32]) -> bool {
    let mut hash = 7u32;
    for &x in v {
        hash = hash.rotate_left(5) ^ x;
    }
    hash % 3 == 0
}

#[requires(is_balanced(v))] //~ kept
pub fn consume(v: &[u32], key: u32) -> bool {
    v.first() == Some(&key)
}

#[requires(is_balanced(v))]
pub fn passes_on(v: &[u32], other: &[u32]) {
    consume(v, 1); //~ site
    consume(other, 1); //~ kept
}

#[requires(is_balanced(v))]
pub fn changes_first(v: &mut [u32]) {
    v[0] = 1;
    consume(v, 1); //~ kept
}

pub fn branches(v: &[u32]) {
    if is_balanced(v) {
        consume(v, 1); //~ site
    } else {
        consume(v, 2); //~ kept
    }
}

pub fn repeats(v: &[u32], other: &[u32], keys: &[u32]) -> usize {
    for &key in keys {
        consume(v, key); //~ once
    }
    keys.iter().filter(|&&key| consume(other, key)).count() //~ once
}

fn indirectly(v: &[u32], key: u32) {
    if key > 3 {
        consume(v, key); //~ once
    }
}

pub fn repeats_deeper(v: &[u32], keys: &[u32]) {
    for &key in keys {
        indirectly(v, key);
    }
}

pub fn changes_in_loop(v: &mut [u32], keys: &[u32]) {
    for &key in keys {
        consume(v, key); //~ kept
        v[0] = key;
    }
}

pub fn other_data_each_time(rows: &[Vec<u32>]) {
    for row in rows {
        for key in 0..row.len() {
            consume(row, key as u32); //~ once
        }
        consume(row, 0); //~ kept
    }
}

pub fn in_own_loop(v: &[u32], shared: &std::cell::Cell<u32>, times: u32) {
    for time in 0..times {
        assert!(is_balanced(v)); //~ once
        assert!(v.iter().all(|&x| x != time)); //~ kept
        assert!(v.iter().all(|&x| x < shared.get())); //~ kept
    }
}

#[requires(digit < 10)] //~ site
fn only_called_here(digit: u32) -> u32 {
    digit + 48
}

#[requires(digit < 10)] //~ no-caller
fn also_a_value(digit: u32) -> u32 {
    digit + 48
}

#[requires(digit < 10)] //~ needed
pub fn exported(digit: u32) -> u32 {
    digit + 48
}

pub fn digits(n: u32) -> (u32, fn(u32) -> u32) {
    let mut sum = only_called_here(n % 10) + also_a_value(n % 10);
    for digit in 0..10 {
        sum += exported(digit); //~ site
    }
    for digit in 0..=n {
        sum += exported(digit); //~ kept
    }
    (sum, also_a_value)
}

#[requires(n >= 0)]
pub fn countdown(n: i32) {
    if n > 0 {
        countdown(n - 1); //~ site
        countdown(n - 2); //~ kept
    }
}

#[ensures(*cursor <= text.len())]
pub fn may_leave_early(text: &[u8], cursor: &mut usize) -> Option<u8> {
    *cursor += 1;
    Some(*text.get(*cursor - 1)?)
}

#[requires(cursor <= text.len())]
pub fn rest(text: &[u8], cursor: usize) -> usize {
    text.len() - cursor
}

pub fn scan(text: &[u8], mut cursor: usize) -> usize {
    match may_leave_early(text, &mut cursor) {
        Some(_) => rest(text, cursor), //~ site
        None => rest(text, cursor),    //~ kept
    }
}

#[requires(low <= high)]
pub fn span<T: PartialOrd>(low: T, high: T) -> (T, T) {
    (low, high)
}

pub fn fixes_the_type(x: u8, y: f32) {
    span(x / 2, x); //~ site
    span(y, y); //~ kept
}

pub struct Table {
    pub keys: Vec<u32>,
    pub hits: u64,
    pub log: Vec<String>,
}

impl Table {
    fn is_sound(&self) -> bool {
        is_balanced(&self.keys)
    }

    pub fn hit(&mut self, note: fn(&mut Vec<String>)) {
        assert!(self.is_sound()); //~ kept
        self.hits += 1;
        note(&mut self.log);
        assert!(self.is_sound()); //~ frame
    }

    pub fn miss(&mut self, key: u32) {
        assert!(self.is_sound());
        self.keys.push(key);
        assert!(self.is_sound()); //~ kept
    }

    pub fn lend(&mut self, visit: fn(&mut Table)) {
        assert!(self.is_sound());
        visit(self);
        assert!(self.is_sound()); //~ kept
    }
}

pub enum Tree {
    Leaf,
    Node(Box<Tree>, u32, Box<Tree>),
}

fn is_small(tree: &Tree) -> bool {
    match tree {
        Tree::Leaf => true,
        Tree::Node(left, value, right) => *value < 100 && is_small(left) && is_small(right),
    }
}

#[requires(is_small(tree))]
pub fn depth(tree: &Tree, other: &Tree) -> u32 {
    let Tree::Node(left, _, right) = tree else { return 0 };
    let own = depth(left, other).max(depth(right, other)); //~ site
    own + depth(other, other) //~ kept
}

#[ensures(ret >= n && ret % 2 == 0 || n > 1000)] //~ body
#[ensures(ret == 2 * n)] //~ body
#[ensures(ret < 100)] //~ partly
pub fn double(n: u64) -> u64 {
    if n == 0 { 0 } else { double(n - 1) + 2 }
}

#[requires(v.iter().scan(0, |sum, x| { *sum += x; Some(*sum) }).skip_while(|sum| *sum < floor).count() < 9)]
pub fn unmodelled_chain(v: &[u32], floor: u32) {}

#[requires(v.iter().skip_while(|x| **x < floor.get()).count() < 9)]
pub fn chain_that_reads_a_cell(v: &[u32], floor: &std::cell::Cell<u32>) {}

#[requires(text.split(char::is_whitespace).skip_while(|word| word.is_empty()).count() < 9)]
pub fn chain_over_text(text: &str) {}

pub fn chains(v: &[u32], text: &str, cell: &std::cell::Cell<u32>, times: u32) {
    for time in 0..times {
        unmodelled_chain(v, times); //~ once
        unmodelled_chain(v, time); //~ kept
        chain_that_reads_a_cell(v, cell); //~ kept
        chain_over_text(text); //~ once
    }
}

pub fn chain_that_counts(v: &[u32], times: u32) -> u32 {
    let mut calls = 0;
    for _ in 0..times {
        assert!(v.iter().skip_while(|_| { calls += 1; true }).count() == 0); //~ kept
    }
    calls
}

pub async fn between_awaits(x: u32, queue: &mut Vec<u32>, ready: impl Future) {
    let half = x / 2;
    assert!(half <= x); //~ body
    queue.push(half);
    assert!(!queue.is_empty()); //~ body
    ready.await;
    exported(x % 10); //~ site
    assert!(half < 100); //~ kept
}

pub async fn changes_across_await(mut v: Vec<u32>) {
    for key in 0..9 {
        assert!(is_balanced(&v)); //~ uncovered
        std::future::ready(()).await;
        v.push(key);
    }
}

fn neighbours(graph: &[Vec<usize>], node: usize) -> &[usize] {
    assert!(graph.iter().flatten().all(|&next| next < graph.len()));
    &graph[node]
}

pub fn visit(graph: &[Vec<usize>], node: usize, seen: &mut [bool]) {
    seen[node] = true;
    let nexts = neighbours(graph, node); //~ site
    for &next in nexts {
        if !seen[next] {
            visit(graph, next, seen);
        }
    }
}

pub fn visit_fewer(graph: &[Vec<usize>], node: usize) {
    let nexts = neighbours(graph, node); //~ once
    for &next in nexts {
        visit_fewer(&graph[1..], next);
    }
}
