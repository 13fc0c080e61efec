//! The windows that one thread learns from in one step.

/// A batch holds windows of words, each with a corrupted copy to rank below it.
#[derive(Default)]
pub struct Batch {
    /// The words of each window, one window after another.
    pub windows: Vec<usize>,
    /// For each window, the word that corrupts it.
    pub corruptions: Vec<usize>,
    /// δ for each window, or 0 where the tweet has no polarity.
    pub polarities: Vec<f32>,
    /// Each distinct word. Those that are in no true window come last.
    pub words: Vec<usize>,
    pub first_corruption_only: usize,
}

impl Batch {
    /// A window round each of a tweet's words.
    pub fn add(&mut self, words: &[u32], polarity: i8, window: usize, edge: usize) {
        for middle in 0..words.len() {
            let word_at = |offset: usize| {
                let at = (middle + offset).checked_sub(window / 2);
                at.and_then(|at| words.get(at)).map_or(edge, |&word| word as usize)
            };
            self.windows.extend((0..window).map(word_at));
            self.polarities.push(f32::from(polarity));
        }
    }

    /// Gives each word by its place in `words`. `places` has a `None` for each, and is left so.
    pub fn renumbered(mut self, places: &mut [Option<u32>]) -> Self {
        for part in [&mut self.windows, &mut self.corruptions] {
            self.first_corruption_only = self.words.len();
            for word in part {
                *word = *places[*word].get_or_insert_with(|| {
                    self.words.push(*word);
                    self.words.len() as u32 - 1
                }) as usize;
            }
        }
        self.words.iter().for_each(|&word| places[word] = None);
        self
    }
}
