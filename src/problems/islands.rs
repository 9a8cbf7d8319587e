//! Connected components of a graph.

use petgraph::unionfind::UnionFind;

/// Groups `0..nodes` by the edges between them. Groups and their members come in rising order.
pub(crate) fn components(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut sets = UnionFind::<usize>::new(nodes);
    for (first, second) in edges {
        sets.union(first, second);
    }
    let mut group_of_root: Vec<Option<usize>> = vec![None; nodes];
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (node, root) in sets.into_labeling().into_iter().enumerate() {
        let group = *group_of_root[root].get_or_insert(groups.len());
        if group == groups.len() {
            groups.push(Vec::new());
        }
        groups[group].push(node);
    }
    groups
}
