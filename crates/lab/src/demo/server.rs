use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use source::Address;

use crate::LabError;

/// A server process on a free loopback port. It watches its standard input, which closes however
/// this process ends, so not even `kill -9` leaves it behind.
pub struct Server {
    process: Child,
    pub address: Address,
}

impl Server {
    pub fn start(
        program: &Path,
        role: &'static str,
        arguments: &[&OsStr],
    ) -> Result<Self, LabError> {
        let failed = |cause: String| LabError::Start { role, cause };
        let mut command = Command::new(program);
        command
            .args([role, "--listen", "127.0.0.1:0", "--stop-with-stdin"])
            .args(arguments);
        // Settings meant for the user's own servers must not reach these.
        for (name, _) in std::env::vars_os()
            .filter(|(name, _)| name.as_encoded_bytes().starts_with(b"TUTELAGE_"))
        {
            command.env_remove(name);
        }
        let process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut process = process.map_err(|error| failed(error.to_string()))?;
        let first_line = process
            .stdout
            .as_mut()
            .and_then(|output| BufReader::new(output).lines().next()?.ok());
        let address = first_line.and_then(|line| line.strip_prefix("Listening on ")?.parse().ok());
        let address = address.ok_or_else(|| {
            failed("it ended before it listened; run it by hand to see why".to_owned())
        })?;
        Ok(Self { process, address })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Either call fails only if the process has already gone.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
