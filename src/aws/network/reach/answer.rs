//! An answer, hop by hop.

use crate::aws::network::Range;
use crate::source::Span;
use crate::value::{ResourceId, Truth, Unknown};

/// One path for each pair of subnets that the ends may be in.
#[derive(Clone, Debug)]
pub struct Answer {
    pub paths: Vec<Path>,
}

#[derive(Clone, Debug)]
pub struct Path {
    /// The ends' subnets, where the configuration creates them.
    pub from_subnet: Option<ResourceId>,
    pub to_subnet: Option<ResourceId>,
    /// In the order that packets meet them. Those after a stop are still checked.
    pub hops: Vec<Hop>,
}

#[derive(Clone, Debug)]
pub struct Hop {
    pub gate: Gate,
    pub outcome: Outcome,
    /// A clause that names no resource, so that it reads the same for every instance.
    pub text: String,
    /// The rule, entry or route that decides; failing that, what lacks one.
    pub span: Span,
    /// The resource in whose block `span` lies.
    pub resource: Option<ResourceId>,
    /// The NAT gateway whose way on this is.
    pub nat_gateway: Option<ResourceId>,
    /// For a stop: what comes close, and where a fix could go.
    pub clues: Vec<Clue>,
}

#[derive(Clone, Debug)]
pub struct Clue {
    pub span: Span,
    pub text: String,
    /// The range of a rule that has the right port and the wrong peer.
    pub range: Option<Range>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    /// The source's security groups.
    Egress,
    /// The destination's security groups.
    Ingress,
    Acl,
    /// An ACL, on the way back.
    ReplyAcl,
    Route,
    ReplyRoute,
    /// The way on from a NAT gateway's own subnet.
    NatRoute,
    /// Whether an end has the address that the path needs.
    Address,
    /// VPC Block Public Access.
    PublicAccess,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Passes,
    Stops,
    /// Stops as far as the scan can see, which for this reason may not be all.
    SeemsToStop(Unknown),
    Depends(Unknown),
}

#[derive(Clone, Debug)]
pub enum Verdict {
    Reachable,
    Blocked,
    /// Blocked unless something outside the scan supplies what is missing. It is not proven.
    SeemsBlocked(Unknown),
    Depends(Unknown),
}

impl Clue {
    pub(super) fn new(span: Span, text: impl Into<String>) -> Clue {
        Clue {
            span,
            text: text.into(),
            range: None,
        }
    }
}

impl Outcome {
    /// A stop, which is proven unless there is a reason to doubt it.
    pub(super) fn stop(doubt: Option<Unknown>) -> Outcome {
        doubt.map_or(Outcome::Stops, Outcome::SeemsToStop)
    }

    pub(super) fn of(passes: Truth) -> Outcome {
        match passes {
            Truth::Yes => Outcome::Passes,
            Truth::No => Outcome::Stops,
            Truth::Depends(why) => Outcome::Depends(why),
        }
    }
}

impl Verdict {
    /// Whether it is blocked, or seems to be.
    pub fn is_against(&self) -> bool {
        matches!(self, Verdict::Blocked | Verdict::SeemsBlocked(_))
    }

    fn of_hops(hops: &[Hop]) -> Verdict {
        let doubt = |hop: &Hop| match &hop.outcome {
            Outcome::Depends(why) => Some(Verdict::Depends(why.clone())),
            _ => None,
        };
        match first_stop(hops).map(|hop| &hop.outcome) {
            Some(Outcome::SeemsToStop(why)) => Verdict::SeemsBlocked(why.clone()),
            Some(_) => Verdict::Blocked,
            None => hops.iter().find_map(doubt).unwrap_or(Verdict::Reachable),
        }
    }

    /// What holds whichever of two alternatives is the real one.
    fn either(self, other: Verdict, why: &Unknown) -> Verdict {
        match (self, other) {
            (Verdict::Reachable, Verdict::Reachable) => Verdict::Reachable,
            (Verdict::Blocked, other) if other.is_against() => other,
            (own @ Verdict::SeemsBlocked(_), other) if other.is_against() => own,
            (Verdict::Depends(why), _) | (_, Verdict::Depends(why)) => Verdict::Depends(why),
            _ => Verdict::Depends(why.clone()),
        }
    }
}

