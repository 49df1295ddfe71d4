//! Opening sources, and the runtime on which the remote ones answer.

use std::sync::{Arc, OnceLock};

use model::Model;
use poor_agent::Member;
use source::committee::{self, Entry};
use source::{Address, ForeignFormat, LocalModel};
use table::Schema;
use table::source::Source;
use tokio::runtime::Runtime;
use transport::DialOptions;

use crate::JobError;

/// An open source of labels with its name, and its model where that is at hand.
#[derive(Clone)]
pub struct Classifier {
    /// What messages and reports call it.
    pub name: String,
    /// What answers.
    pub source: Arc<dyn Source>,
    /// A model gives more than labels: probabilities, explanations and a summary of its rows.
    pub model: Option<Arc<Model>>,
}

impl Classifier {
    /// A source that gives only labels.
    pub fn from_source(name: impl Into<String>, source: Arc<dyn Source>) -> Self {
        Self {
            name: name.into(),
            source,
            model: None,
        }
    }

    /// A model in this process.
    pub fn from_model(name: impl Into<String>, model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        Self {
            name: name.into(),
            source: Arc::new(LocalModel::new(model.clone())),
            model: Some(model),
        }
    }
}

impl From<Classifier> for Member {
    fn from(Classifier { name, source, .. }: Classifier) -> Self {
        Self { name, source }
    }
}

/// How to reach servers, and the threads that do it. A source answers only while the session that
/// opened it lasts.
pub struct Session {
    dial: DialOptions,
    /// Started when first needed, so that work on model files alone starts no threads.
    runtime: OnceLock<Runtime>,
}

impl Session {
    /// Nothing is started or dialled yet.
    pub fn new(dial: DialOptions) -> Self {
        Self {
            dial,
            runtime: OnceLock::new(),
        }
    }

    /// How this session reaches servers.
    pub fn dial(&self) -> &DialOptions {
        &self.dial
    }

    /// Loads a model file, or prepares to call a server.
    pub fn open(&self, address: &Address) -> Result<Classifier, JobError> {
        let name = address.to_string();
        Ok(match address {
            Address::File(path) if ForeignFormat::of(path).is_none() => {
                Classifier::from_model(name, Model::load(path)?)
            }
            _ => Classifier::from_source(name, self.wait(source::open(address, &self.dial))?),
        })
    }

    /// Opens a committee for a table with the columns `ours`. Each member answers in our terms.
    pub fn open_committee(
        &self,
        entries: &[Entry],
        ours: &Schema,
    ) -> Result<Vec<Member>, JobError> {
        committee::check_tokens(entries)?;
        let mut addresses = std::collections::HashSet::new();
        let open = |entry: &Entry| {
            if !addresses.insert(entry.address.clone()) {
                return Err(JobError::RepeatedMember(entry.address.to_string()));
            }
            entry.check_against(ours)?;
            Ok(Member {
                name: entry.name.clone(),
                source: self.wait(entry.open(&self.dial))?,
            })
        };
        entries.iter().map(open).collect()
    }

    /// Waits for a call to a source.
    pub fn wait<T, E: Into<JobError>>(
        &self,
        call: impl Future<Output = Result<T, E>>,
    ) -> Result<T, JobError> {
        self.runtime()?.block_on(call).map_err(Into::into)
    }

    /// Runs blocking `work` that waits for sources by itself, as the roles do.
    pub fn run<T, E: Into<JobError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, JobError> {
        let _inside = self.runtime()?.enter();
        work().map_err(Into::into)
    }

    pub(crate) fn runtime(&self) -> Result<&Runtime, JobError> {
        if let Some(runtime) = self.runtime.get() {
            return Ok(runtime);
        }
        let runtime = Runtime::new().map_err(JobError::Runtime)?;
        Ok(self.runtime.get_or_init(|| runtime))
    }
}

impl Drop for Session {
    /// Does not wait for a DNS lookup, which cannot be interrupted.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
