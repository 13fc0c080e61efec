//! All that is known of one word or expression: its neighbours, its senses and its tweets.

use std::cmp::Reverse;

use serde::Serialize;

use crate::analysis::{Facet, Index, Occurrence, Term};
use crate::embedding::{Embeddings, Method, Neighbour};
use crate::lexicon::Lexicon;
use crate::model::{Encoder, Explanation};
use crate::text::{Overrides, Span, WordSense, lower_case, tokenise};
use crate::workspace::NamedModel;

const NEIGHBOURS: usize = 30;
const SENSE_NEIGHBOURS: usize = 8;
/// Rarer words have poor vectors among the built-in ones.
const COMMON_WORDS: usize = 9000;

/// A word's nearest words in one embedding. None, if it has no vector there.
#[derive(Serialize)]
pub struct Neighbourhood {
    pub embedding: String,
    pub words: Vec<Neighbour>,
}

/// One sense of a word, from AdaGram or from WordNet.
#[derive(Clone, Serialize)]
#[serde(tag = "source", rename_all = "lowercase")]
pub enum Meaning {
    AdaGram {
        number: usize,
        neighbours: Vec<Neighbour>,
    },
    WordNet {
        #[serde(flatten)]
        sense: WordSense,
        hypernyms: Vec<&'static str>,
        hyponyms: Vec<&'static str>,
    },
}

/// One line of the list of a word's senses.
#[derive(Clone, Serialize)]
pub struct SenseEntry {
    #[serde(flatten)]
    pub meaning: Meaning,
    /// What `sense:` takes in a query.
    pub name: String,
    /// In the tweet that the word was looked up from.
    #[serde(skip)]
    pub probability: Option<f32>,
    #[serde(skip)]
    pub is_chosen: bool,
    pub tweets: usize,
}

/// A word or an expression to look up.
#[derive(Clone)]
pub struct Headword {
    /// With spaces between its words.
    pub word: String,
    /// The same, as a model's vocabulary would have it.
    pub key: String,
}

impl SenseEntry {
    pub fn term(&self) -> Term {
        Term::new(Facet::Sense, &self.name)
    }

    fn of_wordnet(lexicon: &'static Lexicon, sense: WordSense) -> Self {
        let ([hypernyms, hyponyms], name) = (sense.relatives(lexicon), sense.key.clone());
        let meaning = Meaning::WordNet { sense, hypernyms, hyponyms };
        Self { meaning, name, probability: None, is_chosen: false, tweets: 0 }
    }
}

fn induced_senses(encoder: &Encoder, key: &str) -> impl Iterator<Item = SenseEntry> {
    let senses = encoder.sense_neighbours(key, SENSE_NEIGHBOURS).into_iter().zip(1..);
    senses.map(move |(neighbours, number)| SenseEntry {
        meaning: Meaning::AdaGram { number, neighbours },
        name: format!("{key}#{number}"),
        probability: None,
        is_chosen: false,
        tweets: 0,
    })
}

fn count_tweets(senses: &mut [SenseEntry], index: Option<&Index>) {
    for sense in senses {
        sense.tweets = index.map_or(0, |index| index.tweets_with(&sense.term()));
    }
}

/// The senses of a phrase of an explained tweet: AdaGram's, and then WordNet's, likeliest first.
pub fn senses_in_context(
    (text, overrides): (&str, &Overrides),
    (explanation, phrase): (&Explanation, Span),
    encoder: &Encoder,
    index: Option<&Index>,
) -> Vec<SenseEntry> {
    let mut senses = Vec::new();
    if let Some((_, induced)) = explanation.induced_sense(phrase) {
        senses.extend(induced_senses(encoder, &induced.word).zip(1..).map(|(sense, number)| {
            SenseEntry {
                probability: induced.probabilities.get(number - 1).copied(),
                is_chosen: number == induced.number,
                ..sense
            }
        }));
        let prob = |sense: &SenseEntry| sense.probability.unwrap_or(0.0);
        senses.sort_by(|a, b| b.is_chosen.cmp(&a.is_chosen).then(prob(b).total_cmp(&prob(a))));
    }
    let doc = encoder.pipeline.analyse(text, overrides);
    let own = doc.senses.iter().filter(|chosen| phrase.contains(chosen.tokens.first()));
    for ranked in doc.ranked_senses(own, usize::MAX) {
        senses.extend(ranked.into_iter().enumerate().map(|(place, sense)| SenseEntry {
            probability: Some(sense.probability),
            is_chosen: place == 0,
            ..SenseEntry::of_wordnet(encoder.pipeline.pack.lexicon(), sense)
        }));
    }
    count_tweets(&mut senses, index);
    senses
}

