//! Finds multi-word expressions by longest match in WordNet, users' lists and the corpus's
//! collocations.

use fst::raw::{Fst, Node};

use crate::lexicon::{LEXICON, PartOfSpeech};
use crate::text::dictionaries::Dictionaries;
use crate::text::doc::{Mwe, MweKind, MweSource, PlacedWord, Word};
use crate::text::span::Span;

/// The expressions among `words`, left to right and without overlaps.
pub fn find(words: &[PlacedWord], dictionaries: &Dictionaries) -> Vec<Mwe> {
    let mut found = Vec::new();
    let mut start = 0;
    while start + 1 < words.len() {
        let rest = &words[start..];
        if !rest[0].is_prose || !rest[1].is_prose {
            start += 1;
            continue;
        }
        let collocations = dictionaries.collocations.fst();
        let candidates = [
            (
                Search::longest(collocations, rest, &rest[0].word.form, None, &|_, _, _| true),
                MweSource::Collocation,
            ),
            (inflected(dictionaries.expressions.fst(), rest, |_, _| true), MweSource::List),
            (inflected(LEXICON.wordnet.lemmas(), rest, is_telling_lemma), MweSource::WordNet),
        ];
        let candidates =
            candidates.into_iter().filter_map(|(found, source)| Some((found?, source)));
        // Of two equally long, the last wins: WordNet's has a gloss.
        match candidates.max_by_key(|((length, _), _)| *length) {
            Some(((length, lemma), source)) => {
                let tokens = Span::of(rest[0].token..=rest[length - 1].token);
                let spans = tokens.zip(Span::of(start..start + length));
                let kind = MweKind::FixedPhrase;
                found.extend(spans.map(|(tokens, words)| Mwe {
                    lemma,
                    kind,
                    source,
                    words,
                    tokens,
                }));
                start += length;
            }
            None => start += 1,
        }
    }
    found
}

/// WordNet's "be on", "the city" and "go to" are nearly always literal.
fn is_telling_lemma(lemma: &str, inflected_as: Option<PartOfSpeech>) -> bool {
    !["the_", "be_", "a_"].iter().any(|opening| lemma.starts_with(opening))
        && lemma != "go_to"
        && inflected_as.is_none_or(|part| LEXICON.wordnet.has(lemma, part))
}

/// A verb inflects its first word ("kicked the bucket"), and a noun its last ("hot dogs").
fn inflected<D: AsRef<[u8]>>(
    phrases: &Fst<D>,
    words: &[PlacedWord],
    is_wanted: fn(&str, Option<PartOfSpeech>) -> bool,
) -> Option<(usize, String)> {
    let first = words[0].word;
    let fits = |lemma: &str, length: usize, inflected_as: Option<PartOfSpeech>| {
        // Strings of grammar words, such as "do it", are nearly always literal.
        let is_grammar = words[..length].iter().all(|placed| placed.word.is_stop_word);
        !is_grammar && is_wanted(lemma, inflected_as)
    };
    let verbs =
        other_lemmas(first, PartOfSpeech::Verb).map(|lemma| (lemma, Some(PartOfSpeech::Verb)));
    verbs
        .chain([(first.form.as_str(), None)])
        .filter_map(|(opening, part)| Search::longest(phrases, words, opening, part, &fits))
        .max_by_key(|found| found.0)
}

fn other_lemmas(word: &Word, wanted: PartOfSpeech) -> impl Iterator<Item = &str> {
    let others =
        word.lemmas.iter().filter(move |(part, lemma)| *part == wanted && *lemma != word.form);
    others.map(|(_, lemma)| lemma.as_str())
}

/// A place in a dictionary of phrases, reached by spelling out the start of one.
#[derive(Clone, Copy)]
struct Search<'f, D> {
    phrases: &'f Fst<D>,
    node: Node<'f>,
}

impl<'f, D: AsRef<[u8]>> Search<'f, D> {
    /// The length and lemma of the longest phrase that `fits` and that `words` start with,
    /// reading `opening` for the first of them.
    fn longest(
        phrases: &'f Fst<D>,
        words: &[PlacedWord],
        opening: &str,
        inflected_as: Option<PartOfSpeech>,
        fits: &dyn Fn(&str, usize, Option<PartOfSpeech>) -> bool,
    ) -> Option<(usize, String)> {
        let mut search = Self { phrases, node: phrases.root() }.then(opening)?;
        let mut longest = None;
        for (last, placed) in
            words.iter().enumerate().skip(1).take_while(|(_, placed)| placed.is_prose)
        {
            let Some(gap) = search.then("_") else { break };
            let plurals =
                other_lemmas(placed.word, PartOfSpeech::Noun).filter(|_| inflected_as.is_none());
            let endings = plurals.map(|lemma| (lemma, Some(PartOfSpeech::Noun)));
            let as_written = gap.then(&placed.word.form);
            let ends = endings.map(|(ending, part)| (gap.then(ending), ending, part));
            for (end, ending, part) in
                ends.chain([(as_written, placed.word.form.as_str(), inflected_as)])
            {
                if end.is_some_and(|end| end.node.is_final()) {
                    let middle = words[1..last].iter().map(|placed| placed.word.form.as_str());
                    let lemma = [opening]
                        .into_iter()
                        .chain(middle)
                        .chain([ending])
                        .collect::<Vec<_>>()
                        .join("_");
                    if fits(&lemma, last + 1, part) {
                        longest = Some((last + 1, lemma));
                    }
                }
            }
            let Some(next) = gap.then(&placed.word.form) else { break };
            search = next;
        }
        longest
    }

    fn then(&self, text: &str) -> Option<Self> {
        let step = |node: Node<'f>, byte: u8| {
            Some(self.phrases.node(node.transition_addr(node.find_input(byte)?)))
        };
        Some(Self { phrases: self.phrases, node: text.bytes().try_fold(self.node, step)? })
    }
}
