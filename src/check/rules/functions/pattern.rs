//! `matches`: whether a pattern is found in text, however its unknown parts are filled in.
//!
//! The text is fed to the pattern's automaton. An unknown part leads to every state that some bytes lead to.

use std::cell::RefCell;

use regex_automata::Anchored;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Call, Outcome};
use crate::eval::from_go_pattern;
use crate::value::{PieceKind, Text};

pub const INVALID: &str = "the regular expression is not valid, or is too large";

const MAX_COMPILED_BYTES: usize = 10 << 20;
const MAX_CACHED: usize = 1024;
/// For each pattern.
const MAX_CACHED_HOLES: usize = 64;
/// Past this many states for the unknown parts of one text, the answer is unknown.
const MAX_STATES: usize = 4096;
const TRANSITIONS_PER_STEP: usize = 64;
const STEPS_TO_COMPILE: usize = 2000;

thread_local! {
    static COMPILED: RefCell<FxHashMap<SmolStr, Option<Automaton>>> = RefCell::default();
}

struct Automaton {
    dfa: DFA,
    cache: Cache,
    holes: Holes,
}

/// Where an unknown part has led from some states, and whether to a match.
type Holes = FxHashMap<Vec<LazyStateID>, (Vec<LazyStateID>, bool)>;

fn compile(pattern: &str) -> Option<Automaton> {
    // Clearing the cache would void the states that are held.
    let config = DFA::config().minimum_cache_clear_count(Some(0));
    let dfa = DFA::builder()
        .configure(config.skip_cache_capacity_check(true))
        .thompson(thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES)))
        .build(&from_go_pattern(pattern));
    dfa.ok().map(|dfa| Automaton {
        cache: dfa.create_cache(),
        dfa,
        holes: FxHashMap::default(),
    })
}

/// `None` if the pattern is not valid.
fn with_automaton<T>(pattern: &str, run: impl FnOnce(&mut Automaton) -> T) -> Option<T> {
    COMPILED.with_borrow_mut(|all| {
        if all.len() >= MAX_CACHED {
            all.clear();
        }
        let compiled = all
            .entry(pattern.into())
            .or_insert_with(|| compile(pattern));
        compiled.as_mut().map(run)
    })
}

pub fn is_valid(pattern: &str) -> bool {
    with_automaton(pattern, |_| ()).is_some()
}

pub fn matches(call: &Call) -> Outcome {
    let (value, pattern) = (call.value(0)?, call.string(1)?);
    if value.is_null() {
        return Err(call.depends("the value is null"));
    }
    let text = value
        .stored_text()
        .ok_or_else(|| call.refuse(value, "a string"))?;
    if text
        .pieces()
        .iter()
        .all(|it| matches!(it.kind, PieceKind::Hole(_)))
        && !value.is_known()
    {
        return Err(call.unknown());
    }
    if !COMPILED.with_borrow(|all| all.contains_key(pattern)) {
        call.spend(STEPS_TO_COMPILE)?;
    }
    let (answer, transitions) = search(pattern, &text).ok_or_else(|| call.error(INVALID))?;
    call.spend(transitions / TRANSITIONS_PER_STEP)?;
    call.truth(answer.ok_or_else(|| call.unknown())?)
}

/// The answer, if every filling gives the same, and how many transitions it took.
fn search(pattern: &str, text: &Text) -> Option<(Option<bool>, usize)> {
    with_automaton(pattern, |Automaton { dfa, cache, holes }| {
        let mut search = Search {
            dfa,
            cache,
            holes,
            live: Vec::new(),
            may_match: false,
            transitions: 0,
        };
        let answer = search.answer(text);
        (answer, search.transitions)
    })
}

struct Search<'a> {
    dfa: &'a DFA,
    cache: &'a mut Cache,
    holes: &'a mut Holes,
    /// The states of the fillings in which the pattern has not been found so far.
    live: Vec<LazyStateID>,
    may_match: bool,
    transitions: usize,
}

