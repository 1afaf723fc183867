//! Puts a file's own line numbers beside a drawn excerpt.
//!
//! ariadne counts from the start of the text that it is given. Padding that text with empty lines
//! would make each finding cost as much as its file is long.

/// What ariadne draws at the right edge of its gutter.
const EDGES: [char; 5] = ['│', '┆', '╭', '├', '╯'];
const ESCAPE: char = '\u{1b}';

/// `numbers` holds those of the lines of each file's excerpt, in the order drawn.
pub fn renumbered<'d>(
    drawn: impl Iterator<Item = &'d str>,
    numbers: &[Vec<usize>],
    margin: &str,
) -> Vec<String> {
    let mut files = numbers.iter();
    let mut in_file = None;
    let mut rows = Vec::new();
    for line in drawn {
        let (gutter, rest) = line.split_at(line.find(EDGES).unwrap_or(0));
        if rest.starts_with(['╭', '├']) {
            in_file = files.next();
        }
        let number = uncoloured(gutter).trim().parse::<usize>().ok();
        let number = number.and_then(|number| in_file?.get(number.checked_sub(1)?));
        rows.push((number.map(usize::to_string).unwrap_or_default(), rest));
    }
    let width = rows.iter().map(|(number, _)| number.len()).max();
    let width = width.unwrap_or(0);
    let row = |(number, rest): (String, &str)| match rest.starts_with('╯') {
        true => format!("{margin}{}{rest}", "─".repeat(width + 2)),
        false => format!("{margin} {number:>width$} {rest}"),
    };
    rows.into_iter().map(row).collect()
}

fn uncoloured(text: &str) -> String {
    let mut parts = text.split(ESCAPE);
    let start = parts.next().unwrap_or_default();
    let later = parts.filter_map(|part| Some(part.split_once('m')?.1));
    std::iter::once(start).chain(later).collect()
}
