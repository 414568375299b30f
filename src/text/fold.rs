//! Reduces letters to the form that is compared: no case, accents or decorative styles.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};

/// The folded letters and digits of `text`, with nothing between words: "St. John's" is `stjohns`.
pub fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    for character in text.chars() {
        fold_char(character, |letter| key.push(letter));
    }
    key
}

/// Gives `emit` the folded form of a character, and says whether it belongs inside a word.
/// An accent belongs and emits nothing; a space, punctuation mark or emoji does not belong.
#[inline]
pub fn fold_char(character: char, mut emit: impl FnMut(char)) -> bool {
    if character.is_ascii() {
        let belongs = character.is_ascii_alphanumeric();
        if belongs {
            emit(character.to_ascii_lowercase());
        }
        return belongs;
    }
    let Some(known) = KNOWN.get(character as usize) else { return fold_beyond_ascii(character, &mut emit) };
    match known.load(Relaxed) {
        SEPARATOR => false,
        NO_LETTER => true,
        UNKNOWN => fold_and_remember(character, known, &mut emit),
        letter => char::from_u32(letter).map(emit).is_some(),
    }
}

/// What each character folds to, where that is at most one letter. Decomposing takes many times as long.
static KNOWN: [AtomicU32; 0x2_0000] = [const { AtomicU32::new(UNKNOWN) }; 0x2_0000];
const UNKNOWN: u32 = 0;
const SEPARATOR: u32 = u32::MAX;
const NO_LETTER: u32 = u32::MAX - 1;

fn fold_and_remember(character: char, known: &AtomicU32, emit: &mut dyn FnMut(char)) -> bool {
    let mut folded = NO_LETTER;
    let belongs = fold_beyond_ascii(character, &mut |letter| {
        folded = if folded == NO_LETTER { letter.into() } else { UNKNOWN };
        emit(letter);
    });
    known.store(if belongs { folded } else { SEPARATOR }, Relaxed);
    belongs
}

fn fold_beyond_ascii(character: char, emit: &mut dyn FnMut(char)) -> bool {
    match character {
        // Han has nothing to fold, and Hangul syllables would fall apart into their letters.
        '\u{4E00}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' => emit(character),
        '🅐'..='🅩' => emit(nth_letter(character, '🅐')),
        '🅰'..='🆉' => emit(nth_letter(character, '🅰')),
        _ if is_ignored(character) => {}
        // Variation selectors and the keycap are marks by category, but they dress emoji.
        '\u{FE00}'..='\u{FE0F}' | '\u{20E3}' | '🇦'..='🇿' => return false,
        _ if character.is_alphanumeric() || is_mark(character) => {
            DecomposingNormalizerBorrowed::new_nfkd()
                .normalize_iter(std::iter::once(character))
                .flat_map(char::to_lowercase)
                .filter(|&part| !is_ignored(part) && (part.is_alphanumeric() || is_mark(part)))
                .for_each(|part| match plain_spelling(part) {
                    Some(spelling) => spelling.chars().for_each(&mut *emit),
                    None => emit(part),
                });
        }
        _ => return false,
    }
    true
}

fn nth_letter(character: char, first: char) -> char {
    char::from(b'a' + (character as u32 - first as u32) as u8)
}

/// Whether the character joins the letter before it, as Indic vowel signs do.
pub fn is_mark(character: char) -> bool {
    GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(character))
}

/// Accents, optional vowel points, stretching and joiners: what people leave out when they type.
fn is_ignored(character: char) -> bool {
    matches!(character,
        '\u{AD}' | '\u{2B9}'..='\u{2BF}' | '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5BD}'
        | '\u{5BF}'..='\u{5C7}' | '\u{640}' | '\u{64B}'..='\u{65F}' | '\u{670}' | '\u{93C}'
        | '\u{200C}' | '\u{200D}')
}

/// Letters that Unicode does not decompose, but that people treat as plain ones.
fn plain_spelling(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'þ' => "th",
        'ᴀ' => "a",
        'ʙ' => "b",
        'ᴄ' => "c",
        'ᴅ' | 'đ' | 'ð' => "d",
        'ᴇ' | 'ə' => "e",
        'ꜰ' => "f",
        'ɢ' => "g",
        'ʜ' | 'ħ' => "h",
        'ɪ' | 'ı' => "i",
        'ᴊ' => "j",
        'ᴋ' => "k",
        'ʟ' | 'ł' => "l",
        'ᴍ' => "m",
        'ɴ' => "n",
        'ᴏ' | 'ø' => "o",
        'ᴘ' => "p",
        'ꞯ' => "q",
        'ʀ' => "r",
        'ꜱ' => "s",
        'ᴛ' => "t",
        'ᴜ' => "u",
        'ᴠ' => "v",
        'ᴡ' => "w",
        'ʏ' => "y",
        'ᴢ' => "z",
        'ς' => "σ",
        'ة' | 'ہ' | 'ھ' => "ه",
        'ى' | 'ی' => "ي",
        'ک' => "ك",
        'ヶ' => "ケ",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remembered_character_folds_as_it_did_at_first() {
        for character in '\u{80}'..'\u{20100}' {
            let mut expected = String::new();
            let belongs = fold_beyond_ascii(character, &mut |letter| expected.push(letter));
            for _ in 0..2 {
                let mut folded = String::new();
                assert_eq!(fold_char(character, |letter| folded.push(letter)), belongs);
                assert_eq!(folded, expected);
            }
        }
    }

    #[test]
    fn styles_case_and_accents_fold_away() {
        for styled in [
            "São Paulo",
            "SAO-PAULO",
            "𝓢𝓪𝓸 𝓟𝓪𝓾𝓵𝓸",
            "ꜱᴀᴏ ᴘᴀᴜʟᴏ",
            "Ｓａｏ Ｐａｕｌｏ",
            "🅢🅐🅞 ⓟⓐⓤⓛⓞ™",
            "Sa\u{303}o Paulo ❤️",
        ] {
            assert_eq!(key(styled), "saopaulo", "{styled}");
        }
    }

    #[test]
    fn spellings_that_people_swap_are_one() {
        for (one, other) in
            [("İSTANBUL", "ıstanbul"), ("مكّة", "مكه"), ("ﾅｺﾞﾔ", "ナゴヤ"), ("Gießen", "giessen")]
        {
            assert_eq!(key(one), key(other));
        }
    }

    #[test]
    fn marks_that_spell_a_word_stay() {
        assert_eq!(key("मुंबई"), "मुंबई");
        assert_eq!(key("서울"), "서울");
        assert_ne!(key("かわ"), key("がわ"));
    }
}
