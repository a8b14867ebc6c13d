//! Grows a tree in an arena, and moves its nodes about.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

fn main() {
    let (mut rng, mut sum) = (rng::rng(), 0);
    for _ in 0..4_000 {
        let mut arena = indextree::Arena::new();
        let mut nodes = vec![arena.new_node(0)];
        for value in 1..300 {
            let node = arena.new_node(value);
            nodes[rng.below(nodes.len())].append(node, &mut arena);
            nodes.push(node);
        }
        (0..50).for_each(|_| nodes[1 + rng.below(299)].detach(&mut arena));
        sum += nodes[0].descendants(&arena).count();
    }
    println!("{sum}");
}
