// The bounds of a type hold of a value only where it has that type.

fn bytes(wide: &[u32]) -> Option<Vec<u8>> {
    let mut all = Vec::new();
    for &it in wide {
        if it > 255 {
            return None;
        }
        all.push(it as u8);
    }
    Some(all)
}

pub fn narrowed(wide: &[u32]) {
    let first = match bytes(wide) {
        Some(all) => u32::from(all[0]),
        None => wide[0],
    };
    assert!(first < 256); //~ kept
}

pub fn narrowed_where_it_fits(wide: &[u32]) {
    if let Some(all) = bytes(wide) {
        assert!(all.is_empty() || u32::from(all[0]) == wide[0]); //~ proved
    }
}

fn unsigned(signed: &[i32]) -> Option<Vec<u32>> {
    let mut all = Vec::new();
    for &it in signed {
        all.push(u32::try_from(it).ok()?);
    }
    Some(all)
}

pub fn without_sign(signed: &[i32]) {
    let first = match unsigned(signed) {
        Some(all) => i64::from(all[0]),
        None => i64::from(signed[0]),
    };
    assert!(first >= 0); //~ kept
}

pub fn widened(narrow: &[u8]) {
    let wide: Vec<u32> = narrow.iter().map(|&it| u32::from(it)).collect();
    assert!(wide.iter().all(|&it| it < 256)); //~ proved
}
