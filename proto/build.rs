//! Generates the messages and services with a compiler written in Rust, so that the build needs
//! no protoc.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=tutelage");
    let files = ["tutelage/v1/classify.proto", "tutelage/v1/trainee.proto"];
    let descriptors = protox::compile(files, ["."])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure()
        .codec_path("crate::codec::Protobuf")
        .compile_fds(descriptors)?;
    Ok(())
}
