//! The wire format and its conversion to and from tables.
//!
//! Everything that arrives is checked here, once, so that the rest of the program can trust its
//! tables. No error quotes a cell, since errors end up in logs.
//!
//! ```
//! use table::{Column, Field, Schema, Table};
//! use tutelage_proto as proto;
//!
//! let schema = Schema::new(vec![Field::numeric("age")])?;
//! let table = Table::new(schema.clone(), vec![Column::Numbers(vec![61.0, f64::NAN])], 2)?;
//! let rows = proto::encode_rows(&table, 0..2, proto::limits::MESSAGE_BYTES);
//! assert_eq!(proto::decode_rows(Some(rows), &schema)?, table);
//! # Ok::<(), proto::WireError>(())
//! ```

#![warn(missing_docs)]

mod bounds;
mod cases;
mod codec;
mod error;
mod labels;
pub mod limits;
mod rows;
mod schema;

pub use cases::decode_cases;
pub use error::WireError;
pub use labels::{codes_among, decode_classes, decode_labels, encode_labels};
pub use rows::{decode_rows, encode_rows};
pub use schema::{decode_schema, encode_schema};

/// The generated messages, clients and servers of package `tutelage.v1`.
#[allow(
    missing_docs,
    clippy::doc_overindented_list_items,
    clippy::doc_lazy_continuation
)]
pub mod v1 {
    tonic::include_proto!("tutelage.v1");
}

/// The compiled `.proto` files, for server reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
