//! Bash's brace expansion, which makes `push origin` of `{push,origin}` before anything else is expanded.

use super::{Word, WordPart};

/// A few braces can stand for millions of words. This bounds the bytes that are copied for one.
const MOST_BYTES: usize = 1 << 16;
const LONGEST_SEQUENCE: usize = 256;

#[derive(Clone, Copy)]
enum BracePiece<'a> {
    Unquoted(char),
    /// A quoted text or an expansion, in which braces and commas mean nothing.
    Other(&'a WordPart),
}

/// A pair of braces that expands.
struct BraceGroup<'a> {
    open: usize,
    close: usize,
    choices: Vec<Vec<BracePiece<'a>>>,
}

impl Word {
    /// Whether bash makes several words of it, as of `{a,b}` and `{1..3}`.
    pub fn has_brace_expansion(&self) -> bool {
        let has_unquoted = |piece: &str| {
            self.parts.iter().any(|part| matches!(part, WordPart::Text { text, quoted: false } if text.contains(piece)))
        };
        self.text.contains('{') && has_unquoted("{") && has_unquoted("}") && (has_unquoted(",") || has_unquoted(".."))
    }

    /// `None` past the bound. `copied` counts the bytes that it took.
    pub(super) fn expand_braces(&self, copied: &mut usize) -> Option<Vec<Word>> {
        let mut pieces = Vec::new();
        for part in &self.parts {
            match part {
                WordPart::Text { text, quoted: false } => pieces.extend(text.chars().map(BracePiece::Unquoted)),
                _ => pieces.push(BracePiece::Other(part)),
            }
        }
        let mut words = Vec::new();
        let mut pending = vec![pieces];
        while let Some(pieces) = pending.pop() {
            let Some(BraceGroup { open, close, choices }) = first_group(&pieces) else {
                let mut word = Word { span: self.span.clone(), ..Word::default() };
                for piece in pieces {
                    match piece {
                        BracePiece::Unquoted(character) => word.push_char(character, false),
                        BracePiece::Other(part) => word.push(part.clone()),
                    }
                }
                words.push(word);
                continue;
            };
            for choice in choices.iter().rev() {
                *copied += self.span.len();
                if *copied > MOST_BYTES {
                    return None;
                }
                pending.push([&pieces[..open], choice, &pieces[close + 1..]].concat());
            }
        }
        Some(words)
    }
}

/// The group that opens first.
fn first_group<'a>(pieces: &[BracePiece<'a>]) -> Option<BraceGroup<'a>> {
    // For each brace that is still open: its own index, then those of its commas.
    let mut unclosed: Vec<Vec<usize>> = Vec::new();
    let mut first: Option<Vec<usize>> = None;
    for (index, piece) in pieces.iter().enumerate() {
        match (piece, unclosed.last_mut()) {
            (BracePiece::Unquoted('{'), _) => unclosed.push(vec![index]),
            (BracePiece::Unquoted(','), Some(marks)) => marks.push(index),
            (BracePiece::Unquoted('}'), Some(_)) => {
                let mut marks = unclosed.pop()?;
                let is_first = first.as_ref().is_none_or(|first| marks[0] < first[0]);
                if is_first && (marks.len() > 1 || sequence(&pieces[marks[0] + 1..index]).is_some()) {
                    marks.push(index);
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = first?;
    let choices = match marks[..] {
        [open, close] => sequence(&pieces[open + 1..close])?,
        _ => marks.windows(2).map(|pair| pieces[pair[0] + 1..pair[1]].to_vec()).collect(),
    };
    Some(BraceGroup { open: marks[0], close: *marks.last()?, choices })
}

/// The items of `a..c` or `1..3`. A sequence with a step or with leading zeros is not read.
fn sequence(inside: &[BracePiece]) -> Option<Vec<Vec<BracePiece<'static>>>> {
    let mut text = String::new();
    for piece in inside {
        let BracePiece::Unquoted(character @ ('0'..='9' | 'a'..='z' | 'A'..='Z' | '.')) = piece else { return None };
        text.push(*character);
    }
    let (from, to) = text.split_once("..")?;
    let items: Vec<String> = match (from.as_bytes(), to.as_bytes()) {
        (&[from], &[to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            steps(from.into(), to.into())?.into_iter().map(|code| char::from(code as u8).to_string()).collect()
        }
        ([b'0', _, ..], _) | (_, [b'0', _, ..]) => return None,
        _ => steps(from.parse().ok()?, to.parse().ok()?)?.iter().map(usize::to_string).collect(),
    };
    Some(items.iter().map(|item| item.chars().map(BracePiece::Unquoted).collect()).collect())
}

fn steps(from: usize, to: usize) -> Option<Vec<usize>> {
    if from.abs_diff(to) >= LONGEST_SEQUENCE {
        return None;
    }
    Some(if from <= to { (from..=to).collect() } else { (to..=from).rev().collect() })
}
