//! Finds a place by its GeoNames id, with two trips to memory where a plain search would take a dozen.

pub(super) struct Index {
    ids: Vec<u32>,
    /// Where the ids with each value of their upper bits start.
    starts: Vec<u32>,
    lower_bits: u32,
}

impl Index {
    /// From rising ids.
    pub fn new(ids: Vec<u32>) -> Self {
        let highest = ids.last().copied().unwrap_or(0);
        let lower_bits = (highest / ids.len().max(1) as u32).max(1).ilog2();
        let mut starts = Vec::new();
        for (at, id) in (0..).zip(&ids) {
            starts.resize((id >> lower_bits) as usize + 1, at);
        }
        starts.push(ids.len() as u32);
        Self { ids, starts, lower_bits }
    }

    pub fn position(&self, id: u32) -> Option<usize> {
        let [start, end] =
            self.starts.get((id >> self.lower_bits) as usize..)?.first_chunk()?.map(|at| at as usize);
        Some(start + self.ids[start..end].binary_search(&id).ok()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_plain_search() {
        for ids in [
            vec![],
            vec![0],
            vec![u32::MAX],
            vec![3, 4, 5, 900, 901, 70_000],
            (1..500).map(|n| n * n).collect(),
        ] {
            let index = Index::new(ids.clone());
            for id in (0..1000).chain(ids.iter().copied()).chain([69_999, 70_001, u32::MAX]) {
                assert_eq!(index.position(id), ids.binary_search(&id).ok());
            }
        }
    }
}
