//! One call of a function: its arguments, converted as Terraform converts them, and its results.

use smol_str::SmolStr;

use super::Host;
use crate::eval::failure::{Clue, Evaluated, Failure, Mistake};
use crate::eval::types::Type;
use crate::load::Dialect;
use crate::source::Span;
use crate::strings::composed;
use crate::value::{
    Kind, ListBuilder, ListKind, ListView, MAX_WEIGHT, Number, ObjectView, Origin, Piece, Reason,
    Text, Truth, Unknown, Value,
};

/// How many bytes of text, and how many members of a collection, cost one step to go through.
const BYTES_PER_STEP: usize = 128;
const MEMBERS_PER_STEP: usize = 4;
const STEPS_PER_FRACTION: usize = 100;

pub struct Call<'a> {
    pub name: &'a str,
    pub arguments: &'a [Value],
    pub span: Span,
    pub host: &'a dyn Host,
}

/// Why a function ends early.
pub enum Stop {
    /// Too little is known of the arguments to say anything of the result.
    Unknown,
    /// The result is not known, for a reason of its own.
    Because(Unknown),
    Failed(Failure),
}

pub type Outcome<T = Value> = Result<T, Stop>;

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Stop {
        Stop::Failed(failure)
    }
}

impl<'a> Call<'a> {
    pub fn run(&self, body: fn(&Call) -> Outcome) -> Evaluated {
        let checked = body(self).and_then(|value| match value.size().is_within_limits() {
            true => Ok(value),
            false => Err(self.too_large()),
        });
        match checked {
            Ok(value) => Ok(value),
            Err(Stop::Unknown) => Ok(self.unknown()),
            Err(Stop::Because(why)) => Ok(Value::unknown(why, self.span)),
            Err(Stop::Failed(failure)) => Err(failure),
        }
    }

    pub fn is_legacy(&self) -> bool {
        self.host.dialect() == Dialect::Legacy
    }

    pub fn error(&self, problem: impl std::fmt::Display) -> Stop {
        let failure = Failure::of(Mistake::FailedCall, self.span, self.message(problem));
        let failure = failure.excused_if(!self.arguments.iter().all(is_settled));
        match self.arguments.first() {
            Some(first) => failure.culprit(first).into(),
            None => failure.into(),
        }
    }

    pub fn message(&self, problem: impl std::fmt::Display) -> String {
        format!("{}(): {problem}", self.name)
    }

    /// Ties a failure to the argument that `value` is, if it is one and not just a part of one.
    fn about(&self, value: &Value, failure: Failure) -> Stop {
        let mut arguments = self.arguments.iter();
        match arguments.position(|argument| std::ptr::eq(argument, value)) {
            Some(index) => failure.clue(Clue::Argument(index)).into(),
            None => (failure.excused_if(!self.arguments.iter().all(is_settled))).into(),
        }
    }

    pub fn too_large(&self) -> Stop {
        let message = format!("the result of {}() is too large", self.name);
        Failure::limit(self.span, message).into()
    }

    /// Checks and pays for a result of about `weight` bytes, before it is built.
    pub fn reserve(&self, weight: usize) -> Outcome<()> {
        if weight > MAX_WEIGHT {
            return Err(self.too_large());
        }
        self.spend_on_bytes(weight)
    }

    /// For a result that holds all of the arguments.
    pub fn reserve_arguments(&self) -> Outcome<()> {
        self.reserve(self.arguments.iter().map(|value| value.size().weight).sum())
    }

    pub fn spend_on_bytes(&self, bytes: usize) -> Outcome<()> {
        Ok(self.host.spend(bytes / BYTES_PER_STEP, self.span)?)
    }

    pub fn spend_on_members(&self, members: usize) -> Outcome<()> {
        Ok(self.host.spend(members / MEMBERS_PER_STEP, self.span)?)
    }

    pub fn spend_on_fractions(&self, count: usize) -> Outcome<()> {
        Ok(self.host.spend(count * STEPS_PER_FRACTION, self.span)?)
    }

