//! Turns time stamps into dates, and steps through a calendar.

#[allow(dead_code)]
#[path = "../../../rng.rs"]
mod rng;

use time::{Duration, OffsetDateTime};

fn main() {
    let mut rng = rng::rng();
    let mut sum = 0i64;
    for _ in 0..3_000_000 {
        let moment = OffsetDateTime::from_unix_timestamp(rng.below(4_000_000_000) as i64).unwrap();
        let due = moment + Duration::minutes(rng.below(100_000) as i64);
        sum += i64::from(due.day()) + i64::from(due.hour()) + i64::from(due.iso_week());
    }
    println!("{sum}");
}
