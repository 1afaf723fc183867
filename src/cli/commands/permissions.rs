//! `tfscan permissions [PATH]`

mod text;

use std::io::{self, Write};
use std::path::PathBuf;

use itertools::Itertools;

use crate::aws::deploy::document::{Document, Part, QUOTA};
use crate::aws::deploy::{Phase, Requirement, Requirements};
use crate::cli::inputs::InputArgs;
use crate::cli::{Error, Outcome, Status, output};
use crate::eval::Configuration;
use crate::report::View;

/// Print the IAM policy that deploying a configuration needs
#[derive(clap::Args)]
pub struct Args {
    /// A root module
    #[arg(value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// Only what this phase needs; each includes the plan. Repeat it for several
    #[arg(long, value_enum, value_delimiter = ',')]
    phase: Vec<Phase>,
    /// The policy, or which resource needs each action and why
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,
    /// Leave out the actions that only may be needed
    #[arg(long)]
    needed_only: bool,
    /// Print a JSON array of policies that each fit IAM's quota
    #[arg(long)]
    split: bool,
    #[command(flatten)]
    inputs: InputArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Json,
    Text,
}

impl clap::ValueEnum for Phase {
    fn value_variants<'a>() -> &'a [Phase] {
        &Phase::ALL
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(self.name().into())
    }
}

impl Args {
    fn wants(&self, requirement: &Requirement) -> bool {
        let in_phase = self.phase.is_empty()
            || self
                .phase
                .iter()
                .any(|phase| phase.includes(requirement.phase));
        in_phase && (!self.needed_only || requirement.part() == Part::Needed)
    }
}

pub fn run(args: Args) -> Outcome {
    if args.split && args.format == Format::Text {
        return Err(Error(
            "--split prints JSON, and cannot go with --format text".into(),
        ));
    }
    args.inputs.ask(&args.path, |config, view| {
        let needs = Requirements::of(config);
        if !config.has_files() {
            return Err(Error(format!(
                "{}: there is no Terraform here; name a root module",
                args.path.display()
            )));
        }
        let wanted = needs.deployed.iter().flat_map(|deployed| {
            deployed
                .requirements
                .iter()
                .map(move |each| (deployed, each))
        });
        let wanted = wanted
            .filter(|(_, requirement)| args.wants(requirement))
            .collect_vec();
        let document = Document::new(wanted.iter().map(|(_, requirement)| *requirement), |arn| {
            view.line(arn) == arn
        });
        output::to_stdout(|out| match args.format {
            Format::Text => text::write(out, &wanted, &document, view),
            Format::Json if args.split => write_json(out, &document.split()),
            Format::Json => write_json(out, &document),
        })?;
        let mut warnings = gaps(&needs, config);
        if needs.has_several_identities {
            warnings.push("the providers act as several roles or profiles, and this one policy covers them all".into());
        }
        if document.statement.is_empty() {
            warnings.push(
                "nothing here needs a permission, and IAM takes no policy without a statement"
                    .into(),
            );
        }
        warnings.extend(excess(&document).filter(|_| args.format == Format::Json && !args.split));
        warn(&warnings, view);
        Ok(Status::Yes)
    })
}

fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

fn warn(warnings: &[String], view: &View) {
    output::to_stderr(|err| {
        warnings
            .iter()
            .try_for_each(|warning| writeln!(err, "warning: {}", view.line(warning)))
    });
}

/// What the policy may lack.
fn gaps<'c>(needs: &Requirements, config: &'c Configuration<'c>) -> Vec<String> {
    let types = needs
        .undescribed
        .iter()
        .map(|name| format!("there is no data for {name}, so the policy may lack what it needs"));
    let modules = config
        .unread_modules()
        .map(|why| format!("{why}, so the policy lacks what that module needs"));
    types.chain(modules).unique().collect()
}

fn excess(document: &Document) -> Option<String> {
    let size = document.size();
    (size > QUOTA).then(|| {
        let pieces = document.split().len();
        format!("the policy has {size} characters, which exceeds the quota of {QUOTA} for a managed policy; --split makes {pieces} that fit")
    })
}
