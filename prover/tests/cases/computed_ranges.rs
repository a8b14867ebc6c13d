// Ranges that follow from division by constants and bit operations, and are carried through a vector.

/// The year, month and day, in a calendar that starts in March and has a leap day every four years.
fn date(days: u32) -> (u32, u8, u8) {
    let quarters = (4 * (days % 146_100)) | 3;
    let in_year = quarters % 1461 / 4;
    let month = (5 * in_year + 2) / 153;
    let day = in_year - (153 * month + 2) / 5 + 1;
    let is_early = month >= 10;
    let month = if is_early { month - 9 } else { month + 3 };
    (quarters / 1461 + u32::from(is_early), month as u8, day as u8)
}

fn month_length(year: u32, month: u8) -> u8 {
    match month {
        2 => 28 + u8::from(year & 3 == 0),
        _ => 30 | (month ^ (month >> 3)),
    }
}

pub fn dates(column: &[u32], at: usize) {
    let (year, month, day) = date(column[at]);
    assert!(day <= month_length(year, month)); //~ body
    assert!(day <= month_length(year + 1, month)); //~ kept
}

fn scramble(state: &mut u64) -> u64 {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state
}

pub fn drawn(mut state: u64, count: usize) {
    let draw = |_| (((scramble(&mut state) >> 32) * 1000) >> 32, state);
    let all: Vec<(u64, u64)> = (0..count).map(draw).collect();
    for (small, any) in all {
        assert!(small < 1000); //~ loop
        assert!(small < 999); //~ kept
        assert!(any < 1000); //~ kept
    }
}

pub fn drawn_after_others(mut state: u64, mut all: Vec<u64>, count: usize) {
    for _ in 0..count {
        all.push(scramble(&mut state) % 1000);
    }
    for each in all {
        assert!(each < 1000); //~ kept
    }
}
