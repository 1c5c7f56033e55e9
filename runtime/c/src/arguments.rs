//! Checks on what C passes in.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

use crate::error::{Done, LudicError};

/// `name` is the parameter's, for the error.
pub fn given<T>(pointer: Option<T>, name: &str) -> Done<T> {
    pointer.ok_or_else(|| LudicError::usage(format!("`{name}` is NULL")))
}

/// Where a result goes. What was there is never read.
pub fn place<'a, T>(pointer: *mut T, name: &str) -> Done<&'a mut MaybeUninit<T>> {
    // SAFETY: the header asks for NULL or a place that can be written.
    given(unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }, name)
}

pub fn text<'a>(pointer: *const c_char, name: &str) -> Done<&'a str> {
    given(optional_text(pointer, name)?, name)
}

pub fn optional_text<'a>(pointer: *const c_char, name: &str) -> Done<Option<&'a str>> {
    // SAFETY: the header asks for NULL or text that ends in a zero byte.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str()).transpose();
    text.map_err(|_| LudicError::usage(format!("`{name}` is not UTF-8")))
}

/// An empty array may be NULL.
pub fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Done<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    // SAFETY: the header asks for `count` entries.
    given((!pointer.is_null()).then(|| unsafe { std::slice::from_raw_parts(pointer, count) }), name)
}