impl Search<'_> {
    fn answer(&mut self, text: &Text) -> Option<bool> {
        let Some(may_miss) = self.read(text) else {
            self.dfa.reset_cache(self.cache);
            self.holes.clear();
            return None;
        };
        (may_miss != self.may_match).then_some(self.may_match)
    }

    /// Whether some filling has no match. `None` if there are too many states.
    fn read(&mut self, text: &Text) -> Option<bool> {
        let anywhere = start::Config::new().anchored(Anchored::No);
        self.live = vec![self.dfa.start_state(self.cache, &anywhere).ok()?];
        for piece in text.pieces() {
            match &piece.kind {
                PieceKind::Literal(literal) => self.literal(literal)?,
                PieceKind::Reference(to) => self.literal(to.start()).and_then(|()| self.hole())?,
                PieceKind::Hole(_) => self.hole()?,
            }
        }
        let mut may_miss = false;
        for state in std::mem::take(&mut self.live) {
            let is_match = self.dfa.next_eoi_state(self.cache, state).ok()?.is_match();
            self.may_match |= is_match;
            may_miss |= !is_match;
        }
        Some(may_miss)
    }

    /// The inner `None` is for a match, after which the rest of the text does not matter.
    fn next(&mut self, state: LazyStateID, byte: u8) -> Option<Option<LazyStateID>> {
        self.transitions += 1;
        let next = self.dfa.next_state(self.cache, state, byte).ok()?;
        self.may_match |= next.is_match();
        (!next.is_quit()).then_some((!next.is_match()).then_some(next))
    }

    fn literal(&mut self, literal: &str) -> Option<()> {
        let mut rest = literal.as_bytes();
        // The states that an unknown part led to soon meet in one, which needs no sorting.
        while let ([byte, after @ ..], 2..) = (rest, self.live.len()) {
            for state in std::mem::take(&mut self.live) {
                let next = self.next(state, *byte)?;
                self.live.extend(next);
            }
            self.live.sort_unstable();
            self.live.dedup();
            rest = after;
        }
        for byte in rest {
            let Some(only) = self.live.pop() else { break };
            let next = self.next(only, *byte)?;
            self.live.extend(next);
        }
        Some(())
    }

    fn hole(&mut self) -> Option<()> {
        if let Some((reached, may_match)) = self.holes.get(&self.live) {
            self.may_match |= may_match;
            self.live.clone_from(reached);
            return Some(());
        }
        let (from, earlier) = (self.live.clone(), std::mem::take(&mut self.may_match));
        self.any_bytes()?;
        if self.holes.len() < MAX_CACHED_HOLES {
            (self.holes).insert(from, (self.live.clone(), self.may_match));
        }
        self.may_match |= earlier;
        Some(())
    }

    fn any_bytes(&mut self) -> Option<()> {
        let classes = self.dfa.byte_classes().representatives(..);
        let bytes: Vec<u8> = classes.filter_map(|unit| unit.as_u8()).collect();
        let mut seen: FxHashSet<_> = self.live.iter().copied().collect();
        let mut pending = self.live.clone();
        while let Some(state) = pending.pop() {
            for byte in &bytes {
                let new = self.next(state, *byte)?.filter(|next| seen.insert(*next));
                pending.extend(new);
                self.live.extend(new);
            }
            if seen.len() > MAX_STATES {
                return None;
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::source::Span;
    use crate::value::{Piece, Unknown};

    /// Each `?` in `text` is a hole.
    fn answer(pattern: &str, text: &str) -> Option<bool> {
        let hole = || Piece::hole(Unknown::because("hidden", Span::NOWHERE), Span::NOWHERE);
        let literals = text
            .split('?')
            .map(|run| Piece::literal(run, Span::NOWHERE));
        search(
            pattern,
            &Itertools::intersperse_with(literals, hole).collect(),
        )?
        .0
    }

    #[test]
    fn known_parts_decide_where_they_can() {
        assert_eq!(answer("^[a-z-]+$", "?_logs"), Some(false));
        assert_eq!(answer("^[a-z-]+$", "?-logs"), None);
        assert_eq!(answer("^[a-z]{1,3}$", "ab?cd"), Some(false));
        assert_eq!(answer(r"\.fifo$", "?.fifo"), Some(true));
        assert_eq!(answer(r"\.fifo$", "a.fifo?"), None);
    }

    #[test]
    fn an_answer_holds_for_every_filling() {
        let mut random = fastrand::Rng::with_seed(15);
        let mut draw = |parts: &[&str], most: usize| -> String {
            let count = random.usize(..=most);
            (0..count)
                .map(|_| parts[random.usize(..parts.len())])
                .collect()
        };
        for _ in 0..300 {
            let pattern = draw(&["a", "b+", "^", "$", "[ab]{2}", "(a|é)", ".", "c*"], 4);
            let (regex, text) = (
                regex::Regex::new(&pattern).unwrap(),
                draw(&["a", "b", "é", "?"], 4),
            );
            let found = answer(&pattern, &text);
            assert!(found.is_some() || text.contains('?'), "{pattern} on {text}");
            for _ in 0..8 {
                let filled = text.replace('?', &draw(&["a", "b", "c", "é"], 3));
                let agrees = found.is_none_or(|found| found == regex.is_match(&filled));
                assert!(agrees, "{pattern} on {text} as {filled}");
            }
        }
    }
}
