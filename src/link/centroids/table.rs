//! Unit vectors as rows of bytes, and the search for those nearest a query.
//!
//! Reading every row takes as long as the encoder does, all of it waiting for memory. So the search
//! reads only each value's sign, and multiplies out the rows whose signs leave them a chance. All
//! sums are of integers, so every processor gives the same result.

use multiversion::multiversion;

use crate::memory::prefetch;
use crate::scan::at_least;

/// One bit short of a byte: the file is an eighth smaller, and a cosine moves by about 0.001.
const ROW_PEAK: f32 = 63.0;
const QUERY_PEAK: f32 = 127.0;
/// The bits kept of each of the query's magnitudes when it meets the signs.
const PLANES: usize = 3;
/// A cosine estimated from signs has a standard error of 0.76 / sqrt(width). This is four of them.
const MARGIN: f32 = 4.0 * 0.76;
/// How many rows are scanned before the bar is raised.
const ROWS_A_BAR: usize = 256;
/// How many rows ahead of the one being multiplied are asked for from memory.
const ROWS_AHEAD: usize = 4;

/// As many values as one word holds signs. A vector is padded with zeros to whole blocks.
type Block = [i8; 64];

pub(super) struct Table {
    rows: Vec<Block>,
    /// One over each row's length.
    scales: Vec<f32>,
    /// The first block's signs for every row, then the second's, so that a scan runs across rows.
    signs: Vec<u64>,
    /// What turns a product with a row's signs into an estimate of the cosine.
    sign_scales: Vec<f32>,
}

pub(super) struct Query<'a> {
    table: &'a Table,
    values: Vec<Block>,
    scale: f32,
    /// For each row, a cosine that it is most unlikely to exceed.
    ceilings: Vec<f32>,
}

/// Vectors of one width as they are stored: their bytes, and one over the length of each.
pub(super) fn pack(vectors: &[Vec<f32>]) -> (Vec<Block>, Vec<f32>) {
    let (rows, scales): (Vec<_>, _) = vectors.iter().map(|vector| quantise(vector, ROW_PEAK)).unzip();
    (rows.concat(), scales)
}

impl Table {
    pub fn new(rows: Vec<Block>, scales: Vec<f32>) -> Self {
        let mut signs = vec![0; rows.len()];
        let mut sign_scales = Vec::new();
        for (at, (row, scale)) in rows.chunks(rows.len() / scales.len().max(1)).zip(&scales).enumerate() {
            for (column, block) in row.iter().enumerate() {
                signs[column * scales.len() + at] = top_bits(block);
            }
            sign_scales.push(1.0 / (scale * magnitude(row).max(1) as f32));
        }
        Self { rows, scales, signs, sign_scales }
    }

    pub fn query(&self, vector: &[f32]) -> Query<'_> {
        let (coarse, coarse_scale) = quantise(vector, ((1 << PLANES) - 1) as f32);
        let mut opposed = vec![0; self.scales.len()];
        for (block, signs) in coarse.iter().zip(self.signs.chunks(self.scales.len())) {
            let plane = |bit: usize| top_bits(&block.map(|value| value.abs() << (7 - bit)));
            add_opposed(&mut opposed, signs, top_bits(block), std::array::from_fn(plane));
        }
        let (whole, margin) = (magnitude(&coarse) as i32, MARGIN / (vector.len() as f32).sqrt());
        let ceiling =
            |(opposed, scale): (&i32, &f32)| (whole - 2 * opposed) as f32 * coarse_scale * scale + margin;
        let ceilings = opposed.iter().zip(&self.sign_scales).map(ceiling).collect();
        let (values, scale) = quantise(vector, QUERY_PEAK);
        Query { table: self, values, scale, ceilings }
    }
}

impl Query<'_> {
    /// The `count` nearest of the allowed rows with their cosines, nearest first. Of equals, the earlier leads.
    pub fn nearest(&self, count: usize, allowed: impl Fn(usize) -> bool) -> Vec<(usize, f32)> {
        // The most promising rows set a bar at once, which leaves few others a chance.
        let mut promising = Best::new(count);
        for (first, ceilings) in (0..).step_by(ROWS_A_BAR).zip(self.ceilings.chunks(ROWS_A_BAR)) {
            for (at, ceiling) in at_least(ceilings, promising.to_beat).filter(|&(at, _)| allowed(first + at))
            {
                promising.offer(first + at, ceiling);
            }
        }
        promising.rows.iter().for_each(|&(row, _)| self.prefetch(row));
        let bar =
            promising.rows.iter().map(|&(row, ceiling)| self.cosine(row).min(ceiling)).fold(1.0, f32::min);
        let rows: Vec<_> = at_least(&self.ceilings, bar).filter(|&(row, _)| allowed(row)).collect();
        let mut best = Best::new(count);
        for (at, &(row, ceiling)) in rows.iter().enumerate() {
            rows.get(at + ROWS_AHEAD).inspect(|&&(later, _)| self.prefetch(later));
            if ceiling > best.to_beat {
                best.offer(row, self.cosine(row));
            }
        }
        best.rows
    }

    fn row(&self, row: usize) -> &[Block] {
        &self.table.rows[row * self.values.len()..][..self.values.len()]
    }

    fn prefetch(&self, row: usize) {
        self.row(row).iter().for_each(prefetch);
        prefetch(&self.table.scales[row]);
    }

    fn cosine(&self, row: usize) -> f32 {
        dot(self.row(row), &self.values) as f32 * self.scale * self.table.scales[row]
    }
}