    /// Stops at a value that is not what was `expected`, or is not known to be.
    pub fn refuse(&self, value: &Value, expected: &str) -> Stop {
        if value.is_opaque() {
            return Stop::Unknown;
        }
        let found = value.type_name();
        let message = self.message(format_args!("expected {expected}, found {found}"));
        self.about(value, Failure::wrong_type(value, self.span, message))
    }

    pub fn value(&self, index: usize) -> Outcome<&'a Value> {
        let missing = || self.error("an argument is missing");
        self.arguments.get(index).ok_or_else(missing)
    }

    pub fn convert(&self, value: &Value, to: &Type) -> Outcome {
        if value.list().is_some() || value.object().is_some() {
            self.spend_on_bytes(value.size().weight)?;
        }
        to.convert(value.clone()).map_err(|misfit| {
            let message = self.message(&misfit);
            self.about(
                value,
                misfit.into_failure(Mistake::WrongType, self.span, message),
            )
        })
    }

    /// An argument as a string, of which perhaps nothing is known.
    pub fn string_value(&self, index: usize) -> Outcome {
        let value = self.value(index)?;
        if value.is_null() {
            return Err(self.refuse(value, "a string"));
        }
        self.convert(value, &Type::String)
    }

    pub fn text_of(&self, value: &Value) -> Outcome<Text> {
        let text = value.text().ok_or_else(|| self.refuse(value, "a string"))?;
        self.spend_on_bytes(value.size().weight)?;
        Ok(text)
    }

    pub fn text(&self, index: usize) -> Outcome<Text> {
        self.text_of(self.value(index)?)
    }

    pub fn string_of(&self, value: &Value) -> Outcome<SmolStr> {
        let string = match value.to_known_string() {
            Some(string) => string,
            None if value.is_string() => return Err(Stop::Unknown),
            None => return Err(self.refuse(value, "a string")),
        };
        self.spend_on_bytes(string.len())?;
        Ok(string)
    }

    /// A wholly known string.
    pub fn string(&self, index: usize) -> Outcome<SmolStr> {
        self.string_of(self.value(index)?)
    }

    pub fn number_of(&self, value: &Value) -> Outcome<Number> {
        match value.to_number() {
            Some(number) if number.as_i64().is_some() => Ok(number),
            Some(number) => self.spend_on_fractions(1).map(|()| number),
            None if value.is_string() && !value.is_known() => Err(Stop::Unknown),
            None => Err(self.refuse(value, "a number")),
        }
    }

    pub fn number(&self, index: usize) -> Outcome<Number> {
        self.number_of(self.value(index)?)
    }

    pub fn integer(&self, index: usize) -> Outcome<i64> {
        let not_whole = || self.error("expected a whole number");
        self.number(index)?.as_i64().ok_or_else(not_whole)
    }

    /// A whole number that is not negative.
    pub fn count(&self, index: usize) -> Outcome<usize> {
        usize::try_from(self.integer(index)?).map_err(|_| self.error("a number is negative"))
    }

    /// A list, tuple or set, whose members the caller will not go through.
    pub fn list_of<'v>(&self, value: &'v Value) -> Outcome<ListView<'v>> {
        value.list().ok_or_else(|| self.refuse(value, "a list"))
    }

    /// A list or tuple of known length.
    pub fn sequence(&self, index: usize) -> Outcome<ListView<'a>> {
        let value = self.value(index)?;
        let list = self.list_of(value)?;
        if list.kind() == ListKind::Set && !self.is_legacy() {
            let message = self.message("expected a list, found a set, which has no order");
            return Err(self.about(value, Failure::wrong_type(value, self.span, message)));
        }
        list.doubt().map_or(Ok(list), |_| Err(Stop::Unknown))
    }

    /// The members of a list, tuple or set of known length and order.
    pub fn items_of(&self, value: &Value) -> Outcome<Vec<Value>> {
        let list = self.list_of(value)?;
        if list.doubt().is_some() {
            return Err(Stop::Unknown);
        }
        self.spend_on_members(list.certain().len())?;
        Ok(list.certain().collect())
    }

    /// Each member of a list, with whether it is there. An opaque value may have any members.
    pub fn members_of(&self, value: &Value) -> Outcome<Members> {
        if value.is_opaque() {
            let why = value.why_unknown();
            let anything = Value::unknown_from([value], value.span()).within(value.origin());
            return Ok(Members {
                items: vec![(anything, Truth::Depends(why.clone()))],
                doubt: Some(why),
            });
        }
        let list = self.list_of(value)?;
        let mut items = Vec::from_iter(list.certain().map(|item| (item, Truth::Yes)));
        if let Some(why) = list.doubt() {
            items.extend((list.possible()).map(|item| (item, Truth::Depends(why.clone()))));
        }
        self.spend_on_members(items.len())?;
        let doubt = list.doubt().cloned();
        Ok(Members { items, doubt })
    }

    /// An argument converted to a list of `element`.
    pub fn list_value(&self, index: usize, element: Type) -> Outcome {
        self.convert(self.value(index)?, &Type::List(Box::new(element)))
    }

    pub fn object(&self, index: usize) -> Outcome<ObjectView<'a>> {
        let value = self.value(index)?;
        value.object().ok_or_else(|| self.refuse(value, "a map"))
    }

    /// The origin of a result that is computed here. It goes on from the first argument's steps.
    pub fn origin(&self) -> Origin {
        let here = Origin::at(self.span);
        match self.arguments.first() {
            Some(first) => here.within(first.origin()),
            None => here,
        }
    }

    /// Why the result is not wholly known.
    pub fn doubt(&self) -> Unknown {
        Unknown::derived(self.arguments, self.span)
    }

    /// The cause of a result that tfscan does not compute, whatever is known of the arguments.
    pub fn not_evaluated(&self) -> Unknown {
        Unknown::new(Reason::Function, self.name, self.span)
    }

    pub fn unknown(&self) -> Value {
        Value::unknown(self.doubt(), self.origin())
    }

    pub fn hole(&self) -> Piece {
        Piece::hole(self.doubt(), self.origin())
    }

    pub fn new_string(&self, text: impl AsRef<str>) -> Value {
        Value::string(composed(text.as_ref()), self.origin())
    }

    pub fn new_text(&self, pieces: impl IntoIterator<Item = Piece>) -> Value {
        Value::from_text(Text::from_iter(pieces), self.span)
    }

    pub fn new_number(&self, number: impl Into<Number>) -> Value {
        Value::number(number, self.origin())
    }

    pub fn new_truth(&self, truth: impl Into<Truth>) -> Value {
        Value::from_truth(truth.into(), self.span).with_origin(self.origin())
    }

    pub fn new_list(&self, kind: ListKind, items: impl IntoIterator<Item = Value>) -> Value {
        ListBuilder::from_iter(items).finish(kind, self.span)
    }
}

