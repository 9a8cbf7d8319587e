//! `ipm` and `socp`.

use conebench::{Block, Status};

use crate::support::{
    dataset, diagonal_problem, distance, limits, norm, one_contact, random_problem, solve,
    solve_from, solve_with,
};

#[test]
fn the_interior_point_agrees_with_the_gradient_method() {
    let problem = dataset("sphere-stack");
    let settings = limits(1e-11, 100_000);
    let ipm = solve_with(&problem, "ipm:law=relaxed", &settings);
    let apgd = solve_with(&problem, "apgd", &settings);
    assert_eq!(apgd.run.status, Status::Solved);
    assert!(distance(&ipm.velocities, &apgd.velocities) < 1e-7 * norm(problem.free_velocities()));
}

#[test]
#[cfg(feature = "clarabel")]
fn the_interior_point_is_more_accurate_than_clarabel() {
    let problem = dataset("sphere-stack");
    let settings = limits(1e-11, 100_000);
    let ipm = solve_with(&problem, "ipm:law=relaxed", &settings).run;
    let socp = solve_with(&problem, "socp", &settings).run;
    assert!(
        ipm.assessment.residual < 0.1 * socp.assessment.residual,
        "{ipm:?}"
    );
}

#[test]
fn where_no_impulse_is_needed_socp_gives_none() {
    let settings = limits(1e-8, 100);
    let open_gaps = diagonal_problem(vec![Block::Unilateral; 2], &[1.0; 2], vec![1e9, 1.0]);
    for spec in ["socp", "socp:law=coulomb"] {
        let outcome = solve_from(&open_gaps, spec, Some(&[1e3, 1e3]), &settings);
        assert_eq!(outcome.run.status, Status::Solved, "{spec}");
        assert_eq!(outcome.impulses, [0.0; 2], "{spec}");
    }
    // It slides along an edge, and separates just as fast as the relaxed law asks.
    let on_the_edge = one_contact(0.5, [0.5, 1.0, 0.0]);
    for facets in [0, 4, 6, 8, 16] {
        let outcome = solve_with(&on_the_edge, &format!("socp:facets={facets}"), &settings);
        assert_eq!(outcome.run.status, Status::Solved, "{facets}");
        assert_eq!(outcome.impulses, [0.0; 3], "{facets}");
    }
}

#[test]
fn socp_does_not_take_a_slow_approach_under_a_huge_mu_for_no_load() {
    let problem = diagonal_problem(vec![Block::Contact(1e9)], &[1.0; 3], vec![-1e-6, 10.0, 0.0]);
    let run = solve_with(&problem, "socp:law=coulomb", &limits(1e-8, 5)).run;
    assert!(run.iterations > 0, "{run:?}");
}

#[test]
fn on_pyramids_the_interior_point_and_newtons_method_find_lemkes_answer() {
    for seed in 0..6 {
        let problem = random_problem(seed, 15);
        for shape in ["facets=3", "facets=4,fit=outer", "facets=8", "facets=33"] {
            for law in ["coulomb", "relaxed"] {
                let model = format!("law={law},{shape}");
                let expected = solve(&problem, &format!("lemke:{model}")).impulses;
                for name in ["ipm", "newton"] {
                    let outcome = solve(&problem, &format!("{name}:{model}"));
                    assert_eq!(outcome.run.status, Status::Solved, "{seed}, {name}:{model}");
                    let error = distance(&outcome.impulses, &expected);
                    assert!(
                        error < 1e-6 * norm(&expected),
                        "{seed}, {name}:{model}: {error}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_interior_point_solves_a_pile_of_pyramids() {
    let pile = dataset("sphere-stack");
    for spec in ["ipm:facets=8", "ipm:facets=4,fit=outer"] {
        let run = solve_with(&pile, spec, &limits(1e-6, 150)).run;
        assert_eq!(run.status, Status::Solved, "{run:?}");
    }
}
