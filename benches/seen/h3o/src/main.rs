//! Walks a grid of hexagons on the globe: neighbours, parents and children.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use h3o::{LatLng, Resolution};

fn main() {
    let (mut rng, mut sum) = (rng::rng(), 0u64);
    for _ in 0..8_000 {
        let place = LatLng::new(rng.below(120) as f64 - 60.0, rng.below(360) as f64 - 180.0);
        let cell = place.unwrap().to_cell(Resolution::Eight);
        for near in cell.grid_disk::<Vec<_>>(3) {
            let parent = near.parent(Resolution::Five).unwrap();
            let children = near.children(Resolution::Nine).chain([parent]);
            sum = children.map(u64::from).fold(sum, u64::wrapping_add);
        }
    }
    println!("{sum}");
}
