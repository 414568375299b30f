//! Normalising and tokenising. Names and users' text pass through the same folding, so they meet.

mod block;
mod fold;
mod saved;
mod script;
mod words;

pub use block::Block;
pub use fold::{fold_char, is_mark, key};
pub use saved::{decoded, unquoted};
pub use script::{Script, is_unspaced};
pub use words::{Case, Gap, Word, Words};

/// At most so many characters, with `…` where there were more.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
