//! Generates the Open Inference client.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/served/inference.proto");
    let descriptors = protox::compile(["inference.proto"], ["src/served"])?;
    let client_only = tonic_prost_build::configure().build_server(false);
    Ok(client_only.compile_fds(descriptors)?)
}
