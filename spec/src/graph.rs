//! Cycles among records, shapes and computed fields.

/// The strongly connected components of a graph.
pub struct Components {
    /// Each component comes after all that it leads to.
    pub groups: Vec<Vec<usize>>,
    /// For each node, its place in `groups`.
    pub group_of: Vec<usize>,
}

impl Components {
    /// Tarjan's algorithm. A graph library would cost the derive seconds of build time.
    pub fn of(edges: &[Vec<usize>]) -> Self {
        let mut found = Self { groups: Vec::new(), group_of: vec![usize::MAX; edges.len()] };
        let (mut depths, mut stack) = (vec![None; edges.len()], Vec::new());
        for node in 0..edges.len() {
            found.visit(node, edges, &mut depths, &mut stack);
        }
        found
    }

    /// Returns the least depth on the stack that `node` leads to.
    fn visit(
        &mut self,
        node: usize,
        edges: &[Vec<usize>],
        depths: &mut [Option<usize>],
        stack: &mut Vec<usize>,
    ) -> usize {
        if let Some(depth) = depths[node] {
            return depth;
        }
        let depth = stack.len();
        depths[node] = Some(depth);
        stack.push(node);
        let least =
            edges[node].iter().fold(depth, |least, &next| least.min(self.visit(next, edges, depths, stack)));
        if least < depth {
            return least;
        }
        let group = stack.split_off(depth);
        for &member in &group {
            (depths[member], self.group_of[member]) = (Some(usize::MAX), self.groups.len());
        }
        self.groups.push(group);
        usize::MAX
    }

    /// Whether `node` leads back to itself.
    pub fn is_cyclic(&self, node: usize, edges: &[Vec<usize>]) -> bool {
        edges[node].iter().any(|&next| self.group_of[next] == self.group_of[node])
    }
}