fn first_stop(hops: &[Hop]) -> Option<&Hop> {
    let proven = hops
        .iter()
        .find(|hop| matches!(hop.outcome, Outcome::Stops));
    proven.or_else(|| {
        hops.iter()
            .find(|hop| matches!(hop.outcome, Outcome::SeemsToStop(_)))
    })
}

impl Path {
    pub fn verdict(&self) -> Verdict {
        Verdict::of_hops(&self.hops)
    }

    /// The first hop that is proven to stop it; failing that, the first that seems to.
    pub fn stop(&self) -> Option<&Hop> {
        first_stop(&self.hops)
    }
}

impl Answer {
    /// What all the paths agree on.
    pub fn verdict(&self) -> Verdict {
        let why = Unknown::because(
            "the answer differs from one subnet to another",
            Span::NOWHERE,
        );
        let verdicts = self.paths.iter().map(Path::verdict);
        verdicts
            .reduce(|all, next| all.either(next, &why))
            .unwrap_or(Verdict::Depends(why))
    }
}

impl Hop {
    pub(super) fn new(gate: Gate, outcome: Outcome, span: Span, text: impl Into<String>) -> Hop {
        Hop {
            gate,
            outcome,
            text: text.into(),
            span,
            resource: None,
            nat_gateway: None,
            clues: Vec::new(),
        }
    }

    /// Whether this is a rule that admits the source.
    pub fn is_admission(&self) -> bool {
        self.gate == Gate::Ingress && matches!(self.outcome, Outcome::Passes)
    }

    pub(super) fn depends(gate: Gate, why: Unknown, text: impl Into<String>) -> Hop {
        Hop::new(gate, Outcome::Depends(why.clone()), why.span(), text)
    }

    pub(super) fn within(self, resource: ResourceId) -> Hop {
        Hop {
            resource: Some(resource),
            ..self
        }
    }

    pub(super) fn clue(mut self, span: Span, text: impl Into<String>) -> Hop {
        self.clues.push(Clue::new(span, text));
        self
    }

    /// Takes a proven stop down to one that seems so, if there is a reason.
    pub(super) fn doubted(mut self, doubt: Option<Unknown>) -> Hop {
        if matches!(self.outcome, Outcome::Stops) {
            self.outcome = Outcome::stop(doubt);
        }
        self
    }
}

/// The hops of alternatives of which one is real: those of the weakest if all agree, and else one hop that depends.
pub(super) fn agreed(
    mut alternatives: Vec<Vec<Hop>>,
    gate: Gate,
    doubt: Option<Unknown>,
) -> Vec<Hop> {
    if alternatives.len() == 1 {
        return alternatives.pop().unwrap_or_default();
    }
    let why = doubt.unwrap_or_else(|| Unknown::because("more than one is written", Span::NOWHERE));
    let verdict = alternatives
        .iter()
        .map(|hops| Verdict::of_hops(hops))
        .reduce(|all, next| all.either(next, &why));
    let verdict = verdict.unwrap_or(Verdict::Depends(why));
    if let Verdict::Depends(why) = verdict {
        let what = if matches!(gate, Gate::Acl | Gate::ReplyAcl) {
            "network ACL"
        } else {
            "route"
        };
        return vec![Hop::depends(
            gate,
            why,
            format!("it is not known which {what} applies"),
        )];
    }
    let is_typical = |hops: &Vec<Hop>| {
        std::mem::discriminant(&Verdict::of_hops(hops)) == std::mem::discriminant(&verdict)
    };
    alternatives
        .into_iter()
        .find(is_typical)
        .unwrap_or_default()
}

/// The reason of an answer that depends.
pub(super) fn doubt_of(truth: &Truth) -> Option<Unknown> {
    match truth {
        Truth::Depends(why) => Some(why.clone()),
        Truth::Yes | Truth::No => None,
    }
}

pub(super) fn since(doubt: &str, why: &Unknown) -> Unknown {
    Unknown::because(format!("{doubt}, since {why}"), why.span())
}
