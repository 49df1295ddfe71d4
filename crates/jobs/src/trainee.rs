//! A trainee behind the network, as the teaching loop sees it.

use source::Address;
use source::trainee::RemoteTrainee as Client;
use table::{Dataset, Labels, Table};
use tokio::runtime::Handle;
use trainer::{TeachError, Trainee};
use transport::DialOptions;

use crate::{JobError, Session};

/// A `Trainee` service, dialled when it is first needed.
pub struct RemoteTrainee {
    runtime: Handle,
    address: Address,
    dial: DialOptions,
    trainee: Option<Client>,
}

impl RemoteTrainee {
    /// The trainee at `address`, for as long as `session` lasts.
    pub fn new(session: &Session, address: Address) -> Result<Self, JobError> {
        Ok(Self {
            runtime: session.runtime()?.handle().clone(),
            address,
            dial: session.dial().clone(),
            trainee: None,
        })
    }
}

impl Trainee for RemoteTrainee {
    fn open(&mut self, like: &Dataset) -> Result<(), TeachError> {
        if self.trainee.is_none() {
            let (schema, target) = (like.table().schema(), like.target());
            let opening = Client::open(&self.address, &self.dial, schema, target, like.classes());
            self.trainee = Some(
                self.runtime
                    .block_on(opening)
                    .map_err(TeachError::Trainee)?,
            );
        }
        Ok(())
    }

    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError> {
        self.open(examples)?;
        let trainee = self.trainee.as_mut().ok_or(TeachError::NoExamples)?;
        self.runtime
            .block_on(trainee.train(examples))
            .map_err(TeachError::Trainee)
    }

    fn test(&mut self, questions: &Table) -> Result<Labels, TeachError> {
        let trainee = self.trainee.as_mut().ok_or(TeachError::NoExamples)?;
        self.runtime
            .block_on(trainee.test(questions))
            .map_err(TeachError::Trainee)
    }

    fn finish(&mut self) -> Result<(), TeachError> {
        let trainee = self.trainee.take().ok_or(TeachError::NoExamples)?;
        self.runtime
            .block_on(trainee.finish())
            .map_err(TeachError::Trainee)
    }
}
