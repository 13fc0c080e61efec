use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::base::progress::Progress;
use crate::lexicon::WordList;
use crate::model::Preset;

fn pipeline(preset: &str) -> Pipeline {
    let settings = Preset::load(preset, &[]).unwrap().text;
    Pipeline { settings, dictionaries: Default::default() }
}

fn expressions(pipeline: &Pipeline, text: &str) -> Vec<String> {
    pipeline.read(text).mwes.into_iter().map(|mwe| mwe.lemma).collect()
}

#[test]
fn stretched_words_and_slang_get_their_standard_spelling() {
    let reading = pipeline("default").read("cooooolll awesommmme tooo Sooooo gr8 idk goood www");
    let spellings: Vec<&str> = (0..reading.tokens.len()).map(|at| reading.normalized(at)).collect();
    assert_eq!(spellings, ["cool", "awesome", "too", "so", "great", "i don't know", "good", "www"]);
}

#[test]
fn wordnet_expressions_are_found_when_inflected() {
    let pipeline = pipeline("default");
    let found = expressions(&pipeline, "It kicked the bucket, so we gave up and ate hot dogs");
    assert_eq!(found, ["kick_the_bucket", "give_up", "hot_dog"]);
    assert!(expressions(&pipeline, "too hot. Dogs do it #give #up").is_empty());
}

#[test]
fn words_that_keep_company_become_a_collocation() {
    let texts: Vec<String> =
        (0..40).map(|n| format!("w{n}x flat white w{n}y and tea w{n}z tea")).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let settings = CollocationSettings { min_count: 10, min_association: 0.5 };
    let empty = Dictionaries::default();
    let collocations = find_collocations(&texts, &empty, &settings, &Progress::default()).unwrap();
    let dictionaries = Dictionaries { collocations, ..empty }.into();
    let pipeline = Pipeline { dictionaries, ..pipeline("default") };
    assert_eq!(expressions(&pipeline, "a Flat White and tea"), ["flat_white"]);
}

#[test]
fn a_users_expressions_inflect_and_their_slang_comes_before_ours() {
    let list = |term: &str| WordList::of_terms([term.into()]).unwrap();
    let dictionaries =
        Dictionaries::new(&[list("shoot the breeze")], &[list("gr8\tgrate it")]).unwrap().into();
    let pipeline = Pipeline { dictionaries, ..pipeline("default") };
    assert_eq!(expressions(&pipeline, "just shooting the breeze"), ["shoot_the_breeze"]);
    assert_eq!(pipeline.read("GR8").normalized(0), "grate it");
}

#[test]
fn a_sense_has_its_wordnet_key_gloss_and_scores() {
    let senses = choose_senses(&pipeline("default").read("so happy it kicked the bucket"));
    let keys: Vec<&str> = senses.iter().map(|sense| sense.key.as_str()).collect();
    assert_eq!(keys, ["happy%3:00:00::", "kick_the_bucket%2:30:00::"]);
    assert!(senses[0].gloss.starts_with("enjoying or showing"));
    assert_eq!((senses[0].positive, senses[0].negative, &senses[1].tokens), (0.875, 0.0, &(3..6)));
}

#[test]
fn the_papers_preset_drops_not_only_after_it_has_marked_its_neighbours() {
    let pipeline = pipeline("paper");
    let reading = pipeline.read("@a it is not good #sad, don't");
    let units = pipeline.units(&reading, |_| Some(0));
    assert_eq!(units.iter().map(|unit| unit.key).collect::<Vec<_>>(), ["good", ",", "n't"]);
    let [position, after_negation] = [0, 1].map(|at| units[0].features[at]);
    assert_eq!((position, f32::from(after_negation) * FEATURE_STEP), (4, 1.0));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn tokens_cover_any_text_once_and_every_stage_takes_them(
        text in "(\\PC|[ -~]|[ a-dow:;()<>#@_*$'’./-]{3}|👍🏽|\u{200D}|\u{FE0F}|\u{301}|\u{20E3}|İ|ooo|http://|give up|\t){0,24}"
    ) {
        let pipeline = pipeline("default");
        let reading = pipeline.read(&text);
        let typed: String = (0..reading.tokens.len()).map(|at| reading.typed(at)).collect();
        let solid = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(solid(&typed), solid(&text));
        prop_assert!((0..reading.tokens.len()).all(|at| !reading.normalized(at).is_empty()));
        let units = pipeline.units(&reading, |_| Some(0));
        let spans = units.iter().map(|unit| unit.tokens.end).chain(choose_senses(&reading).into_iter().map(|sense| sense.tokens.end));
        prop_assert!(spans.max().unwrap_or(0) <= reading.tokens.len());
    }
}
