//! Passes over a byte for each point or cell, shaped so that the compiler vectorises them.

const BLOCK: usize = 64;

/// Returns the positions of the bytes that pass `test`, in order.
///
/// On a maze such a test is a coin toss, which a CPU cannot predict. So a block is tested at once,
/// in a loop that the compiler vectorises, and only the bits of the result are visited.
pub fn select(bytes: &[u8], test: impl Fn(u8) -> bool) -> Vec<u32> {
    let mut positions = Vec::with_capacity(bytes.len().min(1 << 12));
    for (base, block) in (0..).step_by(BLOCK).zip(bytes.chunks(BLOCK)) {
        let mut passed = bit_mask(block, &test);
        positions.extend((0..passed.count_ones()).map(|_| {
            let position = base + passed.trailing_zeros();
            passed &= passed - 1;
            position
        }));
    }
    positions
}

/// Returns the sum of numbers that are each at most 4.
pub fn total(numbers: &[u8]) -> u32 {
    let sum = |block: &[u8]| u32::from(block.iter().sum::<u8>());
    let (blocks, rest) = numbers.as_chunks::<32>();
    blocks.iter().map(|block| sum(block)).sum::<u32>() + sum(rest)
}

fn bit_mask(block: &[u8], test: impl Fn(u8) -> bool) -> u64 {
    /// Multiplying by this moves the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(test(byte));
    }
    flags
        .as_chunks()
        .0
        .iter()
        .rev()
        .fold(0, |mask, &eight| mask << 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_a_plain_filter(bytes in prop::collection::vec(any::<u8>(), 0..200), below: u8) {
            let plain: Vec<_> = (0..bytes.len() as u32).filter(|&i| bytes[i as usize] < below).collect();
            prop_assert_eq!(super::select(&bytes, |byte| byte < below), plain);
        }
    }
}
