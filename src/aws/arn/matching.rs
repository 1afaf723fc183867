//! Three-valued matching of shapes and patterns.

use super::shape::{ARN_COLONS, Extent, Gap, Meaning, Shape};
use crate::source::Span;
use crate::strings::split_at_byte;
use crate::value::{Text, Truth, Unknown};

/// Stand for a `*` and a `?` that are no wildcards even in a pattern.
const PLAIN_STAR: char = '\u{fdd1}';
const PLAIN_QUESTION_MARK: char = '\u{fdd2}';

/// Comparing takes the product of the two lengths. No real pair of ARNs comes near this.
const MAX_STEPS: usize = 1 << 22;

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Literal,
    /// `*` and `?` are wildcards. In an ARN, those before the resource stay within their field.
    Pattern,
    /// As a `Resource` may read it: a `*` that ends a field runs on past the colon.
    LoosePattern,
    /// As `StringLike` reads it: a wildcard matches colons anywhere.
    PlainPattern,
}

#[derive(Clone, Copy)]
enum Symbol<'a> {
    Char(char),
    AnyOne,
    AnyRun(Extent),
    Gap(&'a Gap, Extent),
}

impl Symbol<'_> {
    /// The extent of a symbol that stands for any number of characters.
    fn run(self) -> Option<Extent> {
        match self {
            Symbol::AnyRun(extent) | Symbol::Gap(_, extent) => Some(extent),
            Symbol::Char(_) | Symbol::AnyOne => None,
        }
    }

    /// Whether both are sure to be the same text.
    fn is(self, other: Symbol) -> bool {
        match (self, other) {
            (Symbol::Char(own), Symbol::Char(other)) => own == other,
            (Symbol::Gap(own, _), Symbol::Gap(other, _)) => own.identity == other.identity,
            _ => false,
        }
    }

    fn fits_in(self, extent: Extent) -> bool {
        match self {
            Symbol::Char(character) => extent.admits(character),
            _ => self.run().is_none_or(|own| own <= extent),
        }
    }
}

impl Shape {
    /// Whether this, as a pattern in a `Resource`, matches `name`.
    pub fn matches(&self, name: &Shape) -> Truth {
        let by_field = self.is_arn_like(name);
        if !by_field.is_yes() && self.loosely_covers(name, Reading::Literal) {
            Truth::Yes
        } else {
            by_field
        }
    }

    /// Whether this, as a pattern under `ArnLike`, matches `name` field by field.
    pub fn is_arn_like(&self, name: &Shape) -> Truth {
        compare((self, Reading::Pattern), (name, Reading::Literal))
    }

    /// Only a sure match counts here. Otherwise any gap might hold the colons to match anything.
    fn loosely_covers(&self, other: &Shape, reading: Reading) -> bool {
        self.skeleton().contains("*:")
            && compare((self, Reading::LoosePattern), (other, reading)).is_yes()
    }

    /// Whether this, as a pattern under `StringLike`, matches `text`.
    pub fn is_like(&self, text: &Shape) -> Truth {
        compare((self, Reading::PlainPattern), (text, Reading::Literal))
    }

    /// Whether both are the same text. Nothing is a wildcard.
    pub fn equals(&self, other: &Shape) -> Truth {
        compare((self, Reading::Literal), (other, Reading::Literal))
    }

    /// Whether this pattern is sure to match all that the pattern `other` does.
    pub fn covers(&self, other: &Shape) -> bool {
        compare((self, Reading::Pattern), (other, Reading::Pattern)).is_yes()
    }

    /// Whether some name may match both patterns. If not, that is proven.
    pub fn may_overlap(&self, other: &Shape) -> bool {
        !compare((self, Reading::Pattern), (other, Reading::Pattern)).is_no()
            || self.loosely_covers(other, Reading::Pattern)
            || other.loosely_covers(self, Reading::Pattern)
    }

    /// The shape with its `*` and `?` standing for themselves, even in a pattern.
    pub fn escaped(&self) -> Shape {
        let plain = |character| match character {
            '*' => PLAIN_STAR,
            '?' => PLAIN_QUESTION_MARK,
            other => other,
        };
        self.map_known(|text| text.chars().map(plain).collect())
    }

