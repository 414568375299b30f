//! The TorchScript network, which scores areas from a bag of terms.

use half::f16;
use tch::{CModule, Kind, Tensor};

use super::table::{read_rows, write_rows};
use super::torch::{self, keep_to_one_thread};
use crate::memory::prefetch;
use crate::stored::{Reader, StoredError, Writer};

/// A row's largest weight is stored as this many steps. More would only make the file bigger.
const STEPS: f32 = 15.0;

pub(super) struct Network {
    module: CModule,
    /// The size of each row's steps. They are stored in half precision.
    steps: Vec<f32>,
    areas: usize,
}

impl Network {
    /// From a table with a row of `width` for each term, and a head with a row for each area.
    pub fn trace(table: &[f32], head: &[f32], width: usize) -> anyhow::Result<Self> {
        let largest = |row: &[f32]| row.iter().fold(1e-5, |most, weight| weight.abs().max(most));
        let steps: Vec<_> =
            table.chunks(width).map(|row| f16::from_f32(largest(row) / STEPS).to_f32()).collect();
        let rounded: Vec<i8> = (table.chunks(width).zip(&steps))
            .flat_map(|(row, step)| row.iter().map(move |weight| (weight / step).round() as i8))
            .collect();
        let table = Tensor::f_from_slice(&rounded)?.f_view([-1, width as i64])?;
        let areas = head.len() / width;
        let head = Tensor::f_from_slice(head)?.f_view([-1, width as i64])?;
        let example = [Tensor::from_slice(&[0i32, 0]), Tensor::from_slice(&[0f32, 0.0])];
        let module = CModule::create_by_tracing("Geolocator", "forward", &example, &mut |inputs| {
            let mut rows = table.index_select(0, &inputs[0]).to_kind(Kind::Float);
            vec![head.mv(&rows.t_().mv(&inputs[1]))]
        })?;
        Ok(Self { module, steps, areas })
    }

    pub fn prefetch(&self, row: u32) {
        prefetch(&self.steps[row as usize]);
    }

    pub fn area_scores(&self, bag: &[(u32, f32)]) -> anyhow::Result<Vec<f32>> {
        let mut scores = vec![0.0; self.areas];
        if bag.is_empty() {
            return Ok(scores);
        }
        keep_to_one_thread();
        let rows: Vec<i32> = bag.iter().map(|&(row, _)| row as i32).collect();
        let weights: Vec<f32> = bag.iter().map(|&(row, weight)| weight * self.steps[row as usize]).collect();
        let inputs = [Tensor::f_from_slice(&rows)?, Tensor::f_from_slice(&weights)?];
        self.module.forward_ts(&inputs)?.f_copy_data(&mut scores, self.areas)?;
        Ok(scores)
    }

    pub fn write(&self, file: &mut Writer) -> anyhow::Result<()> {
        file.array("network.pt", &torch::saved(&self.module, "network.pt")?)
            .json("network areas", &self.areas);
        write_rows(file, "network steps", &Vec::from_iter(self.steps.iter().copied().map(f16::from_f32)));
        Ok(())
    }

    pub fn read(file: &Reader) -> Result<Self, StoredError> {
        let script: Vec<u8> = file.array("network.pt")?;
        Ok(Self {
            module: CModule::load_data(&mut script.as_slice()).map_err(|error| file.refuse(error))?,
            steps: read_rows(file, "network steps")?.into_iter().map(f16::to_f32).collect(),
            areas: file.json("network areas")?,
        })
    }
}
