//! The Mersenne Twister MT19937, seeded as the reference seeds it so that a seed gives the same sequence.

pub const WORDS: usize = 624;
const MIDDLE: usize = 397;

#[derive(Clone, PartialEq)]
pub struct Twister {
    pub state: [u32; WORDS],
    /// How many words of the state have been handed out.
    pub used: usize,
}

impl Twister {
    /// As seeded with zero.
    pub const UNSOWN: Self = Self::from_word(0);

    const fn from_word(seed: u32) -> Self {
        let (mut state, mut at) = ([seed; WORDS], 1);
        while at < WORDS {
            state[at] = scrambled(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
            at += 1;
        }
        Self { state, used: WORDS }
    }

    pub fn new(key: &[u32]) -> Self {
        if key.len() <= 1 {
            return Self::from_word(key.first().copied().unwrap_or(0));
        }
        // The reference takes a highest word of 1 for a guard that keeps leading zeros.
        let key = key.strip_suffix(&[1]).unwrap_or(key);
        let Self { mut state, used } = const { Self::from_word(19_650_218) };
        let rounds = WORDS.max(key.len());
        for round in 0..rounds + WORDS - 1 {
            let (at, word) = (round % (WORDS - 1) + 1, round % key.len());
            state[at] = match round < rounds {
                true => {
                    (state[at] ^ scrambled(state[at - 1], 1_664_525)).wrapping_add(key[word]).wrapping_add(word as u32)
                }
                false => (state[at] ^ scrambled(state[at - 1], 1_566_083_941)).wrapping_sub(at as u32),
            };
            if at == WORDS - 1 {
                state[0] = state[at];
            }
        }
        state[0] = 1 << 31;
        Self { state, used }
    }

    #[inline(never)]
    fn refill(&mut self) {
        let state = &mut self.state;
        let mut twist = |at: usize, next: usize, far: usize| {
            let joined = state[at] & 1 << 31 | state[next] & u32::MAX >> 1;
            state[at] = state[far] ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_b0df;
        };
        // In stretches where no index wraps, several words are twisted at once.
        (0..WORDS - MIDDLE).for_each(|at| twist(at, at + 1, at + MIDDLE));
        (WORDS - MIDDLE..WORDS - 1).for_each(|at| twist(at, at + 1, at + MIDDLE - WORDS));
        twist(WORDS - 1, 0, MIDDLE - 1);
        self.used = 0;
    }

    #[inline(always)]
    pub fn word(&mut self) -> u32 {
        if self.used >= WORDS {
            self.refill();
        }
        let mut word = self.state[self.used];
        self.used += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }
}

const fn scrambled(word: u32, factor: u32) -> u32 {
    (word ^ word >> 30).wrapping_mul(factor)
}
