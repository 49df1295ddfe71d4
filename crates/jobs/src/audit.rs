//! What serving a table, asking from it or teaching from it gives away.
//!
//! Each audit holds rows out, runs the real job on the others, and tests whether what the other
//! party receives tells the two kinds apart.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use learners::Learner;
use model::Model;
use poor_agent::{Member, Own};
use serde::Serialize;
use synthetic::Seen;
use synthetic::disclosure::{AnswerGap, Estimate, Gap, Leak, Membership, Split, answer_gap};
use table::progress::{Progress, Silent};
use table::random::{permutation, seeded};
use table::source::{Description, Labelling, Source, SourceError};
use table::{Dataset, Labels, Table, UNKNOWN, split};
use trainer::{GuidedParams, LocalTrainee};

use crate::{JobError, Session};

/// Fewer rows leave too few on each side.
pub const LEAST_ROWS: usize = 20;
const FOLDS: usize = 5;
/// With this many cases of every class among the strangers, no further fold is run.
const ENOUGH_CASES: usize = 1_000;
/// The member that an audited poor agent asks only steers its later rounds, so it learns from few rows.
const STEERING_ROWS: usize = 2_000;
/// An audited lesson searches this many times less, which changes which rows of its pool it
/// chooses as examples, and not the rows that the trainee sees.
const LESS_SEARCH: usize = 20;

/// A use of a table that can be audited.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    /// Answering for a committee.
    Member,
    /// Questioning a committee.
    PoorAgent,
    /// Teaching a trainee.
    Trainer,
}

/// What to audit.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The uses to audit.
    pub jobs: Vec<Job>,
    /// The member's learner, and the teacher's.
    pub learner: Learner,
    /// Whether the poor agent and the trainer send real rows too.
    pub real_rows: bool,
    /// The source of the splits.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            jobs: vec![Job::Member, Job::PoorAgent, Job::Trainer],
            learner: Learner::default(),
            real_rows: false,
            seed: 0,
        }
    }
}

/// What was found for each use that was audited.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Audit {
    /// The table's rows.
    pub rows: usize,
    /// What a member's answers give away.
    pub member: Option<MemberAudit>,
    /// What a poor agent's questions give away.
    pub poor_agent: Option<SenderAudit>,
    /// What a trainer's examples and questions give away.
    pub trainer: Option<SenderAudit>,
}

/// How a member's answers about its own rows differ from those about strangers.
#[derive(Debug, Clone, Serialize)]
pub struct MemberAudit {
    /// The most that any of the gaps shows.
    pub leak: Leak,
    /// For its usual labels.
    pub usual: AnswerGap,
    /// For balanced labels, if it gives them.
    pub balanced: Option<AnswerGap>,
}

/// What the tests of membership find in all the rows that a job sends.
#[derive(Debug, Clone, Serialize)]
pub struct SenderAudit {
    /// How much the strongest test shows.
    pub leak: Leak,
    /// The strongest test's AUC.
    pub auc: Estimate,
    /// Every test's result.
    pub tests: Membership,
}

/// Makes a member from some rows.
pub type Fit<'a> = dyn Fn(&Dataset) -> Result<Arc<dyn Source>, JobError> + 'a;

