//! Floats, pointers, and the types that wrap one value.

use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::num::{NonZero, Wrapping};
use std::ops::*;
use std::ptr::{self, NonNull};
use std::rc::Rc;
use std::sync::Arc;

use crate::harness::case;
use crate::inputs::{FLOATS, edges, pairs};
use crate::models::sources::iter;
use crate::models::{floats, wrappers};

pub fn compare() {
    for (a, b) in pairs(&FLOATS, &FLOATS) {
        case((a, b));
        float_functions(a, b);
    }
    for (a, b) in pairs(&edges::<i16>(), &edges::<i16>()) {
        case((a, b));
        wrapping(Wrapping(a), Wrapping(b));
        non_zero(a as u16, b as u16);
    }
    shared_pointers();
    raw_pointers();
}

fn float_functions(a: f64, b: f64) {
    let single = a as f32;
    same!(floats::is_nan(a), a.is_nan());
    same!(floats::is_finite_f32(single), single.is_finite());
    same!(floats::is_finite_f64(a), a.is_finite());
    same!(floats::is_infinite_f32(single), single.is_infinite());
    same!(floats::is_infinite_f64(a), a.is_infinite());
    same!(floats::abs_f32(single), single.abs());
    same!(floats::abs_f64(a), a.abs());
    same!(floats::add(a, &b), a.add(&b));
    same!(floats::sub(a, &b), a.sub(&b));
    same!(floats::mul(a, &b), a.mul(&b));
    same!(floats::div(a, &b), a.div(&b));
    // Adding zero hides the sign of a zero, which is unspecified.
    same!(via floats::min, floats::min(a, b) + 0.0, a.min(b) + 0.0);
    same!(via floats::max, floats::max(a, b) + 0.0, a.max(b) + 0.0);
    for high in FLOATS {
        same!(via floats::clamp, floats::clamp(a, b, high) + 0.0, a.clamp(b, high) + 0.0);
    }
    for terms in [&[][..], &[a], &[a, b, 0.3]] {
        same!(floats::sum(iter(terms)), terms.iter().sum::<f64>());
    }
}

fn wrapping(a: Wrapping<i16>, b: Wrapping<i16>) {
    macro_rules! operators {
        ($($name:ident $assign:ident),*) => {$(
            same!(wrappers::$name(a, b), a.$name(b));
            same_methods!(wrappers, a => $assign(b));
        )*};
    }
    operators!(add add_assign, sub sub_assign, mul mul_assign, bitand bitand_assign, bitor bitor_assign, bitxor bitxor_assign);
    same!(wrappers::shl(a, b.0 as usize), a.shl(b.0 as usize));
    same!(wrappers::shr(a, b.0 as usize), a.shr(b.0 as usize));
    same!(compare::eq_compound(&a, &b), a.eq(&b));
    same!(compare::cmp(&a, &b), a.cmp(&b));
}

fn non_zero(a: u16, b: u16) {
    same!(via wrappers::new, wrappers::new(b).map(wrappers::get), NonZero::new(b));
    let Some((model, real)) = wrappers::new(b).zip(NonZero::new(b)) else {
        return;
    };
    same!(wrappers::get(model), real.get());
    // SAFETY: the number is not zero.
    unsafe {
        same!(via wrappers::new_unchecked, wrappers::get(wrappers::new_unchecked(b)), NonZero::new_unchecked(b));
    }
    same!(wrappers::get(model), u16::from(real));
    same!(via wrappers::clone_number, wrappers::get(wrappers::clone_number(&model)), Clone::clone(&real));
    same!(wrappers::div(a, model), a.div(real));
    same!(wrappers::rem(a, model), a.rem(real));
    if let Some(other) = wrappers::new(a).zip(NonZero::new(a)) {
        same!(compare::eq_compound(&model, &other.0), real.eq(&other.1));
        same!(compare::cmp(&model, &other.0), real.cmp(&other.1));
    }
}

fn shared_pointers() {
    let (model, real) = (|| wrappers::undropped(7), || ManuallyDrop::new(7));
    same!(via wrappers::undropped, wrappers::inner(&model()), *ManuallyDrop::new(7));
    same!(
        wrappers::into_inner(model()),
        ManuallyDrop::into_inner(real())
    );
    same!(wrappers::inner(&model()), real().deref());
    same!(wrappers::inner_mut(&mut model()), real().deref_mut());
    same!(wrappers::share::<u8, Rc<u8>>(7), Rc::new(7));
    same!(wrappers::share::<u8, Arc<u8>>(7), Arc::new(7));
    same!(it = Rc::<str>::from("a") => wrappers::follow(it), Rc::deref(it));
    same!(it = Arc::new(7) => wrappers::follow(it), Arc::as_ref(it));
    for text in [Cow::Borrowed("a"), Cow::Owned("b".into())] {
        same!(wrappers::text_of(&text), text.deref());
        same!(wrappers::text_of(&text), AsRef::<str>::as_ref(&text));
    }
    for items in [Cow::Borrowed(&[1][..]), Cow::Owned(vec![2])] {
        same!(wrappers::items_of(&items), items.deref());
        same!(wrappers::items_of(&items), AsRef::<[u8]>::as_ref(&items));
    }
}

fn raw_pointers() {
    type Raw = *const u32;
    let items = Vec::from([0u32; 4]);
    same!(pointers::capacity(&items), items.capacity());
    same!(pointers::start_of::<_, Raw>(&items), items.as_ptr());
    same!(pointers::null::<Raw>(), ptr::null::<u32>());
    same!(pointers::null::<Raw>(), ptr::null_mut::<u32>());
    for (address, count) in pairs(&edges::<usize>(), &edges::<usize>()) {
        case((address, count));
        let pointer: Raw = ptr::without_provenance(address);
        same!(pointers::addr(pointer), pointer.addr());
        same!(pointers::is_null(pointer), pointer.is_null());
        same!(
            pointers::cast::<_, *const u8>(pointer),
            pointer.cast::<u8>()
        );
        same!(pointers::add(pointer, count), pointer.wrapping_add(count));
        same!(pointers::sub(pointer, count), pointer.wrapping_sub(count));
        let checked = NonNull::new(pointer.cast_mut());
        same!(
            pointers::new::<u32, _>(pointer),
            NonNull::new(pointer.cast_mut())
        );
        if let Some(checked) = checked {
            same!(pointers::as_ptr::<_, Raw>(checked), checked.as_ptr());
        }
    }
    let middle = items[..].as_ptr().wrapping_add(2);
    for count in 0..=2 {
        let (back, other) = (-(count as isize), middle.wrapping_add(count));
        // SAFETY: every pointer stays within the vector.
        unsafe {
            same!(pointers::add(middle, count), middle.add(count));
            same!(pointers::sub(middle, count), middle.sub(count));
            same!(
                pointers::from_raw_parts::<u32, _>(middle, count),
                std::slice::from_raw_parts(middle, count)
            );
            same!(pointers::offset(middle, back), middle.offset(back));
            same!(
                pointers::offset_from(middle, other),
                middle.offset_from(other)
            );
        }
    }
}