/// The rows of highest score so far, highest first.
struct Best {
    rows: Vec<(usize, f32)>,
    count: usize,
    to_beat: f32,
}

impl Best {
    fn new(count: usize) -> Self {
        Self { rows: Vec::new(), count, to_beat: f32::NEG_INFINITY }
    }

    fn offer(&mut self, row: usize, score: f32) {
        if score > self.to_beat {
            self.rows.insert(self.rows.partition_point(|&(_, other)| other >= score), (row, score));
            self.rows.truncate(self.count);
            if self.rows.len() == self.count {
                self.to_beat = self.rows.last().map_or(f32::INFINITY, |&(_, last)| last);
            }
        }
    }
}

/// Adds, for each row, the query's magnitudes wherever the two signs differ.
#[multiversion(targets("x86_64+avx512f+avx512vl+avx512vpopcntdq", "x86_64+avx2+popcnt"))]
fn add_opposed(sums: &mut [i32], rows: &[u64], signs: u64, planes: [u64; PLANES]) {
    for (sum, row) in sums.iter_mut().zip(rows) {
        for (bit, plane) in planes.iter().enumerate() {
            *sum += (((row ^ signs) & plane).count_ones() << bit) as i32;
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512vnni", "x86_64+avx2"))]
fn dot(row: &[Block], query: &[Block]) -> i32 {
    row.as_flattened().iter().zip(query.as_flattened()).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

fn magnitude(blocks: &[Block]) -> u32 {
    let of_block = |block: &Block| block.iter().map(|value| u16::from(value.unsigned_abs())).sum::<u16>();
    blocks.iter().map(|block| u32::from(of_block(block))).sum()
}

/// The top bit of each byte, in an order that is the same for every block.
fn top_bits(block: &Block) -> u64 {
    let words: [u64; 8] = bytemuck::cast(*block);
    (0..8).fold(0, |bits, at| bits | (words[at] & 0x8080_8080_8080_8080) >> at)
}

/// Whole numbers within `peak` of zero that point the same way, and one over their length.
fn quantise(vector: &[f32], peak: f32) -> (Vec<Block>, f32) {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let mut blocks = vec![[0; size_of::<Block>()]; vector.len().div_ceil(size_of::<Block>())];
    for (whole, value) in blocks.as_flattened_mut().iter_mut().zip(vector) {
        *whole = (value / largest * peak).round() as i8;
    }
    let length = (dot(&blocks, &blocks) as f32).sqrt();
    (blocks, 1.0 / length.max(1.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoder::normalise;

    #[test]
    fn the_search_finds_what_floating_point_does_at_any_width() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in [100, 384, 777] {
            // Noisy copies of a few directions, as the places of one country are.
            let mut noise = || (0..width).map(|_| random.f32() - 0.5).collect::<Vec<f32>>();
            let themes: Vec<_> = (0..20).map(|_| noise()).collect();
            let mut vectors: Vec<Vec<f32>> = (0..600)
                .map(|at| noise().iter().zip(&themes[at % 20]).map(|(a, b)| a + b).collect())
                .collect();
            vectors.iter_mut().for_each(|vector| normalise(vector));
            let (queries, vectors) = vectors.split_at(30);
            let (rows, scales) = pack(vectors);
            let table = Table::new(rows, scales);
            for query in queries {
                let exact = |row: usize| vectors[row].iter().zip(query).map(|(a, b)| a * b).sum::<f32>();
                let mut expected: Vec<f32> =
                    (0..vectors.len()).filter(|row| row % 3 > 0).map(exact).collect();
                expected.sort_by(|a, b| b.total_cmp(a));
                let found = table.query(query).nearest(5, |row| row % 3 > 0);
                assert_eq!(found.len(), 5);
                for ((row, cosine), expected) in found.into_iter().zip(expected) {
                    assert!(
                        row % 3 > 0
                            && (cosine - exact(row)).abs() < 0.005
                            && (cosine - expected).abs() < 0.005
                    );
                }
            }
        }
    }
}
