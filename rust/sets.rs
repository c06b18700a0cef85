//! Union-find, with path halving.

/// The parent of each member. A root is its own parent, and the least of its set.
pub struct Sets(Vec<u32>);

impl Sets {
    pub fn new(members: usize) -> Self {
        Self((0..members as u32).collect())
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    /// Merges the sets of two members, and returns whether they were separate.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.root(one), self.root(other));
        self.join_roots(one, other);
        one != other
    }

    pub fn join_roots(&mut self, one: usize, other: usize) {
        self.0[one.max(other)] = one.min(other) as u32;
    }
}
