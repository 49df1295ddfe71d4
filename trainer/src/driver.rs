//! The thin driver that puts a lesson's two parties behind the network. Its calls block, so it
//! belongs outside the runtime's own threads.

use std::sync::Arc;

use source::{Address, Source};
use table::{Dataset, Labels, Table};
use tokio::runtime::Handle;
use transport::DialOptions;

use crate::remote::RemoteTrainee;
use crate::{Pupil, Subject, TeachError, Teacher};

/// Any source of labels as an opaque teacher.
pub struct SourceTeacher {
    pub runtime: Handle,
    pub source: Arc<dyn Source>,
}

impl Teacher for SourceTeacher {
    fn subject(&self) -> Result<Subject, TeachError> {
        let description = self
            .runtime
            .block_on(self.source.describe())
            .map_err(teacher_fault)?;
        Ok(Subject {
            schema: Some(description.schema).filter(|schema| !schema.is_empty()),
            target: description.target,
            classes: description.classes,
            budget_left: description.budget_left,
        })
    }

    fn label(&self, rows: &Table) -> Result<Labels, TeachError> {
        self.runtime
            .block_on(self.source.classify(rows))
            .map_err(teacher_fault)
    }
}

/// A `Trainee` service, dialled when it is first needed.
pub struct RemotePupil {
    runtime: Handle,
    address: Address,
    dial: DialOptions,
    trainee: Option<RemoteTrainee>,
}

impl RemotePupil {
    pub fn new(runtime: Handle, address: Address, dial: DialOptions) -> Self {
        Self {
            runtime,
            address,
            dial,
            trainee: None,
        }
    }
}

impl Pupil for RemotePupil {
    fn open(&mut self, like: &Dataset) -> Result<(), TeachError> {
        if self.trainee.is_none() {
            let (schema, target) = (like.table().schema(), like.target());
            let opening =
                RemoteTrainee::open(&self.address, &self.dial, schema, target, like.classes());
            self.trainee = Some(self.runtime.block_on(opening).map_err(trainee_fault)?);
        }
        Ok(())
    }

    fn train(&mut self, examples: &Dataset) -> Result<(), TeachError> {
        self.open(examples)?;
        let trainee = self.trainee.as_mut().ok_or(TeachError::NoExamples)?;
        self.runtime
            .block_on(trainee.train(examples))
            .map_err(trainee_fault)
    }

    fn test(&mut self, questions: &Table) -> Result<Labels, TeachError> {
        let trainee = self.trainee.as_mut().ok_or(TeachError::NoExamples)?;
        self.runtime
            .block_on(trainee.test(questions))
            .map_err(trainee_fault)
    }

    fn finish(&mut self) -> Result<(), TeachError> {
        let trainee = self.trainee.take().ok_or(TeachError::NoExamples)?;
        self.runtime
            .block_on(trainee.finish())
            .map(drop)
            .map_err(trainee_fault)
    }
}

fn teacher_fault(fault: impl ToString) -> TeachError {
    TeachError::Teacher(fault.to_string())
}

fn trainee_fault(fault: impl ToString) -> TeachError {
    TeachError::Trainee(fault.to_string())
}
