//! Graphs of records, shapes and cells, as a list of edges for each node.

/// The strongly connected components of a graph.
pub struct Components {
    /// Each component comes after all that it leads to.
    pub groups: Vec<Vec<usize>>,
    /// For each node, its place in `groups`.
    pub group_of: Vec<usize>,
}

impl Components {
    /// Tarjan's algorithm, with no recursion. A graph library would cost the derive seconds of build time.
    pub fn of(edges: &[Vec<usize>]) -> Self {
        let (mut groups, mut group_of) = (Vec::new(), vec![0; edges.len()]);
        // For each node that has been met, the least depth on the stack that it leads to.
        let (mut least, mut stack) = (vec![None; edges.len()], Vec::new());
        // The nodes to visit, the next last, each with its depth and the number of edges that it has followed.
        let mut path: Vec<_> = (0..edges.len()).rev().map(|node| (node, None, 0)).collect();
        while let Some((node, depth, done)) = path.pop() {
            match (depth, edges[node].get(done)) {
                (None, _) if least[node].is_some() => {}
                (None, _) => {
                    least[node] = Some(stack.len());
                    path.push((node, least[node], 0));
                    stack.push(node);
                }
                (_, Some(&next)) if least[next].is_none() => {
                    path.extend([(node, depth, done), (next, None, 0)])
                }
                (_, Some(&next)) => {
                    least[node] = least[node].min(least[next]);
                    path.push((node, depth, done + 1));
                }
                (Some(depth), None) if least[node] == Some(depth) => {
                    for &member in &stack[depth..] {
                        (least[member], group_of[member]) = (Some(usize::MAX), groups.len());
                    }
                    groups.push(stack.split_off(depth));
                }
                _ => {}
            }
        }
        Self { groups, group_of }
    }

    /// Whether `node` leads back to itself.
    pub fn is_cyclic(&self, node: usize, edges: &[Vec<usize>]) -> bool {
        edges[node].iter().any(|&next| self.group_of[next] == self.group_of[node])
    }
}

/// Updates each node after those that it leads to, and the nodes of a cycle until `update` changes none.
pub fn settle(edges: &[Vec<usize>], mut update: impl FnMut(usize) -> bool) {
    let components = Components::of(edges);
    for group in &components.groups {
        let is_cycle = components.is_cyclic(group[0], edges);
        while group.iter().rev().fold(false, |changed, &node| update(node) | changed) && is_cycle {}
    }
}

/// For each node, whether one of `roots` leads to it.
pub fn reached(edges: &[Vec<usize>], mut roots: Vec<usize>) -> Vec<bool> {
    let mut seen = vec![false; edges.len()];
    while let Some(node) = roots.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            roots.extend(&edges[node]);
        }
    }
    seen
}

/// The same graph with each edge turned round.
pub fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (node, targets) in edges.iter().enumerate() {
        targets.iter().for_each(|&target| reversed[target].push(node));
    }
    reversed
}

#[test]
fn components_come_after_those_that_they_lead_to() {
    let edges = [vec![1, 4], vec![2], vec![1, 3, 0], vec![3], vec![5], vec![4, 3], vec![0]];
    assert_eq!(Components::of(&edges).groups, [vec![3], vec![4, 5], vec![0, 1, 2], vec![6]]);
    let ring: Vec<_> = (1..=200_000).map(|next| vec![next % 200_000]).collect();
    assert_eq!(Components::of(&ring).groups.len(), 1);
}