    /// Those from the byte at `start` on.
    fn symbols(&self, reading: Reading, start: usize) -> Vec<Symbol<'_>> {
        let (skipped, text) = self.skeleton().split_at(start);
        let colons = if self.is_arn() { ARN_COLONS } else { 0 };
        let passed = skipped.bytes().filter(|byte| *byte == b':').count();
        let mut colons_left = colons.saturating_sub(passed);
        let mut gaps = self.gaps().iter().skip(skipped.matches(Text::GAP).count());
        let symbol = |(at, character): (usize, char)| {
            let ends_field = || text.split_at(at).1.starts_with("*:");
            let room = if colons_left > 0 {
                Extent::Field
            } else {
                Extent::Anything
            };
            colons_left = colons_left.saturating_sub(usize::from(character == ':'));
            Some(match (character, reading) {
                (Text::GAP, _) => gaps
                    .next()
                    .map(|gap| Symbol::Gap(gap, gap.extent.min(room)))?,
                (PLAIN_STAR, _) => Symbol::Char('*'),
                (PLAIN_QUESTION_MARK, _) => Symbol::Char('?'),
                ('*', Reading::LoosePattern) if ends_field() => Symbol::AnyRun(Extent::Anything),
                ('*', Reading::Pattern | Reading::LoosePattern) => Symbol::AnyRun(room),
                ('*', Reading::PlainPattern) => Symbol::AnyRun(Extent::Anything),
                ('?', _) if reading != Reading::Literal => Symbol::AnyOne,
                _ => Symbol::Char(character),
            })
        };
        let mut symbols = Vec::with_capacity(text.len());
        symbols.extend(text.char_indices().filter_map(symbol));
        symbols
    }

    fn has_own_partition(&self) -> bool {
        self.gaps()
            .iter()
            .any(|gap| gap.meaning == Meaning::Partition)
    }
}

/// Yes if `left` takes in all that `right` stands for; no if they have nothing in common.
fn compare(
    (left, left_reading): (&Shape, Reading),
    (right, right_reading): (&Shape, Reading),
) -> Truth {
    if left_reading != Reading::Literal && left.skeleton() == "*" {
        return Truth::Yes;
    }
    let (own, other) =
        without_partitions(left, right).unwrap_or((left.skeleton(), right.skeleton()));
    let shared = (own.bytes().zip(other.bytes()))
        .take_while(|(a, b)| a == b && stands_for_itself(*a))
        .count();
    let (own, other) = (&own[shared..], &other[shared..]);
    // These quick tests settle most pairs.
    let is_plain = |text: &str| text.bytes().all(stands_for_itself);
    let starts_plain = |text: &str| text.bytes().next().is_some_and(stands_for_itself);
    if (starts_plain(own) && starts_plain(other)) || (is_plain(own) && is_plain(other)) {
        return (own == other).into();
    }
    let own = left.symbols(left_reading, left.skeleton().len() - own.len());
    let other = right.symbols(right_reading, right.skeleton().len() - other.len());
    let shared = own
        .iter()
        .zip(&other)
        .take_while(|(a, b)| a.is(**b))
        .count();
    let (own, other) = (own.split_at(shared).1, other.split_at(shared).1);
    if own.len().saturating_mul(other.len()) > MAX_STEPS {
        return Truth::Depends(Unknown::because(
            "the text is too long to compare",
            Span::NOWHERE,
        ));
    }
    if must_include(own, other) {
        return Truth::Yes;
    }
    if !may_meet(own, other) {
        return Truth::No;
    }
    let first_gap = own.iter().chain(other).find_map(|symbol| match symbol {
        Symbol::Gap(gap, _) if gap.meaning != Meaning::Partition => Some(gap.why.clone()),
        _ => None,
    });
    Truth::Depends(
        first_gap.unwrap_or_else(|| {
            Unknown::because("the patterns overlap only in part", Span::NOWHERE)
        }),
    )
}

fn stands_for_itself(byte: u8) -> bool {
    byte.is_ascii() && !matches!(byte, b'*' | b'?')
}

/// Takes a partition that is not known to be the one that the other side names.
fn without_partitions<'a>(left: &'a Shape, right: &'a Shape) -> Option<(&'a str, &'a str)> {
    if !left.has_own_partition() && !right.has_own_partition() {
        return None;
    }
    let rest = |arn: &'a Shape| Some(split_at_byte(arn.skeleton().strip_prefix("arn:")?, b':')?.1);
    rest(left).zip(rest(right))
}

/// Whether `pattern` matches `subject` whatever the gaps hold.
fn must_include(pattern: &[Symbol], subject: &[Symbol]) -> bool {
    // `reached[n]`: the pattern so far can take exactly the first `n` symbols of the subject.
    let mut reached = vec![false; subject.len() + 1];
    reached[0] = true;
    for &wanted in pattern {
        if let Symbol::AnyRun(extent) = wanted {
            for (at, found) in subject.iter().enumerate() {
                reached[at + 1] |= reached[at] && found.fits_in(extent);
            }
            continue;
        }
        for (at, &found) in subject.iter().enumerate().rev() {
            let takes =
                wanted.is(found) || (matches!(wanted, Symbol::AnyOne) && found.run().is_none());
            reached[at + 1] = reached[at] && takes;
        }
        reached[0] = false;
        if !reached.contains(&true) {
            return false;
        }
    }
    reached[subject.len()]
}

