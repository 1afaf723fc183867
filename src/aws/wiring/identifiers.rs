//! Arguments that take only a name, or only an ARN.

use crate::aws::arn::Shape;
use crate::aws::iam::POLICY;
use crate::aws::services::{self, Form};
use crate::eval::{Argument, Configuration, Resource};

pub struct Identifier<'c> {
    pub argument: Argument<'c>,
    pub wanted: Form,
    /// The type that it usually identifies.
    pub type_name: &'static str,
}

impl<'c> Identifier<'c> {
    pub fn all(config: &'c Configuration<'c>) -> impl Iterator<Item = Identifier<'c>> {
        let arguments = config.arguments_with(|facts| facts.takes.zip(facts.to.first().copied()));
        arguments
            .into_iter()
            .map(|(argument, (wanted, type_name))| Identifier {
                argument,
                wanted,
                type_name,
            })
    }

    /// The arguments that take a managed policy's ARN.
    pub fn policy_arns(config: &'c Configuration<'c>) -> impl Iterator<Item = Argument<'c>> {
        let lookups = config
            .data_of_type(POLICY)
            .flat_map(|lookup| lookup.at("arn"));
        config
            .arguments_where(|facts| facts.refers_to(&[POLICY]))
            .chain(lookups)
    }

    /// Whether the value is sure to be an ARN where none is taken, or none where one is.
    pub fn has_wrong_form(&self) -> bool {
        matches!(
            (self.wanted, self.form()),
            (Form::Name | Form::Url, Some(Form::Arn)) | (Form::Arn, Some(Form::Name))
        )
    }

    /// The form that the value has, if that is known.
    fn form(&self) -> Option<Form> {
        if self.argument.value.decoded().is_some() {
            return None;
        }
        self.argument.value.text()?;
        let shape = self.argument.shape();
        if shape.skeleton().starts_with("arn:") {
            return Some(Form::Arn);
        }
        let is_name = Shape::literal("arn:*").is_like(&shape).is_no() || self.read_back().is_some();
        is_name.then_some(Form::Name)
    }

    /// The IAM resource of another type that the value identifies. Names may be shared across types.
    pub fn of_other_type(&self) -> Option<Resource<'c>> {
        let (config, value) = (self.argument.owner.config(), &self.argument.value);
        let source = config.referent(value).or_else(|| self.name_source())?;
        let is_in_iam = |type_name| {
            let facts = services::facts(type_name);
            facts.service().prefix == "iam" && facts.name.is_some()
        };
        let is_other = is_in_iam(self.type_name)
            && is_in_iam(source.type_name())
            && !self.argument.types().contains(&source.type_name());
        let may_be_namesake = |other: Resource| {
            !other
                .shape_of("name")
                .equals(&self.argument.shape())
                .is_no()
        };
        let may_be_right = || {
            self.wanted == Form::Name
                && (config.gap().is_some()
                    || config.of_type(self.type_name).next().is_none()
                    || config.of_type(self.type_name).any(may_be_namesake))
        };
        (is_other && !may_be_right()).then_some(source)
    }

    /// A key that was imported by its ARN keeps that as its `id`.
    pub fn may_be_imported_arn(&self) -> bool {
        let is_id = self
            .argument
            .value
            .reference()
            .is_some_and(|to| to.attribute() == "id");
        is_id && self.source().is_some_and(|source| source.is("aws_kms_key"))
    }

    /// The resource of the right type whose attribute the value is.
    pub fn source(&self) -> Option<Resource<'c>> {
        let referent = self.argument.owner.config().referent(&self.argument.value);
        referent
            .filter(|source| source.type_name() == self.type_name)
            .or_else(|| self.read_back())
    }

    /// The resource of the right type whose `name` the value is, however little is known of it.
    fn read_back(&self) -> Option<Resource<'c>> {
        self.name_source()
            .filter(|source| source.type_name() == self.type_name)
    }

    fn name_source(&self) -> Option<Resource<'c>> {
        let value = &self.argument.value;
        let nearest = *value
            .origin()
            .read_from()
            .first()
            .filter(|to| to.attribute() == "name")?;
        let source = self.argument.owner.config().resource(nearest.resource());
        let is_whole = source.get("name")?.text()?.identity() == value.text()?.identity();
        is_whole.then_some(source)
    }
}
