//! The attributes that edit a function after its dialect has expanded it.