/// Whether some text fits both.
fn may_meet(left: &[Symbol], right: &[Symbol]) -> bool {
    if let ([Symbol::Gap(own, _), ..], [Symbol::Gap(other, _), ..]) = (left, right)
        && (own.meaning, other.meaning) == (Meaning::Generated, Meaning::Generated)
    {
        return false;
    }
    // `row[n]`: some text leads to the current symbol of `left` and to symbol `n` of `right`.
    let (mut row, mut next) = (vec![false; right.len() + 1], vec![false; right.len() + 1]);
    row[0] = true;
    for own in left.iter().copied().map(Some).chain([None]) {
        let Some(first) = row.iter().position(|is_reached| *is_reached) else {
            return false;
        };
        next.fill(false);
        for at in first..row.len() {
            if !row[at] {
                continue;
            }
            let other = right.get(at).copied();
            next[at] |= passes(own, other);
            if passes(other, own) {
                row[at + 1] = true;
            }
            if own
                .zip(other)
                .is_some_and(|(own, other)| share_a_character(own, other))
            {
                next[at + 1] = true;
            }
        }
        if own.is_some() {
            std::mem::swap(&mut row, &mut next);
        }
    }
    row[right.len()]
}

/// Whether one side can move past `symbol` while the other stays at `facing`.
fn passes(symbol: Option<Symbol>, facing: Option<Symbol>) -> bool {
    let absorbed = |symbol: Symbol| {
        facing
            .and_then(Symbol::run)
            .is_some_and(|extent| symbol.fits_in(extent))
    };
    symbol.is_some_and(|symbol| symbol.run().is_some() || absorbed(symbol))
}

fn share_a_character(left: Symbol, right: Symbol) -> bool {
    match (left, right) {
        (Symbol::Char(left), Symbol::Char(right)) => left == right,
        _ => left.run().is_none() && right.run().is_none(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each `%` is a hole of its own.
    fn shape(text: &str) -> Shape {
        let hole = || Shape::unknown(Unknown::because("hidden", Span::NOWHERE));
        itertools::Itertools::intersperse_with(text.split('%').map(Shape::literal), hole).collect()
    }

    #[test]
    fn a_bucket_is_not_its_objects() {
        let bucket = Shape::from_format("arn:${Partition}:s3:::${BucketName}");
        assert!(!shape("arn:aws:s3:::%/*").may_overlap(&bucket));
        assert!(shape("arn:aws:s3:::logs*").may_overlap(&bucket));
        assert!(shape("arn:aws:s3:::*").covers(&bucket));
    }

    #[test]
    fn only_arn_operators_keep_a_wildcard_within_its_field() {
        let (pattern, name) = (shape("arn:aws:logs:*:*:b"), shape("arn:aws:logs:r:1:a:b"));
        assert!(pattern.is_arn_like(&name).is_no());
        assert!(pattern.matches(&name).is_yes());
        assert!(pattern.is_like(&name).is_yes());
    }

    #[test]
    fn one_hole_on_both_sides_is_the_same_text() {
        let name = shape("%");
        let join = |end: &str| Shape::from_iter([name.clone(), Shape::literal(end)]);
        assert!(join("/*").matches(&join("/key")).is_yes());
        assert!(join("-a/*").matches(&join("-b/key")).is_no());
    }

    #[test]
    fn an_escaped_star_matches_only_a_star() {
        assert!(shape("a*").escaped().is_like(&shape("ab")).is_no());
        assert!(shape("a*").escaped().is_like(&shape("a*")).is_yes());
    }

    #[test]
    fn hiding_text_never_changes_a_certain_answer() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut random = |alphabet: &[char]| -> String {
            (0..rng.usize(..6))
                .filter_map(|_| rng.choice(alphabet))
                .collect()
        };
        for _ in 0..5000 {
            let pattern: [String; 3] = std::array::from_fn(|_| random(&['a', 'b', '*', '?']));
            let name: [String; 3] = std::array::from_fn(|_| random(&['a', 'b']));
            let expected = wildmatch::WildMatch::new(&pattern.concat()).matches(&name.concat());
            let forms = |[start, middle, end]: &[String; 3]| {
                [
                    shape(&format!("{start}{middle}{end}")),
                    shape(&format!("{start}%{end}")),
                ]
            };
            for (pattern, name) in itertools::iproduct!(forms(&pattern), forms(&name)) {
                match pattern.is_like(&name) {
                    Truth::Depends(_) => assert!(pattern.doubt().or(name.doubt()).is_some()),
                    certain => assert_eq!(certain.is_yes(), expected, "{pattern} on {name}"),
                }
            }
        }
    }
}
