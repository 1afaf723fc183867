//! Sorted, tab-separated text that is searched in place, so that start-up parses nothing.

use std::cmp::Ordering;

/// Lines sorted by their lower-case bytes, after a header of `#` comments.
#[derive(Clone, Copy)]
pub struct Table(&'static str);

impl Table {
    pub const fn new(text: &'static str) -> Table {
        Table(text)
    }

    /// What follows `# NAME: ` in the header.
    pub fn heading(self, name: &str) -> Option<&'static str> {
        let mut header = self.0.lines().map_while(|line| line.strip_prefix("# "));
        header.find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub fn lines(self) -> impl Iterator<Item = &'static str> {
        self.0.lines().skip_while(|line| line.starts_with('#'))
    }

    /// The lines that start with `prefix`, ignoring case.
    pub fn starting_with(self, prefix: String) -> impl Iterator<Item = &'static str> {
        let rest = self.0.get(self.lower_bound(&prefix)..).unwrap_or_default();
        rest.lines().take_while(move |line| {
            line.get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(&prefix))
        })
    }

    /// The offset of the first line that does not sort before `key`.
    fn lower_bound(self, key: &str) -> usize {
        let (mut low, mut high) = (0, self.0.len());
        while low < high {
            let (before, after) = self.0.as_bytes().split_at(low.midpoint(high));
            let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
            let line = self.0.get(start..).unwrap_or_default();
            if compare(line, key).is_lt() {
                low = memchr::memchr(b'\n', after).map_or(high, |end| before.len() + end + 1);
            } else {
                high = start;
            }
        }
        low
    }
}

/// The order of the tables.
pub fn compare(left: &str, right: &str) -> Ordering {
    let lower = |byte: u8| byte.to_ascii_lowercase();
    left.bytes().map(lower).cmp(right.bytes().map(lower))
}

/// The first `N` columns of a line; those that it lacks are empty.
pub fn columns<const N: usize>(line: &'static str) -> [&'static str; N] {
    let mut columns = line.split('\t');
    std::array::from_fn(|_| columns.next().unwrap_or_default())
}

/// The items of a comma-separated column.
pub fn items(column: &'static str) -> impl Iterator<Item = &'static str> + Clone {
    column.split(',').filter(|item| !item.is_empty())
}