impl Headword {
    /// An inflected expression is looked up by its dictionary form, and slang by its standard one.
    pub fn typed(typed: &str, encoder: &Encoder) -> Self {
        let word = lower_case(typed).split_whitespace().collect::<Vec<_>>().join(" ");
        // With no context to go by, several words are meant as one expression.
        let all = Span::of(0..tokenise(&word).count()).filter(|all| all.count() > 1);
        let overrides = Overrides {
            expressions: all.map(|all| (all, true)).into_iter().collect(),
            ..Overrides::default()
        };
        let doc = encoder.pipeline.analyse(&word, &overrides);
        let whole = doc.mwes.iter().find(|mwe| mwe.tokens.count() == doc.tokens.len());
        let forms = || {
            (0..doc.tokens.len()).flat_map(|token| doc.forms(token)).collect::<Vec<_>>().join("_")
        };
        let key = whole.map_or_else(forms, |mwe| mwe.lemma.clone());
        Self {
            word: if doc.tokens.len() > 1 && whole.is_some() {
                key.replace('_', " ")
            } else {
                word
            },
            key,
        }
    }

    /// Every place where a tweet has it, in any of its forms.
    pub fn occurrences(&self, index: &Index) -> Vec<Occurrence> {
        let terms =
            [Facet::Word, Facet::Form, Facet::Mwe].map(|facet| Term::new(facet, &self.word));
        terms.iter().flat_map(|term| index.occurrences(term)).collect()
    }

    /// Out of context: AdaGram's, and then WordNet's, those in most tweets first.
    pub fn senses(&self, encoder: &Encoder, index: Option<&Index>) -> Vec<SenseEntry> {
        let mut senses: Vec<SenseEntry> = induced_senses(encoder, &self.key).collect();
        let induced = senses.len();
        let lexicon = encoder.pipeline.pack.lexicon();
        for (part, lemma) in lexicon.wordnet.lemmatise(&self.key) {
            let described = lexicon
                .wordnet
                .senses_as(&lemma, part)
                .map(|sense| WordSense::new(lexicon, &lemma, sense));
            senses.extend(described.map(|sense| SenseEntry::of_wordnet(lexicon, sense)));
        }
        count_tweets(&mut senses, index);
        senses[induced..].sort_by_key(|sense| Reverse(sense.tweets));
        senses
    }

    /// In the built-in skip-gram, the model's own vectors, and the workspace's `learned` ones.
    pub fn neighbourhoods(
        &self,
        model: &NamedModel,
        learned: &[(Method, Embeddings)],
    ) -> Vec<Neighbourhood> {
        let built_in = model
            .model
            .classifier()
            .pack()
            .nearest_words(&self.key, COMMON_WORDS)
            .into_iter()
            .take(NEIGHBOURS);
        let built_in = built_in.map(|(word, cosine)| Neighbour { word, cosine });
        let mut all = vec![("word2vec (built in)".to_owned(), built_in.collect())];
        let channels =
            model.model.manifest.card.channels.iter().filter_map(|channel| channel.vectors_name());
        let channels = channels.collect::<Vec<_>>().join("+");
        if !channels.is_empty() {
            let words = model.model.language().word_neighbours(&self.key, NEIGHBOURS);
            all.push((format!("{channels} ({})", model.name), words));
        }
        all.extend(learned.iter().map(|(method, embeddings)| {
            (method.to_string(), embeddings.neighbours(&self.key, NEIGHBOURS))
        }));
        all.into_iter().map(|(embedding, words)| Neighbourhood { embedding, words }).collect()
    }
}
