//! Rebuilds `data/taggers.bin`; `data/rebuild` runs it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Parser, ValueEnum};
use misread::internal::eval::{self, GoldText, Spacing};
use misread::internal::train::{DIMENSIONS, SpellingList, Taggers, TrainingData, WordVectors};
use misread::internal::{
    CopyIndex, Depth, Dictionaries, Embeddings, LanguagePack, Method, Pipeline, Preset, Progress,
    Role, Source, Tweet, data_files, find_collocations, storage, tokenise,
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    Usage,
    Spelling,
    Expressions,
    Senses,
}

#[derive(Parser)]
struct Arguments {
    nltk_data: PathBuf,
    data: PathBuf,
    output: PathBuf,
    /// Redo only these, and keep the rest of the output file. Each stage builds on those before it
    #[arg(long, value_delimiter = ',')]
    only: Vec<Stage>,
}

fn main() -> Result<()> {
    let Arguments { nltk_data, data, output, only } = Arguments::parse();
    let wants = |stage: Stage| only.is_empty() || only.contains(&stage);
    let tweets = tweets(&data)?;
    let tweets: Vec<&str> = tweets.iter().map(String::as_str).collect();
    let preset = Preset::load("default", &[])?;
    // The taggers do not exist yet, so the text that they start from is read by look-up.
    let lexicon = LanguagePack::built_in().lexicon();
    let pack = LanguagePack::built_in().with_taggers(Taggers::bootstrap(lexicon))?;
    let pipeline = Pipeline::new(pack, preset.text.clone(), Depth::Spellings);
    let collocations = find_collocations(
        &tweets,
        &pipeline,
        &preset.embeddings.collocations,
        &Progress::default(),
    )?;
    let [natural, apart] = [Spacing::Natural, Spacing::Apart]
        .map(|spacing| eval::read(&data.join("mwe/dimsum16.train"), spacing));
    let typed = tweets
        .iter()
        .flat_map(|tweet| tokenise(tweet).map(|(range, _)| tweet[range].to_lowercase()));
    let typed: HashSet<String> = typed.collect();
    let in_use = |file: &str| {
        let mut list = pairs(&data.join("normalisation").join(file))?;
        list.retain(|pair| typed.contains(&pair.0));
        anyhow::Ok(list)
    };
    let examples = TrainingData {
        dictionaries: Dictionaries::default().with_collocations(collocations),
        spellings: eval::read(&data.join("normalisation/lexnorm2015-train.json"), Spacing::Apart)?,
        spelling_lists: vec![in_use("emnlp_dict.txt")?, in_use("acronym.txt")?],
        dimsum: natural?.into_iter().zip(apart?).map(Into::into).collect(),
        idioms: pairs(&data.join("mwe/slide.tsv"))?
            .into_iter()
            .skip(1)
            .map(|pair| pair.0)
            .collect(),
        semcor: semcor(&nltk_data)?,
        sense_check: eval::read(&data.join("senses/semeval2007.data.xml"), Spacing::Natural)?,
    };
    let mut taggers = match wants(Stage::Usage) {
        true => {
            Taggers::from_tweets(lexicon, &tweets, &vectors(&tweets, &examples.semcor, &pipeline)?)?
        }
        false => Taggers::decode(lexicon, storage::read(&output)?.leak())?,
    };
    type Learn = fn(&mut Taggers, &TrainingData);
    let stages: [(Stage, Learn); 3] = [
        (Stage::Spelling, Taggers::learn_spelling),
        (Stage::Expressions, Taggers::learn_expressions),
        (Stage::Senses, Taggers::learn_senses),
    ];
    for (_, learn) in stages.into_iter().filter(|(stage, _)| wants(*stage)) {
        learn(&mut taggers, &examples);
    }
    for score in &taggers.scores {
        println!("{}", serde_json::to_string(score)?);
    }
    storage::write(&output, &taggers.encode()?)
}

