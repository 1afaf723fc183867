//! Merges the statements of policy documents by their Sids, in linear time.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::value::{Text, Truth, Unknown, Value};

/// Documents that each merge the last twice double in size. AWS's largest policies hold a few hundred.
pub const MAX_STATEMENTS: usize = 20_000;

/// A Sid that is known in part is compared with this many others. Past that, it may equal any.
const MAX_COMPARED: usize = 64;

pub type Present = (Value, Truth);

#[derive(Default)]
pub struct Statements {
    all: Vec<Present>,
    by_sid: FxHashMap<SmolStr, usize>,
    /// The statements not yet in doubt, by whether their Sid is wholly known.
    known: Vec<(usize, Text)>,
    partly_known: Vec<(usize, Text)>,
}

impl Statements {
    /// `None` past the limit.
    pub fn append(&mut self, more: Vec<Present>) -> Option<()> {
        for (statement, present) in more {
            if let Some(sid) = sid(&statement) {
                self.by_sid.insert(sid.identity(), self.all.len());
                let list = if sid.as_str().is_some() {
                    &mut self.known
                } else {
                    &mut self.partly_known
                };
                list.push((self.all.len(), sid));
            }
            self.all.push((statement, present));
        }
        (self.all.len() <= MAX_STATEMENTS).then_some(())
    }

    /// A statement replaces an earlier document's statement of the same Sid, in its place.
    pub fn overlay(&mut self, newer: Vec<Present>) -> Option<()> {
        let mut added = Vec::new();
        for (statement, present) in newer {
            let sid = sid(&statement);
            if let Some(sid) = &sid {
                self.doubt_similar(sid);
            }
            let place = sid.and_then(|sid| self.by_sid.get(&sid.identity()));
            match place.and_then(|at| self.all.get_mut(*at)) {
                Some(old) if present.is_yes() => *old = (statement, present),
                Some((_, stays)) => {
                    *stays = stays.clone().and(!present.clone());
                    added.push((statement, present));
                }
                None => added.push((statement, present)),
            }
        }
        self.append(added)
    }

    /// Notes that each statement whose Sid may turn out to be `sid` may be replaced.
    fn doubt_similar(&mut self, sid: &Text) {
        let known = sid.as_str().is_none().then_some(&mut self.known);
        for earlier in known.into_iter().chain([&mut self.partly_known]) {
            let is_too_many = earlier.len() > MAX_COMPARED;
            earlier.retain(|(at, old)| {
                let Some((statement, stays)) = self.all.get_mut(*at) else {
                    return false;
                };
                let why = match old.equals(sid) {
                    Truth::Depends(why) => why,
                    _ if !is_too_many => return true,
                    _ => Unknown::because("too many Sids are known only in part", statement.span()),
                };
                *stays = stays.clone().and(Truth::Depends(why));
                false
            });
        }
    }

    pub fn into_vec(self) -> Vec<Present> {
        self.all
    }
}

fn sid(statement: &Value) -> Option<Text> {
    let sid = statement.get("Sid")?.text();
    sid.filter(|sid| sid.as_str() != Some(""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Span;
    use crate::value::{ObjectBuilder, ObjectKind};

    fn statement(sid: &str, number: usize) -> Present {
        let text = |text: &str| Value::string(text, Span::NOWHERE);
        let mut object = ObjectBuilder::default();
        object.insert(text("Sid"), text(sid));
        object.insert(text("Action"), text(&number.to_string()));
        (object.finish(ObjectKind::Object, Span::NOWHERE), Truth::Yes)
    }

    #[test]
    fn agrees_with_a_search_of_all_earlier_statements() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let (mut merged, mut expected) = (Statements::default(), Vec::new());
            for document in 0..4 {
                let sids = rng.choose_multiple(["", "A", "B", "C", "D"], document + 1);
                merged
                    .overlay(sids.iter().map(|sid| statement(sid, document)).collect())
                    .unwrap();
                for sid in sids {
                    match expected
                        .iter()
                        .position(|(old, _)| *old == sid && !sid.is_empty())
                    {
                        Some(at) => expected[at] = (sid, document),
                        None => expected.push((sid, document)),
                    }
                }
            }
            let show = |(it, _): Present| {
                ["Sid", "Action"].map(|key| it.get(key).unwrap().to_known_string())
            };
            let expected = expected
                .into_iter()
                .map(|(sid, document)| statement(sid, document));
            itertools::assert_equal(merged.into_vec().into_iter().map(show), expected.map(show));
        }
    }
}
