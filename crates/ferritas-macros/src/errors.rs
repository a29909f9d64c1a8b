//! Reporting a mistake without giving up.
//!
//! A macro that expands to its error alone makes every later use of the item fail too, which buries the cause.

use std::cell::RefCell;
use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::{Error, Result};

/// Expands to a compile error for each mistake.
#[derive(Default)]
pub struct Errors(RefCell<Vec<Error>>);

impl Errors {
    pub fn at(&self, span: Span, message: impl Display) {
        self.0.borrow_mut().push(Error::new(span, message));
    }

    pub fn on(&self, tokens: impl ToTokens, message: impl Display) {
        self.0.borrow_mut().push(Error::new_spanned(tokens, message));
    }

    pub fn check<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.0.borrow_mut().push(error)).ok()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.borrow().iter().map(Error::to_compile_error));
    }
}
