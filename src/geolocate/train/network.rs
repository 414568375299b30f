//! Trains the network by stochastic gradient descent, touching only the rows that a user's terms use.

use tch::Tensor;

use super::Role;
use super::pupils::Pupil;
use crate::geolocate::lexicon::Lexicon;
use crate::geolocate::maths::{add_scaled, softmax};
use crate::geolocate::network::Network;
use crate::geolocate::regions::{NONE, Regions};
use crate::geolocate::torch::keep_to_one_thread;

const WIDTH: usize = 48;
const EPOCHS: usize = 4;
const RATE: f32 = 0.75;
/// The head starts out as geography, and moves this much more slowly.
const HEAD_RATE: f32 = 0.02;
const KEPT_SHARE: f32 = 0.6;
type Vector = [f32; WIDTH];

/// Each word's own row, and the rows of its runs of letters. They are summed when training ends.
struct Spellings {
    starts: Vec<usize>,
    parts: Vec<(u32, f32)>,
}

impl Spellings {
    fn of(pupils: &[&Pupil], rows: &[Vec<Option<u32>>], lexicon: &Lexicon) -> Self {
        let mut words = vec![""; lexicon.rows.len()];
        for (pupil, rows) in pupils.iter().zip(rows) {
            for (term, row) in pupil.terms.terms.iter().zip(rows) {
                row.iter().for_each(|&row| words[row as usize] = pupil.terms.spelling(term));
            }
        }
        let (mut starts, mut parts) = (vec![0], Vec::new());
        for row in 0..lexicon.rows.len() + lexicon.buckets as usize {
            parts.push((row as u32, 1.0));
            lexicon.spell(words.get(row).unwrap_or(&""), 1.0, &mut parts);
            starts.push(parts.len());
        }
        Self { starts, parts }
    }

    fn parts(&self, row: usize) -> &[(u32, f32)] {
        &self.parts[self.starts[row]..self.starts[row + 1]]
    }
}

pub(super) fn train(
    pupils: &[&Pupil],
    lexicon: &Lexicon,
    regions: &Regions,
    random: &mut fastrand::Rng,
) -> anyhow::Result<Network> {
    let rows: Vec<_> = pupils.iter().map(|pupil| lexicon.look_up(&pupil.terms)).collect();
    let bags: Vec<_> =
        pupils.iter().zip(&rows).map(|(pupil, rows)| lexicon.bag(&pupil.terms, rows)).collect();
    let spellings = Spellings::of(pupils, &rows, lexicon);
    let typical = pupils.iter().map(|pupil| pupil.resident.weight.powi(2)).sum::<f32>()
        / pupils.iter().map(|pupil| pupil.resident.weight).sum::<f32>();
    let weight = |pupil: &Pupil| (pupil.resident.weight / typical).sqrt().min(1.5);
    // Extra users live elsewhere than the main ones, and the words are not to be blamed for that.
    let is_extra = |pupil: &Pupil| pupil.resident.role == Role::Extra;
    let shares = [false, true].map(|extra| {
        area_shares(
            pupils.iter().filter(|pupil| is_extra(pupil) == extra).map(|pupil| (*pupil, weight(pupil))),
            regions,
        )
    });
    let mut learner = Learner {
        table: vec![[0.0; WIDTH]; spellings.starts.len() - 1],
        head: geographic_head(&shares[0], regions)?,
        regions,
    };
    let log_shares = shares.map(|shares| shares.iter().map(|share| share.ln()).collect::<Vec<_>>());

    let (mut order, mut input): (Vec<usize>, _) = ((0..pupils.len()).collect(), Vec::new());
    for epoch in 0..EPOCHS {
        random.shuffle(&mut order);
        for (step, &at) in order.iter().enumerate() {
            // Terms are dropped at random, so that the rest must speak for themselves.
            input.clear();
            for &(row, weight) in bags[at].iter().filter(|_| random.f32() < KEPT_SHARE) {
                input.extend(
                    spellings
                        .parts(row as usize)
                        .iter()
                        .map(|&(part, share)| (part, share * weight / KEPT_SHARE)),
                );
            }
            let left = 1.0 - (epoch as f32 + step as f32 / order.len() as f32) / EPOCHS as f32;
            let pupil = pupils[at];
            learner.step(
                &input,
                pupil,
                &log_shares[usize::from(is_extra(pupil))],
                RATE * left * weight(pupil),
            );
        }
    }
    let folded: Vec<Vector> = (0..learner.table.len()).map(|row| learner.sum(spellings.parts(row))).collect();
    Network::trace(folded.as_flattened(), learner.head.as_flattened(), WIDTH)
}

