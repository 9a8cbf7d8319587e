/* Reads an FCLIB file with Siconos' own reader, solves it with Siconos, and writes the impulses.
 *
 *   siconos_reader local|global FILE ANSWER
 *
 * Debian builds Siconos without that reader, so fclib_interface.c of its source package is compiled
 * in. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "FrictionContactProblem.h"
#include "Friction_cst.h"
#include "GlobalFrictionContactProblem.h"
#include "NonSmoothDrivers.h"
#include "NumericsMatrix.h"
#include "SolverOptions.h"
#include "fclib_interface.h"

static double *zeros(int count) { return calloc(count, sizeof(double)); }

static SolverOptions *tight_options(int method) {
  SolverOptions *options = solver_options_create(method);
  options->dparam[SICONOS_DPARAM_TOL] = 1e-10;
  options->iparam[SICONOS_IPARAM_MAX_ITER] = 200000;
  return options;
}

int main(int count, char **words) {
  if (count != 4) return 2;
  int rows, failure;
  double *impulses;
  if (strcmp(words[1], "global") == 0) {
    GlobalFrictionContactProblem *problem = globalFrictionContact_fclib_read(words[2]);
    rows = 3 * problem->numberOfContacts;
    impulses = zeros(rows);
    SolverOptions *options = tight_options(SICONOS_GLOBAL_FRICTION_3D_NSGS_WR);
    failure = gfc3d_driver(problem, impulses, zeros(rows), zeros(problem->M->size0), options);
  } else {
    FrictionContactProblem *problem = frictionContact_fclib_read(words[2]);
    rows = 3 * problem->numberOfContacts;
    impulses = zeros(rows);
    failure = fc3d_driver(problem, impulses, zeros(rows), tight_options(SICONOS_FRICTION_3D_NSGS));
  }
  FILE *answer = fopen(words[3], "w");
  if (!answer) return 2;
  for (int row = 0; row < rows; row++) fprintf(answer, "%.17g\n", impulses[row]);
  return fclose(answer) != 0 || failure;
}
