//! Connected components of a graph.

use petgraph::unionfind::UnionFind;

use super::Problem;

/// The groups of blocks that do not affect each other.
pub(crate) fn of_problem(problem: &Problem) -> Vec<Vec<usize>> {
    let (blocks, owners) = (problem.blocks().len(), problem.row_owners());
    let Some(system) = problem.global_system() else {
        return components(
            blocks,
            problem
                .delassus()
                .triplets()
                .map(|(row, column, _)| (owners[row], owners[column])),
        );
    };
    // The degrees of freedom join the graph after the blocks, so that N is not needed.
    let loads = system
        .jacobian
        .triplets()
        .map(|(row, dof, _)| (owners[row], blocks + dof));
    let couplings = system
        .mass
        .triplets()
        .map(|(first, second, _)| (blocks + first, blocks + second));
    let mut groups = components(blocks + system.mass.rows(), loads.chain(couplings));
    groups
        .iter_mut()
        .for_each(|group| group.retain(|&node| node < blocks));
    groups.retain(|group| !group.is_empty());
    groups
}

/// Groups `0..nodes` by the edges between them. Groups and their members come in rising order.
pub(crate) fn components(
    nodes: usize,
    edges: impl IntoIterator<Item = (usize, usize)>,
) -> Vec<Vec<usize>> {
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
