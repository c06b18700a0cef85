//! Union-find, with union by size and path halving.

use std::hint::select_unpredictable;

/// The parent of each member, or for a root minus the size of its set.
pub struct Sets(Vec<i32>);

impl Sets {
    pub fn new(members: usize) -> Self {
        Self(vec![-1; members])
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while let Ok(parent) = usize::try_from(self.0[member]) {
            if self.0[parent] >= 0 {
                self.0[member] = self.0[parent];
            }
            member = self.0[member] as usize;
        }
        member
    }

    /// Replaces each member by one of its set that is nearly always the root. No branch depends on
    /// what is read, so the cache misses overlap, where those of `root` come one after another.
    pub fn climb(&self, members: &mut [u32]) {
        const USUAL_DEPTH: usize = 4;
        for _ in 0..USUAL_DEPTH {
            for member in members.iter_mut() {
                let parent = self.0[*member as usize];
                *member = select_unpredictable(parent < 0, *member, parent as u32);
            }
        }
    }

    /// Returns whether the two were apart.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.root(one), self.root(other));
        let (larger, smaller) =
            select_unpredictable(self.0[one] <= self.0[other], (one, other), (other, one));
        let root = self.0[larger] + select_unpredictable(one == other, 0, self.0[smaller]);
        self.0[smaller] = larger as i32;
        self.0[larger] = root;
        one != other
    }
}
