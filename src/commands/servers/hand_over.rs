//! The last step of docker-compose.yml. Compose cannot know who ran it, and the image has no `cp`
//! or `chown`, so this copies the results out and gives them the owner of a file in the clone.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;

use crate::terminal;

#[derive(Args)]
#[command(after_help = "Example:\n  tutelage hand-over /results /out --like /docker-compose.yml")]
pub struct Arguments {
    from: PathBuf,
    to: PathBuf,
    /// The file whose owner is to own the copies
    #[arg(long, value_name = "FILE")]
    like: PathBuf,
}

impl Arguments {
    pub fn run(self) -> anyhow::Result<()> {
        let owner = fs::metadata(&self.like)
            .with_context(|| format!("cannot read {}", self.like.display()))?;
        copy_folder(&self.from, &self.to, &owner)
            .with_context(|| format!("cannot copy the results to {}", self.to.display()))?;
        Ok(terminal::say(format!(
            "The results are in {}",
            self.to.display()
        ))?)
    }
}

/// Links are left behind: this runs as root, and another container wrote them.
fn copy_folder(from: &Path, to: &Path, owner: &Metadata) -> io::Result<()> {
    let give = |path: &Path| lchown(path, Some(owner.uid()), Some(owner.gid()));
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (kind, copy) = (entry.file_type()?, to.join(entry.file_name()));
        if kind.is_dir() {
            copy_folder(&entry.path(), &copy, owner)?;
        } else if kind.is_file() {
            let unfinished = copy.with_added_extension("part");
            fs::copy(entry.path(), &unfinished)?;
            give(&unfinished)?;
            fs::rename(unfinished, copy)?;
        }
    }
    give(to)
}
