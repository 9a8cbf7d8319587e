/* Prints the error that Siconos or FCLIB gives an answer.
 *
 *   published_errors fc3d|fc2d|gfc3d|lcp|fclib PROBLEM IMPULSES
 *
 * PROBLEM is a Siconos .dat file, or an FCLIB local file for `fclib`. IMPULSES holds plain numbers
 * in that file's row order.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <fclib.h>

#include "FrictionContactProblem.h"
#include "Friction_cst.h"
#include "GlobalFrictionContactProblem.h"
#include "LCP_Solvers.h"
#include "LinearComplementarityProblem.h"
#include "NumericsMatrix.h"
#include "SolverOptions.h"
#include "fc2d_compute_error.h"
#include "fc3d_compute_error.h"
#include "gfc3d_compute_error.h"

static double norm(const double *values, int count) {
  double sum = 0;
  for (int index = 0; index < count; index++) sum += values[index] * values[index];
  return sqrt(sum);
}

static double *zeros(int count) { return calloc(count + 1, sizeof(double)); }

static double *read_impulses(const char *path, int count) {
  double *impulses = zeros(count);
  FILE *file = fopen(path, "r");
  for (int row = 0; row < count; row++) {
    if (fscanf(file, "%lf", impulses + row) != 1) exit(2);
  }
  return impulses;
}

static double local_error(const char *path, const char *answer) {
  FrictionContactProblem *problem = frictionContact_new_from_filename(path);
  int rows = problem->dimension * problem->numberOfContacts;
  double *impulses = read_impulses(answer, rows), load = norm(problem->q, rows), error;
  if (problem->dimension == 2) {
    fc2d_compute_error(problem, impulses, zeros(rows), 0, load, &error);
  } else {
    SolverOptions *options = solver_options_create(SICONOS_FRICTION_3D_NSGS);
    fc3d_compute_error(problem, impulses, zeros(rows), 0, options, load, &error);
  }
  return error;
}

static double global_error(const char *path, const char *answer) {
  GlobalFrictionContactProblem *problem = globalFrictionContact_new_from_filename(path);
  int rows = 3 * problem->numberOfContacts, dofs = problem->M->size0;
  double *impulses = read_impulses(answer, rows), *motion = zeros(dofs), error;
  globalFrictionContact_computeGlobalVelocity(problem, impulses, motion);
  SolverOptions *options = solver_options_create(SICONOS_GLOBAL_FRICTION_3D_NSGS);
  gfc3d_compute_error(problem, impulses, zeros(rows), motion, 0, options, norm(problem->q, dofs),
                      norm(problem->b, rows), &error);
  return error;
}

static double lcp_error(const char *path, const char *answer) {
  LinearComplementarityProblem *problem = newLCP();
  linearComplementarity_newFromFilename(problem, path);
  double error;
  lcp_compute_error(problem, read_impulses(answer, problem->size), zeros(problem->size), 0, &error);
  return error;
}

static double fclib_error(const char *path, const char *answer) {
  struct fclib_local *problem = fclib_read_local(path);
  int rows = problem->W->n, equalities = problem->R ? problem->R->n : 0;
  double *impulses = read_impulses(answer, rows + equalities);
  struct fclib_solution solution = {.r = impulses, .l = impulses + rows, .u = zeros(rows)};
  return fclib_merit_local(problem, MERIT_1, &solution);
}

int main(int count, char **words) {
  if (count != 4) return 2;
  double (*error)(const char *, const char *) = local_error;
  if (strcmp(words[1], "gfc3d") == 0) error = global_error;
  if (strcmp(words[1], "lcp") == 0) error = lcp_error;
  if (strcmp(words[1], "fclib") == 0) error = fclib_error;
  printf("\n%.17g\n", error(words[2], words[3]));
  return 0;
}