pub struct Members {
    pub items: Vec<(Value, Truth)>,
    /// Why the length or the order is not known.
    pub doubt: Option<Unknown>,
}

impl Members {
    /// An empty list that is as doubtful as this one.
    pub fn builder(&self) -> ListBuilder {
        let mut builder = ListBuilder::default();
        if let Some(why) = &self.doubt {
            builder.doubt(why);
        }
        builder
    }

    pub fn any(&self, mut test: impl FnMut(&Value) -> Truth) -> Truth {
        let answers = self.items.iter();
        Truth::any(answers.map(|(item, present)| present.clone().and(test(item))))
    }
}

/// Whether an error cannot come from a member that may be absent, or from a gap in a text.
/// With an unknown argument Terraform does not run the function, and so the plan goes through.
fn is_settled(argument: &Value) -> bool {
    argument.has_known_members()
        && (argument.is_known() || !(argument.is_string() || argument.is_opaque()))
}

/// Whether the value is an `id` or an `arn`, and so one string that is not empty.
pub fn is_identifier(value: &Value) -> bool {
    value.reference().is_some_and(|to| to.is_identifier())
}

/// Whether the value may turn out to be a list, though nothing of one shows.
pub fn may_be_list(value: &Value) -> bool {
    matches!(value.kind(), Kind::Unknown(_) | Kind::Reference(_)) && !is_identifier(value)
}
