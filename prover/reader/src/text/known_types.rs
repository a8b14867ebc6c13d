//! Reads each text of a type once. A crate repeats a few thousand of them a million times.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Read;
use super::cursor::Cursor;
use super::naming::Naming;
use crate::{CrateId, Name, Ty};

/// All that the meaning of a text depends on: the crate, its parameters, and its `impl` arguments.
type Context = (CrateId, Option<Vec<Name>>, Vec<Name>);

/// The types that have been read, in every context.
#[derive(Default)]
pub struct KnownTypes(Mutex<FxHashMap<Context, Arc<Table>>>);

/// Those of one context.
#[derive(Default)]
pub struct Table(Mutex<FxHashMap<Box<str>, Ty>>);

impl KnownTypes {
    pub(super) fn table(&self, naming: &Naming) -> Arc<Table> {
        let context = (
            naming.krate,
            naming.parameters.clone(),
            naming.impl_arguments.clone(),
        );
        let mut tables = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        tables.entry(context).or_default().clone()
    }
}

impl Table {
    /// The type that is the whole of a text.
    pub fn read(&self, naming: &Naming, text: &str) -> Read<Ty> {
        let types = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = types().get(text) {
            return Ok(known.clone());
        }
        let mut cursor = Cursor::new(text);
        let mentions = naming.mentions.get();
        let ty = naming.ty(&cursor.ty()?)?;
        if !cursor.rest.is_empty() {
            return cursor.error("the end of a type");
        }
        // One that is known by where it stands is another type elsewhere.
        if naming.mentions.get() == mentions {
            types().insert(text.into(), ty.clone());
        }
        Ok(ty)
    }
}
