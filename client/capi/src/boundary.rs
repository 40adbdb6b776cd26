//! Turns errors and panics into a return value and a message.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{self, AssertUnwindSafe},
    ptr,
};

use spvd_client::Error;

thread_local! {
    static LAST_ERROR: RefCell<Option<CString>> = const { RefCell::new(None) };
}

/// Runs the body of an exported function. A failure gives the default, which is NULL or false.
pub fn guard<T: Default>(body: impl FnOnce() -> Result<T, Error>) -> T {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| body().map_err(|error| error.to_string())));
    let outcome = outcome.unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Err(format!("internal error in the spvd client: {}", message.unwrap_or("no message")))
    });
    // A C++ destructor may call in while its thread ends, when the slot is already gone.
    _ = LAST_ERROR.try_with(|slot| slot.replace(outcome.as_ref().err().map(|message| c_string(message))));
    outcome.unwrap_or_default()
}

pub fn last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|slot| slot.borrow().as_ref().map(|message| message.as_ptr()))
        .ok()
        .flatten()
        .unwrap_or(ptr::null())
}

/// A quoted source line may hold a NUL, which must not cut the message short.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    #[test]
    fn a_panic_becomes_an_error_that_the_next_success_clears() {
        assert!(!guard::<bool>(|| panic!("out of {}", "luck\0!")));
        // SAFETY: the message lives until the next call of `guard`.
        let message = unsafe { CStr::from_ptr(last_error()) };
        assert_eq!(message.to_str(), Ok("internal error in the spvd client: out of luck\u{fffd}!"));
        assert!(guard(|| Ok(true)));
        assert!(last_error().is_null());
    }
}
