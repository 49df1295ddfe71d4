//! Reading and writing tables as CSV, workbooks, ARFF and Parquet.

pub mod read;
pub mod write;
