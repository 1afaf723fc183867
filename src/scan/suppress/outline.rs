//! Finds the comments in native syntax, and the lines that each one speaks for.

use std::ops::{Range, RangeInclusive};

use crate::source::SourceFile;
use crate::syntax::{self, Lexer, Token};

pub struct Comment {
    /// Without its `#`, `//`, `/*` and `*/`.
    pub text: Range<usize>,
    /// The line that it ends, or else the next line of code, with all that this line opens.
    pub adjacent: Range<usize>,
    /// The top-level block that holds it.
    pub enclosing: Option<Range<usize>>,
}

pub fn comments(file: &SourceFile) -> Vec<Comment> {
    let mut outline = Outline {
        file,
        open: Vec::new(),
        code: Vec::new(),
        comments: Vec::new(),
    };
    // What a broken block leaves open ends with it.
    for section in syntax::sections(file.text()) {
        outline.open.clear();
        Lexer::new(file.text(), section).for_each(|(at, token)| outline.add(at, token));
    }
    let placed = outline
        .comments
        .iter()
        .map(|comment| outline.place(comment));
    placed.collect()
}

/// A line that holds code. Lines are counted from 1.
struct CodeLine {
    number: usize,
    /// The first line that opens something which ends on this one.
    opened_on: usize,
    /// The last line that ends something which this one opens.
    closed_on: usize,
}

struct RawComment {
    text: Range<usize>,
    line: usize,
    /// The index of the line of code that opens the outermost bracket around it.
    outermost: Option<usize>,
}

struct Outline<'f> {
    file: &'f SourceFile,
    /// For each open bracket or string, the index of its first line among the lines of code.
    open: Vec<usize>,
    code: Vec<CodeLine>,
    comments: Vec<RawComment>,
}

impl Outline<'_> {
    fn add(&mut self, at: usize, token: Token) {
        let line = self.file.line_number(at);
        match token {
            Token::Comment(text) => self.comments.push(RawComment {
                text,
                line,
                outermost: self.open.first().copied(),
            }),
            Token::Open => {
                let index = self.code_line(line);
                self.open.push(index);
            }
            Token::Close => self.close(line),
            Token::Code | Token::UnmatchedBrace => _ = self.code_line(line),
        }
    }

    /// Notes that a line holds code, and gives its index.
    fn code_line(&mut self, number: usize) -> usize {
        if self.code.last().is_none_or(|last| last.number != number) {
            self.code.push(CodeLine {
                number,
                opened_on: number,
                closed_on: number,
            });
        }
        self.code.len() - 1
    }

    fn close(&mut self, line: usize) {
        self.code_line(line);
        let opener = self.open.pop().and_then(|index| self.code.get_mut(index));
        let Some(opener) = opener else { return };
        opener.closed_on = line;
        let opened_on = opener.number;
        if let Some(closer) = self.code.last_mut() {
            closer.opened_on = closer.opened_on.min(opened_on);
        }
    }

    fn place(&self, comment: &RawComment) -> Comment {
        let next = self.code.partition_point(|line| line.number < comment.line);
        let adjacent = self.code.get(next).map(|line| {
            let only_closes = line.number == comment.line && line.closed_on == line.number;
            let first = if only_closes {
                line.opened_on
            } else {
                line.number
            };
            self.bytes_of(first..=line.closed_on)
        });
        let outermost = comment.outermost.and_then(|index| self.code.get(index));
        Comment {
            text: comment.text.clone(),
            adjacent: adjacent.unwrap_or_default(),
            enclosing: outermost.map(|line| self.bytes_of(line.number..=line.closed_on)),
        }
    }

    fn bytes_of(&self, lines: RangeInclusive<usize>) -> Range<usize> {
        self.file.line_range(*lines.start()).start..self.file.line_range(*lines.end()).end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Provenance, Sources};

    /// Each comment's text, and the text that it speaks for.
    fn outline(text: &str) -> Vec<(&str, &str)> {
        let sources = Sources::default();
        let file = sources.file(sources.add("f.tf".into(), text.into(), Provenance::Own));
        let found = comments(file).into_iter();
        found
            .map(|comment| (text[comment.text].trim(), &text[comment.adjacent]))
            .collect()
    }

    #[test]
    fn strings_and_heredocs_hold_no_comments() {
        let text = r##"a = "# no \" # no ${f("# no")} $${ // no"
b = <<-EOT
  # no "
  EOT
c = "${x /* yes */}" // also
"##;
        let line = r#"c = "${x /* yes */}" // also"#;
        assert_eq!(outline(text), [("yes", line), ("also", line)]);
    }

    #[test]
    fn a_comment_speaks_for_all_that_its_line_opens_or_closes() {
        let above = "\u{feff}# a\r\n\r\n# b\r\nx {\r\n  y = \"}\"\r\n}\r\nz = 1";
        let block = "x {\r\n  y = \"}\"\r\n}";
        assert_eq!(outline(above), [("a", block), ("b", block)]);
        assert_eq!(
            outline("x = [\n1,\n] # a\ny = 2"),
            [("a", "x = [\n1,\n] # a")]
        );
        assert_eq!(
            outline("# a\nx = <<E\n}\nE\ny = 2"),
            [("a", "x = <<E\n}\nE")]
        );
        assert_eq!(outline("x {\ny = 1\n# a\n}\n# b"), [("a", "}"), ("b", "")]);
    }

    #[test]
    fn any_text_gives_ranges_inside_it() {
        let pieces = [
            "#", "//", "/*", "*/", "\"", "${", "$${", "{", "}", "\n", "\r\n", "<<", "E", "\\", "é",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..5000 {
            let text: String = (0..20).map(|_| random.choice(pieces).unwrap()).collect();
            assert!(outline(&text).len() <= text.len());
        }
    }
}
