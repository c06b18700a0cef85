//! SplitMix64: a seed fixes every number, on any platform and with any version of any library.

pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// Returns a number less than `bound`, with a bias of at most `bound` in 2⁶⁴.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next()) * bound as u128) >> 64) as usize
    }

    /// Shuffles by the Fisher–Yates method, from the last item to the second.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        // Drawing ahead leaves a loop so short that its cache misses overlap.
        let mut partners = [0; 512];
        let mut lasts = (1..items.len()).rev();
        while lasts.len() > 0 {
            for (partner, last) in partners.iter_mut().zip(lasts.clone()) {
                *partner = self.below(last + 1);
            }
            for (&partner, last) in partners.iter().zip(&mut lasts) {
                items.swap(last, partner);
            }
        }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        (self.below(1 << 30) as f64) < probability * f64::from(1 << 30)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_published_sequence() {
        let mut random = Random(1234567);
        assert_eq!([random.next(), random.next()], [6457827717110365317, 3203168211198807973]);
    }
}