/// Every tweet that is in no test set.
fn tweets(data: &Path) -> Result<Vec<String>> {
    let (mut kept, mut in_test) = (Vec::new(), Vec::new());
    for path in
        [data_files(&data.join("semeval"))?, data_files(&data.join("sentiment140"))?].concat()
    {
        let texts = if Role::of(&path) == Role::Test { &mut in_test } else { &mut kept };
        for record in Source::new(&path, Default::default())?.open()? {
            texts.push(record?.text);
        }
    }
    let in_test = CopyIndex::of(in_test.iter().map(String::as_str));
    kept.retain(|text| !in_test.contains(text));
    Ok(kept)
}

/// The first two columns of each row.
fn pairs(path: &Path) -> Result<SpellingList> {
    let text = String::from_utf8_lossy(&storage::read(path)?).to_lowercase();
    let pair = |line: &str| {
        let mut cells = line.split('\t').map(str::trim).filter(|cell| !cell.is_empty());
        Some((cells.next()?.into(), cells.next()?.into()))
    };
    Ok(text.lines().filter_map(pair).collect())
}

/// Every third document keeps its tokens apart, as some users' files do.
fn semcor(nltk_data: &Path) -> Result<Vec<Vec<GoldText>>> {
    let mut documents = Vec::new();
    for part in ["brown1", "brown2", "brownv"] {
        for (_, path) in
            storage::list(&nltk_data.join(format!("corpora/semcor/{part}/tagfiles")), "xml")?
        {
            let spacing = if documents.len() % 3 == 0 { Spacing::Apart } else { Spacing::Natural };
            let mut texts = eval::read_semcor(&path, spacing)?;
            // In this part, nobody checked the tags of any word but the verbs.
            for word in
                texts.iter_mut().flat_map(|text| &mut text.words).filter(|_| part == "brownv")
            {
                word.tag = None;
            }
            documents.push(texts);
        }
    }
    Ok(documents)
}

/// Skip-gram over the tweets, SemCor, and WordNet's glosses after their words and their hypernyms'.
fn vectors(tweets: &[&str], semcor: &[Vec<GoldText>], pipeline: &Pipeline) -> Result<WordVectors> {
    let wordnet = &pipeline.pack.lexicon().wordnet;
    let gloss = |number: u32| {
        let synset = wordnet.synset(number);
        let above = synset.hypernyms.iter().map(|&other| wordnet.synset(other).words[0].as_str());
        let words: Vec<&str> = above.chain(synset.words.iter().map(String::as_str)).collect();
        format!("{}: {}. {}", words.join(", "), synset.definition, synset.examples)
    };
    let glosses: Vec<String> = (0..wordnet.synset_count() as u32).map(gloss).collect();
    let prose = semcor.iter().flatten().map(|gold| &gold.text).chain(&glosses).map(String::as_str);
    let texts: Vec<Tweet> =
        tweets.iter().copied().chain(prose).map(|text| Tweet { text, polarity: 0 }).collect();
    let learn = |window: usize, epochs: usize| {
        let mut settings = Preset::load("default", &[])?.embeddings;
        settings.min_count = 8;
        (settings.skipgram.dimensions, settings.skipgram.window, settings.skipgram.epochs) =
            (DIMENSIONS, window, epochs);
        let mut learned = Embeddings::learn(
            &[Method::Skipgram],
            false,
            &texts,
            pipeline,
            &settings,
            &Progress::default(),
        )?;
        anyhow::Ok(learned.remove(0))
    };
    let (topical, grammatical) = rayon::join(|| learn(7, 4), || learn(1, 10));
    let (topical, grammatical) = (topical?, grammatical?);
    Ok(WordVectors {
        words: topical
            .vocabulary
            .entries()
            .iter()
            .map(|entry| (entry.key.clone(), entry.count))
            .collect(),
        values: [topical.vectors().values(), grammatical.vectors().values()],
    })
}
