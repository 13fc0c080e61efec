use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::progress::Progress;
use crate::lexicon::{WordList, WordNet};
use crate::model::Preset;

fn pipeline(preset: &str) -> Pipeline {
    let settings = Preset::load(preset, &[]).unwrap().text;
    Pipeline::new(LanguagePack::built_in(), settings, Depth::Senses)
}

fn wordnet() -> &'static WordNet {
    &LanguagePack::built_in().lexicon().wordnet
}

fn read(text: &str) -> Doc<'_> {
    pipeline("default").read(text)
}

fn expressions(pipeline: &Pipeline, text: &str) -> Vec<String> {
    pipeline.read(text).mwes.into_iter().map(|mwe| mwe.lemma).collect()
}

fn respellings(text: &str) -> Vec<String> {
    let doc = read(text);
    (0..doc.tokens.len()).filter_map(|at| doc.respelling(at)).collect()
}

fn gloss_of(word: &str, text: &str) -> Option<String> {
    let doc = read(text);
    let token = (0..doc.tokens.len()).find(|&at| doc.typed(at) == word).unwrap();
    Some(wordnet().synset(doc.sense_at(token)?.sense.synset).definition.clone())
}

#[test]
fn slang_and_stretched_and_masked_words_get_their_standard_spelling() {
    assert_eq!(
        respellings("it was cooooolll and awesommmme , sooooo gr8 but idk if it is goood www"),
        ["cool", "awesome", "so", "great", "i don't know", "good"]
    );
    assert_eq!(respellings("kiss my a$$, f*ck this s**t"), ["ass", "fuck", "shit"]);
    assert!(respellings("My iPhone cost $2 at the R&B gig, and Labour won 4 seats").is_empty());
}

#[test]
fn a_digit_is_a_word_only_where_its_neighbours_say_so() {
    assert_eq!(respellings("i want 2 go home"), ["to"]);
    assert!(respellings("I waited for 2 hours").is_empty());
}

#[test]
fn nobody_is_shown_saying_a_slur_that_they_did_not_type() {
    assert!(
        respellings("my nigga, these niggas, niggaaa").iter().all(|word| !word.contains("gger"))
    );
}

#[test]
fn hashtags_are_split_into_words_unless_they_are_one() {
    assert_eq!(
        respellings("#notimpressed #BestDayEver #iloveyou #blessed #xqzvw"),
        ["not impressed", "best day ever", "i love you"]
    );
}

#[test]
fn expressions_are_found_when_inflected_or_parted_and_have_a_kind() {
    for (text, lemma, kind, tokens) in [
        ("my old laptop kicked the bucket", "kick_the_bucket", MweKind::Idiom, vec![3, 4, 5]),
        ("you really let me down", "let_down", MweKind::PhrasalVerb, vec![2, 4]),
        ("he pissed everyone off today", "piss_off", MweKind::PhrasalVerb, vec![1, 3]),
        ("she took a long nap", "take_a_nap", MweKind::LightVerb, vec![1, 2, 4]),
        ("you made my day", "make_one's_day", MweKind::Idiom, vec![1, 2, 3]),
        ("my flight got called off again", "call_off", MweKind::PhrasalVerb, vec![3, 4]),
        ("we ate hot dogs", "hot_dog", MweKind::Compound, vec![2, 3]),
        ("I met Quenby Marlow there", "quenby_marlow", MweKind::Name, vec![2, 3]),
        ("this gets on my nerves", "get_on_one's_nerves", MweKind::Idiom, vec![1, 2, 3, 4]),
    ] {
        let found: Vec<_> = read(text)
            .mwes
            .into_iter()
            .map(|mwe| (mwe.lemma, mwe.kind, mwe.tokens.iter().collect::<Vec<_>>()))
            .collect();
        assert_eq!(found, [(lemma.into(), kind, tokens)], "{text}");
    }
}

#[test]
fn literal_neighbours_are_no_expression() {
    for text in [
        "too hot. Dogs bark #give #up",
        "the cat sat on the table",
        "I ran in the park",
        "what kind of dog is it",
        "he kicked the ball over the wall",
    ] {
        assert_eq!(expressions(&pipeline("default"), text), [""; 0], "{text}");
    }
}

