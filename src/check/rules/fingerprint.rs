//! Numbers that are equal for values which no expression of a rule can tell apart, in any two roots.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher, RandomState};
use std::mem::discriminant;
use std::sync::LazyLock;

use super::arguments::is_absent;
use crate::value::{Kind, PieceKind, Reference, Text, Unknown, Value};

/// A larger value is unlikely to come again.
const MAX_WEIGHT: usize = 8 << 10;

/// Drawn for each run, so that no configuration can be written to pass for another.
static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::new);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

#[derive(Clone, Copy, PartialEq, Hash)]
enum Stage {
    Written,
    /// Parts of it may stand in for what is not written.
    Effective,
}

impl Fingerprint {
    /// Of what is not there.
    pub const NOTHING: Fingerprint = Fingerprint(0);

    pub fn of(parts: impl Hash) -> Fingerprint {
        Fingerprint(KEYS.hash_one(parts))
    }

    /// `None` for a value that is large, or leads on to a whole resource or module.
    pub fn of_value(value: &Value) -> Option<Fingerprint> {
        Fingerprint::of_stage(value, Stage::Effective)
    }

    /// Likewise, for an argument before the provider's schema has a say.
    pub fn of_written(value: &Value) -> Option<Fingerprint> {
        Fingerprint::of_stage(value, Stage::Written)
    }

    fn of_stage(value: &Value, stage: Stage) -> Option<Fingerprint> {
        if value.size().weight > MAX_WEIGHT {
            return None;
        }
        let mut hasher = KEYS.build_hasher();
        stage.hash(&mut hasher);
        write(value, stage, &mut hasher)?;
        Some(Fingerprint(hasher.finish()))
    }

    /// Both are as good as random already, so this need only depend on their order.
    pub fn then(self, next: Fingerprint) -> Fingerprint {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        Fingerprint(self.0.wrapping_mul(ODD).rotate_left(31) ^ next.0)
    }
}

fn write(value: &Value, stage: Stage, hasher: &mut DefaultHasher) -> Option<()> {
    let marks = [
        stage == Stage::Effective && is_absent(value),
        value.origin().is_sensitive(),
        value.is_known(),
        value.origin().is_read_back(),
    ];
    let marks = marks.iter().fold(0_u8, |all, it| all << 1 | u8::from(*it));
    (discriminant(value.kind()), marks).hash(hasher);
    if let Some(source) = value.origin().read_from().first() {
        write_reference(source, hasher);
    }
    match value.kind() {
        Kind::Null => {}
        Kind::Bool(flag) => flag.hash(hasher),
        Kind::Number(number) => number.hash(hasher),
        Kind::String(text) => text.hash(hasher),
        Kind::Text(text) => write_text(text, hasher),
        Kind::Encoded(_) => value.decoded()?.0.hash(hasher),
        Kind::Reference(reference) => write_reference(reference, hasher),
        Kind::Unknown(unknown) => unknown.reason().hash(hasher),
        Kind::List(_) => {
            let list = value.list()?;
            let lengths = [list.certain().len(), list.possible().len()];
            (list.kind(), lengths, list.doubt().map(Unknown::reason)).hash(hasher);
        }
        Kind::Object(_) => {
            let object = value.object()?;
            let lengths = [
                object.known().len(),
                object.partly_named().len(),
                object.possible().len(),
            ];
            (object.kind(), lengths, object.doubt().map(Unknown::reason)).hash(hasher);
        }
        Kind::Resource(_) | Kind::Module(_) => return None,
    }
    let mut written = Some(());
    value.each_child(&mut |child| written = written.and_then(|()| write(child, stage, hasher)));
    written
}

fn write_text(text: &Text, hasher: &mut DefaultHasher) {
    text.pieces().len().hash(hasher);
    for piece in text.pieces() {
        (discriminant(&piece.kind), piece.origin.is_sensitive()).hash(hasher);
        match &piece.kind {
            PieceKind::Literal(literal) => literal.hash(hasher),
            PieceKind::Reference(reference) => write_reference(reference, hasher),
            PieceKind::Hole(unknown) => unknown.reason().hash(hasher),
        }
    }
}

fn write_reference(to: &Reference, hasher: &mut DefaultHasher) {
    (to.address(), to.attribute(), to.start()).hash(hasher);
}
