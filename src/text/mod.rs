//! Normalising and tokenising. Names and users' text pass through the same folding, so they meet.

mod block;
mod fold;
mod script;
mod words;

pub use block::Block;
pub use fold::{fold_char, is_mark, key};
pub use script::{Script, is_unspaced};
pub use words::{Case, Gap, Word, Words};