#[test]
fn a_users_word_on_an_expression_or_a_sense_outweighs_the_taggers() {
    let (pipeline, text) = (pipeline("default"), "they gave up the bank");
    let river = wordnet().by_key("bank%1:17:01::").unwrap().1.synset;
    let expressions = vec![(Span::of(1..3).unwrap(), false), (Span::of([0, 3]).unwrap(), true)];
    let doc = pipeline
        .analyse(text, &Overrides { expressions, senses: vec![(4, river)], ..Default::default() });
    assert_eq!(doc.mwes.iter().map(|mwe| &mwe.lemma).collect::<Vec<_>>(), ["they_the"]);
    assert_eq!(doc.sense_at(4).unwrap().sense.synset, river);
}

#[test]
fn a_word_has_the_part_of_speech_lemma_and_sense_of_its_context() {
    let doc = read("She saw the leaves before he leaves");
    let tagged: Vec<_> = [1, 3, 6].map(|at| (doc.tokens[at].tag, doc.lemma(at))).into();
    assert_eq!(tagged, [(Tag::Verb, "see"), (Tag::Noun, "leaf"), (Tag::Verb, "leave")]);
    let means = |word: &str, text: &str, part: &str| {
        let gloss = gloss_of(word, text).unwrap();
        assert!(gloss.contains(part), "{text}: {gloss}");
    };
    means("bank", "I put my money in the bank and got a loan", "financial");
    means("bank", "we sat on the muddy bank of the river", "sloping land");
    means("flight", "my flight to Boston is delayed", "scheduled trip");
    assert_eq!(gloss_of("Swift", "I love Taylor Swift"), None);
}

#[test]
fn every_sense_that_is_usual_in_tweets_is_in_wordnet() {
    let keys =
        include_str!("../../data/words/senses.txt").lines().filter(|line| line.contains('%'));
    assert_eq!(keys.filter(|key| wordnet().by_key(key).is_none()).count(), 0);
}