/// Audits each of the jobs that `settings` name.
pub fn run(
    session: &Session,
    data: &Dataset,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Audit, JobError> {
    let wants = |job| settings.jobs.contains(&job);
    let fit = |rows: &Dataset| {
        let model = Model::fit(settings.learner, rows, settings.seed)?;
        Ok(Arc::new(model) as Arc<dyn Source>)
    };
    let serving = wants(Job::Member).then(|| member(session, data, &fit, settings.seed, progress));
    let member = serving.transpose()?;
    let poor_agent = wants(Job::PoorAgent).then(|| asking(session, data, settings, progress));
    let poor_agent = poor_agent.transpose()?;
    let trainer = wants(Job::Trainer).then(|| teaching(data, settings, progress));
    Ok(Audit {
        rows: data.rows(),
        member,
        poor_agent,
        trainer: trainer.transpose()?,
    })
}

/// Audits any member that `fit` can make. Each row is asked about twice: of a member that was
/// fitted to it, and of one that was not. Of a large table, only enough rows are.
pub fn member(
    session: &Session,
    data: &Dataset,
    fit: &Fit,
    seed: u64,
    progress: &dyn Progress,
) -> Result<MemberAudit, JobError> {
    check_size(data)?;
    // Equal rows may fall on both sides, as a stranger may equal a row of the table.
    let folds = split::folds(data.rows(), FOLDS, &mut seeded(seed, 0));
    let rarest = data
        .labels()
        .counts()
        .into_iter()
        .filter(|&it| it > 0)
        .min();
    let needed = (ENOUGH_CASES * FOLDS)
        .div_ceil(rarest.unwrap_or(1))
        .min(FOLDS);
    let nothing = || Labels {
        classes: data.classes().clone(),
        codes: Vec::new(),
    };
    // For usual and for balanced labels: the answers about own rows, and about strangers.
    let mut answers = [0; 2].map(|_| [nothing(), nothing()]);
    let mut truths = [nothing(), nothing()];
    let mut gives_balanced = true;
    for (fold, strangers) in folds.iter().enumerate().take(needed) {
        progress.step(fold, needed, "Auditing a member's answers")?;
        let member = fit(&data.take(&[&folds[..fold], &folds[fold + 1..]].concat().concat()))?;
        gives_balanced &= session.wait(member.describe())?.gives_balanced_labels;
        for (side, rows) in [&folds[(fold + 1) % FOLDS], strangers]
            .into_iter()
            .enumerate()
        {
            let asked = data.take(rows);
            truths[side].codes.extend(asked.codes());
            let labellings = [Labelling::Usual]
                .into_iter()
                .chain(gives_balanced.then_some(Labelling::Balanced));
            for (labelling, answers) in labellings.zip(&mut answers) {
                let labels = session.wait(member.classify(asked.table(), labelling))?;
                answers[side].codes.extend(labels.align(data.classes()));
            }
        }
    }
    let [usual, balanced] =
        answers.map(|[own, strangers]| answer_gap((&truths[0], &own), (&truths[1], &strangers)));
    let usual = usual.ok_or(JobError::TooFewToAudit(data.rows()))?;
    let balanced = balanced.filter(|_| gives_balanced);
    let leaks = [&usual].into_iter().chain(&balanced).map(AnswerGap::leak);
    Ok(MemberAudit {
        leak: leaks.fold(Leak::NotShown, Leak::max),
        usual,
        balanced,
    })
}

fn asking(
    session: &Session,
    data: &Dataset,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<SenderAudit, JobError> {
    check_size(data)?;
    // The member has learned both sides of every split alike, so it favours neither.
    let mut sample = permutation(data.rows(), &mut seeded(settings.seed, 2));
    sample.truncate(STEERING_ROWS);
    let model = Model::fit(Learner::default(), &data.take(&sample), settings.seed)?;
    let model = Arc::new(model);
    let job = poor_agent::Settings {
        real_rows: settings.real_rows,
        seed: settings.seed,
        ..Default::default()
    };
    sending(
        data,
        settings.seed,
        "Auditing a poor agent's questions",
        progress,
        |own| {
            let recorder = Arc::new(Recorder(model.clone(), Mutex::default()));
            let members = [Member {
                name: "the audit's member".to_owned(),
                source: recorder.clone(),
            }];
            let own = Own::labelled(own.compacted());
            session.run(|| poor_agent::rehearse(&own, &members, &job))?;
            let questions = recorder.1.lock().unwrap_or_else(PoisonError::into_inner);
            Ok((None, questions.clone()))
        },
    )
}

fn teaching(
    data: &Dataset,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<SenderAudit, JobError> {
    check_size(data)?;
    let usual = GuidedParams::default();
    let job = trainer::Settings {
        real_rows: settings.real_rows,
        guided: GuidedParams {
            work: usual.work / LESS_SEARCH,
            ..usual
        },
        seed: settings.seed,
        ..Default::default()
    };
    sending(
        data,
        settings.seed,
        "Auditing a trainer's examples",
        progress,
        |own| {
            let own = &own.compacted();
            let teacher = Model::fit(settings.learner, own, settings.seed)?;
            let mut trainee = LocalTrainee::new(Learner::C45, settings.seed);
            match trainer::teach(&teacher, Some(own.into()), &mut trainee, &job, &Silent) {
                Err(trainer::TeachError::TooFewRows) => Ok((None, Vec::new())),
                outcome => Ok((Some(outcome?.examples), trainee.questions().to_vec())),
            }
        },
    )
}

/// Runs `job` on halves of `data`. It gives what the other party received: any examples, and tables
/// of questions.
fn sending(
    data: &Dataset,
    seed: u64,
    doing: &str,
    progress: &dyn Progress,
    job: impl Fn(&Dataset) -> Result<(Option<Dataset>, Vec<Table>), JobError>,
) -> Result<SenderAudit, JobError> {
    let splits = Split::halves(data.rows(), &mut seeded(seed, 1));
    let mut measured = Vec::new();
    for (done, split) in splits.iter().enumerate() {
        progress.step(done, splits.len(), doing)?;
        let (own, strangers) = (data.take(&split.own), data.take(&split.strangers));
        let (examples, questions) = job(&own)?;
        let (mut received, mut seen) = (Table::empty(data.table().schema()), Seen::default());
        for rows in examples.iter().map(Dataset::table).chain(&questions) {
            received.append(&rows.take(&seen.admit(rows, usize::MAX)));
        }
        // The examples are distinct and come first; the questions have no class.
        let mut labels = examples.map(|examples| examples.labels().clone());
        labels
            .iter_mut()
            .for_each(|labels| labels.codes.resize(received.rows(), UNKNOWN));
        let classes = labels
            .as_ref()
            .map(|labels| [labels, own.labels(), strangers.labels()]);
        measured.extend(Membership::measure(
            &received,
            own.table(),
            strangers.table(),
            classes,
        ));
    }
    let tests = Membership::mean(&measured).ok_or(JobError::TooFewToAudit(data.rows()))?;
    Ok(SenderAudit {
        leak: tests.leak(),
        auc: tests.strongest().auc,
        tests,
    })
}

fn check_size(data: &Dataset) -> Result<(), JobError> {
    if data.rows() < LEAST_ROWS {
        return Err(JobError::TooFewToAudit(data.rows()));
    }
    Ok(())
}

/// A member that keeps every question.
struct Recorder(Arc<Model>, Mutex<Vec<Table>>);

#[async_trait]
impl Source for Recorder {
    async fn describe(&self) -> Result<Description, SourceError> {
        Source::describe(&*self.0).await
    }

    async fn classify(&self, rows: &Table, labelling: Labelling) -> Result<Labels, SourceError> {
        self.1
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(rows.clone());
        Source::classify(&*self.0, rows, labelling).await
    }
}

impl Audit {
    /// The most that any part shows.
    pub fn leak(&self) -> Leak {
        let senders = self
            .poor_agent
            .iter()
            .chain(&self.trainer)
            .map(|it| it.leak);
        let leaks = senders.chain(self.member.iter().map(|it| it.leak));
        leaks.fold(Leak::NotShown, Leak::max)
    }

    /// The finding as a whole, and its limit.
    pub fn conclusion(&self) -> Vec<String> {
        vec![
            format!(
                "On these {} rows the audit finds {}.",
                self.rows,
                self.leak()
            ),
            "These are tests, not proofs: a better test may find more.".to_owned(),
        ]
    }

    /// A heading and sentences for each use that was audited.
    pub fn parts(&self) -> Vec<(String, Vec<String>)> {
        let member = self
            .member
            .iter()
            .map(|it| ("Serving this table", it.leak, it.sentences()));
        let senders = [
            ("Asking a committee from it", &self.poor_agent),
            ("Teaching a trainee from it", &self.trainer),
        ];
        let senders = senders.into_iter().flat_map(|(doing, audit)| {
            audit.iter().map(move |it| (doing, it.leak, it.sentences()))
        });
        let parts = member.chain(senders);
        parts
            .map(|(doing, leak, sentences)| (format!("{doing}: {leak}"), sentences))
            .collect()
    }

    /// All of it in plain words.
    pub fn text(&self) -> String {
        let part = |(heading, sentences): (String, Vec<String>)| {
            format!("{heading}\n  {}\n\n", sentences.join("\n  "))
        };
        String::from_iter(self.parts().into_iter().map(part)) + &self.conclusion().join(" ")
    }
}

impl MemberAudit {
    fn sentences(&self) -> Vec<String> {
        let figures = |gap: &Gap| {
            let Estimate { value, interval } = gap.difference;
            let [own, strangers, value, low, high] =
                [gap.own, gap.strangers, value, interval.0, interval.1].map(|share| 100.0 * share);
            format!(
                "{own:.0}% in the table and {strangers:.0}% outside it, a gap of {value:.1} points (95% interval {low:.1} to {high:.1})"
            )
        };
        let mut sentences = vec![if self.leak == Leak::Large {
            "A caller who knows a person's details can ask for that person's class, and is right more often if they are in the table.".to_owned()
        } else {
            "A member should be right about people in its table no more often than about strangers."
                .to_owned()
        }];
        let balanced = self.balanced.iter().map(|gap| ("Balanced", gap));
        for (kind, gap) in [("Usual", &self.usual)].into_iter().chain(balanced) {
            let (class, recall) = (&gap.rare_class, figures(&gap.recall));
            sentences.push(format!(
                "{kind} answers that are right: {}.",
                figures(&gap.accuracy)
            ));
            sentences.push(format!("Among the cases of {class:?}: {recall}."));
        }
        sentences
    }
}

impl SenderAudit {
    fn sentences(&self) -> Vec<String> {
        let findings = self.tests.findings().iter().map(|finding| {
            let Estimate { value, interval } = finding.auc;
            let (test, (low, high)) = (finding.test, interval);
            format!("AUC by {test}: {value:.2} ({low:.2} to {high:.2})")
        });
        [self.tests.sentence()]
            .into_iter()
            .chain(findings)
            .collect()
    }
}