struct Learner<'a> {
    table: Vec<Vector>,
    head: Vec<Vector>,
    regions: &'a Regions,
}

impl Learner<'_> {
    fn sum(&self, input: &[(u32, f32)]) -> Vector {
        let mut sum = [0.0; WIDTH];
        input.iter().for_each(|&(row, weight)| add_scaled(&mut sum, weight, &self.table[row as usize]));
        sum
    }

    fn step(&mut self, input: &[(u32, f32)], pupil: &Pupil, log_shares: &[f32], rate: f32) {
        let hidden = self.sum(input);
        let dot = |row: &Vector| {
            let mut lanes = [0.0; 8];
            for (weights, values) in row.as_chunks::<8>().0.iter().zip(hidden.as_chunks::<8>().0) {
                (0..8).for_each(|lane| lanes[lane] += weights[lane] * values[lane]);
            }
            lanes.iter().sum::<f32>()
        };
        let mut errors: Vec<f32> =
            self.head.iter().zip(log_shares).map(|(row, share)| dot(row) + share).collect();
        softmax(&mut errors);
        if pupil.truth.region == NONE {
            let inside = || {
                self.regions.areas.iter().enumerate().filter(|(_, area)| area.country == pupil.truth.country)
            };
            let mass: f32 = inside().map(|(at, _)| errors[at]).sum();
            inside().for_each(|(at, _)| errors[at] -= errors[at] / mass);
        } else {
            errors[self.regions.area(pupil.truth.region)] -= 1.0;
        }
        let (mut back, head_rate) = ([0.0; WIDTH], rate * HEAD_RATE);
        for (row, &error) in self.head.iter_mut().zip(&errors).filter(|(_, error)| error.abs() > 1e-4) {
            add_scaled(&mut back, error, row);
            add_scaled(row, -head_rate * error, &hidden);
        }
        input
            .iter()
            .for_each(|&(row, weight)| add_scaled(&mut self.table[row as usize], -rate * weight, &back));
    }
}

fn area_shares<'a>(pupils: impl Iterator<Item = (&'a Pupil<'a>, f32)>, regions: &Regions) -> Vec<f32> {
    let (mut shares, mut unplaced) = (vec![0.05; regions.areas.len()], vec![0.0; regions.countries.len()]);
    for (pupil, weight) in pupils {
        match pupil.truth.region {
            NONE => unplaced[usize::from(pupil.truth.country)] += weight,
            region => shares[regions.area(region)] += weight,
        }
    }
    for (share, area) in shares.iter_mut().zip(&regions.areas) {
        let country = usize::from(area.country);
        *share += unplaced[country] * area.prior / regions.countries[country].prior;
    }
    let total: f32 = shares.iter().sum();
    shares.iter().map(|share| share / total).collect()
}

/// A first head in which areas are as alike as they are near, so that each user teaches their
/// neighbours too: the leading eigenvectors of that likeness.
fn geographic_head(shares: &[f32], regions: &Regions) -> anyhow::Result<Vec<Vector>> {
    keep_to_one_thread();
    let count = regions.areas.len();
    let mut centres = vec![[0.0; 3]; count];
    for (cell, record) in regions.cells.iter().zip(&regions.records) {
        add_scaled(&mut centres[usize::from(record.area)], record.prior, &cell.unit.0);
    }
    let centres: Vec<_> = centres.into_iter().map(|sum| crate::geo::Unit(sum).point().unit()).collect();
    let likeness = |pair: usize| {
        let (one, other) = (pair / count, pair % count);
        let km = centres[one].km_to(centres[other]);
        let fading = 0.5 * (-km / 120.0).exp() + 0.5 * (-km / 700.0).exp();
        let is_compatriot = regions.areas[one].country == regions.areas[other].country;
        f64::from(if is_compatriot {
            fading + f32::from(regions.countries.len() > 1) * 2.0
        } else {
            fading / 2.0
        })
    };
    let likeness = Tensor::f_from_slice(&(0..count * count).map(likeness).collect::<Vec<_>>())?
        .f_view([count as i64; 2])?;
    let scale =
        Tensor::f_from_slice(&shares.iter().map(|&share| f64::from(share).powf(0.35)).collect::<Vec<_>>())?;
    let (values, vectors) = (&likeness * &scale * scale.unsqueeze(1)).f_linalg_eigh("L")?;
    let head = (likeness * scale).f_mm(&(vectors / values.clamp_min(1e-12).sqrt()))?.flip([1]);
    let head = Vec::<f32>::try_from(head.to_kind(tch::Kind::Float).flatten(0, 1))?;
    Ok(head.chunks(count).map(|row| std::array::from_fn(|at| row.get(at).copied().unwrap_or(0.0))).collect())
}
