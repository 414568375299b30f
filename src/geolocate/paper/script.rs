//! Equations 1 to 5 as TorchScript, which is what answers.

use anyhow::Result;
use tch::{CModule, Kind, Tensor};

use super::equations::{Matrix, Weights};
use crate::geolocate::torch::{self, keep_to_one_thread};

/// One user. Weights are counts over equation 4's n + m.
#[derive(Default)]
pub(super) struct Input {
    words: Vec<i64>,
    word_weights: Vec<f32>,
    neighbours: Vec<i64>,
    /// Where each message's neighbours start.
    starts: Vec<i64>,
    attention: Vec<i64>,
    message_weights: Vec<f32>,
}

impl Input {
    pub fn add_word(&mut self, row: u32, weight: f32) {
        self.words.push(row.into());
        self.word_weights.push(weight);
    }

    /// `attention` is `None` for an entity that training never met, which gets the untrained one half.
    pub fn add_message(&mut self, attention: Option<u32>, weight: f32, rows: impl Iterator<Item = u32>) {
        self.starts.push(self.neighbours.len() as i64);
        self.neighbours.extend(rows.map(i64::from));
        self.attention.push(attention.map_or(0, |at| i64::from(at) + 1));
        self.message_weights.push(weight);
    }

    fn tensors(&self) -> Result<[Tensor; 6]> {
        Ok([
            Tensor::f_from_slice(&self.words)?,
            Tensor::f_from_slice(&self.word_weights)?,
            Tensor::f_from_slice(&self.neighbours)?,
            Tensor::f_from_slice(&self.starts)?,
            Tensor::f_from_slice(&self.attention)?,
            Tensor::f_from_slice(&self.message_weights)?,
        ])
    }
}

pub(super) struct Script(CModule);

impl Script {
    /// The bytes of a TorchScript file. The table's first `words` rows are those of words.
    pub fn trace(weights: &Weights, words: usize) -> Result<Vec<u8>> {
        keep_to_one_thread();
        let tensor =
            |matrix: &Matrix| Tensor::f_from_slice(&matrix.values)?.f_view([-1, matrix.width as i64]);
        let (table, head) = (tensor(&weights.table)?, tensor(&weights.head)?.f_tr()?.f_contiguous()?);
        // Nothing but sums stands between a word and the head, so they are multiplied out once.
        let word_scores = table.f_narrow(0, 0, words as i64)?.f_mm(&head)?;
        let logits = weights
            .attention
            .as_ref()
            .map(|logits| Tensor::from_slice(&[&[0.0], &logits.values[..]].concat()));
        let mut example = Input::default();
        example.add_word(0, 1.0);
        example.add_message(None, 1.0, 0..1);
        let module = CModule::create_by_tracing("Miyazaki", "forward", &example.tensors()?, &mut |inputs| {
            let [words, word_weights, neighbours, starts, attention, weights] = inputs else {
                unreachable!()
            };
            let (sums, ..) =
                Tensor::embedding_bag(&table, neighbours, starts, false, 0, false, None::<Tensor>, false);
            let weights = match &logits {
                Some(logits) => weights * logits.index_select(0, attention).sigmoid(),
                None => weights.shallow_clone(),
            };
            let by_message = sums.relu().mm(&head) * weights.unsqueeze(1);
            let by_word = word_scores.index_select(0, words) * word_weights.unsqueeze(1);
            let scores = Tensor::cat(&[by_word, by_message], 0);
            let probabilities = scores.sum_dim_intlist(0, true, Kind::Float).softmax(1, Kind::Float);
            vec![Tensor::cat(&[probabilities, scores], 0)]
        })?;
        torch::saved(&module, "miyazaki.pt")
    }

    pub fn load(mut bytes: &[u8]) -> Result<Self> {
        Ok(Self(CModule::load_data(&mut bytes)?))
    }

    /// The regions' probabilities, and below them what each word and then each message adds to their scores.
    pub fn run(&self, input: &Input) -> Result<Matrix> {
        keep_to_one_thread();
        let output = self.0.forward_ts(&input.tensors()?)?;
        let (rows, regions) = output.size2()?;
        let mut matrix = Matrix::zeros(rows as usize, regions as usize);
        output.f_copy_data(&mut matrix.values, output.numel())?;
        Ok(matrix)
    }
}
