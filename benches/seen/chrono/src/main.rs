//! Steps through a calendar, and counts working days.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use chrono::{Datelike, Days, NaiveDate};

fn main() {
    let (mut rng, mut sum) = (rng::rng(), 0u64);
    for _ in 0..3_000_000 {
        let day = NaiveDate::from_num_days_from_ce_opt(700_000 + rng.below(50_000) as i32).unwrap();
        let due = day + Days::new(rng.below(400) as u64);
        sum += u64::from(due.day() + due.iso_week().week() + due.weekday().number_from_monday());
    }
    println!("{sum}");
}