#[test]
fn a_negation_runs_to_the_end_of_its_clause() {
    let negated = |text: &str| {
        let doc = read(text);
        let scope =
            doc.negations().into_iter().enumerate().filter(|(_, part)| *part == Negation::Scope);
        scope.map(|(at, _)| doc.typed(at)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        negated("I dont like the film but the music is fine, never again"),
        "like the film again"
    );
    assert_eq!(negated("can't wait, it is not only good"), "");
}

#[test]
fn other_scripts_and_emoji_pass_through_with_no_analysis() {
    let doc = read("Привет Мир 今日は最高 مرحبا #Ελλάδα 😍 👍🏽 🇫🇷");
    assert!(doc.mwes.is_empty() && doc.senses.is_empty());
    for at in 0..doc.tokens.len() {
        assert_eq!((doc.normalized(at), doc.respelling(at)), (doc.typed(at), None));
        assert_eq!(doc.tokens[at].tag, Tag::Other);
    }
}

#[test]
fn the_lexicon_feature_is_the_chosen_senses_score() {
    let pipeline = pipeline("default");
    for key in ["cold%3:00:01::", "cold%3:00:02::"] {
        let sense = wordnet().by_key(key).unwrap().1;
        let doc = pipeline.analyse(
            "so cold",
            &Overrides { senses: vec![(1, sense.synset)], ..Default::default() },
        );
        let feature = pipeline.units(&doc, |_| Some(0)).pop().unwrap().features
            [Feature::SentiWordNet as usize];
        assert_eq!(feature, (2.0 * sense.polarity() / FEATURE_STEP) as i8);
    }
}

#[test]
fn a_model_finds_the_same_units_in_its_own_reading_as_in_the_full_one() {
    for depth in [Depth::Spellings, Depth::Expressions, Depth::PolarSenses] {
        let pipeline = pipeline("default").no_deeper_than(depth);
        let units = |doc: &Doc| -> Vec<_> {
            let units = pipeline.units(doc, |key| (key.len() % 3 > 0).then_some(0));
            units.iter().map(|unit| (unit.key.to_owned(), unit.tokens, unit.features)).collect()
        };
        for text in include_str!("../../data/demo/demo-train.tsv").lines() {
            assert_eq!(
                units(&pipeline.read(text)),
                units(&pipeline.analyse(text, &Overrides::default()))
            );
        }
    }
}

#[test]
fn words_that_keep_company_become_a_collocation() {
    let texts: Vec<String> =
        (0..40).map(|n| format!("w{n}x flat white w{n}y and tea w{n}z tea")).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let settings = CollocationSettings { min_count: 10, min_association: 0.5 };
    let collocations =
        find_collocations(&texts, &pipeline("default"), &settings, &Progress::default()).unwrap();
    assert_eq!(collocations.terms().collect::<Vec<_>>(), ["flat_white"]);
    let dictionaries = Dictionaries::default().with_collocations(collocations).into();
    let pipeline = Pipeline { dictionaries, ..pipeline("default") };
    assert_eq!(expressions(&pipeline, "a Flat White and tea"), ["flat_white"]);
}

#[test]
fn a_users_expressions_inflect_and_their_slang_comes_before_ours() {
    let list = |term: &str| WordList::of_terms([term.into()]).unwrap();
    let dictionaries = Dictionaries::new(
        LanguagePack::built_in().taggers(),
        &[list("shoot the breeze")],
        &[list("gr8\tgrate it")],
    )
    .unwrap()
    .into();
    let pipeline = Pipeline { dictionaries, ..pipeline("default") };
    assert_eq!(expressions(&pipeline, "just shooting the breeze"), ["shoot_the_breeze"]);
    assert_eq!(pipeline.read("GR8").normalized(0), "grate it");
}

#[test]
fn a_sense_has_its_wordnet_key_gloss_and_scores() {
    let doc = read("happy it kicked the bucket");
    let senses: Vec<WordSense> = doc.ranked_senses(doc.senses.iter(), 0).concat();
    let keys: Vec<&str> = senses.iter().map(|sense| sense.key.as_str()).collect();
    assert_eq!(keys, ["happy%3:00:00::", "kick_the_bucket%2:30:00::"]);
    assert!(senses[0].gloss.starts_with("enjoying or showing"));
    assert_eq!(
        (senses[0].positive, senses[0].negative, doc.senses[1].tokens.extent()),
        (0.875, 0.0, 2..5)
    );
}

#[test]
fn the_papers_preset_drops_not_only_after_it_has_marked_its_neighbours() {
    let pipeline = pipeline("paper");
    let doc = pipeline.read("@a it is not good #sad, don't");
    let units = pipeline.units(&doc, |_| Some(0));
    assert_eq!(units.iter().map(|unit| unit.key).collect::<Vec<_>>(), ["good", ",", "n't"]);
    let [position, after_negation] = [0, 1].map(|at| units[0].features[at]);
    assert_eq!((position, f32::from(after_negation) * FEATURE_STEP), (4, 1.0));
}

#[test]
#[cfg(feature = "data-tools")]
fn a_pipeline_reads_with_its_own_pack() {
    let built_in = LanguagePack::built_in();
    let pack = built_in.with_taggers(train::Taggers::bootstrap(built_in.lexicon())).unwrap();
    assert_ne!(pack.hash(), built_in.hash());
    let spelled = |pack| {
        let doc = Pipeline::new(pack, pipeline("default").settings, Depth::Spellings)
            .read("sooo gr8 2 go #notimpressed");
        (0..doc.tokens.len()).filter_map(|at| doc.respelling(at)).collect::<Vec<_>>()
    };
    assert_eq!(spelled(pack), ["so", "great"]);
    assert_eq!(spelled(built_in).last().unwrap(), "not impressed");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tokens_cover_any_text_once_and_every_stage_takes_them(
        text in "(\\PC|[ -~]|[ a-dow:;()<>#@_*$'’./-]{3}|👍🏽|\u{200D}|\u{FE0F}|\u{301}|\u{20E3}|İ|ooo|http://| give | up | me |lol|n't| 2 |ж|\t){0,24}"
    ) {
        let pipeline = pipeline("default");
        let doc = pipeline.read(&text);
        let typed: String = (0..doc.tokens.len()).map(|at| doc.typed(at)).collect();
        let solid = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(solid(&typed), solid(&text));
        prop_assert!((0..doc.tokens.len()).all(|at| !doc.normalized(at).is_empty()));
        let units = pipeline.units(&doc, |_| Some(0));
        let spans = units.iter().map(|unit| unit.tokens).chain(doc.senses.iter().map(|sense| sense.tokens));
        prop_assert!(spans.chain(doc.mwes.iter().map(|mwe| mwe.tokens)).all(|span| span.last() < doc.tokens.len()));
        prop_assert!(doc.mwes.windows(2).all(|pair| pair[0].tokens.last() < pair[1].tokens.first()));
        prop_assert!(doc.tokens.iter().all(|token| text.get(token.range.clone()).is_some_and(|typed| !typed.is_empty())));
        prop_assert_eq!(doc.negations().len(), doc.tokens.len());
        prop_assert!(doc.ranked_senses(doc.senses.iter(), 1).iter().all(|ranked| !ranked.is_empty()));
        prop_assert!((0..doc.tokens.len()).all(|at| doc.respelling(at).is_none_or(|words| words != doc.typed(at))));
    }
}
